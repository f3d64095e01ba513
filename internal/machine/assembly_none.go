//go:build purego || race

package machine

// The race detector cannot see what assembly does.
const hasAssembly = false
