package segment_test

import (
	"bytes"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

const minChunk, maxChunk = 64 << 10, 16 << 20

// planes is the stream of each channel in turn, of pixels that are interleaved.
func planes(t *testing.T, buf []float32, channels int) *segment.Segment {
	return segmentOver(t, buf, channels, parseType(t, fmt.Sprintf("resized(vector(%d, 1, %d, float32), 0, 4)", len(buf)/channels, channels)))
}

func TestChunkSizeHasBounds(t *testing.T) {
	buf := make([]float32, 12<<20) // never touched
	onEachTier(t, func(t *testing.T) {
		row := segmentOver(t, buf, 1<<20, datatype.Float32)
		for _, s := range []*segment.Segment{
			nil, {}, row, zipped(t, row, row), indexed(t, buf, datatype.Float32, 5, 1),
			segmentOver(t, buf, 1, parseType(t, "vector(100000, 3, 7, float32)")), planes(t, buf[:1024], 32),
		} {
			assert.Equal(t, minChunk, s.ChunkSize())
		}
		for _, channels := range []int{2, 3, 32, 100, 4096} {
			for _, length := range []int{5000, 100001, 1 << 20, len(buf)} {
				s := planes(t, buf[:length], channels)
				assert.GreaterOrEqual(t, s.ChunkSize(), minChunk, "%d in %d planes", length, channels)
				assert.LessOrEqual(t, s.ChunkSize(), maxChunk, "%d in %d planes", length, channels)
				assert.Equal(t, s.ChunkSize(), joined(t, s, row).ChunkSize())
			}
		}
	})
}

func TestWriteToAndFillMoveLongPlanesInOneChunk(t *testing.T) {
	const channels, pixels = 32, 1 << 13
	onEachTier(t, func(t *testing.T) {
		sent, received := make([]float32, channels*pixels), make([]float32, channels*pixels)
		for i := range sent {
			sent[i] = float32(i)
		}
		src, dst := planes(t, sent, channels), planes(t, received, channels)
		require.Equal(t, 4*channels*pixels, src.ChunkSize())

		var (
			wire  bytes.Buffer
			calls []int
		)
		require.NoError(t, errOf(src.WriteTo(writerFunc(func(p []byte) (int, error) {
			calls = append(calls, len(p))
			return wire.Write(p)
		}))))
		require.NoError(t, errOf(dst.Fill(readerFunc(func(p []byte) (int, error) {
			calls = append(calls, len(p))
			return io.ReadFull(&wire, p)
		}))))
		assert.Equal(t, []int{src.ChunkSize(), dst.ChunkSize()}, calls)
		assert.Equal(t, sent, received)
	})
}
