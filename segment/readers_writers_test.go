package segment_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/segment"
)

type writerFunc func(p []byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

type readerFunc func(p []byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// mixedRuns has more short runs than one staging buffer holds, around long ones.
const mixedRuns = `struct([1, 1, 1, 1], [0, 1000, 200000, 700000],
	[vector(9, 1, 2, int32), vector(2, 9000, 9001, float64), vector(4000, 9, 10, float64), vector(9, 500, 501, float64)])`

// faultPoints is every position of a short stream, and those of a long one
// around the edges of its runs.
func faultPoints(m *message) (points []int) {
	for i := range m.stream {
		if len(m.stream) < 3000 || i%(len(m.stream)/17) == 0 || i >= 35 && (i-35)%72000 < 3 {
			points = append(points, i)
		}
	}
	return points
}

func TestTransfersResumeAfterAFaultAnywhere(t *testing.T) {
	broken := errors.New("broken")
	for _, m := range []*message{newMessage(t, 9, shapes[6].notation), newMessage(t, 1, shapes[10].notation), newMessage(t, 1, mixedRuns)} {
		for i, at := range faultPoints(m) {
			cause, want := []error{broken, nil}[i%2], []error{broken, io.ErrShortWrite}[i%2]
			var out bytes.Buffer
			s := m.over(t, m.mem)
			n, err := s.WriteTo(writerFunc(func(p []byte) (int, error) {
				if n, _ := out.Write(p[:min(len(p), at-out.Len())]); n < len(p) {
					return n, cause
				}
				return len(p), nil
			}))
			require.ErrorIs(t, err, want)
			require.EqualValues(t, at, n)
			n, err = s.WriteTo(&out)
			require.NoError(t, err)
			require.EqualValues(t, len(m.stream)-at, n)
			require.True(t, bytes.Equal(m.stream, out.Bytes()), "WriteTo, fault at %d", at)

			cause, want = []error{broken, io.EOF}[i%2], []error{broken, io.ErrUnexpectedEOF}[i%2]
			mem := make([]byte, len(m.mem))
			s = m.over(t, mem)
			n, err = s.Fill(iotest.DataErrReader(io.MultiReader(bytes.NewReader(m.stream[:at]), iotest.ErrReader(cause))))
			require.ErrorIs(t, err, want)
			require.EqualValues(t, at, n)
			require.True(t, bytes.Equal(m.unpacked(at), mem), "Fill, fault at %d", at)
			rest := bytes.NewReader(append(m.stream[at:len(m.stream):len(m.stream)], "next"...))
			require.NoError(t, errOf(s.Fill(iotest.HalfReader(rest))))
			require.Equal(t, len("next"), rest.Len())
			require.True(t, bytes.Equal(m.unpacked(len(m.stream)), mem), "Fill, resumed at %d", at)
		}
	}
}

func TestAReaderOrWriterThatMiscountsIsAnError(t *testing.T) {
	m := newMessage(t, 1, "vector(3, 1, 2, byte)")
	for _, claim := range []int{-1, 4} {
		s := m.over(t, m.mem)
		n, err := s.WriteTo(writerFunc(func([]byte) (int, error) { return claim, nil }))
		assert.ErrorIs(t, err, segment.ErrArgument)
		assert.Zero(t, n)
		n, err = s.Fill(readerFunc(func([]byte) (int, error) { return claim, nil }))
		assert.ErrorIs(t, err, segment.ErrArgument)
		assert.Zero(t, n)
	}
}

func TestLongRunsAreNotCopied(t *testing.T) {
	m := newMessage(t, 1, mixedRuns)
	var inPlace []int
	note := func(p []byte) (int, error) {
		if &p[0] == &m.mem[1000] || &p[0] == &m.mem[1000+8*9001] {
			inPlace = append(inPlace, len(p))
		}
		return len(p), nil
	}
	require.NoError(t, errOf(m.over(t, m.mem).WriteTo(writerFunc(note))))
	require.NoError(t, errOf(m.over(t, m.mem).Fill(readerFunc(note))))
	assert.Equal(t, []int{72000, 72000, 72000, 72000}, inPlace)
}

// connect returns the two ends of a TCP connection on loopback.
func connect(tb testing.TB) (out, in net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	out, err = net.Dial("tcp", listener.Addr().String())
	require.NoError(tb, err)
	in, err = listener.Accept()
	require.NoError(tb, err)
	tb.Cleanup(func() { assert.NoError(tb, errors.Join(listener.Close(), out.Close(), in.Close())) })
	return out, in
}

func TestWriteToAConnectionResumesAfterItsDeadline(t *testing.T) {
	m := newMessage(t, 1, mixedRuns)
	parts := make([]*segment.Segment, 120) // more than a socket's buffers hold, and a writev's slices
	for i := range parts {
		parts[i] = m.over(t, m.mem)
	}
	s, err := segment.Join(parts...)
	require.NoError(t, err)

	out, in := connect(t)
	require.NoError(t, out.SetWriteDeadline(time.Now().Add(50*time.Millisecond)))
	_, err = s.WriteTo(out)
	var timeout net.Error
	require.ErrorAs(t, err, &timeout)
	require.NoError(t, out.SetWriteDeadline(time.Time{}))

	sent := make(chan error, 1)
	go func() { sent <- errOf(s.WriteTo(out)) }()
	got := make([]byte, len(m.stream))
	for i := range parts {
		require.NoError(t, errOf(io.ReadFull(in, got)))
		require.True(t, bytes.Equal(m.stream, got), "part %d", i)
	}
	require.NoError(t, <-sent)
}

func TestCopyBetweenLongAndShortRuns(t *testing.T) {
	layouts := []*message{
		newMessage(t, 1, mixedRuns),
		newMessage(t, 480000, "byte"),
		newMessage(t, 1, "vector(700, 600, 616, byte)"),
		newMessage(t, 1, "vector(2, 320000, 320008, byte)"),
		newMessage(t, 250, "resized(vector(240, 8, 2000, byte), 0, 8)"),
	}
	for _, from := range layouts {
		for _, to := range layouts {
			mem, want := make([]byte, len(to.mem)), make([]byte, len(to.mem))
			size := min(len(from.stream), len(to.stream))
			for i, at := range to.offsets[:size] {
				want[at] = from.stream[i]
			}
			n, err := segment.Copy(to.over(t, mem), from.over(t, from.mem))
			require.Equal(t, size < len(from.stream), errors.Is(err, segment.ErrTruncated), err)
			require.EqualValues(t, size, n)
			require.True(t, bytes.Equal(want, mem), "%v from %v", to.typ, from.typ)
		}
	}
}

// BenchmarkWriteToRuns finds the run lengths at which moving runs in place,
// with a call each or in a writev, overtakes packing them.
func BenchmarkWriteToRuns(b *testing.B) {
	const size = 4 << 20
	mem, staging := randomBytes(2*size), make([]byte, 256<<10)
	out, in := connect(b)
	go func() { _, _ = io.CopyBuffer(writerFunc(io.Discard.Write), readerFunc(in.Read), make([]byte, 1<<20)) }() // until closed

	for run := 256; run <= 256<<10; run *= 2 {
		s, err := segment.New(mem, 1, parseType(b, fmt.Sprintf("vector(%d, %d, %d, byte)", size/run, run, run+64)))
		require.NoError(b, err)
		runs, err := s.Slices(0, size)
		require.NoError(b, err)
		for _, way := range []struct {
			name string
			send func() error
		}{
			{"packed", func() error {
				return errOf(io.CopyBuffer(writerFunc(out.Write), io.NewSectionReader(s, 0, size), staging))
			}},
			{"calls", func() (err error) {
				for p := range runs {
					err = errors.Join(err, errOf(out.Write(p)))
				}
				return err
			}},
			{"writev", func() error {
				var all net.Buffers
				for p := range runs {
					all = append(all, p)
				}
				return errOf(all.WriteTo(out))
			}},
			{"WriteTo", func() error { return errOf(s.Clone().WriteTo(out)) }},
		} {
			b.Run(fmt.Sprintf("run=%d/by=%s", run, way.name), func(b *testing.B) {
				b.SetBytes(size)
				for range b.N {
					require.NoError(b, way.send())
				}
			})
		}
	}
}
