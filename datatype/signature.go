package datatype

import (
	"fmt"
	"hash/fnv"

	"github.com/ddt/ddt/internal/signature"
)

// Signature returns a hash of the sequence of number formats in one copy of t. Send
// it with a message, so that the receiver can compare it with its own.
//
// The hash does not depend on where the entries lie, on how t was built, or on the
// names of its basic types. So MPI_DOUBLE and float64 have the same signature. Byte
// and uint8 do not, because their kinds differ. A signature is the same on every
// platform and in every version. It is 0 for a type with no data.
//
// The hash catches mistakes, but someone who wants a collision can make one;
// [Match] is exact. Both compare the formats in memory. For a message that is
// converted on its way, use [Representation.Match].
func (t *Type) Signature() uint64 {
	d := t.view()
	if d.size == 0 {
		return 0
	}
	return d.unit.hash().Times(d.repeats()).Sum()
}

// Hash is part of [compiled.Description].
func (d *desc) Hash(from, to int) signature.Hash {
	if d.unit.isBasic() {
		return d.unit.hash().Times((to - from) / d.unit.size)
	}
	h := signature.Empty()
	d.unit.cut(from, to, func(unit *desc, n int) bool {
		h = h.Then(unit.hash().Times(n))
		return true
	})
	return h
}

// hash returns the hash of a unit.
func (d *desc) hash() *signature.Repeatable {
	cache := &d.extras().hash
	if h := cache.Load(); h != nil {
		return h
	}
	h := signature.Empty()
	if d.isBasic() {
		h = signature.Of(d.basic.format().code(), 1)
	}
	for unit, n := range d.parts {
		h = h.Then(unit.hash().Times(n))
	}
	return publish(cache, signature.NewRepeatable(h, d.elements))
}

// code is never 0, so that no entry can go unnoticed. Signatures travel between
// programs, so it must never change.
func (f format) code() uint64 {
	h := fnv.New64a()
	_, _ = fmt.Fprintf(h, "%v:%d:%s", f.kind, f.size, f.name) // hashes do not fail
	return h.Sum64()%(signature.Prime-1) + 1
}
