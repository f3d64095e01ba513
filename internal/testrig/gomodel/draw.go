package gomodel

import (
	"math/rand/v2"
	"slices"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
)

// Entries returns the expanded entries of t, or false if they are too many to judge often.
func Entries(t *datatype.Type) ([]fuzz.Entry, bool) {
	if t.Size() > 16<<10 {
		return nil, false
	}
	expanded, err := fuzz.Expand(t)
	if err != nil {
		return nil, false
	}
	return slices.Collect(expanded.Entries()), true
}

var predefined = slices.DeleteFunc(slices.Collect(datatype.AllPredefined()), func(t *datatype.Type) bool { return t.Size() == 0 })

// Draw returns a type and an origin. Random ones would nearly all be refused, so
// it seeks out those that fit, and those that only just do not.
func (m *Model) Draw(r *rand.Rand, data []byte) (t *datatype.Type, origin int) {
	size := m.Size()
	if r.IntN(3) == 0 {
		t = fuzz.Generate(data)
		origin = m.seek(r, 50, func() (*datatype.Type, int) { return t, r.IntN(4*size) - 2*size })
	} else {
		origin = r.IntN(4*size) - 2*size
		m.seek(r, 200, func() (*datatype.Type, int) {
			t = m.entryNear(r, 0)
			return t, origin
		})
		for range r.IntN(5) {
			old := t
			m.seek(r, 20, func() (*datatype.Type, int) {
				t = m.grow(r, old)
				return t, origin
			})
		}
	}
	extent := []int{t.Extent(), m.distance(r), size * (r.IntN(5) - 2), size/(1+r.IntN(6)) + r.IntN(3) - 1}[r.IntN(4)]
	return datatype.Must(datatype.Resized(t, 0, extent)), origin
}

// seek calls next until its type fits from its origin, which seek returns. It
// gives up after the given number of tries, and now and then at once.
func (m *Model) seek(r *rand.Rand, tries int, next func() (*datatype.Type, int)) (origin int) {
	if r.IntN(16) == 0 {
		tries = 1
	}
	var last, t *datatype.Type
	var entries []fuzz.Entry
	for range tries {
		if t, origin = next(); t != last {
			last = t
			entries, _ = Entries(t)
		}
		if !m.Judge(entries, origin).Misfit {
			break
		}
	}
	return origin
}

// entryNear returns one predefined type, some bytes from offset.
func (m *Model) entryNear(r *rand.Rand, offset int) *datatype.Type {
	t := predefined[r.IntN(len(predefined))]
	if t.Kind() == datatype.KindByte || t.Kind() == datatype.KindPacked {
		t = predefined[r.IntN(len(predefined))] // these fit too easily
	}
	return datatype.Must(datatype.HIndexedBlock(1, []int{offset + r.IntN(16) - 8}, t))
}

func (m *Model) distance(r *rand.Rand) int {
	d := (r.IntN(1<<r.IntN(8)) << r.IntN(4)) + r.IntN(2)*m.Size()
	if r.IntN(4) == 0 {
		return -d
	}
	return d
}

// grow returns a type that holds old, at its own displacements, and more.
func (m *Model) grow(r *rand.Rand, old *datatype.Type) *datatype.Type {
	n := min(1+r.IntN(1<<r.IntN(6)), max(1<<10/old.Size(), 1))
	places, lens, step := make([]int, n), make([]int, n), m.distance(r)
	for i := range places {
		places[i], lens[i] = min(i, 1)*r.IntN(2*n)*step, 1+r.IntN(3)
	}
	switch r.IntN(5) {
	case 0:
		return datatype.Must(datatype.HIndexedBlock(1, places, old))
	case 1:
		return datatype.Must(datatype.HIndexed(lens, places, datatype.Must(datatype.Resized(old, 0, m.distance(r)))))
	case 2:
		return datatype.Must(datatype.HVector(n, 1, step, old))
	}
	return datatype.Must(datatype.Struct(datatype.Field{Count: 1, Type: old}, datatype.Field{Count: 1 + r.IntN(4)/3, Type: m.entryNear(r, step)}))
}
