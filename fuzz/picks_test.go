package fuzz

import (
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// A binder is one of the calls that bind a segment to copies of a type.
type binder string

const (
	byReset   binder = "Reset"
	byIndexed binder = "ResetIndexed"
	byRows    binder = "ResetRows"
	byBlocks  binder = "ResetBlocks"
	byRagged  binder = "ResetRagged"
)

// picks is some of the copies of a type in a buffer, and the call that binds them.
type picks struct {
	by           binder
	starts, lens []int // of each entry, in copies; an index is an entry of length 1

	copies  []int // the model: the number of each copy that is picked
	entries []int // and the entry that picks it
}

func (p *picks) add(start, n int) {
	for k := range n {
		p.copies, p.entries = append(p.copies, start+k), append(p.entries, len(p.starts))
	}
	p.starts, p.lens = append(p.starts, start), append(p.lens, n)
}

// firstCopies is the picks of a plain segment.
func firstCopies(n int) picks {
	p := picks{by: byReset}
	p.add(0, n)
	return p
}

// pickCopies returns n of count copies of t, in any kind of segment that can
// name them. n is 0 if count is. Copies may be picked more than once.
func pickCopies(s *source, t *datatype.Type, count, n int) picks {
	random, p := s.random(), picks{by: pick(s, byReset, byIndexed, byRows, byBlocks)}
	switch {
	case isElement(t) && s.oneIn(2):
		p.by = byRagged
	case n == 0 || p.by == byReset && n <= count:
		return firstCopies(n)
	case p.by == byReset || p.by == byRows && t.Extent() < 0:
		p.by = byIndexed
	}
	longest := 1
	if p.by != byIndexed && n > 0 {
		longest = s.between(1, min(count, n, pick(s, 3, 40, n)))
	}
	for p.by == byRows && n%longest != 0 {
		longest--
	}
	for isUneven := p.by == byBlocks || p.by == byRagged; len(p.copies) < n; {
		length := longest
		if isUneven {
			length = min(random.IntN(longest+1), n-len(p.copies))
		}
		start := random.IntN(count - length + 1)
		if last := len(p.copies) - 1; last >= 0 && random.IntN(2) == 0 { // neighbours, whose runs may touch
			start = (p.copies[last] + 1) % (count - length + 1)
		}
		if p.add(start, length); isUneven && random.IntN(8) == 0 {
			p.add(0, 0)
		}
	}
	return p
}

func (p picks) String() string { return fmt.Sprintf("%s of %v from %v", p.by, p.lens, p.starts) }

func (p picks) isRows() bool { return p.by == byRows || p.by == byRagged }

// row returns the number of the row that pick i lies in, and the copy that begins
// that row. Picks that are not rows all lie in row 0.
func (p picks) row(i int) (row, first int) {
	if !p.isRows() {
		return 0, 0
	}
	return p.entries[i], p.starts[p.entries[i]]
}

// overlaps reports whether the copies in one entry name a byte twice, given the
// type's map. Different entries may repeat each other.
func (p picks) overlaps(one *Map) bool {
	if len(p.copies) == 0 {
		return false
	}
	longest, err := one.Repeat(slices.Max(p.lens))
	if err != nil {
		panic(err) // the whole message has been expanded before
	}
	return longest.Overlaps()
}

// bind makes s the picks of t in buf. It then spoils the lists that it has passed.
func (p picks) bind(s *segment.Segment, buf []byte, t *datatype.Type) error {
	starts, lens := narrowed(p.starts), narrowed(p.lens)
	defer clear(starts)
	defer clear(lens)
	switch p.by {
	case byIndexed:
		return segment.ResetIndexed(s, buf, starts, t)
	case byBlocks:
		return segment.ResetBlocks(s, buf, starts, lens, t)
	case byRagged:
		return raggedBinders[t.Extent()](s, buf, p, t)
	case byRows:
		var rows [][]byte
		for _, start := range p.starts {
			rows = append(rows, buf[min(start*t.Extent(), len(buf)):])
		}
		defer clear(rows)
		return segment.ResetRows(s, rows, p.lens[0], t)
	}
	return segment.Reset(s, buf, 0, len(p.copies), t)
}

func narrowed(list []int) []int32 {
	out := make([]int32, len(list))
	for i, v := range list {
		out[i] = int32(v)
	}
	return out
}

// raggedBinders has a binder for each size of Go element that ragged rows are tested with.
var raggedBinders = map[int]func(*segment.Segment, []byte, picks, *datatype.Type) error{
	1: bindRagged[byte], 2: bindRagged[[2]byte], 3: bindRagged[[3]byte], 4: bindRagged[[4]byte], 8: bindRagged[[8]byte],
	12: bindRagged[[12]byte], 16: bindRagged[[16]byte], 24: bindRagged[[24]byte], 40: bindRagged[[40]byte], 64: bindRagged[[64]byte],
	200: bindRagged[[200]byte], 1000: bindRagged[[1000]byte], 4096: bindRagged[[4096]byte],
}

// bindRagged takes buf as a []E. The gap at the end of the last copy may lie
// beyond the length of buf, but not beyond its capacity.
func bindRagged[E any](s *segment.Segment, buf []byte, p picks, t *datatype.Type) error {
	rows := make([][]E, len(p.starts))
	defer clear(rows)
	for i, n := range p.lens {
		if n > 0 {
			row := buf[p.starts[i]*t.Extent():][:n*t.Extent()]
			rows[i] = unsafe.Slice((*E)(unsafe.Pointer(&row[0])), n)
		}
	}
	return segment.ResetRagged(s, rows, t)
}

// isElement reports whether t can describe the elements of ragged rows.
func isElement(t *datatype.Type) bool {
	return raggedBinders[t.Extent()] != nil && t.Size() > 0 && t.TrueLB() == 0 && t.TrueExtent() <= t.Extent()
}

// asElement moves and resizes t so that [isElement] holds, unless t is too wide for that.
func asElement(t *datatype.Type) *datatype.Type {
	for _, size := range slices.Sorted(maps.Keys(raggedBinders)) {
		if t.TrueExtent() <= size {
			return datatype.Must(datatype.Resized(movedBy(t, -t.TrueLB()), 0, size))
		}
	}
	return t
}

// movedBy returns t with its data offset bytes further up, and the same extent.
func movedBy(t *datatype.Type, offset int) *datatype.Type {
	return datatype.Must(datatype.Resized(datatype.Must(datatype.HIndexedBlock(1, []int{offset}, t)), 0, t.Extent()))
}

// generateAny returns the type that data describes, now and then as an element of ragged rows.
func generateAny(data []byte, choose *source) *datatype.Type {
	if choose.oneIn(4) {
		return asElement(Generate(data))
	}
	return Generate(data)
}

// signatureOf returns the signature of a sequence of basic types, from a struct that lists them.
func signatureOf(basics []*datatype.Type) uint64 { return structOf(basics).Signature() }

// structOf returns a struct of the basic types, which all lie at displacement 0.
func structOf(basics []*datatype.Type) *datatype.Type {
	var fields []datatype.Field
	for _, t := range basics {
		if last := len(fields) - 1; last >= 0 && fields[last].Type == t {
			fields[last].Count++
		} else {
			fields = append(fields, datatype.Field{Count: 1, Type: t})
		}
	}
	return datatype.Must(datatype.Struct(fields...))
}
