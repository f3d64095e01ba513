//go:build race

package segment_test

// poolsKeep is false because the race detector makes a sync.Pool drop values at random.
// A call that uses a pool then allocates.
const poolsKeep = false
