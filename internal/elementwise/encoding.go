package elementwise

import (
	"math"
	"sort"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/arith"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/element"
)

// A Direction says which way elements are converted.
type Direction uint8

// The directions.
const (
	Encode Direction = iota // from memory to the representation
	Decode
)

// An Encoding converts between the native stream of a type and its wire stream,
// which is the stream in a representation. Both streams are dense, so it knows
// nothing of where data lies in memory. It is immutable.
type Encoding struct {
	// The sequence of basic types repeats after Native bytes of the native stream,
	// which are Wire bytes of the wire stream.
	Native, Wire int

	verbatim  bool // both streams are the same
	fallible  bool // a conversion can fail, and then spoil all of its output
	sameSizes bool // every element is equally long in both streams
	shrink    int  // no element's native size exceeds its wire size times shrink

	codecs map[*element.Type]Codec
	plan   *Plan // whose memory is the native stream

	// By direction:
	actions [2][]Action
	kernel  [2]*arith.Kernel // serves all elements, also in place; or nil
	swaps   [2]bool          // converting only reverses the bytes of each number
}

// NewEncoding returns the encoding of a sequence that repeats after native bytes.
// The stream of period is one repetition of the wire stream, its offsets are positions
// in the native stream, and its leaves are tagged with the keys of codecs.
func NewEncoding(period *dataloop.Loop, native int, codecs map[*element.Type]Codec) *Encoding {
	e := &Encoding{Native: native, Wire: period.Size(), verbatim: true, sameSizes: true, codecs: codecs, swaps: [2]bool{true, true}}
	_, hi := period.Span()
	all, _ := dataloop.Vector(0, min(math.MaxInt/e.Wire, (math.MaxInt-hi)/native+1), native, period) // that many fit
	e.plan = newPlan(all, func(t *element.Type) (int, int) { return codecs[t].Native, codecs[t].Wire })
	first, alike := codecs[e.plan.Elements[0].Tag], true
	for _, each := range e.plan.Elements {
		c := codecs[each.Tag]
		e.actions[Encode], e.actions[Decode] = append(e.actions[Encode], c.encode), append(e.actions[Decode], c.decode)
		e.verbatim, e.fallible = e.verbatim && c.isVerbatim(), e.fallible || c.fallible
		e.shrink, e.sameSizes = max(e.shrink, (c.Native-1)/c.Wire+1), e.sameSizes && c.Native == c.Wire
		e.swaps[Encode], e.swaps[Decode] = e.swaps[Encode] && c.swaps, e.swaps[Decode] && c.swaps && !c.logical
		alike = alike && c.word > 0 && c.word == first.word && c.logical == first.logical && (!c.logical || c.Native == first.Native)
	}
	if alike {
		e.kernel = [2]*arith.Kernel{first.encode.Kernel, first.decode.Kernel}
	}
	return e
}

// NativePos returns the position in the native stream that corresponds to pos,
// which lies between elements of the wire stream.
func (e *Encoding) NativePos(pos int) int {
	if e.sameSizes {
		return pos
	}
	_, _, offset := e.plan.locate(pos % e.Wire)
	return pos/e.Wire*e.Native + offset
}

// WirePos is the inverse of [Encoding.NativePos]. It reports false if the result
// does not fit an int.
func (e *Encoding) WirePos(native int) (pos int, ok bool) {
	if e.sameSizes {
		return native, true
	}
	if rest := native % e.Native; rest > 0 {
		pos = sort.Search(e.Wire, func(pos int) bool {
			_, _, offset := e.plan.locate(pos)
			return offset >= rest
		})
	}
	var m checked.Math
	pos = m.Add(pos, m.Mul(native/e.Native, e.Wire))
	return pos, !m.Overflow
}

// convert encodes native into wire, or decodes wire into native. Both hold the
// same whole elements, and begin at the given positions of their streams.
func (e *Encoding) convert(dir Direction, native []byte, nativePos int, wire []byte, wirePos int) *failure {
	switch k := e.kernel[dir]; {
	case k == nil:
		return e.plan.applyWithin(operation{e.actions[dir], dir == Encode}, native, nativePos, wire, wirePos)
	case dir == Encode:
		k.Dense(wire, native)
	default:
		k.Dense(native, wire)
	}
	return nil
}
