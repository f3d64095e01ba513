//go:build unix || windows

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// side is the length of a square matrix of bytes that takes several chunks of a process.
const side = 2000

var (
	wholeMatrix      = fmt.Sprintf("contiguous(%d, byte)", side*side)
	transposedMatrix = fmt.Sprintf("view([%d, %[1]d], c, [], [1, 0], byte)", side)
)

func matrixAndTranspose() (string, string) {
	matrix, transpose := make([]byte, side*side), make([]byte, side*side)
	for i := range matrix {
		matrix[i] = byte(i % 251)
		transpose[i%side*side+i/side] = matrix[i]
	}
	return string(matrix), string(transpose)
}

// spoolDir makes an empty directory the place for spools, and requires it to be
// empty again at the end of the test.
func spoolDir(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Cleanup(func() {
		left, err := os.ReadDir(dir)
		require.NoError(t, err)
		require.Empty(t, left)
	})
}

func TestPackIntoUnpackOfOneFile(t *testing.T) {
	matrix, transpose := matrixAndTranspose()
	for _, unpackFirst := range []bool{false, true} {
		name := tempFile(t, matrix)
		pack, packErr := process(t, "pack", transposedMatrix, name)
		unpack, unpackErr := process(t, "unpack", wholeMatrix, name)
		spoolDir(t)
		unpack.Env = append(unpack.Env, "TMPDIR="+os.Getenv("TMPDIR"))
		r, w, err := os.Pipe()
		require.NoError(t, err)
		pack.Stdout, unpack.Stdin = w, r
		if unpackFirst {
			// The pack starts only when the unpack has read more than a pipe holds.
			const ahead = 300 << 10
			pack.Args = append(pack.Args, fmt.Sprintf("-range=%d:", ahead))
			require.NoError(t, unpack.Start())
			_, err = io.WriteString(w, transpose[:ahead])
			require.NoError(t, errors.Join(err, pack.Start()))
		} else {
			require.NoError(t, errors.Join(pack.Start(), unpack.Start()))
		}
		require.NoError(t, errors.Join(r.Close(), w.Close(), pack.Wait(), unpack.Wait()), "%v%v", packErr, unpackErr)
		assert.True(t, contents(t, name) == transpose, "unpack first: %v", unpackFirst)
	}
}

// stalledPack returns a pack of the named file that has written one byte, and all its output.
func stalledPack(t *testing.T, name string) (*exec.Cmd, io.Reader) {
	pack, _ := process(t, "pack", transposedMatrix, name)
	out, err := pack.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, pack.Start())
	var first bytes.Buffer
	_, err = io.CopyN(&first, out, 1)
	require.NoError(t, err)
	return pack, io.MultiReader(&first, out)
}

// A killer is the end of an input, at which the process that wrote it dies.
type killer struct{ *exec.Cmd }

func (k killer) Read([]byte) (int, error) {
	if err := k.Process.Kill(); err != nil {
		return 0, err
	}
	_ = k.Wait() // it reports the kill
	return 0, io.EOF
}

func TestPackThatDiesLeavesItsFileWhole(t *testing.T) {
	matrix, _ := matrixAndTranspose()
	name := tempFile(t, matrix)
	spoolDir(t)
	for _, length := range []int64{20, 1000} { // in the first chunk, and in a later one
		pack, out := stalledPack(t, name)
		r := ddtFrom(io.MultiReader(io.LimitReader(out, length), killer{pack}), "unpack", wholeMatrix, name)
		assert.Equal(t, 1, r.status)
		assert.Contains(t, r.err, "only a whole input is stored\nthe stream is stored up to offset 0;")
		assert.True(t, contents(t, name) == matrix)
	}
}

func TestUnpackDoesNotWaitForAnotherPack(t *testing.T) {
	matrix, _ := matrixAndTranspose()
	name := tempFile(t, matrix)
	spoolDir(t)
	pack, out := stalledPack(t, name)
	for _, input := range []string{"short", strings.Repeat("longer than a chunk", 9)} {
		count := fmt.Sprint("-count=", len(input))
		assert.Contains(t, ddt(strings.ToUpper(input)+"!", "unpack", count, "byte", name).err, "too long")
		assert.NotContains(t, contents(t, name)[:len(input)], strings.ToUpper(input[:5]))
		assert.Equal(t, result{}, ddt(input, "unpack", count, "byte", name))
		assert.Equal(t, input, contents(t, name)[:len(input)])
	}
	_, err := io.Copy(io.Discard, out)
	require.NoError(t, errors.Join(err, pack.Wait()))
}

// Each unpack stores every other byte. They are fed by turns, so neither could end
// if one waited for the other. Nor can they spool.
func TestUnpacksOfOneFileRunAtOnce(t *testing.T) {
	const half, turns = 4 << 20, 16
	name := tempFile(t, strings.Repeat(".", 2*half))
	var unpacks []*exec.Cmd
	var inputs []io.WriteCloser
	for origin := range 2 {
		unpack, _ := process(t, "unpack", fmt.Sprint("-origin=", origin), fmt.Sprintf("vector(%d, 1, 2, byte)", half), name)
		if runtime.GOOS != "windows" { // where two unpacks that look for a lock can meet
			unpack.Env = append(unpack.Env, "TMPDIR="+name+".missing")
		}
		input, err := unpack.StdinPipe()
		require.NoError(t, errors.Join(err, unpack.Start()))
		unpacks, inputs = append(unpacks, unpack), append(inputs, input)
	}
	for turn := range 2 * turns {
		_, err := io.WriteString(inputs[turn%2], strings.Repeat("ab"[turn%2:][:1], half/turns))
		require.NoError(t, err)
	}
	require.NoError(t, errors.Join(inputs[0].Close(), inputs[1].Close(), unpacks[0].Wait(), unpacks[1].Wait()))
	assert.True(t, contents(t, name) == strings.Repeat("ab", half))
}
