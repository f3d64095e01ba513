package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMatch(t *testing.T) {
	const record, long = "struct([3,1],[0,12],[float32,int32])", `basic("MPI_LONG",8,8,int)`
	for line, want := range map[string]result{
		"-recv-count 12 vector(4,3,5,MPI_DOUBLE) float64": {out: "match: 96 bytes are sent, and there is room for 96\n"},
		"float32 " + record + " -send-count 2":            {out: "match: 8 bytes are sent, and there is room for 16\n"},
		"-send-count 0 int8 int16":                        {out: "match: 0 bytes are sent, and there is room for 2\n"},
		"-external32 " + long + " int32":                  {out: "match: 4 bytes are sent, and there is room for 4\n"},
	} {
		assert.Equal(t, want, ddt("", strings.Fields("match "+line)...), line)
	}
	for line, want := range map[string]string{
		"-recv-count 9 " + record + " float32": "element 3 is sent as int32 but received as float32\n" +
			"that is element 3 in copy 0 of SEND, and element 0 in copy 3 of RECV\n",
		"-send-count 3 int32 contiguous(2,int32)": "12 bytes are sent, and there is room for 8\n",
		long + " int32":                  "element 0 is sent as ",
		"-external32 " + long + " int64": "but received as int64\n",
	} {
		r := ddt("", strings.Fields("match "+line)...)
		assert.Equal(t, result{1, "", r.err}, r, line)
		assert.Contains(t, r.err, want)
	}
}
