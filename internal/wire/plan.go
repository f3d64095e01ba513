// Package wire converts between the native stream of a type and its stream in a
// representation.
//
// It knows nothing of where data lies in memory: both streams are dense, and
// follow from the sequence of basic types alone. Each basic type has a [Codec],
// and a [Plan] applies them to any range of whole elements.
package wire

import (
	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/arith"
	"github.com/ddt/ddt/internal/elementwise"
)

// A Plan converts any number of periods of a sequence. It is immutable.
type Plan struct {
	Native, Wire int // sizes of a period

	// Verbatim says that both streams are the same.
	Verbatim bool
	// Encode and Decode, if not nil, are kernels that serve all elements, and
	// leave their sizes as they are. They also work in place.
	Encode, Decode *arith.Kernel
	// EncodeSwaps and DecodeSwaps say that the direction only reverses each number.
	EncodeSwaps, DecodeSwaps bool
	// Fallible says that a conversion can fail, and then spoil all of its output.
	Fallible bool
	// Shrink bounds an element's native size, as a multiple of its wire size.
	Shrink int

	sameSizes      bool // of all elements in both streams
	elements       *elementwise.Plan
	encode, decode elementwise.Operation
	byBasic        map[dataloop.Element]*Codec
}

// Compile returns the plan of a sequence. The stream of period is the
// representation's, its offsets are positions in a native stream of that size,
// and each leaf is tagged with its *Codec.
func Compile(period *dataloop.Loop, native int) (*Plan, error) {
	program, err := dataloop.NewProgram(period, native)
	if err != nil {
		return nil, err
	}
	p := &Plan{Native: native, Wire: period.Size(), Verbatim: true, EncodeSwaps: true, DecodeSwaps: true, sameSizes: true, encode: elementwise.Operation{ToStream: true}}
	p.elements = elementwise.Compile(elementwise.AllCopies(program), func(tag dataloop.Element) (int, int) {
		return tag.(*Codec).Native, tag.(*Codec).Wire
	})
	p.byBasic = make(map[dataloop.Element]*Codec)
	first, alike := p.elements.Elements[0].Tag.(*Codec), true
	for _, e := range p.elements.Elements {
		c := e.Tag.(*Codec)
		p.byBasic[c.Basic] = c
		p.encode.Actions, p.decode.Actions = append(p.encode.Actions, c.encode), append(p.decode.Actions, c.decode)
		p.Verbatim, p.Fallible = p.Verbatim && c.isVerbatim(), p.Fallible || c.fallible
		p.Shrink, p.sameSizes = max(p.Shrink, (c.Native-1)/c.Wire+1), p.sameSizes && c.Native == c.Wire
		p.EncodeSwaps = p.EncodeSwaps && c.swaps
		p.DecodeSwaps = p.DecodeSwaps && c.swaps && !c.logical
		alike = alike && c.word > 0 && c.word == first.word && c.logical == first.logical
	}
	switch {
	case p.Verbatim:
		p.Encode, p.Decode = arith.Copy(1), arith.Copy(1)
	case alike:
		p.Encode, p.Decode = first.encode.Kernel, first.decode.Kernel
	}
	return p, nil
}

// Kernels returns those that convert elements of a basic type where they lie, or
// nil if that takes more than a kernel or changes their size.
func (p *Plan) Kernels(basic dataloop.Element) (encode, decode *arith.Kernel) {
	if c := p.byBasic[basic]; c != nil && c.Native == c.Wire {
		return c.encode.Kernel, c.decode.Kernel
	}
	return nil, nil
}

// Boundaries returns the nearest positions between elements that are at most
// and at least pos, which lies inside the representation's stream.
func (p *Plan) Boundaries(pos int) (below, above int) { return p.elements.Boundaries(pos) }

// ElementSize returns the wire size of the only basic type, or 0 if there are several.
func (p *Plan) ElementSize() int { return p.elements.ElementSize() }

// NativePos returns the position in the native stream that corresponds to pos,
// which lies between elements of the representation's.
func (p *Plan) NativePos(pos int) int {
	if p.sameSizes {
		return pos
	}
	_, _, offset := p.elements.Locate(pos % p.Wire)
	return pos/p.Wire*p.Native + offset
}

// Convert encodes native into wire, or decodes wire into native. Both hold the
// same whole elements, from those positions on.
func (p *Plan) Convert(encode bool, native []byte, nativePos int, wire []byte, wirePos int) *elementwise.Failure {
	switch {
	case p.Encode != nil && encode:
		p.Encode.Dense(wire, native)
	case p.Encode != nil:
		p.Decode.Dense(native, wire)
	case encode:
		return p.elements.ApplyWithin(p.encode, native, nativePos, wire, wirePos)
	default:
		return p.elements.ApplyWithin(p.decode, native, nativePos, wire, wirePos)
	}
	return nil
}

// A Sealed is a plan as it passes through the public API, which must not
// promise its fields.
type Sealed struct{ plan *Plan }

// Seal hides p.
func Seal(p *Plan) Sealed { return Sealed{p} }

// Open returns the plan in s.
func Open(s Sealed) *Plan { return s.plan }
