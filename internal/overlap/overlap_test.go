package overlap_test

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/internal/overlap"
	"github.com/ddt/ddt/internal/testrig/seeds"
)

func parse(format string, args ...any) *datatype.Type {
	return datatype.Must(datatype.Parse(fmt.Sprintf(format, args...)))
}

// whole places one copy of t with its displacement 0 at origin.
func whole(t *datatype.Type, origin int) overlap.Placed {
	return overlap.Placed{Loop: t.Loop(), To: t.Size(), At: origin + t.Loop().Offset()}
}

func one(p overlap.Placed) []overlap.Placed { return []overlap.Placed{p} }

func verdictOf(found bool) overlap.Verdict {
	if found {
		return overlap.Found
	}
	return overlap.None
}

// A side is some Placed, and each of their bytes by the expanded type map.
type side struct {
	placed []overlap.Placed
	bytes  [][]int
}

func (s *side) all() []int { return slices.Concat(s.bytes...) }

func share(a, b []int) bool {
	in := make(map[int]bool, len(a))
	for _, x := range a {
		in[x] = true
	}
	return slices.ContainsFunc(b, func(x int) bool { return in[x] })
}

func repeats(bytes []int) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(bytes)))) < len(bytes)
}

// A source draws layouts that often come close to each other without meeting.
type source struct {
	*rand.Rand
	data []byte
}

func (s *source) typ() *datatype.Type {
	t := datatype.Must(datatype.Contiguous(1+s.IntN(1<<s.IntN(5)), datatype.Byte))
	if s.IntN(4) == 0 {
		t, s.data = fuzz.Generate(s.data), s.data[len(s.data)/2:]
	}
	for range s.IntN(4) {
		n, step := 1+s.IntN(1<<s.IntN(7)), (t.TrueExtent()+s.IntN(3))<<s.IntN(4)
		if s.IntN(6) == 0 {
			step = s.IntN(64)
		}
		if n*t.Size() > 4<<10 || step > 1<<20/n {
			break
		}
		places, lens := s.Perm(n << s.IntN(3))[:n], make([]int, n)
		for i := range places {
			places[i], lens[i] = places[i]*step, 1+s.IntN(8)/7
		}
		switch s.IntN(6) {
		case 0:
			t = datatype.Must(datatype.HIndexedBlock(1, places, t))
		case 1:
			t = datatype.Must(datatype.HIndexed(lens, places, t))
		case 2:
			t = datatype.Must(datatype.Struct(datatype.Field{Count: 1, Type: t}, datatype.Field{Count: 1, Offset: step, Type: datatype.Int16}))
		case 3:
			t = datatype.Must(datatype.HVector(n, 1, -step, t))
		default:
			t = datatype.Must(datatype.HVector(n, 1, step, t))
		}
	}
	return t
}

// side places ranges of some copies of t, from about base on.
func (s *source) side(tb testing.TB, t *datatype.Type, base int) (all side) {
	count := 1 + s.IntN(3)
	copies, err := dataloop.Vector(0, count+s.IntN(2)*100, t.Extent(), t.Loop())
	require.NoError(tb, err)
	expanded, err := fuzz.Expand(t)
	require.NoError(tb, err)
	var offsets []int
	for i := range count {
		for _, offset := range expanded.Offsets() {
			offsets = append(offsets, offset+i*t.Extent())
		}
	}
	n := min(1+s.IntN(1<<s.IntN(8)), 1+8<<10/max(len(offsets), 1))
	step := []int{1 + s.IntN(32), t.TrueExtent() + s.IntN(2), 4 * count * t.TrueExtent(), 1<<12 + 1}[s.IntN(4)]
	cut := s.IntN(3) == 0
	for _, place := range s.Perm(n << s.IntN(4))[:n] {
		origin := base + place*min(step, 1<<18)
		p := overlap.Placed{Loop: copies, To: len(offsets), At: origin + t.Loop().Offset()}
		if cut {
			p.From = s.IntN(p.To + 1)
			p.To -= s.IntN(p.To - p.From + 1)
		}
		bytes := slices.Clone(offsets[p.From:p.To])
		for i := range bytes {
			bytes[i] += origin
		}
		all.placed, all.bytes = append(all.placed, p), append(all.bytes, bytes)
	}
	return all
}

// FuzzVerdicts compares every verdict with the expanded type map.
func FuzzVerdicts(f *testing.F) {
	seeds.Add(f, 300, 500)
	f.Fuzz(func(t *testing.T, data []byte) {
		s := &source{seeds.Rand(data), data}
		first := s.typ()
		second := first
		if s.IntN(2) == 0 {
			second = s.typ()
		}
		if first.Size() > 8<<10 || second.Size() > 8<<10 {
			return // too slow to expand
		}
		base := 0
		if bits.UintSize == 32 && s.IntN(2) == 0 {
			base = math.MaxInt - s.IntN(100) // addresses that wrap
		}
		a, b := s.side(t, first, base), s.side(t, second, base+s.IntN(1<<s.IntN(12))-16)

		ask := func(found bool, a, b []overlap.Placed) {
			got := overlap.Among(a)
			if b != nil {
				got = overlap.Between(a, b)
			}
			_, searched := overlap.Search(a, b)
			if want := verdictOf(found); got != want || searched != want {
				t.Fatalf("%d and %d of %v and %v: got %v, and %v by the search; want %v", len(a), len(b), first, second, got, searched, want)
			}
		}
		ask(share(a.all(), b.all()), a.placed, b.placed)
		ask(share(a.bytes[0], b.all()), b.placed, a.placed[:1])
		ask(repeats(a.all()), a.placed, nil)
		ask(repeats(slices.Concat(a.bytes[0], b.all())), append(b.placed, a.placed[0]), nil)
		for i := range min(len(a.placed), len(b.placed)) {
			require.False(t, overlap.Apart(a.placed[i], b.placed[i]) && share(a.bytes[i], b.bytes[i]), "%v and %v", first, second)
		}

		if count := 1 + s.IntN(3); first.Size() > 0 {
			copies, err := fuzz.Expand(datatype.Must(datatype.Contiguous(count, first)))
			require.NoError(t, err)
			displ, v := overlap.Find(first.Loop(), count, first.Extent())
			require.Equal(t, verdictOf(copies.Overlaps()), v, "%d of %v", count, first)
			searched, _ := overlap.Search(one(whole(datatype.Must(datatype.Contiguous(count, first)), 0)), nil)
			for _, displ := range []int{displ, searched} {
				named := slices.DeleteFunc(copies.Offsets(), func(offset int) bool { return offset != displ })
				require.True(t, v == overlap.None || len(named) > 1, "byte %d of %d of %v", displ, count, first)
			}
		}
	})
}

func face(axis, index int) *datatype.Type {
	sizes, starts := []int{62, 62, 62}, []int{1, 1, 1}
	sizes[axis], starts[axis] = 1, index
	return datatype.Must(datatype.Subarray([]int{64, 64, 64}, sizes, starts, datatype.RowMajor, datatype.Float64))
}

func TestOrdinaryPairsAreApart(t *testing.T) {
	column, field := parse("vector(1000, 1, 300, float64)"), parse("hvector(1000, 3, 56, float64)")
	pairs := map[string][2]overlap.Placed{
		"two arrays":  {whole(column, 0), whole(column, 300*8000)},
		"two columns": {whole(column, 0), whole(column, 8)},
		"two fields":  {whole(field, 24), whole(parse("hvector(999, 1, 56, int32)"), 48+56)},
		"two halves":  {{Loop: column.Loop(), To: 4000}, {Loop: column.Loop(), From: 4000, To: 8000}},
		"no bytes":    {whole(column, 0), {Loop: column.Loop(), From: 3, To: 3}},
	}
	for axis := range 3 {
		pairs[fmt.Sprint("two faces across axis ", axis)] = [2]overlap.Placed{whole(face(axis, 0), 0), whole(face(axis, 62), 0)}
	}
	for name, pair := range pairs {
		a, b := pair[0], pair[1]
		var apart bool
		var between, among overlap.Verdict
		assert.Zero(t, testing.AllocsPerRun(1, func() {
			apart = overlap.Apart(a, b) && overlap.Apart(b, a)
			between, among = overlap.Between(pair[:1], pair[1:]), overlap.Among(pair[:])
		}), name)
		assert.True(t, apart, name)
		assert.Equal(t, overlap.None, between, name)
		assert.Equal(t, overlap.None, among, name)
		assert.False(t, overlap.Apart(a, a), name)
	}
}

var ordinaryTypes = map[string]string{
	"vector":      "vector(1000, 2, 7, float64)",
	"subarray":    "subarray([64, 64, 64], [9, 8, 7], [1, 2, 3], c, int32)",
	"permutation": "hvector(7, 1, 4, hvector(5, 1, 308, hvector(11, 1, -28, int32)))",
	"struct":      "struct([1, 1, 3, 1], [32, 0, 8, 40], [int8, int32, int32, vector(2, 1, 2, int16)])",
}

func TestOrdinaryTypesAllocateNothing(t *testing.T) {
	for name, notation := range ordinaryTypes {
		typ := parse("%s", notation)
		var v overlap.Verdict
		assert.Zero(t, testing.AllocsPerRun(1, func() { _, v = overlap.Find(typ.Loop(), 3, typ.Extent()) }), name)
		assert.Equal(t, overlap.None, v, name)
	}
}

// picks returns n different numbers below n*spread, in no order.
func picks(n, spread int) []int {
	r := rand.New(rand.NewPCG(1, 2))
	all := r.Perm(n)
	for i := range all {
		all[i] = all[i]*spread + r.IntN(spread)
	}
	return all
}

func placeEach(t *datatype.Type, indexes []int) []overlap.Placed {
	all := make([]overlap.Placed, len(indexes))
	for i, index := range indexes {
		all[i] = whole(t, index*t.Extent())
	}
	return all
}

func TestLongLists(t *testing.T) {
	const n = 5000
	for _, spread := range []int{1, 7, 3000} { // for the bitmap, and for the sort
		for _, entry := range []*datatype.Type{
			datatype.Float64,
			parse("contiguous(101, byte)"),
			parse("struct([1, 1], [0, 8], [int8, int32])"),
			parse("resized(hvector(20, 1, %d, byte), 0, 1)", n*spread),
		} {
			indexes := picks(n, spread)
			all := placeEach(entry, indexes)
			a, b := all[:n/2:n/2], all[n/2:]
			assert.Equal(t, overlap.None, overlap.Among(all))
			assert.Equal(t, overlap.Found, overlap.Among(append(all, all[77])))
			assert.Equal(t, overlap.None, overlap.Between(slices.Repeat(a, 2), b), "repeats within a side do not count")
			assert.Equal(t, overlap.Found, overlap.Between(append(a, b[77]), b))

			listed := func(indexes []int) []overlap.Placed {
				return one(whole(datatype.Must(datatype.IndexedBlock(1, indexes, entry)), 0))
			}
			assert.Equal(t, overlap.None, overlap.Among(listed(indexes)))
			assert.Equal(t, overlap.None, overlap.Between(listed(indexes[:n/2]), listed(indexes[n/2:])))
			assert.Equal(t, overlap.Found, overlap.Between(listed(indexes[:n/2+1]), listed(indexes[n/2:])))
		}
	}
}

func TestOneEntryManyTimesOver(t *testing.T) {
	column := parse("vector(100, 1, 4, int32)")
	a, b := slices.Repeat(one(whole(column, 0)), 20_000), one(whole(parse("hvector(50, 1, 24, int32)"), 4))
	assert.Equal(t, overlap.None, overlap.Between(a, b))
	assert.Equal(t, overlap.None, overlap.Between(a, nil))
}

func TestHugeLayoutsBetween(t *testing.T) {
	const n = 1 << (bits.UintSize - 6)
	sixes, fours := parse("hvector(%d, 1, 6, byte)", n), parse("hvector(%d, 1, 4, byte)", n)
	assert.Equal(t, overlap.None, overlap.Between(one(whole(sixes, 0)), one(whole(fours, 1))))
	assert.Equal(t, overlap.Found, overlap.Between(one(whole(sixes, 0)), one(whole(fours, 2))))

	shared := datatype.Byte
	for range bits.UintSize - 14 {
		shared = datatype.Must(datatype.Struct(
			datatype.Field{Count: 1, Type: shared},
			datatype.Field{Count: 1, Offset: shared.Extent() + 1, Type: datatype.Byte},
			datatype.Field{Count: 1, Offset: shared.Extent() + 3, Type: shared}))
	}
	front, back := whole(shared, 0), whole(shared, 0)
	front.To, back.From = shared.Size()/3, shared.Size()/3
	assert.Equal(t, overlap.None, overlap.Between(one(front), one(back)))
	back.From--
	assert.Equal(t, overlap.Found, overlap.Between(one(front), one(back)))
}

func BenchmarkFind(b *testing.B) {
	find := func(name string, t *datatype.Type) {
		b.Run(name, func(b *testing.B) {
			loop := t.Loop()
			for range b.N {
				if _, v := overlap.Find(loop, 1, 0); v != overlap.None {
					b.Fatal(v)
				}
			}
		})
	}
	for name, notation := range ordinaryTypes {
		find(name, parse("%s", notation))
	}
	const n = 10_000
	lens := picks(n, 1)
	for i := range lens {
		lens[i] = 1 + lens[i]%4
	}
	record, quads := parse("struct([1, 1], [0, 8], [int8, float64])"), picks(n, 4)
	for i := range quads {
		quads[i] *= 4
	}
	planes := parse("resized(hvector(2, 1, %d, float64), 0, 8)", 8*4*n)
	dense, sparse, ascending := picks(n, 4), picks(n, 5000), slices.Sorted(slices.Values(picks(n, 4)))
	for name, build := range map[string]func() (*datatype.Type, error){
		"dense":          func() (*datatype.Type, error) { return datatype.IndexedBlock(1, dense, datatype.Float64) },
		"sparse":         func() (*datatype.Type, error) { return datatype.IndexedBlock(1, sparse, datatype.Float64) },
		"ascending":      func() (*datatype.Type, error) { return datatype.IndexedBlock(1, ascending, datatype.Float64) },
		"ragged":         func() (*datatype.Type, error) { return datatype.Indexed(lens, quads, datatype.Float64) },
		"records":        func() (*datatype.Type, error) { return datatype.IndexedBlock(1, dense, record) },
		"two planes":     func() (*datatype.Type, error) { return datatype.IndexedBlock(1, dense, planes) },
		"ragged records": func() (*datatype.Type, error) { return datatype.Indexed(lens, quads, record) },
	} {
		find(name, datatype.Must(build()))
		b.Run(name+" built and committed", func(b *testing.B) {
			for range b.N {
				datatype.Must(build()).Commit()
			}
		})
	}
}

func BenchmarkApart(b *testing.B) {
	column := parse("vector(1000, 1, 300, float64)")
	for name, pair := range map[string][2]overlap.Placed{
		"arrays":  {whole(column, 0), whole(column, 300*8000)},
		"columns": {whole(column, 0), whole(column, 8)},
		"faces":   {whole(face(2, 0), 0), whole(face(2, 62), 0)},
	} {
		b.Run(name, func(b *testing.B) {
			for range b.N {
				if !overlap.Apart(pair[0], pair[1]) {
					b.Fatal("not apart")
				}
			}
		})
	}
}

func BenchmarkBetween(b *testing.B) {
	const n = 10_000
	indexes := picks(2*n, 2)
	listed := func(indexes []int) []overlap.Placed {
		return one(whole(datatype.Must(datatype.IndexedBlock(1, indexes, datatype.Float64)), 0))
	}
	column, fields := parse("resized(vector(100, 1, %d, float64), 0, 8)", 4*n), parse("contiguous(%d, resized(hindexed([1, 3], [0, 16], int32), 0, 48))", n)
	for name, sides := range map[string][2][]overlap.Placed{
		"indexes": {placeEach(datatype.Float64, indexes[:n]), placeEach(datatype.Float64, indexes[n:])},
		"types":   {listed(indexes[:n]), listed(indexes[n:])},
		"columns": {placeEach(column, indexes[:n]), placeEach(column, indexes[n:])},
		"fields":  {one(whole(fields, 0)), one(whole(fields, 12))},
	} {
		b.Run(name, func(b *testing.B) {
			for range b.N {
				if v := overlap.Between(sides[0], sides[1]); v != overlap.None {
					b.Fatal(v)
				}
			}
		})
	}
}
