package overlap

// SearchBetween is [Between] by the search alone, which short layouts seldom reach.
func SearchBetween(a, b []Placed) Verdict {
	if wraps(a) || wraps(b) {
		a, b = turned(a), turned(b)
	}
	return searchPlaced(a, b)
}
