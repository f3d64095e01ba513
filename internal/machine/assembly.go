//go:build !purego && !race

package machine

const hasAssembly = true
