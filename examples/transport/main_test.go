package main

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/segment"
)

func TestTwoProcesses(t *testing.T) {
	if testing.Short() {
		t.Skip("builds and starts the program")
	}
	out, err := exec.Command("go", "run", ".", "-small").CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Contains(t, string(out), "kernel tier: ")
	assert.Equal(t, 6, strings.Count(string(out), "GB/s"))
	assert.Contains(t, string(out), "every value and every gap right")
}

// deliver sends one message to the receiver of another, and returns its verdict.
func deliver[E comparable](t *testing.T, sent, expected message[E]) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	out, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	in, err := listener.Accept()
	require.NoError(t, err)

	done := make(chan error)
	go func() { done <- exchange(out, true, 101, 512, sent) }()
	verdict := exchange(in, false, 67, 512, expected)
	require.NoError(t, in.Close())
	assert.Equal(t, verdict == nil, <-done == nil, "both sides agree")
	require.NoError(t, out.Close())
	require.NoError(t, listener.Close())
	return verdict
}

func TestMessagesArrive(t *testing.T) {
	assert.NoError(t, deliver(t, faces(7), faces(7)))
	assert.NoError(t, deliver(t, fields(50), fields(50)))
	assert.NoError(t, deliver(t, transpose(19), transpose(19)))
}

func TestReceiverNoticesWrongValue(t *testing.T) {
	untransposed := transpose(7) // one tile, so that both sides use the same order
	untransposed.from = untransposed.to
	assert.EqualError(t, deliver(t, untransposed, transpose(7)), "transpose: element 1 is 1, want 7")
}

func TestPipelineReportsBothEnds(t *testing.T) {
	buffers := func() [][]byte { return [][]byte{make([]byte, 4), make([]byte, 4)} }
	var out bytes.Buffer
	assert.ErrorIs(t, pipeline(&out, strings.NewReader("too short"), 20, buffers()), io.ErrUnexpectedEOF)

	r, w := io.Pipe()
	require.NoError(t, r.Close())
	assert.ErrorIs(t, pipeline(w, strings.NewReader("nobody listens"), 14, buffers()), io.ErrClosedPipe)
}

// throughPipe moves src to dst, in chunks that are cut differently on each side.
func throughPipe(dst, src *segment.Segment) error {
	in, out := io.Pipe()
	sent := make(chan error)
	go func() {
		err := send(out, src, [][]byte{make([]byte, 101), make([]byte, 1000)})
		sent <- errors.Join(err, out.Close())
	}()
	return errors.Join(receive(in, dst, [][]byte{make([]byte, 67), make([]byte, 512)}), in.Close(), <-sent)
}

func FuzzPipeline(f *testing.F) {
	f.Add([]byte("any bytes make a message"))
	f.Fuzz(func(t *testing.T, data []byte) {
		require.NoError(t, fuzz.Check(data, throughPipe))
	})
}
