package main

import (
	"errors"
	"fmt"

	"github.com/ddt/ddt/datatype"
)

// An overlap says whether some copies of a type name a byte twice.
type overlap struct {
	Verdict      string `json:"verdict"`                // none, found or undecided
	Displacement *int   `json:"displacement,omitempty"` // of such a byte, if found
}

func findOverlap(t *datatype.Type, count int) (overlap, error) {
	displ, found, err := t.Overlap(count)
	switch {
	case errors.Is(err, datatype.ErrUndecided):
		return overlap{Verdict: "undecided"}, nil
	case found:
		return overlap{"found", &displ}, nil
	}
	return overlap{Verdict: "none"}, err
}

func (o overlap) String() string {
	if o.Displacement == nil {
		return o.Verdict
	}
	return fmt.Sprintf("byte %d is named twice", *o.Displacement)
}

// warnOfOverlap warns if count copies of t, the argument called role, are known to
// be unfit for receiving. Its caller has checked that the copies fit an int.
func (c console) warnOfOverlap(command, role string, t *datatype.Type, count int) {
	if displ, found, _ := t.Overlap(count); found {
		c.warnf(command, "%s names the byte at displacement %d more than once, so only one of its values is kept", role, displ)
	}
}
