//go:build unix || windows

package mapped

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// These change their size in external32, on every host.
const (
	long = `basic("MPI_LONG", 8, 8, int)`
	aint = `basic("MPI_AINT", 4, 4, int)`
)

var layouts = []string{
	"contiguous(100, int16)",
	"vector(20, 3, 7, float32)",
	"vector(20, 1, -3, float64)",
	"hvector(12, 1, 8, vector(12, 1, 12, float64))",
	"resized(vector(9, 1, 3, int32), 0, 4)",
	"indexed([3, 1, 40, 2], [90, 0, 20, 70], int32)",
	"indexed_block(1, [50, 3, 20, 4, 90, 7], MPI_SHORT_INT)",
	"vector(15, 2, 3, " + long + ")",
	"hvector(5, 1, 2, hvector(4, 1, -10, hvector(6, 1, 40, int16)))",
	"hvector(30, 1, 8, struct([1, 1, 1], [0, 900, 400], [" + long + ", MPI_SHORT_INT, vector(2, 1, 120, int16)]))",
	"hvector(9, 1, 8, indexed([2, 1, 3], [0, 7, 3], resized(" + long + ", 0, 80)))",
	"struct([20, 1, 3, 9], [400, 0, 16, 200], [" + long + ", MPI_DOUBLE_INT, vector(3, 1, 2, int16), " + aint + "])",
}

func tempFile(t *testing.T, content []byte) string {
	name := filepath.Join(t.TempDir(), "data")
	require.NoError(t, os.WriteFile(name, content, 0o600))
	return name
}

// inMemory returns the stream of l over memory, by the library alone.
func inMemory(t *testing.T, memory []byte, l Layout) view {
	v, err := (&Stream{layout: l, origin: int(l.Origin)}).bind(memory)
	require.NoError(t, err)
	return v
}

func TestFileAgreesWithMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	tiled := 0
	for _, notation := range slices.Repeat(layouts, 4) {
		for _, r := range []*datatype.Representation{nil, datatype.External32} {
			l := Layout{datatype.Must(datatype.Parse(notation)), 3, granularity + 500, r}
			blank := slices.Repeat([]byte{0xee}, granularity+4096)
			name := tempFile(t, blank)
			s, err := Open(name, l, true)
			require.NoError(t, err)
			s.schedule.window, s.schedule.limit = 1+random.IntN(100), 1+random.IntN(20)
			s.schedule.minTiled, s.schedule.tileCost = random.IntN(40), random.IntN(2)

			// A big-endian number whose last byte alone is set fits any size.
			stream := make([]byte, s.Size())
			for off := range s.Size() {
				if s.Floor(off+1) == off+1 {
					stream[off] = byte(1 + random.IntN(100))
				}
			}
			want := slices.Clone(blank)
			_, err = inMemory(t, want, l).WriteAt(stream, 0)
			require.NoError(t, err)

			for off := int64(0); off < s.Size(); {
				end := s.Floor(min(off+random.Int64N(300), s.Size()))
				require.NoError(t, s.Unpack(stream[off:end], off))
				off, tiled = end, tiled+len(s.schedule.tiles)
			}
			for range 30 {
				off := random.Int64N(s.Size())
				got := make([]byte, 1+random.Int64N(min(s.Size()-off, 2<<random.IntN(10))))
				require.NoError(t, s.Pack(context.Background(), got, off))
				require.Equal(t, stream[off:][:len(got)], got, "%s in %v at %d", notation, r, off)
			}
			require.NoError(t, s.Close())
			got, err := os.ReadFile(name)
			require.NoError(t, err)
			require.True(t, slices.Equal(want, got), "%s in %v", notation, r)
		}
	}
	assert.Greater(t, tiled, 100)
}

func TestPiecesStayInTheirWindow(t *testing.T) {
	for _, notation := range layouts {
		for _, window := range []int{1, 16, 100} {
			s := &Stream{layout: Layout{Type: datatype.Must(datatype.Parse(notation)), Count: 3, Origin: 500}}
			require.NoError(t, s.locate())
			s.schedule.window = window
			lo, _, err := s.layout.Type.TrueSpan(3)
			require.NoError(t, err)

			pieces, _, end := s.schedule.cut(0, s.Size(), false)
			assert.Equal(t, s.Size(), end)
			for _, p := range pieces {
				runs, err := segment.Runs(s.layout.Type, 3, int(p.first), int(p.last))
				require.NoError(t, err)
				for r := range runs {
					require.GreaterOrEqual(t, r.Offset-lo, p.window*window, notation)
					require.LessOrEqual(t, r.Offset+r.Len-lo, (p.window+2)*window, notation)
				}
			}
		}
	}
}

func TestTransposeVisitsEachWindowOnce(t *testing.T) {
	// Four columns of a matrix of 1 GiB.
	column := datatype.Must(datatype.Parse("resized(vector(16384, 1, 16384, float32), 0, 4)"))
	s := &Stream{layout: Layout{Type: column, Count: 16384}}
	require.NoError(t, s.locate())
	pieces, _, _ := s.schedule.cut(0, 4*int64(column.Size()), false)
	assert.Len(t, pieces, 4*(1<<30)/windowSize)
	assert.Len(t, slices.CompactFunc(pieces, func(a, b piece) bool { return a.window == b.window }), (1<<30)/windowSize)
}

func TestPermutationsGoInFewTiles(t *testing.T) {
	const chunk = 32 << 20
	for notation, count := range map[string]int{
		"resized(vector(3, 1, 8500000, byte), 0, 1)":                                      8500000,
		"resized(struct([1, 1, 1], [0, 200000000, 90000000], [int16, byte, byte]), 0, 2)": 40000000,
		"resized(vector(16384, 1, 16384, float32), 0, 4)":                                 16384,
		"view([400, 400, 400], c, [:, ::-1, :], [2, 1, 0], float32)":                      1,
	} {
		s := &Stream{layout: Layout{Type: datatype.Must(datatype.Parse(notation)), Count: count}}
		require.NoError(t, s.locate())
		last := s.ChunkEnd(0, min(chunk, s.Size()))
		assert.Greater(t, last, int64(chunk/2), notation)
		pieces, tiles, end := s.schedule.cut(0, last, true)
		assert.Equal(t, last, end, notation)
		assert.Empty(t, pieces, notation)
		assert.LessOrEqual(t, len(tiles), 64, notation)
		for _, tile := range tiles {
			assert.LessOrEqual(t, s.schedule.resident(tile), 2*windowSize, notation)
		}
	}
}

func TestErrorInATileNamesTheStreamOffset(t *testing.T) {
	file := make([]byte, 800)
	copy(file[8*57:], "too long")
	l := Layout{datatype.Must(datatype.Parse(fmt.Sprintf("resized(vector(2, 1, 50, %s), 0, 8)", long))), 50, 0, datatype.External32}
	s, err := Open(tempFile(t, file), l, false)
	require.NoError(t, err)
	s.schedule.window, s.schedule.minTiled, s.schedule.tileCost = 64, 0, 0
	_, tiles, _ := s.schedule.cut(0, s.Size(), true)
	require.Greater(t, len(tiles), 1)

	p := make([]byte, s.Size())
	_, want := inMemory(t, file, l).ReadAt(p, 0)
	require.Error(t, want)
	assert.EqualError(t, s.Pack(context.Background(), p, 0), want.Error())
	require.NoError(t, s.Close())
}

func TestOpenRefuses(t *testing.T) {
	name := tempFile(t, make([]byte, 15))
	backward := datatype.Must(datatype.Vector(2, 1, -1, datatype.Int32))
	for want, l := range map[string]Layout{
		"it has 15 bytes, and the data ends at byte 16":  {Type: datatype.Int64, Count: 2},
		"displacement -4, so origin 3 puts it before":    {Type: backward, Count: 1, Origin: 3},
		"origin -9223372036854775808 puts it before the": {Type: backward, Count: 1, Origin: math.MinInt64},
		"beyond the end of any file":                     {Type: datatype.Int64, Count: 1, Origin: math.MaxInt64},
		"overflows":                                      {Type: datatype.Int64, Count: math.MaxInt},
	} {
		_, err := Open(name, l, true)
		assert.ErrorContains(t, err, want)
	}
	_, err := Open(t.TempDir(), Layout{Type: datatype.Byte, Count: 1}, false)
	assert.ErrorContains(t, err, "not a regular file")
}

func TestShrinkingFileIsAnError(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("mapping beyond the end fails there before any fault")
	}
	const size = 4 * granularity
	for _, notation := range []string{"contiguous(262144, byte)", "vector(32768, 1, 2, int32)", "vector(131072, 1, 2, byte)"} {
		for _, length := range []int64{0, granularity, size - 100} {
			name := tempFile(t, make([]byte, size))
			s, err := Open(name, Layout{Type: datatype.Must(datatype.Parse(notation)), Count: 1}, true)
			require.NoError(t, err)
			require.NoError(t, os.Truncate(name, length))

			p := make([]byte, s.Size())
			assert.ErrorContains(t, s.Pack(context.Background(), p, 0), "too short")
			assert.ErrorContains(t, s.Unpack(p, 0), "too short")
			after, err := s.file.Seek(0, io.SeekEnd)
			require.NoError(t, err)
			assert.Equal(t, length, after)
			require.NoError(t, s.Close())
		}
	}
}
