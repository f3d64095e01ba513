package segment

import (
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/golayout"
)

// CheckPointersIndexed lets the fuzz test, which imports package fuzz and so
// cannot lie in this package, judge indexes that no buffer holds.
func CheckPointersIndexed[E any](indexes []int, t *datatype.Type) error {
	c := types.Compiled(t)
	_, err := golayout.CheckListed[E](&c.Proofs, &c.Subject, indexes)
	return err
}
