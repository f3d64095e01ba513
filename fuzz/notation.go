package fuzz

import "github.com/ddt/ddt/datatype"

// notationOf returns t in the notation: whole, unless that is far too long.
func notationOf(t *datatype.Type) string {
	if spelledOut(t, map[*datatype.Type]int{}) > maxSpelled {
		return t.String()
	}
	text, err := datatype.Format(t)
	if err != nil {
		return err.Error()
	}
	return text
}

const maxSpelled = 1 << 15

// spelledOut counts the types and list items in the notation of t, up to just
// over maxSpelled.
func spelledOut(t *datatype.Type, done map[*datatype.Type]int) int {
	if t == nil || done[t] > 0 {
		return done[t]
	}
	c := t.Contents()
	n := 1 + len(c.Displs) + len(c.Sizes) + len(c.Dims) + spelledOut(c.Old, done)
	for _, f := range c.Fields {
		n = min(n+spelledOut(f.Type, done), maxSpelled+1)
	}
	done[t] = min(n, maxSpelled+1)
	return done[t]
}
