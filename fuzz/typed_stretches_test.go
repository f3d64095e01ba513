package fuzz

import (
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// continues reports whether e is in the same stretch as the element before it.
func (e *element) continues(last *element) bool {
	return last.part == e.part && last.row == e.row && last.section == e.section && last.typ == e.typ && last.bytes[0]+len(e.bytes) == e.bytes[0]
}

func (s *scene) stretches() {
	i := s.intn(len(s.basics) + 1)
	j := pick(s.source, len(s.basics), s.between(i, len(s.basics)))
	var want []segment.Stretch
	var addresses []*byte
	seen := map[*datatype.Type]int{}
	for k, e := range s.basics[:j] {
		if k > i && e.continues(&s.basics[k-1]) {
			want[len(want)-1].Count++
		} else if k >= i {
			want = append(want, segment.Stretch{Type: e.typ, Offset: e.bytes[0] - e.origin, Count: 1, Ordinal: seen[e.typ]})
			addresses = append(addresses, &s.memory[e.bytes[0]])
		}
		seen[e.typ]++
	}

	first, last := positionOf(s.basics, i), positionOf(s.basics, j)
	s.log = append(s.log, fmt.Sprintf("stretches of [%d, %d)", first, last))
	all, err := s.over(s.memory).Stretches(int64(first), int64(last))
	require.NoError(s.t, err)
	var got []segment.Stretch
	for stretch, data := range all {
		if k := len(got); k >= len(want) || &data[0] != addresses[k] || len(data) != stretch.Count*stretch.Type.Size() {
			require.Fail(s.t, "wrong memory", "stretch %d, %+v", k, stretch)
		}
		got = append(got, stretch)
	}
	requireItems(s.t, want, got)
	if len(s.parts) == 1 && s.parts[0].isPlain() && len(s.sections) == 0 {
		all, err := segment.Stretches(s.parts[0].typ, len(s.parts[0].picks.copies), first, last)
		require.NoError(s.t, err)
		requireItems(s.t, want, slices.Collect(all))
	}
}
