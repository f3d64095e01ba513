package datatype

// A matchWalk compares two sequences of number formats side by side, and skips
// the units that both sides have built alike. That settles an early mismatch, a
// side of one format and most ordinary types, in time linear in the part of the
// descriptions that it reaches. Where the sides stay out of step it runs out of
// steps, and leaves the question to a [recompression].
type matchWalk struct {
	steps   int               // left
	uniform map[*desc]*desc   // see basicOf
	alike   map[[2]*desc]bool // see isAlike
}

const (
	// walkSteps take about as long as the smallest recompression.
	walkSteps = 1 << 12
	// walkStepsPerMember more come with each member of a unit that the walk
	// reaches, which is enough to pass over it a few times.
	walkStepsPerMember = 8
)

// A unitCursor is a position in repetitions of a unit: n repetitions of the
// current unit come next, and then the rest of those that were opened.
type unitCursor struct {
	unit   *desc
	n      int
	opened []openUnit
}

// An openUnit is the members of a unit from next on, and then n more repetitions.
type openUnit struct {
	unit    *desc
	next, n int
}

// walkSequences compares the first n elements of repetitions of two units. It
// returns the position of the first that differs, or n if none does.
func walkSequences(u, v *desc, n int) (pos int, decided bool) {
	w := matchWalk{steps: walkSteps, uniform: map[*desc]*desc{}, alike: map[[2]*desc]bool{}}
	a, b := &unitCursor{unit: u, n: u.cover(n)}, &unitCursor{unit: v, n: v.cover(n)}
	for ; pos < n && w.steps > 0; w.steps-- {
		w.advance(a)
		w.advance(b)
		switch {
		case w.isAlike(a.unit, b.unit):
			both := min(a.n, b.n)
			a.n, b.n, pos = a.n-both, b.n-both, pos+both*a.unit.elements
		case a.unit.isBasic() && b.unit.isBasic():
			return pos, true
		case a.unit.elements > b.unit.elements:
			a.open()
		default:
			b.open()
		}
	}
	return n, pos >= n
}

// cover returns how many repetitions of the unit d hold n > 0 elements.
func (d *desc) cover(n int) int { return (n-1)/d.elements + 1 }

// open goes into the first repetition of the current unit.
func (c *unitCursor) open() {
	c.opened, c.n = append(c.opened, openUnit{unit: c.unit, n: c.n - 1}), 0
}

// advance moves c, which is not at its end, to a unit with repetitions left. A
// unit of one format gives way to its basic type.
func (w *matchWalk) advance(c *unitCursor) {
	for ; c.n == 0; w.steps-- {
		if top := &c.opened[len(c.opened)-1]; top.next < len(top.unit.members) {
			c.unit, c.n = top.unit.part(top.next)
			top.next++
		} else {
			c.unit, c.n, c.opened = top.unit, top.n, c.opened[:len(c.opened)-1]
		}
	}
	if basic := w.basicOf(c.unit); basic != nil {
		c.unit, c.n = basic, c.n*c.unit.elements
	}
}

// basicOf returns a basic type with the format of all of a unit's elements, or
// nil if they differ.
func (w *matchWalk) basicOf(unit *desc) *desc {
	if unit.isBasic() {
		return unit
	}
	basic, known := w.uniform[unit]
	if known {
		return basic
	}
	w.steps += walkStepsPerMember * len(unit.members)
	for part := range unit.parts {
		next := w.basicOf(part)
		if next == nil || basic != nil && !w.isAlike(basic, next) {
			basic = nil
			break
		}
		basic = next
	}
	w.uniform[unit] = basic
	return basic
}

// isAlike reports whether two units are built alike from the same formats. It is
// exact for basic types, and may miss others once the steps have run out.
func (w *matchWalk) isAlike(u, v *desc) bool {
	switch {
	case u == v:
		return true
	case u.elements != v.elements || len(u.members) != len(v.members):
		return false
	case u.isBasic():
		return u.basic.format() == v.basic.format()
	}
	alike, known := w.alike[[2]*desc{u, v}]
	if known {
		return alike
	}
	w.basicOf(u) // for its steps
	alike = true
	for i := 0; alike && i < len(u.members); i++ {
		p, m := u.part(i)
		q, n := v.part(i)
		w.steps--
		alike = w.steps > 0 && m == n && (n == 0 || w.isAlike(p, q))
	}
	w.alike[[2]*desc{u, v}] = alike
	return alike
}
