package fuzz

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

func FuzzCheck(f *testing.F) {
	f.Add([]byte{})
	for data := range inputs(400) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		require.NoError(t, Check(data, func(dst, src *segment.Segment) error {
			require.Equal(t, src.Size(), dst.Size())
			require.LessOrEqual(t, src.Size(), int64(256<<10))
			_, err := segment.Copy(dst, src)
			return errors.Join(err, segment.Match(src, dst))
		}))
	})
}

func TestSidesDifferAndTheReceiverNamesNoByteTwice(t *testing.T) {
	n, differ := 0, 0
	for data := range inputs(300) {
		src, dst, err := newSides(data)
		require.NoError(t, err)
		require.False(t, repeats(dst.offsets), "%v", dst)
		require.NotEqual(t, src.String(), dst.String())
		if n++; !slices.Equal(src.offsets, dst.offsets) {
			differ++
		}
	}
	assert.Greater(t, differ, n*2/3)
}

func TestCheckCatchesFaultyTransports(t *testing.T) {
	const chunk = 16
	// send writes chunks in that order, and the others after them.
	send := func(order ...int) func(dst, src *segment.Segment, stream []byte) {
		return func(dst, _ *segment.Segment, stream []byte) {
			for _, i := range order {
				_, _ = dst.Write(stream[i*chunk:][:chunk]) // a faulty transport ignores errors
			}
			_, _ = dst.Write(stream[3*chunk:])
		}
	}
	// spoil delivers the stream, and changes the byte after the highest of one side.
	spoil := func(source bool) func(dst, src *segment.Segment, stream []byte) {
		return func(dst, src *segment.Segment, stream []byte) {
			_, _ = dst.Write(stream)
			if source {
				dst = src
			}
			runs, _ := dst.Slices(0, dst.Size())
			var end unsafe.Pointer
			for run := range runs {
				if p := unsafe.Add(unsafe.Pointer(&run[0]), len(run)); uintptr(p) > uintptr(end) {
					end = p
				}
			}
			*(*byte)(end)++
		}
	}
	for name, fault := range map[string]struct {
		move func(dst, src *segment.Segment, stream []byte)
		want string
	}{
		"dropped":  {send(0, 2), `offset 1[6-9] of .* is (wrong|missing)`},
		"repeated": {send(0, 1, 1, 2), `offset 3[2-5] of .* is (wrong|missing)`},
		"swapped":  {send(0, 2, 1), `offset 1[6-9] of .* is (wrong|missing)`},
		"misplaced": {func(dst, _ *segment.Segment, stream []byte) {
			_, _ = dst.Write(stream[:chunk])
			_, _ = dst.WriteAt(stream[chunk:], chunk+1)
		}, `offset 16 of .* is missing`},
		"changed source": {func(dst, src *segment.Segment, stream []byte) {
			_, _ = dst.Write(stream)
			_, _ = src.WriteAt([]byte{^stream[0]}, 0)
		}, `source has changed at stream offset 0 of`},
		"receiver's gap": {spoil(false), `gap of the receiver was touched at displacement -?\d+, nearest to stream offset`},
		"source's gap":   {spoil(true), `gap of the source was touched`},
	} {
		tried := 0
		for data := range inputs(150) {
			src, dst, err := newSides(data)
			require.NoError(t, err)
			if len(src.offsets) < 4*chunk || repeats(src.offsets) { // then chunks can be equal
				continue
			}
			tried++
			err = Check(data, func(dst, src *segment.Segment) error {
				stream, err := io.ReadAll(src)
				fault.move(dst, src, stream)
				return err
			})
			require.Error(t, err, name)
			lines := strings.Split(err.Error(), "\n")
			require.Regexp(t, fault.want, lines[0], name)
			require.Equal(t, []string{fmt.Sprint("\tsent:     ", src), fmt.Sprint("\treceived: ", dst)}, lines[1:])
		}
		assert.Positive(t, tried)
	}
}

func TestCheckPassesErrorsOn(t *testing.T) {
	err := Check(nil, func(_, _ *segment.Segment) error { return io.ErrClosedPipe })
	assert.ErrorIs(t, err, io.ErrClosedPipe)
	_, sent, _ := strings.Cut(strings.Split(err.Error(), "\n")[1], " of ")
	_, err = datatype.Parse(sent)
	assert.NoError(t, err)
	assert.ErrorIs(t, Check(nil, nil), datatype.ErrArgument)
}
