package golayout

import "github.com/ddt/ddt/internal/element"

// A question asks something about one entry and the Go memory under it. An entry
// for which the answer is yes is a hit. No entry that lies wholly on Go bytes is one.
type question uint8

const (
	touchesPointer question = iota // asked of each byte, in Layout.pointers
	misfits                        // the entry breaks the table in the package comment
	isBoolOnBool                   // a logical lies on a Go bool
)

// anyByte stands for each byte of the data, whatever entry it belongs to.
var anyByte = &element.Type{Format: element.Format{Kind: element.Byte, Size: 1}}

// concerns reports whether an element can be a hit anywhere.
func (q question) concerns(e *element.Type) bool {
	switch q {
	case misfits:
		return e.Kind != element.Byte && e.Kind != element.Packed && e.Kind != element.Opaque
	case isBoolOnBool:
		return e.Format == element.Format{Kind: element.Bool, Size: 1}
	}
	return true
}

// A hit is an entry and its position. The zero hit is none.
type hit struct {
	entry *element.Type
	at    int64
}

// ask puts q, which concerns e, about an e at position at of an endless run of root.
func (q question) ask(root *unit, e *element.Type, at int64) hit {
	if e.Value != nil {
		if h := q.ask(root, e.Value, at); h.entry != nil {
			return h
		}
		return q.ask(root, e.Index, at+int64(e.IndexOffset))
	}
	w := root.window(at, 1)
	switch {
	case q == touchesPointer && w.unit == pointerByte,
		q == isBoolOnBool && w.unit.hasBools,
		q == misfits && !fits(e.Format, w) && !onTwoFloats(e.Format, root, at) && !onGoBytes(e.Size, root, at):
		return hit{e, at}
	}
	return hit{}
}

// fits reports whether an entry of format f may lie on the one Go number that
// holds its first byte, w.
func fits(f element.Format, w window) bool {
	number := w.unit.number
	switch {
	case f == number.Part():
		return w.offset == 0 || w.offset == int64(f.Size)
	case w.offset != 0 || f.Size != number.Size:
		return false
	case f.Kind == element.Char || f.Kind == element.Bool:
		return number.Kind == element.Int || number.Kind == element.Uint
	case f.Size == 2 && (f.Kind == element.Float || f.Kind == element.BFloat):
		return number.Kind == element.Uint
	}
	return f.Kind == number.Kind
}

// onTwoFloats reports whether f is a complex number whose halves lie on two Go
// floats. Halves of Go's complex numbers do not count: an entry that is not
// exactly on one would take an imaginary part for a real one.
func onTwoFloats(f element.Format, root *unit, at int64) bool {
	if f.Kind != element.Complex {
		return false
	}
	half := f.Part()
	re, im := root.window(at, 1), root.window(at+int64(half.Size), 1)
	return re.unit == im.unit && re.unit.number.Kind != element.Complex && fits(half, re) && fits(half, im)
}

// onGoBytes reports whether the size bytes from position at are all Go bytes.
// They may belong to several arrays.
func onGoBytes(size int, root *unit, at int64) bool {
	for end := at + int64(size); at < end; {
		w := root.window(at, 1)
		if w.unit != goByte || w.after == endless {
			return w.unit == goByte
		}
		at += 1 + w.after
	}
	return true
}
