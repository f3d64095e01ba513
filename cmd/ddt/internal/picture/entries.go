package picture

import (
	"cmp"
	"slices"

	"github.com/ddt/ddt/datatype"
)

// An entry is one element of a type map.
type entry struct {
	basic        *datatype.Type
	displacement int
	pos          int // in the stream
	lane         int // entries that overlap have different lanes
	lanes        int // that it and those it is chained to by overlaps take
}

// listEntries returns the entries of t in stream order, and the most lanes that any
// take. It is for types with few entries.
func listEntries(t *datatype.Type) (entries []entry, lanes int) {
	l := typedLoop(t)
	for pos := 0; pos < l.Size(); {
		displacement, leaf, _ := locate(l, pos)
		element := elementOf(leaf)
		members := []datatype.Field{{Type: element}}
		if element.Kind() == datatype.KindPair {
			members = element.Contents().Fields
		}
		for _, m := range members {
			entries = append(entries, entry{basic: m.Type, displacement: displacement + m.Offset, pos: pos})
			pos += m.Type.Size()
		}
	}

	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.displacement, b.displacement) })
	var ends []int // of the last entry in each lane
	first := 0     // of the chain of overlaps so far
	for i := range entries {
		e := &entries[i]
		if len(ends) > 0 && slices.Max(ends) <= e.displacement {
			ends, first = ends[:0], i
		}
		if e.lane = slices.IndexFunc(ends, func(end int) bool { return end <= e.displacement }); e.lane < 0 {
			e.lane, ends = len(ends), append(ends, 0)
		}
		ends[e.lane] = e.displacement + e.basic.Size()
		for j := range entries[first : i+1] {
			entries[first+j].lanes = len(ends)
		}
		lanes = max(lanes, len(ends))
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.pos, b.pos) })
	return entries, max(lanes, 1)
}
