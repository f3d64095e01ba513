// Package fragment puts a message together from fragments that come at any cut,
// in any order, from any goroutine, and any number of times.
//
// A [Reassembler] keeps no copy of the message. It keeps the holes, the ranges
// of the stream that have not come, as in RFC 815. What a fragment has of a hole
// goes straight to the target and closes that much of the hole, and the rest is
// a repeat. Only an element that a fragment's end cuts is held back until it is
// whole.
package fragment

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"

	"github.com/ddt/ddt/segment"
)

// maxHoles bounds the memory that a peer can tie up, to about 150 MB for
// elements that are numbers. A message of 4 GB in packets of 1 KB stays below it
// even if they all come in random order.
const maxHoles = 1 << 20

// ErrTooManyHoles is a fragment that would leave more than 1,048,576 holes. One
// that touches an end of a hole is still accepted.
var ErrTooManyHoles = errors.New("too many holes")

// A Target takes the stream: a [*segment.Segment], [*segment.Converter] or
// [*segment.Accumulator]. It is given whole elements only.
//
// Disjoint ranges are written to it in parallel, unless it has a method like
// [segment.Segment.MayOverlap] that reports true.
type Target interface {
	io.WriterAt
	Size() int64
	Boundaries(off int64) (below, above int64)
}

// A Reassembler passes each byte of a stream to its target exactly once. It is
// safe for concurrent use. The zero Reassembler has an empty stream.
type Reassembler struct {
	mu     sync.Mutex
	target Target
	size   int64
	holes  holes
	spare  *element // linked by next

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

// Reset forgets all fragments and starts on the stream of t, which is empty if t
// is nil. Call it too after rebinding the target. It keeps the memory of r, so
// messages with no more holes than an earlier one allocate nothing.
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
		r.abandon(h.head)
		r.abandon(h.tail)
		r.holes.remove(h)
	}
	r.target, r.size, r.asked = t, 0, false
	if t != nil {
		r.size = t.Size()
	}
	if r.size > 0 {
		r.holes.insert(gap{last: r.size})
	}
}

// WriteAt takes p as the stream from off on, and does not keep p. Bytes that
// have come before are dropped, and count as written.
//
// A fragment that reaches outside the stream is [segment.ErrArgument] or
// [segment.ErrTruncated]. These and [ErrTooManyHoles] change nothing. If the
// target fails, as with a [*segment.ConversionError], WriteAt stops there, and
// the whole elements that were not stored are missing again.
func (r *Reassembler) WriteAt(p []byte, off int64) (int, error) {
	if r == nil {
		return 0, fmt.Errorf("%w: nil reassembler", segment.ErrArgument)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if off < 0 || int64(len(p)) > r.size-off {
		return 0, r.outside(len(p), off)
	}
	for pos, end := off, off+int64(len(p)); pos < end; {
		for r.storing > 0 && r.targetOverlaps() {
			r.wait()
		}
		h := r.holes.from(pos)
		if h == nil || h.first >= end {
			break
		}
		first, last := max(pos, h.first), min(end, h.last)
		if r.holes.count >= maxHoles && h.first < first && last < h.last {
			return int(pos - off), fmt.Errorf("%w: %d bytes at offset %d would leave more than %d", ErrTooManyHoles, len(p), off, maxHoles)
		}
		var b batch
		r.fill(&b, h, p[first-off:last-off], first)
		if err := r.store(&b); err != nil {
			return int(max(b.pos-off, 0)), err
		}
		pos = last
	}
	return len(p), nil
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

// Missing yields each range [first, last) that has not come, ascending and
// merged. Fragments may be written meanwhile, from the loop's body too.
func (r *Reassembler) Missing() iter.Seq2[int64, int64] {
	return func(yield func(first, last int64) bool) {
		for first, last := r.missingFrom(0); first < last && yield(first, last); {
			first, last = r.missingFrom(last)
		}
	}
}

// missingFrom returns the first missing range from pos on, or an empty one.
func (r *Reassembler) missingFrom(pos int64) (first, last int64) {
	if r == nil {
		return 0, 0
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if h := r.holes.from(pos); h != nil {
		return max(h.first, pos), h.last
	}
	return 0, 0
}

// Done reports whether all of the stream has come and is stored. From then on
// the target's memory is the caller's, whatever fragments are still written.
func (r *Reassembler) Done() bool {
	if r == nil {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.holes.count == 0 && r.storing == 0
}
