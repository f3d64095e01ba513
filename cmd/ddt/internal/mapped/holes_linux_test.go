package mapped

import (
	"context"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/ddt/ddt/datatype"
)

func TestPackLeavesHolesOnTmpfs(t *testing.T) {
	f, err := os.CreateTemp("/dev/shm", "ddt")
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { require.NoError(t, os.Remove(f.Name())) })
	memory := make([]byte, 6<<20+123)
	require.NoError(t, f.Truncate(int64(len(memory))))
	if costlyHoles(f) == nil {
		t.Skip("/dev/shm is no tmpfs")
	}
	for _, at := range []int{70000, 1 << 20, 1<<20 + 9000, 3<<20 - 2, 5 << 20} {
		_, err := f.WriteAt(memory[at:][:copy(memory[at:], "data")], int64(at))
		require.NoError(t, err)
	}
	blocks := func() int64 {
		var stat unix.Stat_t
		require.NoError(t, unix.Fstat(int(f.Fd()), &stat))
		return stat.Blocks
	}
	before := blocks()

	for notation, count := range map[string]int{
		"byte": 6<<20 - 66000 + 123,
		"resized(vector(3, 1, 2000000, byte), 0, 1)":    2000000,
		"resized(vector(1000, 1, 1500, float32), 0, 4)": 1500,
	} {
		l := Layout{Type: datatype.Must(datatype.Parse(notation)), Count: count, Origin: 66000}
		s, err := Open(f.Name(), l, false)
		require.NoError(t, err)
		s.schedule.window = 1 << 19
		got, want := make([]byte, s.Size()), make([]byte, s.Size())
		_, err = inMemory(t, memory, l).ReadAt(want, 0)
		require.NoError(t, err)
		require.NoError(t, s.Pack(context.Background(), got, 0))
		require.NoError(t, s.Close())
		require.True(t, slices.Equal(want, got), notation)
		require.Equal(t, before, blocks(), notation)
	}
	require.NoError(t, f.Close())
}
