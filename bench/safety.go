package main

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ddt/ddt/bench/internal/layout"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// safety times the calls that check elements, overlap, shared memory and bools.
func (s *suite) safety() error {
	return errors.Join(s.checkedCalls(), s.halos(), s.firstStores())
}

// A namedCall is a row of the table of checked calls.
type namedCall struct {
	name string
	call func() error
}

// checkedCalls times calls whose checks have been worked out before and remembered.
// They take turns in one race, so that a slow spell of the machine does not fall on one alone.
func (s *suite) checkedCalls() error {
	calls := slices.Concat(bindings(), shortMoves(), flagWrites[uint8]("bytes"), flagWrites[bool]("bools"))
	calls = slices.DeleteFunc(calls, func(c namedCall) bool { return !s.begin("Safety", c.name) })
	entrants := make([]entrant, len(calls))
	for i, c := range calls {
		entrants[i] = entrant{c.name, timed(c.call)}
	}
	times, err := s.race("Safety/calls", 0, entrants...)
	if err != nil {
		return err
	}
	t := table{corner: "call"}
	for i, c := range calls {
		t.row(c.name)
		t.cell("time", duration, times[i])
		t.cell("allocations", integer, allocations(c.call))
	}
	s.print("Checked calls", "The time of one call with types that are kept. A short message has 8 numbers. "+
		"The structs with bytes have a uint8 where the others have a bool.", &t)
	return nil
}

// A body is a struct of several kinds of number.
type body struct {
	Position [3]float64
	Mass     float32
	ID       int32
}

// A namedBody has a pointer too.
type namedBody struct {
	Name     string
	Position [3]float64
	ID       int32
}

// shortColumn returns a column of 8 numbers in a matrix of the given width.
func shortColumn(width int) *datatype.Type {
	return datatype.Must(datatype.Vector(8, 1, width, datatype.Float64))
}

func bindings() []namedCall {
	var s segment.Segment
	numbers, bodies, named, bytes := make([]float64, 64), make([]body, 8), make([]namedBody, 8), make([]byte, 512)
	strided, whole := shortColumn(8), datatype.Must(datatype.Of[body]())
	some := datatype.Must(datatype.FieldsOf[namedBody]("Position", "ID"))
	return []namedCall{
		{"bind_numbers", func() error { return segment.Reset(&s, numbers, 0, 8, datatype.Float64) }},
		{"bind_column", func() error { return segment.Reset(&s, numbers, 8, 1, strided) }},
		{"bind_column_to_bytes", func() error { return segment.Reset(&s, bytes, 8, 1, strided) }},
		{"bind_structs", func() error { return segment.Reset(&s, bodies, 0, 8, whole) }},
		{"bind_structs_with_pointers", func() error { return segment.Reset(&s, named, 0, 8, some) }},
	}
}

func shortMoves() []namedCall {
	matrix, other, stream, strided := make([]float64, 64), make([]float64, 64), make([]byte, 64), shortColumn(8)
	first, errFirst := segment.New(matrix, 1, strided)
	second, errSecond := segment.New(matrix[1:], 1, strided)
	apart, errApart := segment.New(other, 1, shortColumn(5))
	dense, errDense := segment.New(other, 8, datatype.Float64)
	errBind := errors.Join(errFirst, errSecond, errApart, errDense)
	copying := func(dst, src *segment.Segment) func() error {
		return func() error { _, err := segment.Copy(dst, src); return cmp.Or(errBind, err) }
	}
	return []namedCall{
		{"short_write", func() error { _, err := first.WriteAt(stream, 0); return err }},
		{"short_unpack", func() error { _, err := segment.Unpack(matrix, 1, strided, stream); return err }},
		{"short_copy_to_dense", copying(dense, first)},
		{"short_copy_to_column", copying(apart, first)},
		{"short_copy_within_one_array", copying(second, first)},
	}
}

// flagWrites unpacks one struct, and many, whose flag has the given type.
func flagWrites[Flag uint8 | bool](name string) []namedCall {
	type flagged struct {
		Value float64
		Count int32
		Flag  Flag
	}
	const many = 2000
	all, t := make([]flagged, many), datatype.Must(datatype.Of[flagged]())
	stream := make([]byte, many*t.Size())
	for i := range stream {
		stream[i] = noise[i] & 1
	}
	unpacking := func(count int) func() error {
		return func() error { _, err := segment.Unpack(all, count, t, stream); return err }
	}
	return []namedCall{{"unpack_1_struct_with_" + name, unpacking(1)}, {"unpack_2000_structs_with_" + name, unpacking(many)}}
}

// halos times the copy of a cube's last two layers to the ghost cells on the
// opposite side. Within one array the two sides interleave, but share no byte.
func (s *suite) halos() error {
	const side, inner = 68, 64
	t := table{corner: "halo"}
	cube, other := make([]float64, side*side*side), make([]float64, side*side*side)
	for i := range cube {
		cube[i], other[i] = float64(i), 1
	}
	for axis, name := range []string{"halo_of_planes", "halo_of_rows", "halo_of_pairs"} {
		if !s.begin("Safety", name) {
			continue
		}
		layers := func(buf []float64, first int) (*segment.Segment, error) {
			sizes, starts := []int{inner, inner, inner}, []int{2, 2, 2}
			sizes[axis], starts[axis] = 2, first
			return segment.New(buf, 1, datatype.Must(datatype.Subarray([]int{side, side, side}, sizes, starts, datatype.RowMajor, datatype.Float64)))
		}
		src, errSrc := layers(cube, inner)
		within, errWithin := layers(cube, 0)
		apart, errApart := layers(other, 0)
		if err := errors.Join(errSrc, errWithin, errApart); err != nil {
			return err
		}
		times, err := s.race("Safety/call="+name, int(src.Size()),
			entrant{"two arrays", timed(func() error { _, err := segment.Copy(apart, src); return err })},
			entrant{"one array", timed(func() error { _, err := segment.Copy(within, src); return err })})
		if err != nil {
			return err
		}
		t.row(name)
		t.cell("between two arrays", duration, times[0])
		t.cell("within one array", duration, times[1])
		t.timeRatio("within one array ÷ between two", times[1]/times[0])
	}
	s.print("Halos", "The time of Copy on two layers of a cube of 64³ float64.", &t)
	return nil
}

// firstStores times the first store into a new list type, which finds out
// whether the type names a byte twice.
func (s *suite) firstStores() error {
	const blocks = 10_000
	random := rand.New(rand.NewPCG(1, 2))
	lens, ascending := layout.Ragged(blocks)
	indexes, shuffledLens, shuffled := random.Perm(4 * blocks)[:blocks], make([]int, blocks), make([]int, blocks)
	for i, from := range random.Perm(blocks) {
		shuffledLens[i], shuffled[i] = lens[from], ascending[from]
	}
	t := table{corner: "list"}
	for _, c := range []struct {
		name  string
		build builder
	}{
		{"ascending_blocks", func() (*datatype.Type, error) { return datatype.Indexed(lens, ascending, datatype.Float64) }},
		{"shuffled_blocks", func() (*datatype.Type, error) { return datatype.Indexed(shuffledLens, shuffled, datatype.Float64) }},
		{"random_indexes", func() (*datatype.Type, error) { return datatype.IndexedBlock(1, indexes, datatype.Float64) }},
	} {
		if !s.begin("Safety", c.name) {
			continue
		}
		entrants, err := stepsOfANewType(c.build)
		if err != nil {
			return err
		}
		times, err := s.race("Safety/list="+c.name, 0, entrants...)
		if err != nil {
			return err
		}
		t.row(c.name)
		for i, e := range entrants {
			t.cell(e.name, duration, times[i])
		}
		t.timeRatio("first store ÷ commit", times[1]/times[0])
	}
	s.print("First stores", "The time of each step with a new type of 10,000 blocks of float64. A store is a call of Unpack.", &t)
	return nil
}

// stepsOfANewType returns an entrant for the commit, the first store and the
// second store. Each builds a new type for each call, and times only its own step.
func stepsOfANewType(build builder) ([]entrant, error) {
	sample, err := build()
	if err != nil {
		return nil, err
	}
	mem, stream := make([]float64, sample.UB()/8), slices.Clone(noise[:sample.Size()])
	commit := func(t *datatype.Type) error { t.Commit(); return nil }
	store := func(t *datatype.Type) error { _, err := segment.Unpack(mem, 1, t, stream); return err }
	lastOf := func(steps ...func(*datatype.Type) error) timer {
		return func(n int) (total time.Duration, _ error) {
			for range n {
				t, err := build()
				var start time.Time
				for i := 0; i < len(steps) && err == nil; i++ {
					start = time.Now()
					err = steps[i](t)
				}
				if err != nil {
					return 0, err
				}
				total += time.Since(start)
			}
			return total, nil
		}
	}
	return []entrant{{"commit", lastOf(commit)}, {"first store", lastOf(commit, store)}, {"second store", lastOf(commit, store, store)}}, nil
}
