package ptr_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A pointer that is derived in any other way escapes the check.
func TestTheEngineCallsNoOtherAdd(t *testing.T) {
	files := 0
	for _, root := range []string{"..", "../../segment"} {
		require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") || filepath.Dir(path) == filepath.Join("..", "ptr") {
				return err
			}
			source, err := os.ReadFile(path)
			assert.False(t, strings.Contains(string(source), "unsafe.Add("), "%s calls unsafe.Add; use ptr.Add", path)
			files++
			return err
		}))
	}
	assert.Greater(t, files, 50)
}
