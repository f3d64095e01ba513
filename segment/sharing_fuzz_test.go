package segment_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/staging"
	"github.com/ddt/ddt/internal/testrig/seeds"
	"github.com/ddt/ddt/segment"
)

// A sketch is a stream of uint64s in an array that does not exist yet.
type sketch struct {
	name    string
	offsets []int // of each element, in bytes from the start of the array
	end     int   // the array needs at least this many bytes
	twice   bool  // one of its types names a byte twice, so unpacking is ErrOverlap
	bind    func(s *segment.Segment, words []uint64) error

	// If it is plain copies of a type:
	typ           *datatype.Type
	origin, count int
}

// A sketcher draws sketches in one of a few lanes: every lanes-th word. Sketches in
// different lanes have spans that meet but no common byte, unless an entry strays.
type sketcher struct {
	*rand.Rand
	lanes, lane int
	shift       int // in bytes, so that elements can overlap in part
}

func (k *sketcher) cell() int { return 8 * k.lanes }

// start returns a place in the lane, at most some n cells into the array.
func (k *sketcher) start(n int) int {
	return k.IntN(1+n>>k.IntN(12))*k.IntN(3)*k.cell() + 8*k.lane + k.shift
}

// factor returns a small divisor of n, or n.
func (k *sketcher) factor(n int) int {
	for range 8 {
		if f := 1 + k.IntN(1<<k.IntN(7)); n%f == 0 && f > 1 {
			return []int{f, n / f}[k.IntN(2)]
		}
	}
	return []int{1, n}[k.IntN(2)]
}

// picks returns n numbers in no order, of which none, one or many repeat another.
func (k *sketcher) picks(n int) []int {
	picks := k.Perm(n << k.IntN(2))[:n]
	if k.IntN(4) == 0 {
		slices.Sort(picks)
	}
	for range []int{0, 0, 0, 0, 1, n}[k.IntN(6)] {
		picks[k.IntN(n)] = picks[k.IntN(n)]
	}
	return picks
}

// shape returns a type of n elements at displacements from 0 up, and those displacements.
func (k *sketcher) shape(n int) (*datatype.Type, []int) {
	cell, displs := k.cell(), make([]int, n)
	t := datatype.Must(datatype.Resized(datatype.Uint64, 0, cell))
	switch width := k.factor(n); k.IntN(4) {
	case 0: // rows, which now and then overlap
		stride := width + []int{0, 0, 1, 1, 2, 3, width, -1}[k.IntN(8)]
		t = datatype.Must(datatype.Vector(n/width, width, stride, t))
		for i := range displs {
			displs[i] = (i/width*stride + i%width) * cell
		}
	case 1: // a transpose
		t = datatype.Must(datatype.HVector(n/width, 1, cell, datatype.Must(datatype.Vector(width, 1, n/width, t))))
		for i := range displs {
			displs[i] = (i%width*(n/width) + i/width) * cell
		}
	case 2: // backwards
		t = datatype.Must(datatype.IndexedBlock(1, []int{n - 1}, datatype.Must(datatype.Resized(datatype.Must(datatype.Vector(n, 1, -1, t)), 0, cell))))
		for i := range displs {
			displs[i] = (n - 1 - i) * cell
		}
	default:
		for i, pick := range k.picks(n) {
			displs[i] = pick * cell
		}
		if k.IntN(4) == 0 {
			displs[k.IntN(n)] += 4 << k.IntN(2) // strays
		}
		t = datatype.Must(datatype.HIndexedBlock(1, displs, t))
	}
	extent := (slices.Max(displs)/cell + 1) * cell
	if k.IntN(6) == 0 {
		extent = cell // the copies interleave
	}
	return datatype.Must(datatype.Resized(t, 0, extent)), displs
}

func namesAByteTwice(offsets []int) bool {
	sorted := slices.Sorted(slices.Values(offsets))
	for i := 1; i < len(sorted); i++ {
		if sorted[i]-sorted[i-1] < 8 {
			return true
		}
	}
	return false
}

func bytesFrom(words []uint64, origin int) []byte {
	all, _ := segment.Bytes(words) // they hold no pointers
	return all[origin:]
}

// copies draws count copies of one type of n elements: plain, or by a list.
func (k *sketcher) copies(count, n int) sketch {
	t, displs := k.shape(n)
	origin := k.start(count * n)
	starts, lens := []int{0}, []int{count}
	var s sketch
	switch k.IntN(5) {
	case 0:
		starts, lens = k.picks(count), slices.Repeat([]int{1}, count)
		s.name, s.bind = "indexes", func(s *segment.Segment, words []uint64) error {
			return segment.ResetIndexed(s, bytesFrom(words, origin), starts, t)
		}
	case 1:
		starts, lens = k.blocks(count)
		s.name, s.bind = "blocks", func(s *segment.Segment, words []uint64) error {
			return segment.ResetBlocks(s, bytesFrom(words, origin), starts, lens, t)
		}
	case 2:
		each := k.factor(count)
		starts, lens = k.picks(count/each), slices.Repeat([]int{each}, count/each)
		step := max(each-k.IntN(5)/4, 1)
		for i := range starts {
			starts[i] *= step
		}
		s.name, s.bind = "rows", func(s *segment.Segment, words []uint64) error {
			rows := make([][]byte, len(starts))
			for i, start := range starts {
				rows[i] = bytesFrom(words, origin+start*t.Extent())
			}
			return segment.ResetRows(s, rows, each, t)
		}
	default:
		s = sketch{name: "copies", typ: t, origin: origin, count: count}
		s.bind = func(s *segment.Segment, words []uint64) error {
			return segment.Reset(s, bytesFrom(words, 0), origin, count, t)
		}
	}
	expand := func(offsets []int, start, copies int) []int {
		for c := start; c < start+copies; c++ {
			for _, displ := range displs {
				offsets = append(offsets, origin+c*t.Extent()+displ)
			}
		}
		return offsets
	}
	for i, start := range starts {
		s.offsets = expand(s.offsets, start, lens[i])
	}
	s.name = fmt.Sprintf("%d %s of %.100s from %d", count, s.name, t.String(), origin)
	s.end = slices.Max(s.offsets) + 8
	s.twice = namesAByteTwice(expand(nil, 0, slices.Max(lens)))
	return s
}

// blocks returns blocks of count copies in all, some empty, which may overlap.
func (k *sketcher) blocks(count int) (starts, lens []int) {
	longest := 1 + k.IntN(min(count, 1<<k.IntN(14)))
	for count > 0 {
		lens = append(lens, min(k.IntN(longest+1), count))
		count -= lens[len(lens)-1]
	}
	starts, step := k.picks(len(lens)), max(longest-k.IntN(5)/4, 1)
	for i := range starts {
		starts[i] *= step
	}
	return starts, lens
}

func (k *sketcher) ragged(n int) sketch {
	starts, lens := k.blocks(n)
	first := k.start(n) / 8
	s := sketch{name: fmt.Sprintf("%d ragged rows", len(lens))}
	for i, start := range starts {
		for j := range lens[i] {
			s.offsets = append(s.offsets, 8*(first+start+j))
		}
	}
	s.end = slices.Max(s.offsets) + 8
	s.bind = func(s *segment.Segment, words []uint64) error {
		rows := make([][]uint64, len(starts))
		for i, start := range starts {
			if lens[i] > 0 {
				rows[i] = words[first+start:][:lens[i]]
			}
		}
		return segment.ResetRagged(s, rows, datatype.Uint64)
	}
	return s
}

// combineSketches returns the join or zip of two sketches. The caller sets its offsets.
func combineSketches(name string, reset func(*segment.Segment, ...*segment.Segment) error, a, b sketch) sketch {
	return sketch{
		name:  fmt.Sprintf("%s(%s; %s)", name, a.name, b.name),
		end:   max(a.end, b.end),
		twice: a.twice || b.twice,
		bind: func(s *segment.Segment, words []uint64) error {
			var x, y segment.Segment
			return errors.Join(a.bind(&x, words), b.bind(&y, words), reset(s, &x, &y))
		},
	}
}

// draw returns a sketch of n > 0 elements, of any kind.
func (k *sketcher) draw(n int) sketch {
	switch count, kind := k.factor(n), k.IntN(12); {
	case kind == 0:
		return k.ragged(n)
	case kind == 1 && n > 1:
		first := 1 + k.IntN(n-1)
		a, b := k.draw(first), k.draw(n-first)
		s := combineSketches("join", segment.ResetJoin, a, b)
		s.offsets = slices.Concat(a.offsets, b.offsets)
		return s
	case kind <= 3 && n > count:
		each := n / count
		first := 1 + k.IntN(each-1)
		a, b := k.copies(count, first), k.copies(count, each-first)
		s := combineSketches("zip", segment.ResetZip, a, b)
		for i := range count {
			s.offsets = append(append(s.offsets, a.offsets[i*first:][:first]...), b.offsets[i*(each-first):][:each-first]...)
		}
		return s
	case kind == 4:
		before := k.IntN(n + 1)
		whole := k.draw(before + n + k.IntN(3))
		if whole.twice {
			return k.draw(n)
		}
		return sketch{
			name:    fmt.Sprintf("section from %d of %s", before, whole.name),
			offsets: whole.offsets[before:][:n],
			end:     whole.end,
			bind: func(s *segment.Segment, words []uint64) error {
				return errors.Join(whole.bind(s, words), segment.ResetSection(s, s, int64(8*before), int64(8*(before+n))))
			},
		}
	default:
		return k.copies(count, n/count)
	}
}

// A sharedArray holds both sides of each call. Its model is what it should hold.
type sharedArray struct {
	words         []uint64
	memory, model []byte
}

// gather returns the stream of the model at the offsets, with each element in that order.
func (a *sharedArray) gather(offsets []int, order binary.AppendByteOrder) []byte {
	stream := make([]byte, 0, 8*len(offsets))
	for _, at := range offsets {
		stream = order.AppendUint64(stream, binary.NativeEndian.Uint64(a.model[at:]))
	}
	return stream
}

// scatter stores a copy of stream into the model, or adds it, element after element.
func (a *sharedArray) scatter(offsets []int, stream []byte, order binary.ByteOrder, adds bool) {
	stream = bytes.Clone(stream)
	for i := range len(stream) / 8 {
		x, at := order.Uint64(stream[8*i:]), a.model[offsets[i]:]
		if adds {
			x += binary.NativeEndian.Uint64(at)
		}
		binary.NativeEndian.PutUint64(at, x)
	}
}

// tryOnSharedMemory puts two sides in one array, and tries every way to move data
// between them, and between one of them and a stream buffer in that array.
func tryOnSharedMemory(t *testing.T, r *rand.Rand) {
	n := (1 + r.IntN(6)) * (1 + r.IntN(1<<r.IntN(5))) << r.IntN(4)
	if r.IntN(16) == 0 {
		n *= staging.Size/8/n + 1 + r.IntN(100) // too long to be staged without a verdict
	}
	k := sketcher{Rand: r, lanes: 1 + r.IntN(3)}
	to := k.draw(n)
	k.lane, k.shift = r.IntN(k.lanes), r.IntN(8)/7*4
	from := k.draw(n)
	if r.IntN(16) == 0 {
		from = to
	}

	// The buffer holds elements [first, end), and often lies just after the first of them.
	first, end := 0, n
	if r.IntN(2) == 0 {
		first = r.IntN(n)
		end -= r.IntN(n - first)
	}
	at := []int{to.offsets[first] + 8, r.IntN(to.end), to.end - r.IntN(2)}[r.IntN(3)]
	a := sharedArray{words: make([]uint64, max(to.end, from.end, at+8*n)/8+1)}
	for i := range a.words {
		a.words[i] = r.Uint64()
	}
	a.memory = bytesFrom(a.words, 0)
	a.model = bytes.Clone(a.memory)
	p, modelP, some, off := a.memory[at:][:8*(end-first)], a.model[at:], to.offsets[first:end], int64(8*first)

	var dst, src segment.Segment
	require.NoError(t, errors.Join(to.bind(&dst, a.words), from.bind(&src, a.words)))
	require.Equal(t, namesAByteTwice(to.offsets), dst.MayOverlap(), to.name)
	converter, err1 := dst.As(datatype.External32)
	sum, err2 := dst.Accumulator(segment.Sum)
	convertedSum, err3 := converter.Accumulator(segment.Sum)
	convertedSrc, err4 := src.As(datatype.External32)
	require.NoError(t, errors.Join(err1, err2, err3, err4))

	// made checks a call that has returned err. It updates the model, unless the call must be refused.
	made := func(call string, err error, refused bool, model func()) {
		t.Helper()
		if !refused {
			model()
		}
		if refused != errors.Is(err, segment.ErrOverlap) || !refused && err != nil || !bytes.Equal(a.memory, a.model) {
			t.Fatalf("%s: error %v, where ErrOverlap should be %v; memory is right: %v\nto %s\nfrom %s\nelements [%d, %d) in a buffer at %d",
				call, err, refused, bytes.Equal(a.memory, a.model), to.name, from.name, first, end, at)
		}
	}
	native, big := binary.NativeEndian, binary.BigEndian
	copied := func() { a.scatter(to.offsets, a.gather(from.offsets, native), native, false) }
	added := func() { a.scatter(to.offsets, a.gather(from.offsets, native), native, true) }
	swapped := func() { a.scatter(to.offsets, a.gather(from.offsets, big), native, false) }
	written := func(order binary.ByteOrder, adds bool) func() {
		return func() { a.scatter(some, modelP[:len(p)], order, adds) }
	}

	calls := []func(){
		func() { made("Copy", errOf(segment.Copy(&dst, &src)), to.twice, copied) },
		func() { made("Reduce", segment.Reduce(&dst, &src, segment.Sum), false, added) },
		func() {
			made("ReadAt", errOf(dst.ReadAt(p, off)), false, func() { copy(modelP, a.gather(some, native)) })
		},
		func() { made("WriteAt", errOf(dst.WriteAt(p, off)), to.twice, written(native, false)) },
		func() {
			made("Converter.ReadAt", errOf(converter.ReadAt(p, off)), false, func() { copy(modelP, a.gather(some, big)) })
		},
		func() { made("Converter.WriteAt", errOf(converter.WriteAt(p, off)), to.twice, written(big, false)) },
		func() { made("Accumulator.WriteAt", errOf(sum.WriteAt(p, off)), false, written(native, true)) },
		func() {
			made("converted Accumulator.WriteAt", errOf(convertedSum.WriteAt(p, off)), false, written(big, true))
		},
		func() { made("WriteTo", errOf(src.Clone().WriteTo(dst.Clone())), to.twice, copied) },
		func() { made("Fill", errOf(dst.Clone().Fill(src.Clone())), to.twice, copied) },
		func() { made("Converter.WriteTo", errOf(convertedSrc.WriteTo(dst.Clone())), to.twice, swapped) },
		func() {
			made("Converter.Fill", errOf(converter.Fill(src.Clone())), to.twice, func() { a.scatter(to.offsets, a.gather(from.offsets, native), big, false) })
		},
		func() { made("Accumulator.Fill", errOf(sum.Fill(src.Clone())), false, added) },
		func() {
			made("WriteTo an Accumulator", errOf(src.Clone().WriteTo(convertedSum)), false, func() { a.scatter(to.offsets, a.gather(from.offsets, native), big, true) })
		},
	}
	if to.typ != nil {
		buf, all := a.memory[to.origin:], a.memory[at:][:8*n]
		calls = append(calls,
			func() {
				made("Pack", errOf(segment.Pack(all, buf, to.count, to.typ)), false, func() { copy(modelP, a.gather(to.offsets, native)) })
			},
			func() {
				made("Unpack", errOf(segment.Unpack(buf, to.count, to.typ, all)), to.twice, func() { a.scatter(to.offsets, modelP[:8*n], native, false) })
			})
	}
	for _, i := range r.Perm(len(calls)) {
		calls[i]()
		for range 1 + n/4 { // copying makes values equal, which would hide a wrong order
			x, offset := r.Uint64(), []int{to.offsets[r.IntN(n)], from.offsets[r.IntN(n)], at + 8*r.IntN(n)}[r.IntN(3)]
			native.PutUint64(a.memory[offset:], x)
			native.PutUint64(a.model[offset:], x)
		}
	}
}

// FuzzSharedMemory compares the results of calls whose two sides lie in one array
// with reading the source first, and storing it in stream order.
func FuzzSharedMemory(f *testing.F) {
	seeds.Add(f, 200, 8)
	f.Fuzz(func(t *testing.T, data []byte) { tryOnSharedMemory(t, seeds.Rand(data)) })
}
