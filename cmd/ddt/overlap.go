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

// refuseOverlap returns an error if count copies of t, the argument called role,
// are known to name a byte twice, which makes them unfit for receiving.
func refuseOverlap(role string, t *datatype.Type, count int) error {
	o, err := findOverlap(t, count)
	if o.Displacement != nil {
		return fmt.Errorf("%s names the byte at displacement %d more than once, so storing into it would lose data", role, *o.Displacement)
	}
	return err
}
