package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A result is what a command line left behind.
type result struct {
	status   int
	out, err string
}

func ddt(input string, args ...string) result { return ddtFrom(strings.NewReader(input), args...) }

func ddtFrom(input io.Reader, args ...string) result {
	var out, err bytes.Buffer
	status := run(console{in: input, out: &out, err: &err, catchSignals: context.Background}, args)
	return result{status, out.String(), err.String()}
}

func tempFile(t *testing.T, content string) string {
	name := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	return name
}

func TestHelp(t *testing.T) {
	for line, want := range map[string]string{
		"-h": "ddt unpack", "--help": "ddt unpack", "help": "ddt unpack",
		"inspect -h": "-width BYTES", "pack byte --help": "-origin BYTES", "help unpack": "-range FIRST:LAST",
	} {
		r := ddt("", strings.Fields(line)...)
		assert.Equal(t, result{0, r.out, ""}, r, line)
		assert.Contains(t, r.out, want)
	}
}

func TestWrongUsage(t *testing.T) {
	for line, want := range map[string]string{
		"":                                         "Usage:",
		"show byte":                                `unknown command "show"`,
		"inspect":                                  "missing TYPE",
		"pack byte":                                "missing FILE",
		"inspect dup( byte)":                       "needs quotes",
		"inspect -- byte -json":                    `unexpected argument "-json"`,
		"inspect byte -json -svg":                  "exclude each other",
		"inspect byte -nope":                       "-nope",
		"inspect byte -count -1":                   "-1 is less than 0",
		"inspect byte -count 1.5":                  "not a whole number",
		"inspect byte -width 0":                    "0 is less than 1",
		"inspect vector(1,2,byte)":                 "column 12",
		"match byte":                               "missing RECV",
		"match byte bite":                          "RECV: ",
		"pack main.go [:]":                         "FILE comes last",
		"version 1":                                `unexpected argument "1"`,
		"inspect main.go":                          "write @ before it",
		"pack byte main.go -range 1":               "want FIRST:LAST",
		"pack byte main.go -range 1:0":             "0 is less than 1",
		"pack byte main.go -range 2:":              "offset 2 lies beyond the stream of 1 bytes",
		"pack byte main.go -npy":                   "-npy needs a SLICE",
		"pack byte main.go -axes 1,0":              "-axes needs a SLICE",
		"pack [:] main.go -axes 1,x":               "not a whole number",
		"pack [:] main.go -raw":                    "-raw needs a TYPE",
		"pack [:] main.go -npy -external32":        "exclude each other",
		"pack byte f -origin 99999999999999999999": "out of range",
	} {
		r := ddt("", strings.Fields(line)...)
		assert.Equal(t, result{2, "", r.err}, r, line)
		assert.Contains(t, r.err, want)
	}
}

func TestInspect(t *testing.T) {
	r := ddt("", "inspect", "resized(vector(2, 1, 3, int16), -2, 12)", "-count", "03")
	require.Equal(t, result{0, r.out, ""}, r)
	for _, want := range []string{
		"size         4\n", "elements     2 int16\n", "lb -2 (sticky), ub 10 (sticky), extent 12\n",
		"true bounds  lb 0, ub 8, extent 8\n", "one copy: no; any count: no\n", "  vector 2 stride 6  <",
		"3 copies: size 12, runs 6, data in [0, 32)\n", " -6      ..\n", "\n 24  ##....\n",
	} {
		assert.Contains(t, r.out, want)
	}
}

func TestInspectShowsOverlap(t *testing.T) {
	const panel = "resized(subarray([1000, 1000], [1000, 11], [0, 0], c, float64), 0, 80)"
	assert.Contains(t, ddt("", "inspect", panel).out, "\noverlap      none\n")
	r := ddt("", "inspect", "-count=2", panel)
	assert.Contains(t, r.out, "\noverlap      one copy: none; 2 copies: byte 80 is named twice\n")
	assert.Regexp(t, `\n +0  \*\+\.+\n(.*\n)* +\^ overlap at 80\n`, r.out)
	assert.Regexp(t, `"verdict": "found",\s+"displacement": 80\n`, ddt("", "inspect", "-json", "-count=2", panel).out)
	assert.Contains(t, ddt("", "inspect", "-svg", "-count=2", panel).out, "overlap, as at 80")
}

func TestInspectDrawsAColumn(t *testing.T) {
	r := ddt("", "inspect", "-count", "4", "vector(3, 1, 4, int32)")
	assert.Contains(t, r.out, "their loop:\n  vector 4 stride 36")
	assert.Contains(t, ddt("", "inspect", "vector(3, 1, 4, int32)").out, "\n 16  ####............\n")
}

func TestDataIsNotTakenForAType(t *testing.T) {
	for content, want := range map[string]string{
		npy("'|u1'", "(4,)", "abcd"): "is an array file, not a type", "\x00\x00\x80\x3f": "holds binary data, not a type",
	} {
		name := tempFile(t, content)
		for _, arg := range []string{name, "@" + name} {
			r := ddt("", "match", arg, "byte")
			assert.Contains(t, r.err, want)
			assert.NotContains(t, r.err, "@")
		}
	}
}

func TestVersion(t *testing.T) {
	r := ddt("", "version")
	assert.Regexp(t, `^ddt \S+ .*go1.* \w+/\w+, kernels \w+\n$`, r.out)
	assert.Equal(t, result{0, r.out, ""}, ddt("", "--version"))
}

func TestInspectJSON(t *testing.T) {
	var got map[string]any
	require.NoError(t, json.Unmarshal([]byte(ddt("", "inspect", "-json", "-count=2", "MPI_SHORT_INT").out), &got))
	for _, varying := range []string{"signature", "kernel_tier", "loop"} {
		assert.NotEmpty(t, got[varying])
		delete(got, varying)
	}
	delete(got["message"].(map[string]any), "loop")
	text, err := json.Marshal(got)
	require.NoError(t, err)
	assert.JSONEq(t, `{"type": "MPI_SHORT_INT", "size": 6, "elements": 2,
		"basic_types": [{"type": "MPI_SHORT", "count": 1}, {"type": "MPI_INT", "count": 1}],
		"lb": 0, "ub": 8, "extent": 8, "sticky_lb": false, "sticky_ub": false, "true_lb": 0, "true_extent": 8,
		"align": 4, "runs": 2, "contiguous": false, "dense": false, "overlap": {"verdict": "none"},
		"message": {"count": 2, "size": 12, "runs": 3, "lo": 0, "hi": 16, "overlap": {"verdict": "none"}}}`, string(text))
}

func TestTypeFilesAsEditorsSaveThem(t *testing.T) {
	want := ddt("", "inspect", "dup(byte)")
	for _, content := range []string{
		"dup(byte)", "\ufeff\r\nDUP(\r\n\tByte,\r\n)\r\n\r\n",
		"\xff\xfed\x00u\x00p\x00(\x00b\x00y\x00t\x00e\x00)\x00\r\x00\n\x00",
		"\xfe\xff\x00d\x00u\x00p\x00(\x00b\x00y\x00t\x00e\x00)",
	} {
		assert.Equal(t, want, ddt("", "inspect", "@"+tempFile(t, content)), "%q", content)
	}

	name := tempFile(t, "dup(\r\n  bite)")
	r := ddt("", "inspect", "@"+name)
	assert.Equal(t, 1, r.status)
	assert.Contains(t, r.err, name)
	assert.Contains(t, r.err, "line 2, column 3")
	assert.Equal(t, 1, ddt("", "inspect", "@"+name+".missing").status)

	for content, want := range map[string]string{
		"\x1b[32mdup(byte)\x1b[0m": `line 1, column 1: syntax error: expected a predefined type or a constructor, found "\x1b"`,
		"dup(byte) # a\x00":        "line 1, column 14: syntax error: invalid character NUL",
	} {
		assert.Contains(t, ddt("", "inspect", "@"+tempFile(t, content)).err, want)
	}
}

func TestFailingOutput(t *testing.T) {
	r, w := io.Pipe()
	require.NoError(t, r.Close())
	for _, line := range []string{"-h", "pack -h", "inspect byte", "inspect -json byte", "inspect -svg byte"} {
		var message bytes.Buffer
		assert.Equal(t, 1, run(console{out: w, err: &message}, strings.Fields(line)), line)
		assert.Contains(t, message.String(), "closed pipe")
	}
}
