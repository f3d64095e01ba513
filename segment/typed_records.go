package segment

import (
	"slices"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/compiled"
)

// To a conversion, a zipped part is copies of a record type, whose bytes the zip packs
// and unpacks. recordTypes keeps those types for later resets, by a hash of their fields.
type recordTypes map[uint64]recordType

// A recordType has the elements of one copy of each of its fields in turn. Where the
// fields lie in it means nothing.
type recordType struct {
	fields []*compiled.Type
	typ    *compiled.Type
}

// maxSpareRecords bounds the record types that are kept beyond those of one binding.
const maxSpareRecords = 16

// forgetBeyond makes room for a binding of the given number of parts.
func (known *recordTypes) forgetBeyond(parts int) {
	if len(*known) > 2*parts+maxSpareRecords {
		*known = nil
	}
}

// of returns the type of a record of the columns.
func (known *recordTypes) of(columns []part) (*compiled.Type, error) {
	var key uint64
	for i := range columns {
		key = (key + columns[i].typ.ID()) * 0x9E3779B97F4A7C15
	}
	r := (*known)[key]
	if slices.EqualFunc(r.fields, columns, func(t *compiled.Type, c part) bool { return t == c.typ }) {
		return r.typ, nil
	}
	r.fields = make([]*compiled.Type, len(columns))
	fields := make([]datatype.Field, len(columns))
	for i := range columns {
		r.fields[i] = columns[i].typ
		t := types.TypeOf(columns[i].typ)
		tight, err := datatype.Resized(t, t.TrueLB(), 0)
		if err != nil {
			return nil, err
		}
		fields[i] = datatype.Field{Count: 1, Offset: -t.TrueLB(), Type: tight}
	}
	record, err := datatype.Struct(fields...)
	if err != nil {
		return nil, err
	}
	if *known == nil {
		*known = make(recordTypes)
	}
	r.typ = types.Compiled(record)
	(*known)[key] = r
	return r.typ, nil
}
