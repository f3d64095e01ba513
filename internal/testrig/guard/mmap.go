//go:build linux || darwin

package guard

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/internal/ptr"
)

// New returns an arena of at least size bytes, which lasts as long as the test.
func New(tb testing.TB, size int) Arena {
	page := os.Getpagesize()
	size = (size + page - 1) / page * page
	all, err := syscall.Mmap(-1, 0, size+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(tb, err)
	tb.Cleanup(func() {
		ptr.Forget(all)
		require.NoError(tb, syscall.Munmap(all))
	})
	inner := all[page : page+size : page+size]
	require.NoError(tb, syscall.Mprotect(inner, syscall.PROT_READ|syscall.PROT_WRITE))
	return inner
}
