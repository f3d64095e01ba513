package datatype

import (
	"strconv"
	"strings"
)

// briefLen is where String cuts the notation: long enough for any type written
// by hand, short enough for a log line.
const briefLen = 1024

// Format returns t in the notation that [Parse] reads.
//
// A part that t uses in several places is written out in each, so a small type can
// have a huge text. If the text would exceed 256 MiB, Format returns [ErrTooLarge]
// without building it.
func Format(t *Type) (string, error) {
	if t.desc() == nil {
		return "", noType("Format", "t")
	}
	p := printer{limit: maxEncoded, lengths: make(map[*desc]int)}
	if p.print(t.d); p.isFull() {
		return "", tooLarge("the notation of the type")
	}
	if p.skipped > 0 {
		p = printer{limit: maxEncoded, buf: make([]byte, 0, p.length())}
		p.print(t.d)
	}
	return string(p.buf), nil
}

// String returns t in the notation, for logs and errors. After 1,024 bytes it ends
// the text with "...". [Format] returns all of it.
func (t *Type) String() string {
	if t.desc() == nil {
		return "<nil>"
	}
	return t.d.brief()
}

func (d *desc) brief() string {
	p := printer{limit: briefLen}
	if p.print(d); p.isFull() {
		return strings.ToValidUTF8(string(p.buf[:briefLen]), "") + "..."
	}
	return string(p.buf)
}

// A printer writes notation, and gives up soon after it has passed its limit.
type printer struct {
	buf   []byte
	limit int

	// With lengths set, a description is written only the first time. After
	// that its length is added to skipped.
	lengths map[*desc]int
	skipped int
}

func (p *printer) length() int    { return len(p.buf) + p.skipped }
func (p *printer) isFull() bool   { return p.length() > p.limit }
func (p *printer) text(s string)  { p.buf = append(p.buf, s...) }
func (p *printer) number(num int) { p.buf = strconv.AppendInt(p.buf, int64(num), 10) }

func (p *printer) print(d *desc) {
	if p.isFull() {
		return
	}
	if d.by == ByName {
		p.text(d.basic.name)
		return
	}
	if n, ok := p.lengths[d]; ok {
		p.skipped += n
		return
	}
	start := p.length()
	p.text(d.by.String())
	p.text("(")
	if d.by == ByBasic {
		p.basic(d.basic)
	} else {
		p.arguments(&d.arguments)
	}
	p.text(")")
	if p.lengths != nil {
		p.lengths[d] = p.length() - start
	}
}

func (p *printer) basic(b *basic) {
	p.buf = strconv.AppendQuote(p.buf, b.name)
	p.text(", ")
	p.number(b.size)
	p.text(", ")
	p.number(b.align)
	if b.kind != KindOpaque {
		p.text(", ")
		p.text(b.kind.String())
	}
}

func (p *printer) arguments(a *arguments) {
	var nums, lists, members int
	for i, param := range constructors[a.by].params {
		if i > 0 {
			p.text(", ")
		}
		switch param {
		case paramInt, paramOrder:
			p.value(param, a.nums[nums])
			nums++
		case paramInts, paramDists, paramDargs:
			list := a.list(lists)
			p.list(len(list), func(i int) { p.value(param, list[i]) })
			lists++
		case paramOld:
			p.print(a.old)
		case paramMember:
			p.print(a.members[members])
			members++
		case paramMembers:
			p.list(len(a.members), func(i int) { p.print(a.members[i]) })
		}
	}
}

func (p *printer) value(param param, v int) {
	switch {
	case param == paramOrder:
		p.text(Order(v).String())
	case param == paramDists:
		p.text(Distribution(v).String())
	case param == paramDargs && v == 0:
		p.text(defaultWord)
	default:
		p.number(v)
	}
}

func (p *printer) list(n int, item func(i int)) {
	p.text("[")
	for i := 0; i < n && !p.isFull(); i++ {
		if i > 0 {
			p.text(", ")
		}
		item(i)
	}
	p.text("]")
}
