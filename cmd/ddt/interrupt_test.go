//go:build unix

package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stop sends a signal, and requires the process to die of it.
func stop(t *testing.T, command *exec.Cmd, s syscall.Signal) {
	require.NoError(t, command.Process.Signal(s))
	require.ErrorAs(t, command.Wait(), new(*exec.ExitError))
	require.Equal(t, s, command.ProcessState.Sys().(syscall.WaitStatus).Signal())
}

func resumeOffset(t *testing.T, message string) int {
	found := regexp.MustCompile(`resume with -range (\d+):\n`).FindStringSubmatch(message)
	require.NotNil(t, found, message)
	offset, err := parseNumber(found[1], 0)
	require.NoError(t, err)
	return offset
}

func TestSignalKeepsWhatUnpackHasRead(t *testing.T) {
	const size = 4 << 20
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		if signal.Ignored(s) { // as in a shell's background job
			continue
		}
		name := tempFile(t, strings.Repeat(".", size))
		command, message := process(t, "unpack", "-count=0x400000", "byte", name)
		r, w, err := os.Pipe()
		require.NoError(t, err)
		command.Stdin = r
		require.NoError(t, command.Start())
		// This is more than a pipe holds, so the command is reading when it returns.
		_, err = io.WriteString(w, strings.Repeat("x", size/2))
		require.NoError(t, err)
		stop(t, command, s)

		require.NoError(t, w.Close())
		unread, err := io.ReadAll(r)
		require.NoError(t, errors.Join(err, r.Close()))
		stored := size/2 - len(unread)
		assert.Equal(t, stored, resumeOffset(t, message.String()))
		assert.True(t, contents(t, name) == strings.Repeat("x", stored)+strings.Repeat(".", size-stored))
	}
}

func TestSignalStopsAStalledPack(t *testing.T) {
	command, message := process(t, "pack", "-count=0x400000", "byte", tempFile(t, strings.Repeat(".", 4<<20)))
	r, w, err := os.Pipe()
	require.NoError(t, err)
	command.Stdout = w
	require.NoError(t, errors.Join(command.Start(), w.Close()))
	taken, err := io.CopyN(io.Discard, r, 1<<20+1)
	require.NoError(t, err)
	stop(t, command, syscall.SIGTERM)

	rest, err := io.Copy(io.Discard, r)
	require.NoError(t, errors.Join(err, r.Close()))
	assert.InDelta(t, maxCall/2, int(taken+rest)-resumeOffset(t, message.String()), maxCall/2)
}

func TestSignalWhileSpoolingStoresNothing(t *testing.T) {
	matrix, _ := matrixAndTranspose()
	name := tempFile(t, matrix)
	spoolDir(t)
	pack, out := stalledPack(t, name)
	unpack, message := process(t, "unpack", wholeMatrix, name)
	input, err := unpack.StdinPipe()
	require.NoError(t, errors.Join(err, unpack.Start()))
	_, err = io.CopyN(input, out, side*side/2)
	require.NoError(t, err)
	stop(t, unpack, syscall.SIGTERM)

	assert.Zero(t, resumeOffset(t, message.String()))
	assert.True(t, contents(t, name) == matrix)
	_, err = io.Copy(io.Discard, out)
	require.NoError(t, errors.Join(err, pack.Wait()))
}

// A truncator is the end of an input, at which a file is emptied.
type truncator string

func (name truncator) Read([]byte) (int, error) {
	return 0, cmp.Or(os.Truncate(string(name), 0), io.EOF)
}

func TestSpoolOutlivesAFailedStore(t *testing.T) {
	matrix, _ := matrixAndTranspose()
	name := tempFile(t, matrix)
	spoolDir(t)
	pack, _ := stalledPack(t, name)
	r := ddtFrom(io.MultiReader(strings.NewReader(matrix[:100]), truncator(name)), "unpack", "-count=100", "byte", name)
	require.NoError(t, pack.Process.Kill())
	require.Error(t, pack.Wait())

	found := regexp.MustCompile(`\n(.*) holds the input from stream offset 0 on`).FindStringSubmatch(r.err)
	require.NotNil(t, found, r.err)
	assert.Equal(t, matrix[:100], contents(t, found[1]))
	require.NoError(t, os.Remove(found[1]))
}
