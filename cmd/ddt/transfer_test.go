//go:build unix || windows

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// TestMain lets a test start this binary as the command.
func TestMain(m *testing.M) {
	if os.Getenv("DDT_TEST_AS_COMMAND") != "" {
		chunkSize = 1 << 20
		main()
	}
	chunkSize = 37 // small files take several chunks, which split elements
	m.Run()
}

func contents(t *testing.T, name string) string {
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(data)
}

const column = "resized(vector(3, 1, 4, byte), 0, 1)"

func TestPack(t *testing.T) {
	name := tempFile(t, "..abcdefghijkl")
	for flags, want := range map[string]string{
		"-origin 2": "aei", "-origin 0x2 -count 4": "aeibfjcgkdhl", "-count 0": "",
		"-origin 2 -count 4 -range 2:7": "ibfjc", "-origin 2 -count 4 -range 10:": "hl", "-range :1": ".", "-range 3:": "",
	} {
		assert.Equal(t, result{0, want, ""}, ddt("", append([]string{"pack", column, name}, strings.Fields(flags)...)...), flags)
	}
}

func TestUnpackStoresOnlyItsBytes(t *testing.T) {
	name := tempFile(t, "............")
	assert.Equal(t, result{}, ddt("bcde", "unpack", "-count", "2", column, "-range", "1:5", name))
	assert.Equal(t, ".d..be..c...", contents(t, name))
}

func TestShortFileIsLeftAlone(t *testing.T) {
	name := tempFile(t, "........")
	for _, command := range []string{"pack", "unpack"} {
		r := ddt("abc", command, column, name)
		assert.Equal(t, result{1, "", r.err}, r)
		assert.Contains(t, r.err, "it has 8 bytes, and the data ends at byte 9")
	}
	assert.Equal(t, "........", contents(t, name))
}

func TestStreamThatIsTheFileIsRefused(t *testing.T) {
	name := tempFile(t, "abcdefghijkl")
	require.NoError(t, os.Link(name, name+".link"))
	f, err := os.OpenFile(name+".link", os.O_RDWR, 0)
	require.NoError(t, err)
	for command, want := range map[string]string{"pack": "the output is ", "unpack": "the input is "} {
		var message bytes.Buffer
		c := console{in: f, out: f, err: &message, catchSignals: context.Background}
		assert.Equal(t, 1, run(c, []string{command, "-count=4", column, name}))
		assert.Contains(t, message.String(), want+name+" itself")
	}
	require.NoError(t, f.Close())
	assert.Equal(t, "abcdefghijkl", contents(t, name))
}

func TestLongInput(t *testing.T) {
	name := tempFile(t, ".........")
	assert.Equal(t, result{1, "", "ddt unpack: the input is too long: more than 1 bytes\n" +
		"the stream is stored up to offset 2; resume with -range 2:\n"}, ddt("bc", "unpack", column, name, "-range", "1:2"))
	assert.Equal(t, "....b....", contents(t, name))

	r := ddt("ABCD", "unpack", column, name)
	assert.Equal(t, 1, r.status)
	assert.Contains(t, r.err, "stored up to offset 3; that is its end")
	assert.NotContains(t, r.err, "-count")
	assert.Equal(t, "A...B...C", contents(t, name))
}

func TestResumeFromEveryCut(t *testing.T) {
	const record = `resized(struct([1, 1], [8, 0], [int16, basic("MPI_LONG", 8, 8, int)]), 0, 11)`
	var file, native, external []byte
	for i := range uint16(8) {
		long, short := binary.NativeEndian.AppendUint64(nil, 0x01020300+uint64(i)), binary.NativeEndian.AppendUint16(nil, 0x0500+i)
		file, native = append(append(append(file, long...), short...), '.'), append(append(native, short...), long...)
		external = append(external, 5, byte(i), 1, 2, 3, byte(i))
	}
	resume := regexp.MustCompile(`resume with -range (\d+):\n`)
	for flag, stream := range map[string]string{"-external32=false": string(native), "-external32": string(external)} {
		name := tempFile(t, string(file))
		require.Equal(t, result{0, stream, ""}, ddt("", "pack", flag, "-count=8", record, name))
		for cut := range len(stream) {
			require.NoError(t, os.WriteFile(name, bytes.Repeat([]byte("."), len(file)), 0o600))
			r := ddt(stream[:cut], "unpack", flag, "-count=8", record, name)
			require.Equal(t, 1, r.status)
			require.Regexp(t, resume, r.err)
			offset, err := parseNumber(resume.FindStringSubmatch(r.err)[1], cut-3)
			require.NoError(t, err)

			from := "-range=" + resume.FindStringSubmatch(r.err)[1] + ":"
			require.Equal(t, result{}, ddt(stream[offset:], "unpack", flag, "-count=8", record, name, from))
			require.Equal(t, string(file), contents(t, name))
		}
	}
}

func TestEveryRangeOfAConvertedStream(t *testing.T) {
	const record = `resized(struct([2, 3, 1], [56, 0, 60], [int16, struct([1, 3], [0, 8], [basic("MPI_LONG", 8, 8, int), int8]), MPI_SHORT_INT]), 0, 72)`
	typ, file := datatype.Must(datatype.Parse(record)), make([]byte, 160)
	for i := range file {
		file[i] = byte(i)
	}
	for i, offset := range []int{0, 16, 32, 72, 88, 104} { // each long must fit in 32 bits
		binary.NativeEndian.PutUint64(file[offset:], 0x01020300+uint64(i))
	}
	s, err := segment.New(file, 2, typ)
	require.NoError(t, err)
	converter, err := s.As(datatype.External32)
	require.NoError(t, err)
	want, err := io.ReadAll(converter)
	require.NoError(t, err)
	name := tempFile(t, string(file))
	for first := range want {
		for last := first; last <= len(want); last += 5 {
			r := ddt("", "pack", "-external32", "-count=2", fmt.Sprintf("-range=%d:%d", first, last), record, name)
			require.Equal(t, result{0, string(want[first:last]), ""}, r, "%d:%d", first, last)
		}
	}
}

// A shrinker is an input that empties a file while it is being read.
type shrinker string

func (name shrinker) Read(p []byte) (int, error) { return len(p), os.Truncate(string(name), 0) }

func TestFileThatShrinksIsAnError(t *testing.T) {
	name := tempFile(t, "............")
	r := ddtFrom(shrinker(name), "unpack", column, name)
	assert.Equal(t, 1, r.status)
	assert.Contains(t, r.err, "it has 0 bytes, and the data ends at byte 9")
	assert.Empty(t, contents(t, name))
}

func TestExternal32Errors(t *testing.T) {
	name := tempFile(t, string(binary.NativeEndian.AppendUint64(nil, 1<<40)))
	r := ddt("", "unpack", "-external32", "-range", "3:", "int64", name)
	assert.Equal(t, 2, r.status)
	assert.Contains(t, r.err, "offset 3 splits the element that begins at 0")

	r = ddt("", "pack", "-external32", `basic("MPI_LONG", 8, 8, int)`, name)
	assert.Equal(t, result{1, "", r.err}, r)
	assert.Contains(t, r.err, "1099511627776")

	name = tempFile(t, strings.Repeat("\x00", 8*20)+contents(t, name))
	r = ddt("", "pack", "-external32", "-count=21", `basic("MPI_LONG", 8, 8, int)`, name)
	assert.Regexp(t, "element 20 .* at offset 80: ", r.err)
}

// process returns a command line as a process of its own, and its standard error.
func process(t *testing.T, args ...string) (*exec.Cmd, *bytes.Buffer) {
	if testing.Short() {
		t.Skip("starts a process")
	}
	self, err := os.Executable()
	require.NoError(t, err)
	command, message := exec.Command(self, args...), new(bytes.Buffer)
	command.Env, command.Stderr = append(os.Environ(), "DDT_TEST_AS_COMMAND=1"), message
	return command, message
}

func TestClosedPipe(t *testing.T) {
	command, message := process(t, "pack", "byte", "main.go")
	r, w, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, r.Close())
	command.Stdout = w
	require.ErrorAs(t, errors.Join(command.Run(), w.Close()), new(*exec.ExitError))
	assert.Equal(t, 1, command.ProcessState.ExitCode())
	assert.Contains(t, message.String(), "resume with -range 0:")
}

func TestProgress(t *testing.T) {
	assert.Equal(t, " 25%  2.0 of 8.0 MiB  0.5 MiB/s  12 s left", progressLine(2<<20, 8<<20, 4*time.Second))

	var quick bytes.Buffer
	new(progress).show(&quick, 1, time.Hour)()
	assert.Empty(t, quick.String())

	screen, terminal := io.Pipe()
	stop := new(progress).show(terminal, 1<<20, 0)
	lines := bufio.NewReader(screen)
	first, err := lines.ReadString('B')
	require.NoError(t, err)
	assert.Equal(t, "\r  0%  0.0 of 1.0 MiB", first)
	go func() {
		stop()
		_ = terminal.Close()
	}()
	rest, err := io.ReadAll(lines)
	require.NoError(t, err)
	assert.True(t, strings.HasSuffix(string(rest), "\r"+strings.Repeat(" ", len(first)-1)+"\r"), "%q", rest)
}
