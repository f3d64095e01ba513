package datatype

import "fmt"

// A MismatchError names the first element of a message that is sent as one basic
// type and received as another. It wraps [ErrMismatch].
type MismatchError struct {
	Element    int   // from 0, counted through all copies
	Sent, Recv *Type // the basic types there
}

func (e *MismatchError) Error() string {
	sent, recv, hint := fmt.Sprint(e.Sent), fmt.Sprint(e.Recv), ""
	if sent == "byte" && recv == "uint8" || sent == "uint8" && recv == "byte" {
		hint = "; as in MPI, Byte has no number format, and Of describes Go's bytes as Uint8"
	}
	return fmt.Sprintf("%v: element %d is sent as %s but received as %s%s", ErrMismatch, e.Element, sent, recv, hint)
}

// Unwrap returns [ErrMismatch].
func (e *MismatchError) Unwrap() error { return ErrMismatch }

// Match checks whether sentCount copies of sent may be received as recvCount copies
// of recv. The layouts may differ, but each element must have the same number
// format on both sides. As in MPI, the receiver may have room for more elements
// than are sent.
//
// If an element differs, the error is a [*MismatchError]. If all agree but more are
// sent than the receiver has room for, it is [ErrTruncated]. A type that holds only
// MPI_PACKED matches any other, so only the sizes are compared. For a message that
// is converted on its way, use [Representation.Match].
//
// The check is exact, and its time depends on the two descriptions, not on the
// number of elements. It is quick if the types are built alike, if one has a single
// number format, or if they differ early. It is slowest for long sequences that are
// equal but grouped differently, such as (ab)(ab)(ab) and a(ba)(ba)b. Those take at
// worst a few seconds and about 100 MB. If they would take more, Match returns
// [ErrUndecided] at once. That needs a million struct members, or some hundreds
// that each mix basic types and repeat a huge number of times.
func Match(sent *Type, sentCount int, recv *Type, recvCount int) error {
	if err := sent.checkCopies("Match", "sent", "sentCount", sentCount); err != nil {
		return err
	}
	if err := recv.checkCopies("Match", "recv", "recvCount", recvCount); err != nil {
		return err
	}
	sentSize, err := sent.PackSize(sentCount)
	if err != nil {
		return err
	}
	recvSize, err := recv.PackSize(recvCount)
	if err != nil {
		return err
	}
	if sentSize > 0 && recvSize > 0 {
		common := min(sentCount*sent.d.elements, recvCount*recv.d.elements)
		if err := matchElements(sent.d.unit, recv.d.unit, common); err != nil {
			return err
		}
	}
	if sentSize > recvSize {
		return fmt.Errorf("%w: %d bytes are sent, and there is room for %d", ErrTruncated, sentSize, recvSize)
	}
	return nil
}

// element returns the basic type of element i in repetitions of the unit d.
func (d *desc) element(i int) *desc {
	basic, _, _ := d.descend(i, elementsOf, elementsOf)
	return basic
}

// matchElements compares the first n > 0 elements of repetitions of two units.
func matchElements(u, v *desc, n int) error {
	if u == v || u.kind() == KindPacked || v.kind() == KindPacked {
		return nil
	}
	// Two periodic sequences that agree for as long as both periods together
	// agree for ever (Fine and Wilf).
	if n-u.elements > v.elements {
		n = u.elements + v.elements
	}
	i, decided := walkSequences(u, v, n)
	if !decided {
		i, decided = recompressSequences(u, v, n)
	}
	switch {
	case !decided:
		return fmt.Errorf("%w: Match: the types are grouped differently, and have too many parts to regroup", ErrUndecided)
	case i < n:
		return &MismatchError{i, u.element(i).typ(), v.element(i).typ()}
	}
	return nil
}
