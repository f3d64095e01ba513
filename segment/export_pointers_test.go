package segment

import "github.com/ddt/ddt/datatype"

// CheckPointersIndexed lets the fuzz test, which imports package fuzz and so
// cannot lie in this package, judge indexes that no buffer holds.
func CheckPointersIndexed[E any](indexes []int, t *datatype.Type) error {
	return checkPointersIndexed(pointersOf[E](), indexes, t)
}
