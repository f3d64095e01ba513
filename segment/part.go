package segment

import (
	"iter"
	"unsafe"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/ptr"
)

// A part is count copies of a type, checked against the memory they lie in. They
// lie one extent apart, or where a list says. A zipped part has columns instead,
// which are parts themselves.
type part struct {
	plan.Region
	size  int
	start int // in its segment's stream; of a column, in a record

	// The typed program is compiled on demand. A copy of the Type's value is
	// out of the caller's reach, so it keeps meaning what was checked.
	typ   datatype.Type
	count int

	list *list
	zip  *zip
}

// A list says where the steps of a part lie. Each has equally many copies, one
// extent apart.
type list struct {
	plan.Entries
	origin int // the displacement of the copy at offset 0
}

// A zip is the columns of a zipped part: two or more, none of them empty.
type zip struct {
	columns []part
	plan    plan.Zip
}

// bytes returns the n bytes that lie offset from the first one.
func (pt *part) bytes(offset, n int) []byte { return bytesAt(pt.First, offset, n) }

func bytesAt(base unsafe.Pointer, offset, n int) []byte {
	return unsafe.Slice((*byte)(ptr.Add(base, offset)), n)
}

// planList plans the part, whose list is complete.
func (pt *part) planList() {
	each := pt.stepCopies()
	pt.list.Longest = each * pt.typ.Size()
	pt.Region = pt.list.Plan(plan.Of(pt.typ.Program(), each))
}

// A piece is some copies of a type that lie one extent apart. The operations that
// look at runs or elements one by one see every kind of part as pieces.
type piece struct {
	of     *part // that has the type: the part itself, or a column of it
	row    int   // no run reaches from one row, or column, into another
	base   unsafe.Pointer
	offset int // of its first byte, from base
	copies int

	start    int // in the part's stream
	from, to int // the bytes of it that were asked for
}

// stepCopies returns the copies in each step of a part that is not zipped. Without
// a list, all are one step.
func (pt *part) stepCopies() int {
	if pt.list != nil {
		return pt.count / pt.list.Len()
	}
	return pt.count
}

func (pt *part) stepSpan() dataloop.Span {
	_, span, _ := pt.typ.Program().Repeat(pt.stepCopies()) // binding has checked that many
	return span
}

// period returns the length after which the part's pieces repeat.
func (pt *part) period() int {
	if pt.zip != nil {
		return pt.zip.plan.Record
	}
	return pt.stepCopies() * pt.typ.Size()
}

// pieces yields those that hold bytes [from, to) of the part's stream.
func (pt *part) pieces(from, to int) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		if pt.zip == nil {
			size, each := pt.period(), pt.stepCopies()
			for i := from / size; i*size < to && yield(pt.piece(i, each, i*size, from, to)); {
				i++
			}
			return
		}
		for record, i := pt.zip.plan.Record, from/pt.zip.plan.Record; i*record < to; i++ {
			for k := range pt.zip.columns {
				c := &pt.zip.columns[k]
				if p := c.piece(i, 1, i*record+c.start, from, to); p.from < p.to && !yield(p) {
					return
				}
			}
		}
	}
}

// piece returns step i of the part, or copy i if it has no list.
func (pt *part) piece(i, copies, start, from, to int) piece {
	p := piece{
		of: pt, base: pt.First, offset: i * pt.typ.Extent(), copies: copies,
		start: start, from: max(from-start, 0), to: min(to-start, copies*pt.typ.Size()),
	}
	switch l := pt.list; {
	case l == nil:
	case l.Rows == nil:
		p.offset = l.Offsets[i]
	default:
		perRow := pt.stepCopies() / copies
		p.row, p.base, p.offset = i/perRow, l.Rows[i/perRow], i%perRow*pt.typ.Extent()
	}
	return p
}

// displacement returns that of the byte at an offset from the base of a piece.
func (pt *part) displacement(offset int) int {
	if pt.list != nil {
		offset += pt.list.origin
	}
	return pt.typ.Loop().Offset() + offset
}

// loop returns the loop in program of which the piece is a prefix.
func (p *piece) loop(program *dataloop.Program) *dataloop.Loop {
	l, _, _ := program.Repeat(p.copies) // binding has checked that many
	return l
}

// numRuns returns the number of runs in the part.
func (pt *part) numRuns() (n int) {
	if pt.zip != nil {
		for i := range pt.zip.columns {
			n += pt.count * pt.zip.columns[i].typ.Loop().NumRuns()
		}
		return n
	}
	program, l := pt.typ.Program(), pt.list
	switch {
	case l == nil:
		return program.NumRuns(pt.count)
	case l.Rows != nil:
		return len(l.Rows) * program.NumRuns(pt.count/len(l.Rows))
	}
	one, end := program.Loop(), 0
	for r := range (streamRange{one, 0, one.Size() - 1, one.Size()}).runs {
		end = r.Offset + r.Len
	}
	n = pt.count * one.NumRuns()
	for i, offset := range l.Offsets[1:] {
		if offset == l.Offsets[i]+end {
			n--
		}
	}
	return n
}
