package main

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "draw the pictures in docs/img again")

func readDoc(t *testing.T, name string) string {
	data, err := os.ReadFile("../../docs/" + name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestPicturesAreCurrent(t *testing.T) {
	for name, args := range map[string][]string{
		"column":    {"-width=16", "vector(3, 1, 4, int32)"},
		"transpose": {"-width=16", "-count=4", "resized(vector(3, 1, 4, int32), 0, 4)"},
		"particles": {"-width=28", "-count=3", "struct([3, 1], [0, 24], [float32, uint16])"},
		"darray":    {"darray(4, 1, [1024, 1024], [cyclic, cyclic], [128, 128], [2, 2], c, float32)"},
		"letters":   {"subarray([3, 6], [3, 4], [0, 1], c, byte)"},
	} {
		name = "img/" + name + ".svg"
		r := ddt("", append([]string{"inspect", "-svg"}, args...)...)
		if *update {
			require.NoError(t, os.WriteFile("../../docs/"+name, []byte(r.out), 0o600))
		}
		assert.True(t, r == result{out: readDoc(t, name)}, "%s is stale: run go test ./cmd/ddt -update", name)
		assert.Contains(t, readDoc(t, "guide.md"), "("+name+")")
	}
}

func TestMatchTranscriptIsCurrent(t *testing.T) {
	transcripts := regexp.MustCompile("\\$ ddt (match .*) '(.*)' (.*)\n([^$`]*)").FindAllStringSubmatch(readDoc(t, "command.md"), -1)
	require.NotEmpty(t, transcripts)
	for _, transcript := range transcripts {
		r := ddt("", append(strings.Fields(transcript[1]), transcript[2:4]...)...)
		assert.Equal(t, transcript[4], r.out+r.err)
	}
}

func TestListingOfArraysIsCurrent(t *testing.T) {
	assert.Contains(t, readDoc(t, "command.md"), "$ ddt inspect model.safetensors\n"+ddt("", "inspect", tempFile(t, model)).out+"```")
}

func TestTranscriptIsCurrent(t *testing.T) {
	transcript := regexp.MustCompile("(?s)\\$ ddt inspect '(.*?)'\n(.*?)```").FindStringSubmatch(readDoc(t, "command.md"))
	require.NotNil(t, transcript)
	kernels := regexp.MustCompile(`(?m) +<.*$`) // they depend on the processor
	assert.Equal(t, kernels.ReplaceAllString(transcript[2], ""), kernels.ReplaceAllString(ddt("", "inspect", transcript[1]).out, ""))
}
