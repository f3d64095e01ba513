package segment

import (
	"sync/atomic"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/access"
	"github.com/ddt/ddt/internal/machine"
)

var types = datatype.Internal.Export(&access.Key)

// A Segment is data in memory, seen as a packed stream with a cursor. Reading the
// stream packs the data, and writing to it unpacks. The zero Segment is empty.
//
// Any number of goroutines may call [Segment.ReadAt] at once. The same holds for
// [Segment.WriteAt] on ranges that share no memory; see [Segment.MayOverlap]. The
// methods that use the cursor are for one goroutine at a time.
//
// To get a second segment over the same memory, call [Segment.Clone]. Do not copy a
// Segment by assignment: after one copy is bound anew, the other may fail with
// [ErrArgument]. Growing a []Segment with append is fine.
type Segment struct {
	_ noCopy
	binding
	pos int64

	// The segment takes turns with two stores. A new list is checked while the old one
	// must stay intact, and a section may still use the old one.
	stores [2]lease
}

// noCopy has go vet report copies of the struct that holds it.
type noCopy struct{}

func (*noCopy) Lock()   {}
func (*noCopy) Unlock() {}

// A binding is the memory that a segment is bound to.
type binding struct {
	// The stream is that of single, or else a range of the joined parts' stream
	// that begins at position skip. No joined part is empty.
	single [1]part
	joined []part
	skip   int
	size   int

	span    addresses // all data lies within them
	lease   lease     // of the store that holds the lists, zips and joined parts, if any
	storing uint32    // a storeRules, or 0 until the first store finds them; accessed atomically

	isSection, isComposite bool // it was made by ResetSection; by ResetJoin or ResetZip

	version uint32 // changes with each new binding, so that a reassembler can notice one
}

// set makes b a copy of other, which other goroutines may be storing into.
func (b *binding) set(other *binding) {
	b.single[0] = other.single[0]
	b.joined, b.skip, b.size = other.joined, other.skip, other.size
	b.span, b.lease, b.storing = other.span, other.lease, atomic.LoadUint32(&other.storing)
	b.isSection, b.isComposite = other.isSection, other.isComposite
	b.version++
}

// useSingle makes b the part that lies in b.single, whose lists lie in the leased store.
func (b *binding) useSingle(l lease) {
	b.joined, b.skip, b.size, b.span, b.lease = nil, 0, b.single[0].size, b.single[0].span, l
	b.storing, b.isSection, b.isComposite = 0, false, false
	b.version++
}

// check reports why s cannot be used, if it is nil or a stale copy.
func (s *Segment) check() error {
	switch {
	case s == nil:
		return errNilSegment
	case s.lease.isStale():
		return errStale
	}
	return nil
}

// isEmpty reports whether the queries of s, which cannot fail, have nothing to look at.
func (s *Segment) isEmpty() bool { return s.check() != nil || s.size == 0 }

// Clone returns a segment over the same memory. It has a cursor of its own, which
// starts where the cursor of s is.
func (s *Segment) Clone() *Segment {
	if s == nil {
		return nil
	}
	c := &Segment{pos: s.pos}
	if s.lease.isStale() {
		c.set(&s.binding) // so that the clone reports the error too
	} else {
		c.bindCopy(s)
	}
	return c
}

// Size returns the length of the whole stream, wherever the cursor is.
func (s *Segment) Size() int64 {
	if s == nil {
		return 0
	}
	return int64(s.size)
}

// KernelTier names the copy loops that types committed from now on will use:
// "avx512", "avx2", "neon" or "go". It is the best tier that the processor, the
// system and the build allow.
//
// Two environment variables can lower it when the program starts. GODEBUG takes
// options such as cpu.avx2=off. DDT_KERNELS takes the name of a tier, or of a
// family of processors such as "skylake" or "zen4".
func KernelTier() string { return machine.Current().Tier.String() }
