// Package few sorts short lists.
package few

// Sort is slices.SortStableFunc for a short list, such as the dimensions of a
// layout. It takes quadratic time. The library's sorts would add about 20 KB to
// every program for each type of element.
func Sort[E any](s []E, compare func(a, b E) int) {
	for i := 1; i < len(s); i++ {
		for j := i; j > 0 && compare(s[j], s[j-1]) < 0; j-- {
			s[j], s[j-1] = s[j-1], s[j]
		}
	}
}
