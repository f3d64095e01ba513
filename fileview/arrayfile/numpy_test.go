package arrayfile_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/fileview/arrayfile"
)

// findPython returns a Python that has NumPy. Without one the test is skipped,
// or fails if DDT_REQUIRE_NUMPY is set.
func findPython(t *testing.T) string {
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if exec.Command(python, "-c", "import numpy").Run() == nil {
			return python
		}
	}
	require.Empty(t, os.Getenv("DDT_REQUIRE_NUMPY"), "NumPy is not installed")
	t.Skip("NumPy is not installed")
	return ""
}

// NumPy writes arrays of many dtypes. For each, the test copies a slice into a new
// file, and reverses the first axis of the original in place. NumPy checks both.
func TestBothWaysWithNumPy(t *testing.T) {
	if testing.Short() {
		t.Skip("starts processes")
	}
	python, dir := findPython(t), t.TempDir()
	numpy := func(step string) string {
		out, err := exec.Command(python, "testdata/compare.py", step, dir).CombinedOutput()
		require.NoError(t, err, "%s", out)
		return strings.TrimSpace(string(out))
	}
	numpy("write")
	names, err := filepath.Glob(filepath.Join(dir, "*.np?"))
	require.NoError(t, err)
	for _, name := range names {
		arrays, err := list(contents(t, name))
		require.NoError(t, err, name)
		f, err := os.OpenFile(name, os.O_RDWR, 0)
		require.NoError(t, err)
		for _, a := range arrays {
			copySlice(t, name+a.Name+".slice", a, f)
			if !a.ReadOnly {
				cells := cellsOf(t, a, a.View())
				require.NoError(t, a.Read(cells, f, a.View()))
				require.NoError(t, a.Write(f, a.View().Flip(0), cells))
			}
		}
		require.NoError(t, f.Close())
	}
	require.Equal(t, "184 arrays agree", numpy("check"))
}

// copySlice writes a[1:, ::-2, 1:4].transpose(2, 0, 1) to a new file, in a's order.
func copySlice(t *testing.T, name string, a arrayfile.Array, from *os.File) {
	v := a.View().Subscript("[1:, ::-2, 1:4]").Permute(2, 0, 1)
	cells := cellsOf(t, a, v)
	require.NoError(t, a.Read(cells, from, v), name)
	to, err := os.Create(name)
	require.NoError(t, err)
	slice, err := arrayfile.Create(to, v.Shape(), a.Order, a.Element)
	require.NoError(t, err, name)
	require.NoError(t, slice.Write(to, slice.View(), cells), name)
	require.NoError(t, to.Close())
}
