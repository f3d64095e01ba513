package datatype

import "fmt"

// A MismatchError names the first element of a message that is sent as one
// basic type and received as another. It wraps [ErrMismatch].
type MismatchError struct {
	Element    int   // from 0, counted through all copies
	Sent, Recv *Type // the basic types there
}

func (e *MismatchError) Error() string {
	return fmt.Sprintf("%v: element %d is sent as %v but received as %v", ErrMismatch, e.Element, e.Sent, e.Recv)
}

// Unwrap returns [ErrMismatch].
func (e *MismatchError) Unwrap() error { return ErrMismatch }

// Match checks whether sentCount copies of sent may be received as recvCount
// copies of recv: as MPI requires, the sent sequence of number formats must be
// a prefix of the receiving one. If an element differs, the error is a
// [*MismatchError]. If none does but too many are sent, it is [ErrTruncated].
// A type of MPI_PACKED alone matches any other, and only sizes are compared.
//
// The check is exact, and its time follows the two descriptions, not the
// number of elements.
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
		u, v := sent.d.unit, recv.d.unit
		common := min(sentCount*sent.d.elements, recvCount*recv.d.elements)
		if i, ok := firstMismatch(u, v, common); ok {
			return &MismatchError{i, u.element(i).typ(), v.element(i).typ()}
		}
	}
	if sentSize > recvSize {
		return fmt.Errorf("%w: %d bytes are sent, and there is room for %d", ErrTruncated, sentSize, recvSize)
	}
	return nil
}

// element returns the basic type of element i in repetitions of the unit d.
func (d *desc) element(i int) *desc {
	basic, _, _ := d.descend(i, func(u *desc) int { return u.elements })
	return basic
}

// firstMismatch compares the first n > 0 elements of repetitions of two units.
func firstMismatch(u, v *desc, n int) (int, bool) {
	switch {
	case u == v, u.kind() == KindPacked, v.kind() == KindPacked:
		return 0, false
	case u.isBasic() && v.isBasic():
		return 0, u.basic.format() != v.basic.format()
	}
	// Two periodic sequences that agree for as long as both periods together
	// agree for ever (Fine and Wilf).
	if n-u.elements > v.elements {
		n = u.elements + v.elements
	}
	g := newGrammar()
	return g.firstDifference(g.power(nil, u, (n-1)/u.elements+1), g.power(nil, v, (n-1)/v.elements+1))
}
