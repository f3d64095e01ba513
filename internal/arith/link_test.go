package arith

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

// The kernels take about a megabyte. Any package initialiser that can reach one
// links them all into every program.
func TestOnlyProgramsThatComputeLinkTheKernels(t *testing.T) {
	if testing.Short() || os.Getenv("DDT_LONG") == "" {
		t.Skip("builds two programs: set DDT_LONG=1")
	}
	kernels := regexp.MustCompile(`ddt/internal/arith\.(\(\*Kernel\)\.(call|twin)|scalarLoop|cast(Scalars|ByFours)|sumFloat64).*`)
	linked := func(program string) []string {
		binary := filepath.Join(t.TempDir(), program)
		out, err := exec.Command("go", "build", "-o", binary, "./testdata/"+program).CombinedOutput()
		require.NoError(t, err, "%s", out)
		out, err = exec.Command("go", "tool", "nm", binary).CombinedOutput()
		require.NoError(t, err, "%s", out)
		return kernels.FindAllString(string(out), 3)
	}
	require.NotEmpty(t, linked("reduce"), "the pattern no longer names the kernels")
	require.Empty(t, linked("pack"), "go build -ldflags=-dumpdep shows what reaches them")
}
