// Package fragment puts a message together from its fragments. They may be cut
// anywhere, and may come in any order, from any goroutine, and more than once.
//
// A [Reassembler] keeps no copy of the message. It keeps a list of the holes: the
// ranges of the stream that have not come yet, as in RFC 815. The part of a
// fragment that falls into a hole is written straight to the target, and the rest
// is dropped as a repeat. Only an element that is split between fragments is held
// back, until all of its bytes have come.
//
// A reassembler cannot tell which message a fragment belongs to. A transport that
// sends several messages must number them, as examples/datagram does.
package fragment

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/ddt/ddt/internal/access"
	"github.com/ddt/ddt/segment"
)

var segments = segment.Internal.Export(&access.Key)

// These limits bound the memory that a peer can tie up.
const (
	// maxHoles holes take about 200 MB, with the numbers that they split. A message
	// of 4 GB in packets of 1 KB stays below it even if they come in random order.
	maxHoles = 1 << 20
	// maxHeld is for the bytes of split elements. Numbers reach maxHoles first, so
	// only large opaque elements can reach it.
	maxHeld = 128 << 20
)

// A fragment that is refused with one of these errors can be written again later.
// A fragment that holds the first missing byte of the stream is never refused.
var (
	// ErrTooManyHoles reports a fragment that would leave more than 1,048,576 holes.
	ErrTooManyHoles = errors.New("too many holes")
	// ErrTooMuchHeld reports a fragment that comes while split elements take more
	// than 128 MiB. That happens only with large elements, from datatype.NewBasic.
	ErrTooMuchHeld = errors.New("too much held back")
)

// A Target receives the stream. It is usually a [*segment.Segment],
// [*segment.Converter] or [*segment.Accumulator], and is given only whole elements.
//
// Several goroutines may write different ranges to it at once. To get one write at a
// time, give the target a method MayOverlap() bool that returns true.
type Target interface {
	io.WriterAt
	Size() int64
	Boundaries(off int64) (below, above int64)
}

// A Reassembler passes each byte of a stream to its target exactly once. It is
// safe for concurrent use. The zero Reassembler has an empty stream.
//
// Elements are stored in the order in which they come. If the target is bound to a
// list that repeats an index, the element that comes last is the one that stays.
type Reassembler struct {
	mu       sync.Mutex
	target   Target
	size     int64
	holes    holes
	elements elementPool

	version      *uint32 // of the target's binding, or nil for a target from outside package segment
	firstVersion uint32  // what version was when the message began

	storing int       // calls that are in the target, without mu
	waiting int       // calls that wait for them
	stored  sync.Cond // storing has dropped
	// The target is asked whether it overlaps only once two calls meet.
	asked, overlaps bool
}

// NewReassembler returns a reassembler for the whole stream of t.
func NewReassembler(t Target) *Reassembler {
	r := new(Reassembler)
	r.Reset(t)
	return r
}

// Reset forgets all fragments and starts a new message, which goes to t. If t is
// nil, the message is empty. After binding the target anew, call Reset before the
// next fragment.
//
// Reset keeps the memory of r. A message therefore allocates nothing unless it has
// more holes, or larger split elements, than the messages before it.
func (r *Reassembler) Reset(t Target) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stored.L = &r.mu
	for r.storing > 0 {
		r.wait()
	}
	for h := r.holes.from(0); h != nil; h = r.holes.from(0) {
		r.elements.abandon(h.head)
		r.elements.abandon(h.tail)
		r.holes.remove(h)
	}
	r.target, r.size, r.asked = t, 0, false
	if t != nil {
		r.size = t.Size()
	}
	if r.version = segments.Version(t); r.version != nil {
		r.firstVersion = *r.version
	}
	if r.size > 0 {
		r.holes.insert(gap{end: r.size})
	}
}

// WriteAt takes the fragment p, which begins at offset off of the stream. It does
// not keep p. Bytes that have come before are dropped, and count as written.
//
// A negative off is [segment.ErrArgument], and so is a target that was bound anew in
// the middle of the message. A fragment that ends after the stream is
// [segment.ErrTruncated]. These errors, [ErrTooManyHoles] and [ErrTooMuchHeld] change nothing.
//
// If the target fails, for example with a [*segment.ConversionError], WriteAt stops
// there. The whole elements that were not stored count as missing again.
func (r *Reassembler) WriteAt(p []byte, off int64) (int, error) {
	if r == nil {
		return 0, fmt.Errorf("%w: nil reassembler", segment.ErrArgument)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if off < 0 || int64(len(p)) > r.size-off {
		return 0, r.outside(len(p), off)
	}
	if r.elements.exceeds(maxHeld) && r.isEarly(off, off+int64(len(p))) {
		return 0, fmt.Errorf("%w: %d bytes at offset %d, while split elements take over %d MiB", ErrTooMuchHeld, len(p), off, maxHeld>>20)
	}
	for pos, end := off, off+int64(len(p)); pos < end; {
		for r.storing > 0 && r.targetOverlaps() {
			r.wait()
		}
		h := r.holes.from(pos)
		if h == nil || h.first >= end {
			break
		}
		if r.version != nil && *r.version != r.firstVersion {
			return int(pos - off), fmt.Errorf("%w: the reassembler's target was bound anew in the middle of a message; call Reset", segment.ErrArgument)
		}
		first, stop := max(pos, h.first), min(end, h.end)
		if r.holes.count >= maxHoles && h.first < first && stop < h.end {
			return int(pos - off), fmt.Errorf("%w: %d bytes at offset %d would leave more than %d", ErrTooManyHoles, len(p), off, maxHoles)
		}
		var b batch
		r.fill(&b, h, p[first-off:stop-off], first)
		if err := r.store(&b); err != nil {
			return int(max(b.pos-off, 0)), err
		}
		pos = stop
	}
	return len(p), nil
}

// isEarly reports whether [first, end) has new bytes, but begins after the first
// missing byte of the stream.
func (r *Reassembler) isEarly(first, end int64) bool {
	h := r.holes.from(first)
	return h != nil && max(h.first, first) < end && r.holes.from(0).first < first
}

func (r *Reassembler) outside(n int, off int64) error {
	cause := segment.ErrTruncated
	if off < 0 {
		cause = segment.ErrArgument
	}
	return fmt.Errorf("%w: %d bytes at offset %d reach outside a stream of %d", cause, n, off, r.size)
}

func (r *Reassembler) wait() {
	r.waiting++
	r.stored.Wait()
	r.waiting--
}

func (r *Reassembler) targetOverlaps() bool {
	if !r.asked {
		t, ok := r.target.(interface{ MayOverlap() bool })
		r.asked, r.overlaps = true, ok && t.MayOverlap()
	}
	return r.overlaps
}

// Missing yields the ranges [first, end) of the stream that have not come, in
// ascending order. No two of them touch. Fragments may be written while the loop
// runs, also by its body.
func (r *Reassembler) Missing() iter.Seq2[int64, int64] {
	return func(yield func(first, end int64) bool) {
		for first, end := r.missingFrom(0); first < end && yield(first, end); {
			first, end = r.missingFrom(end)
		}
	}
}

// missingFrom returns the first missing range from pos on, or an empty one.
func (r *Reassembler) missingFrom(pos int64) (first, end int64) {
	if r == nil {
		return 0, 0
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if h := r.holes.from(pos); h != nil {
		return max(h.first, pos), h.end
	}
	return 0, 0
}

// Done reports whether the whole stream has come and is stored. After that, no
// fragment touches the target's memory until the next [Reassembler.Reset].
func (r *Reassembler) Done() bool {
	if r == nil {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.holes.count == 0 && r.storing == 0
}
