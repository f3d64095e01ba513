//go:build ddtcheck

package ptr_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/internal/ptr"
)

func TestAddStaysInsideAWatchedBuffer(t *testing.T) {
	memory := make([]byte, 30)
	ptr.Watch(memory[10:20])
	p := unsafe.Pointer(&memory[12])
	assert.Equal(t, unsafe.Pointer(&memory[10]), ptr.Add(p, -2))
	assert.Equal(t, unsafe.Pointer(&memory[19]), ptr.Add(p, 7))
	assert.PanicsWithValue(t, "ptr: pointer to byte 10 of a buffer of 10 bytes", func() { ptr.Add(p, 8) })
	assert.PanicsWithValue(t, "ptr: pointer to byte -1 of a buffer of 10 bytes", func() { ptr.Add(p, -3) })
	ptr.Forget(memory)
	assert.Equal(t, unsafe.Pointer(&memory[20]), ptr.Add(p, 8))
}

// The test takes out the check that keeps the planner's short path from stepping
// past a range inside one block, and expects the fuzz corpus to fail.
func TestTheCorpusCatchesAPointerPastTheStream(t *testing.T) {
	const guard = "return // no pointer may step past the end of the stream"
	path, err := filepath.Abs("../plan/short.go")
	require.NoError(t, err)
	source, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Contains(t, string(source), guard)

	faulty, overlay := filepath.Join(t.TempDir(), "short.go"), filepath.Join(t.TempDir(), "overlay.json")
	require.NoError(t, os.WriteFile(faulty, []byte(strings.Replace(string(source), guard, "", 1)), 0o600))
	replace, err := json.Marshal(map[string]map[string]string{"Replace": {path: faulty}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(overlay, replace, 0o600))

	t.Setenv("DDT_LONG", "1") // for all of the seeds
	out, err := exec.Command("go", "test", "-tags=ddtcheck", "-vet=off", "-overlay", overlay, "-run", "^FuzzSegment$", "../../fuzz").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(out), "ptr: pointer to byte")
}
