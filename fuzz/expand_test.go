package fuzz

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
)

func TestExpandListsEntriesMarkersAndPairs(t *testing.T) {
	pair, _ := datatype.Predefined("MPI_SHORT_INT")
	short, _ := datatype.Predefined("MPI_SHORT")
	integer, _ := datatype.Predefined("MPI_INT")
	m, err := Expand(datatype.Must(datatype.Parse("struct([1, 2], [8, 0], [MPI_SHORT_INT, resized(byte, 1, -3)])")))
	require.NoError(t, err)
	requireItems(t, []Entry{{short, 8, pair}, {integer, 12, pair}, {datatype.Byte, 0, nil}, {datatype.Byte, -3, nil}},
		slices.Collect(m.Entries()))
	requireItems(t, []Entry{{datatype.LB, 1, nil}, {datatype.UB, -2, nil}, {datatype.LB, -2, nil}, {datatype.UB, -5, nil}},
		slices.Collect(m.Markers()))
}

func TestExpandRefusesWhatItCannotList(t *testing.T) {
	for _, text := range []string{
		"contiguous(100000000, byte)",
		"vector(100000000, 1, 0, MPI_LB)",
		"hindexed([1], [1000000000], byte)",
		`basic("huge", 1000000000, 1)`,
		"subarray([30000, 30000], [1, 1], [0, 0], c, byte)",
	} {
		capped(t, 1<<20, func() {
			_, err := Expand(datatype.Must(datatype.Parse(text)))
			assert.ErrorIs(t, err, ErrTooLarge, text)
		})
	}
	for _, typ := range []*datatype.Type{nil, {}} {
		_, err := Expand(typ)
		assert.ErrorIs(t, err, datatype.ErrArgument)
	}

	m, err := Expand(datatype.Int32)
	require.NoError(t, err)
	_, err = m.Repeat(math.MaxInt)
	assert.ErrorIs(t, err, ErrTooLarge)
	_, err = m.Repeat(-1)
	assert.ErrorIs(t, err, datatype.ErrArgument)
}

func TestExpandPassesOverEmptyParts(t *testing.T) {
	m, err := Expand(datatype.Must(datatype.Vector(math.MaxInt, math.MaxInt, 1, datatype.Must(datatype.Struct()))))
	require.NoError(t, err)
	assert.Equal(t, measures{Align: 1}, measuresOf(m))
}

// The two oracles share no code, so each checks the other.
func TestTheExactModelAgreesWithTheExpansion(t *testing.T) {
	for input := range inputs(500) {
		typ := Generate(input)
		explained(t, typ.String, func() {
			m, x := sampleOf(t, typ).one, bigMaps{}.of(typ)
			require.Equal(t, measuresOf(m), x.measures())
			offsets := m.Offsets()
			require.Equal(t, countRuns(offsets), x.runs.int())
			for pos := 0; pos < len(offsets); pos += len(offsets)/7 + 1 {
				require.Equal(t, offsets[pos], x.locate(pos).displacement)
			}
		})
	}
}

func TestGenerateKeepsItsLimitsAndReachesEveryCorner(t *testing.T) {
	corners := map[string]func(*Map) bool{
		"empty":           func(m *Map) bool { return m.Size() == 0 && !m.StickyLB() && !m.StickyUB() },
		"markers alone":   func(m *Map) bool { return m.Size() == 0 && m.Extent() != 0 },
		"lone lower":      func(m *Map) bool { return m.StickyLB() && !m.StickyUB() },
		"lone upper":      func(m *Map) bool { return m.StickyUB() && !m.StickyLB() },
		"negative extent": func(m *Map) bool { return m.Size() > 0 && m.Extent() < 0 },
		"zero extent":     func(m *Map) bool { return m.Size() > 0 && m.Extent() == 0 },
		"below zero":      func(m *Map) bool { return m.TrueLB() < 0 },
		"overlap":         (*Map).Overlaps,
		"pair":            func(m *Map) bool { return slices.ContainsFunc(m.entries, func(e Entry) bool { return e.Pair != nil }) },
		"misaligned": func(m *Map) bool {
			return slices.ContainsFunc(m.entries, func(e Entry) bool { return e.Offset%e.Type.Align() != 0 })
		},
	}
	constructors := map[datatype.Constructor]bool{}
	for input := range inputs(10000) {
		typ := Generate(input)
		require.True(t, part{typ, typ.Size()}.modest(), "%v", typ)
		for old := typ; old != nil; old = old.Contents().Old {
			constructors[old.Constructor()] = true
		}
		if len(corners) > 0 {
			m := sampleOf(t, typ).one
			maps.DeleteFunc(corners, func(_ string, reached func(*Map) bool) bool { return reached(m) })
		}
	}
	assert.Empty(t, slices.Collect(maps.Keys(corners)), "corners never reached")
	for c := datatype.ByName; c <= datatype.ByValueIndex; c++ {
		assert.True(t, constructors[c], "never reached %v", c)
	}
}

func TestGenerateTakesAnyBytesAndRepeatsItself(t *testing.T) {
	for b := range 256 {
		for _, n := range []int{0, 1, 5, 1000} {
			input := slices.Repeat([]byte{byte(b)}, n)
			typ := Generate(input)
			require.True(t, sameCalls(typ, Generate(input), map[[2]*datatype.Type]bool{}), "%d bytes of %d", n, b)
			require.Equal(t, slices.Repeat([]byte{byte(b)}, n), input)
		}
	}
}
