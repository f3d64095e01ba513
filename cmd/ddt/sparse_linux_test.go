package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// On tmpfs, even reading a hole through a mapping would fill it.
func TestHolesStayHoles(t *testing.T) {
	defer func(size int64) { chunkSize = size }(chunkSize)
	chunkSize = 1 << 20
	dirs := []string{t.TempDir()}
	if tmpfs, err := os.MkdirTemp("/dev/shm", "ddt"); err == nil { //nolint:usetesting // it must lie on tmpfs
		defer func() { require.NoError(t, os.RemoveAll(tmpfs)) }()
		dirs = append(dirs, tmpfs)
	}
	for _, dir := range dirs {
		name := filepath.Join(dir, "sparse")
		require.NoError(t, os.WriteFile(name, nil, 0o600))
		require.NoError(t, os.Truncate(name, 16<<20))
		assert.Equal(t, result{}, ddt("ab", "unpack", "vector(2, 1, 0x800000, byte)", name))
		zeros := strings.Repeat("\x00", 1<<17-1)
		assert.True(t, result{0, "a" + zeros + "b" + zeros, ""} == ddt("", "pack", "vector(0x40000, 1, 64, byte)", name))
		var stat syscall.Stat_t
		require.NoError(t, syscall.Stat(name, &stat))
		assert.LessOrEqual(t, stat.Blocks*512, int64(4<<20), "in %s, where a huge page may back each stored byte", dir)
	}
}
