package fuzz

import (
	"fmt"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// picks is some of the copies of a type in a buffer, and the kind of segment that
// names them. Its model is the list of copies.
type picks struct {
	copies  []int
	indexed bool
	perRow  int // 0 if they are not rows
}

// firstCopies is the picks of a plain segment.
func firstCopies(n int) (p picks) {
	for i := range n {
		p.copies = append(p.copies, i)
	}
	return p
}

// pickCopies returns n of count copies of t, in any kind of segment that can
// name them. n is 0 if count is.
func pickCopies(s *source, t *datatype.Type, count, n int) picks {
	random, kind := s.random(), s.intn(3)
	if n == 0 || kind == 0 && n <= count {
		return firstCopies(n)
	}
	p := picks{indexed: true}
	if kind == 1 && t.Extent() >= 0 {
		for p = (picks{perRow: s.between(1, min(count, n))}); n%p.perRow != 0; {
			p.perRow--
		}
	}
	for each := max(p.perRow, 1); len(p.copies) < n; {
		first := random.IntN(count - each + 1)
		if last := len(p.copies) - 1; last >= 0 && random.IntN(2) == 0 { // neighbours, whose runs may touch
			first = (p.copies[last] + 1) % (count - each + 1)
		}
		for k := range each {
			p.copies = append(p.copies, first+k)
		}
	}
	return p
}

func (p picks) String() string {
	return fmt.Sprintf("%v, indexed %t, %d a row", p.copies, p.indexed, p.perRow)
}

// row returns the number of the row that pick i lies in, and the copy that begins it.
func (p picks) row(i int) (row, first int) {
	if p.perRow == 0 {
		return 0, 0
	}
	return i / p.perRow, p.copies[i-i%p.perRow]
}

// bind makes s the picks of t in buf. It then spoils the lists that it has passed.
func (p picks) bind(s *segment.Segment, buf []byte, t *datatype.Type) error {
	switch {
	case p.indexed:
		indexes := make([]int32, len(p.copies))
		for i, c := range p.copies {
			indexes[i] = int32(c)
		}
		defer clear(indexes)
		return segment.ResetIndexed(s, buf, indexes, t)
	case p.perRow > 0:
		var rows [][]byte
		for i := 0; i < len(p.copies); i += p.perRow {
			rows = append(rows, buf[min(p.copies[i]*t.Extent(), len(buf)):])
		}
		defer clear(rows)
		return segment.ResetRows(s, rows, p.perRow, t)
	}
	return segment.Reset(s, buf, 0, len(p.copies), t)
}

// movedBy returns t with its data that much further up, and the same extent.
func movedBy(t *datatype.Type, offset int) *datatype.Type {
	return datatype.Must(datatype.Resized(datatype.Must(datatype.HIndexedBlock(1, []int{offset}, t)), 0, t.Extent()))
}
