package main

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestMain lets the launcher start this binary as one of its processes.
func TestMain(m *testing.M) {
	if os.Getenv("DDT_TEST_AS_PROCESS") != "" {
		main()
		return
	}
	m.Run()
}

func TestLaunch(t *testing.T) {
	if testing.Short() {
		t.Skip("starts processes")
	}
	t.Setenv("DDT_TEST_AS_PROCESS", "1")
	require.NoError(t, run(nil))
}

func TestRestoreNoticesAMissingShare(t *testing.T) {
	name := filepath.Join(t.TempDir(), "field.npy")
	for rank := 1; rank < writers; rank++ {
		require.NoError(t, run([]string{"save", strconv.Itoa(rank), name}))
	}
	require.Error(t, run([]string{"restore", "3", name}))
	require.NoError(t, run([]string{"save", "0", name}))
	require.NoError(t, run([]string{"restore", "3", name}))
}
