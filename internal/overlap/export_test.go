package overlap

// Search is [Between], or [Among] if b is empty, by the search alone, which short
// layouts seldom reach.
func Search(a, b []Placed) (displ int, v Verdict) {
	if wraps(a) || wraps(b) {
		a, b = turned(a), turned(b)
	}
	return searchPlaced(a, b, baseSteps, stepsPerEntry)
}
