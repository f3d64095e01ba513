package golayout

// JudgeBySets is the part of [Check] that asks its questions, by the sets alone,
// which few layouts reach otherwise. It reports false if they give up.
func JudgeBySets[E any](s *Subject, origin, count int) (pointer, misfit, boolOnBool, ok bool) {
	l := Of[E]()
	var answers [3]bool
	for q := range question(len(answers)) {
		sets, loop := newSets(q, l.numbers, s.Uniform), s.Bytes
		if q == touchesPointer {
			sets = newSets(q, l.pointers, anyByte)
		} else if s.Uniform == nil {
			loop = s.Typed()
		}
		hits := sets.of(series{loop: loop, stride: int64(s.Extent)}.times(int64(count)))
		if hits == nil {
			return false, false, false, false
		}
		answers[q] = hits.has(modulo(int64(origin+loop.Offset()), sets.root.size))
	}
	return answers[touchesPointer], answers[misfits], answers[isBoolOnBool], true
}
