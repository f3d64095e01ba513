//go:build (!amd64 && !arm64) || purego || race

package arith

var vectorKernels map[vectorKey]vectorCode

const vectorsTakeSingles = false
