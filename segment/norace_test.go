//go:build !race

package segment_test

const poolsKeep = true
