package picture

import (
	"encoding/xml"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

func parse(format string, args ...any) *datatype.Type {
	return datatype.Must(datatype.Parse(fmt.Sprintf(format, args...)))
}

// randomType nests constructors with strides of either sign, and overlaps.
func randomType(r *rand.Rand, depth int) string {
	if depth == 0 {
		return []string{"byte", "int16", "float64", "MPI_SHORT_INT", "MPI_2INT"}[r.IntN(5)]
	}
	n, at, old := func() int { return r.IntN(6) }, func() int { return 8*r.IntN(24) - 64 + r.IntN(8)/7 }, randomType(r, depth-1)
	switch r.IntN(5) {
	case 0:
		return fmt.Sprintf("hindexed([%d, %d, %d], [%d, %d, %d], %s)", n(), n(), n(), at(), at(), at(), old)
	case 1:
		return fmt.Sprintf("struct([%d, %d], [%d, %d], [%s, %s])", n(), n(), at(), at(), old, randomType(r, depth-1))
	case 2:
		return fmt.Sprintf("resized(%s, %d, %d)", old, at(), at())
	}
	return fmt.Sprintf("hvector(%d, %d, %d, %s)", 2*n(), 1+n()/3, at(), old)
}

func TestHistogramAgreesWithCountingEachByte(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		typ := parse("%s", randomType(r, r.IntN(4)))
		g := newGrid(typ, []int{0, 1, 8, 16, 27, 100}[r.IntN(6)], 1+r.IntN(8), 1+r.IntN(8))
		want := make([]tally, g.cols*g.lines)
		runs, err := segment.Runs(typ, 1, 0, typ.Size())
		require.NoError(t, err)
		pos := 0
		for run := range runs {
			for i := range run.Len {
				row, x := uint64(run.Offset+i-g.start)/g.rowBytes, uint64(run.Offset+i-g.start)%g.rowBytes
				cell := &want[int(row/g.bandRows)*g.cols+int(x/g.cellBytes)]
				if cell.bytes++; cell.bytes == 1 {
					cell.first = pos
				}
				pos++
			}
		}

		h := newHistogram(typ, g, newPalette(typ))
		for i := range h.cells {
			require.Equal(t, want[i].bytes > 0, h.cells[i].hues != 0)
			h.cells[i].hues = 0
		}
		require.Equal(t, want, h.cells, "%v on %+v", typ, g)
		texts(t, SVG(typ, Options{}))
	}
}

func TestText(t *testing.T) {
	assert.Equal(t, `map: rows of 64 bytes; a cell is 1 byte
 -2  ..##**##..##..
     ^ lb -2
             ub 12 ^
key: # data  . gap  * named more than once
`, Text(parse("resized(hindexed([2, 2, 1], [0, 2, 8], int16), -2, 14)"), Options{}))

	assert.Equal(t, `map: rows of 5 bytes; a cell is 1 byte
  0  .....
     ^ lb 0
  5  .###.
 10  .###.
          ^ ub 15
key: # data  . gap  * named more than once
`, Text(parse("subarray([5, 3], [3, 2], [1, 1], fortran, byte)"), Options{}))
}

func TestNaturalRow(t *testing.T) {
	for notation, want := range map[string]int{
		"vector(3, 1, 4, int32)":                                                   16,
		"contiguous(4, resized(hvector(3, 2, -20, int32), 0, 8))":                  20,
		"resized(subarray([9, 7], [9, 2], [0, 0], c, float64), 0, 16)":             56,
		"dup(struct([1], [8], [subarray([9, 7], [2, 2], [0, 0], fortran, byte)]))": 9,
		"vector(3, 4, 4, int32)":                                                   0,
		"vector(1, 1, 4, int32)":                                                   0,
		"MPI_SHORT_INT":                                                            0,
	} {
		assert.Equal(t, want, naturalRow(parse("%s", notation)), notation)
	}
}

// texts checks that a picture is well-formed, and returns its text.
func texts(t *testing.T, svg string) []string {
	var picture struct {
		Texts []string `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal([]byte(svg), &picture))
	require.NotRegexp(t, `="(-|NaN|\+Inf)`, svg)
	return picture.Texts
}

func TestEntriesOfPairsAndOverlaps(t *testing.T) {
	entries, lanes := listEntries(parse("struct([1, 1], [8, 12], [MPI_SHORT_INT, byte])"))
	assert.Equal(t, 2, lanes)
	var got []string
	for _, e := range entries {
		got = append(got, fmt.Sprint(e.basic, e.displacement, e.pos, e.lane, e.lanes))
	}
	assert.Equal(t, []string{"MPI_SHORT 8 0 0 1", "MPI_INT 12 2 0 2", "byte 12 6 1 2"}, got)
}

func TestOverlapIsMarked(t *testing.T) {
	// The gaps in the cell make up for the byte that is named twice.
	at := 70000
	typ := parse("struct([1, 1], [0, %d], [hvector(10000, 1, 10, int16), byte])", at)
	o := Options{RowBytes: 1 << 14, Overlap: &at}
	assert.Contains(t, Text(typ, o), "\n 65536  +++++++++++++++++*++++++++++++++++++++++++++++++++++++++++++++++\n"+
		"        overlap at 70000 ^\n")
	assert.Equal(t, 2, strings.Count(SVG(typ, o), overlapStyle), "the cell and the legend")
	assert.Contains(t, texts(t, SVG(typ, o)), "overlap, as at 70000")

	at = 5
	assert.Equal(t, 3, strings.Count(SVG(parse("hindexed_block(1, [0, 4, 5, 8], int16)"), Options{Overlap: &at}), overlapStyle))
}

func TestNamesStayText(t *testing.T) {
	typ := datatype.Must(datatype.NewBasic("</text><b>&\x1b", 4, 4))
	assert.Contains(t, texts(t, SVG(typ, Options{})), "1 × "+typ.String())
}

func TestExtremes(t *testing.T) {
	for _, typ := range []*datatype.Type{
		datatype.LB,
		parse("struct([], [], [])"),
		parse("resized(int32, 0, 0)"),
		parse("resized(byte, %d, 1)", math.MinInt),
		parse("resized(hindexed([1], [%d], byte), %d, 5)", math.MaxInt-1, math.MinInt),
		parse("contiguous(%d, byte)", math.MaxInt),
		parse("vector(%d, 1, 0, byte)", math.MaxInt),
		parse("hvector(2, 1, %d, byte)", math.MinInt+2),
	} {
		for _, width := range []int{0, 1, 7, math.MaxInt} {
			text := Text(typ, Options{RowBytes: width})
			assert.Contains(t, text, fmt.Sprint("lb ", typ.LB()))
			assert.Contains(t, text, fmt.Sprint("ub ", typ.UB()))
			assert.NotContains(t, text, "estimated")
			assert.NotEmpty(t, texts(t, SVG(typ, Options{RowBytes: width})))
		}
	}
}

func TestHugeTypes(t *testing.T) {
	const half = bits.UintSize/2 - 3
	exact := map[string]*datatype.Type{
		"####....":              parse("vector(%d, 1, 2, int32)", 1<<(2*half)),
		strings.Repeat("#", 31): parse("hvector(%d, 1, 8, vector(%[1]d, 1, %[1]d, float64))", 1<<half),
	}
	for line, typ := range exact {
		assert.GreaterOrEqual(t, strings.Count(Text(typ, Options{}), line), 15)
		assert.NotContains(t, SVG(typ, Options{}), "Estimated")
	}

	// Each level lays two different views of the one below over each other.
	tangle := parse("hvector(2, 1, 1000000, byte)")
	for i := range bits.UintSize - 14 {
		tangle = datatype.Must(datatype.Struct(
			datatype.Field{Count: 1, Type: tangle},
			datatype.Field{Count: 1, Offset: 7, Type: datatype.Int8},
			datatype.Field{Count: 1, Offset: 3 + i, Type: tangle}))
	}
	text := Text(tangle, Options{})

	if bits.UintSize == 64 {
		assert.Contains(t, text, "estimated from")
		assert.Contains(t, text, "~???")
		assert.Contains(t, SVG(tangle, Options{}), "Estimated from")
	}
	for _, line := range strings.Split(text, "\n") {
		assert.LessOrEqual(t, len(line), 80)
	}
}
