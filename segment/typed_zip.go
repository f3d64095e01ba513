package segment

// To a conversion, a zipped part is copies of a record type, whose bytes the part
// packs and unpacks. A reduction goes to the columns, each with its own plan.

import (
	"slices"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/plan"
)

// A recordType has the elements of one copy of each of its fields in turn.
type recordType struct {
	fields []datatype.Type
	typ    *datatype.Type
}

// maxSpareRecords bounds the record types that are kept for later resets.
const maxSpareRecords = 16

// recordOf returns the type of a record of z. Where its fields lie means nothing.
func (s *typedStream) recordOf(z *zip) (*datatype.Type, error) {
	for _, r := range s.records {
		if slices.EqualFunc(r.fields, z.columns, func(t datatype.Type, c part) bool { return t == c.typ }) {
			return r.typ, nil
		}
	}
	r, fields := recordType{fields: make([]datatype.Type, len(z.columns))}, make([]datatype.Field, len(z.columns))
	for i := range z.columns {
		r.fields[i] = z.columns[i].typ
		t := &r.fields[i]
		tight, err := datatype.Resized(t, t.TrueLB(), 0)
		if err != nil {
			return nil, err
		}
		fields[i] = datatype.Field{Count: 1, Offset: -t.TrueLB(), Type: tight}
	}
	var err error
	if r.typ, err = datatype.Struct(fields...); err != nil {
		return nil, err
	}
	s.records = append(s.records, r)
	return r.typ, nil
}

// planColumns plans the reduction on each column of the zipped part pt, whose
// record has shown that the operation suits them.
func (s *typedStream) planColumns(pt *typedPart) {
	columns := pt.memory.zip.columns
	pt.columns, pt.inOrder = take(&s.columns, len(columns)), false
	for i := range columns {
		pt.columns[i] = typedPart{memory: columns[i], size: columns[i].size}
		_ = pt.columns[i].planReduction(s.op, &s.chosen)
		for k := range columns[:i] {
			pt.inOrder = pt.inOrder || !apart(&columns[i], &columns[k])
		}
	}
}

// combineColumns is combine for a zipped part. It takes batches of records column
// by column, unless that could change the order in which a byte is combined.
func (pt *typedPart) combineColumns(p []byte, pos int) {
	z := &pt.memory.zip.plan
	stage(len(p), func(b *buffer, done int) int {
		p, pos := p[done:], pos+done
		first, into := pos/z.Record, pos%z.Record
		count, size := min(len(p), plan.MinChunk)/z.Record, min(len(p), z.Record-into)
		batched := into == 0 && count > 1 && !pt.inOrder
		for i := range pt.columns {
			c := &pt.columns[i]
			start, each := c.memory.start, c.memory.typ.Size()
			if batched {
				fields := b.sized(count * each)
				z.Gather(i, fields, p)
				c.combine(fields, first*each)
				size = count * z.Record
			} else if lo, hi := max(start, into), min(start+each, into+size); lo < hi {
				c.combine(p[lo-into:hi-into], first*each+lo-start)
			}
		}
		return size
	})
}
