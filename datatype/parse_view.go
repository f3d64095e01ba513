package datatype

import (
	"slices"
	"text/scanner"
)

// This file reads view(...), whose subscripts are NumPy's basic indexing.

const viewWord = "view"

// A viewCall is the arguments of view(...).
type viewCall struct {
	shape, axes []int
	order       Order
	subscripts  []subscript
	old         *desc
}

type subscriptKind uint8

const (
	subscriptIndex    subscriptKind = iota // 3 or -1, in start
	subscriptSlice                         // 10:50:2 or ::-1
	subscriptEllipsis                      // ..., every axis that no other subscript takes
	subscriptNewAxis                       // None or newaxis, an added axis of length 1
)

type subscript struct {
	kind              subscriptKind
	hasStart, hasStop bool
	start, stop, step int
}

func (p *parser) viewCall(depth int) (c viewCall) {
	p.list(-1, func() { c.shape = append(c.shape, p.number()) })
	p.expect(',')
	c.order = Order(p.value(paramOrder))
	p.expect(',')
	c.subscripts = p.subscripts()
	p.expect(',')
	p.list(-1, func() { c.axes = append(c.axes, p.number()) })
	p.expect(',')
	c.old = p.parseType(depth)
	return c
}

func (p *parser) subscripts() (list []subscript) {
	p.list(-1, func() {
		if len(list) > maxDepth {
			p.fail(p.s.Position, tooDeep(viewWord, len(list)))
		}
		list = append(list, p.subscript())
	})
	return list
}

func (p *parser) subscript() subscript {
	if p.accept('.') {
		p.expect('.')
		p.expect('.')
		return subscript{kind: subscriptEllipsis}
	}
	if word := p.word(); word == "none" || word == "newaxis" {
		p.next()
		return subscript{kind: subscriptNewAxis}
	}
	s := subscript{hasStart: p.tok != ':', step: 1}
	if s.hasStart {
		s.start = p.number()
	}
	if !p.accept(':') {
		return s
	}
	isOmitted := func() bool { return p.tok == ':' || p.tok == ',' || p.tok == ']' }
	s.kind, s.hasStop = subscriptSlice, !isOmitted()
	if s.hasStop {
		s.stop = p.number()
	}
	if p.accept(':') && !isOmitted() {
		s.step = p.number()
	}
	return s
}

// Subscript applies NumPy's basic indexing, given as text in square brackets:
// "[10:50:2, ::-1, 3]" or "[..., -1]". As in NumPy, a slice that reaches beyond
// its axis is cut short. Text that is no list of subscripts is a [*ParseError].
func (v View) Subscript(text string) View {
	if v.err != nil {
		return v
	}
	p := newParser(text)
	subscripts := p.subscripts()
	if p.tok != scanner.EOF {
		p.unexpected("the end of the text")
	}
	if p.err != nil {
		return View{err: p.err}
	}
	v.axes = slices.Clone(v.axes)
	if err := v.apply(subscripts); err != nil {
		return View{err: err}
	}
	return v
}

func (c viewCall) build() (*Type, error) {
	v := newView(viewWord, c.shape, c.order, c.old.typ())
	if v.err == nil {
		v.err = v.apply(c.subscripts)
	}
	if len(c.axes) > 0 {
		v = v.permute(viewWord, c.axes)
	}
	return v.Type()
}

// apply subscripts v in place. Errors name the axes as they were before.
func (v *View) apply(subscripts []subscript) error {
	var kinds [subscriptNewAxis + 1]int
	for _, s := range subscripts {
		kinds[s.kind]++
	}
	taken := kinds[subscriptIndex] + kinds[subscriptSlice]
	spare := len(v.axes) - taken
	switch {
	case spare < 0:
		return badArgument(viewWord, "%d subscripts for %d axes", taken, len(v.axes))
	case kinds[subscriptEllipsis] > 1:
		return badArgument(viewWord, `the subscripts hold "..." more than once`)
	}
	was, axis := 0, 0 // the next axis, by its number before and now
	for _, s := range subscripts {
		switch s.kind {
		case subscriptEllipsis:
			was, axis = was+spare, axis+spare
		case subscriptNewAxis:
			v.axes = slices.Insert(v.axes, axis, viewAxis{length: 1})
			axis++
		case subscriptIndex:
			length := v.axes[axis].length
			if s.start < -length || s.start >= length {
				return badIndex(viewWord, s.start, was, length)
			}
			v.drop(axis, fromEnd(s.start, length))
			was++
		case subscriptSlice:
			if s.step == 0 {
				return badArgument(viewWord, "step is 0 on axis %d", was)
			}
			start, stop := s.ends(v.axes[axis].length)
			v.narrow(axis, start, stop, s.step)
			was, axis = was+1, axis+1
		}
	}
	return nil
}

// ends returns where a slice starts and stops on an axis. An end that is
// omitted or out of range is the farthest there is.
func (s subscript) ends(length int) (start, stop int) {
	lowest, highest := 0, length
	start, stop = lowest, highest
	if s.step < 0 {
		lowest, highest = -1, length-1
		start, stop = highest, lowest
	}
	if s.hasStart {
		start = min(max(fromEnd(s.start, length), lowest), highest)
	}
	if s.hasStop {
		stop = min(max(fromEnd(s.stop, length), lowest), highest)
	}
	return start, stop
}

// fromEnd makes a negative index count from the end.
func fromEnd(i, length int) int {
	if i < 0 {
		return i + length
	}
	return i
}
