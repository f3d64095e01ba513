package segment

// A conversion goes straight between memory and the stream where kernels serve all
// elements and leave their sizes alone, unless packing is so much faster that a
// second pass pays. Otherwise it works between the native stream and the
// representation's, a chunk at a time, and leaves the layout to packing.

import (
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/elementwise"
	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/wire"
)

// passBytes is how many bytes a dense pass converts in the time of one move.
const passBytes = 24

func (s *typedStream) planConversion(pt *typedPart) error {
	compiled, err := s.representation.Compile(&pt.memory.typ)
	if err != nil {
		return err
	}
	pt.wire = wire.Open(compiled)
	var m checked.Math
	if pt.size = m.Mul(pt.memory.size/pt.wire.Native, pt.wire.Wire); m.Overflow {
		return s.tooLong(pt.memory.size)
	}
	return nil
}

// planDirect finds the directions in which pt is converted in one pass.
func (s *typedStream) planDirect(pt *typedPart) {
	w, memory := pt.wire, &pt.memory
	if w.Verbatim || w.Fallible || memory.zip != nil || memory.isRun() || pt.size != memory.size {
		return
	}
	e, err := elementPlanOf(&memory.typ)
	if err != nil {
		return
	}
	encode, decode := take(&s.actions, len(e.Elements)), take(&s.actions, len(e.Elements))
	for i := range e.Elements {
		if basic, ok := e.types[i].Basic(); ok && e.Elements[i].Gap == 0 {
			encode[i].Kernel, decode[i].Kernel = w.Kernels(basic)
		}
		if encode[i].Kernel == nil {
			return
		}
	}
	pt.elements = e
	size := memory.period()
	choose := func(m plan.Mode, actions []elementwise.Action, swaps bool) ([]elementwise.Action, *swappedLayout) {
		// Mixed elements would take the same tables on the way through a buffer.
		cost, staged := e.Cost(size), memory.moves(m, size)+float32(size)/passBytes
		if w.Encode != nil && (memory.isTiled() || staged < cost) {
			cost, actions = staged, nil
		}
		if swaps && memory.list == nil && size >= minSwapped && !memory.isTiled() {
			if l := e.swapped(memory.count); l.plan != nil && !l.plan.Reorders() && l.plan.Moves(m, size) < cost {
				return actions, l
			}
		}
		return actions, nil
	}
	pt.encode, pt.encodeSwapped = choose(packing, encode, w.EncodeSwaps)
	pt.decode, pt.decodeSwapped = choose(unpacking, decode, w.DecodeSwaps)
}

// A conversionFailure is an element that could not be converted.
type conversionFailure struct {
	good        int // bytes of the call that were done
	native, pos int // of the element, in the part's two streams
	basic       *datatype.Type
	err         error
}

// convert encodes whole elements into p or decodes them from it, from pos on.
func (pt *typedPart) convert(encode bool, p []byte, pos int) *conversionFailure {
	w, mode := pt.wire, unpacking
	if encode {
		mode = packing
	}
	switch {
	case w.Verbatim && pt.actions != nil:
		pt.combine(p, pos)
	case w.Verbatim:
		pt.memory.Move(mode.Sized(len(p)), p, pos)
	case encode && pt.encodeSwapped != nil && len(p) >= minSwapped:
		pt.encodeSwapped.move(&pt.memory, mode, p, pos)
	case !encode && pt.decodeSwapped != nil && len(p) >= minSwapped:
		pt.decodeSwapped.move(&pt.memory, mode, p, pos)
	case encode && pt.encode != nil:
		pt.memory.apply(pt.elements, elementwise.Operation{Actions: pt.encode, ToStream: true}, p, pos)
	case !encode && pt.decode != nil:
		pt.memory.apply(pt.elements, elementwise.Operation{Actions: pt.decode}, p, pos)
	case pt.memory.isRun() && !w.Fallible && pt.actions == nil:
		native := w.NativePos(pos)
		w.Convert(encode, pt.memory.bytes(native, w.NativePos(pos+len(p))-native), native, p, pos)
	case encode && w.Encode != nil:
		for limit := pt.memory.stagedChunk(); len(p) > 0; {
			chunk := p[:pt.chunk(pos, len(p), limit)]
			pt.memory.Move(packing, chunk, pos)
			w.Encode.Dense(chunk, chunk)
			p, pos = p[len(chunk):], pos+len(chunk)
		}
	default:
		return pt.convertStaged(encode, p, pos)
	}
	return nil
}

// convertStaged is convert through a buffer for the native stream.
func (pt *typedPart) convertStaged(encode bool, p []byte, pos int) (f *conversionFailure) {
	w := pt.wire
	limit, start := max(pt.memory.stagedChunk()/w.Shrink, 1), w.NativePos(pos)
	stage(len(p), func(b *buffer, done int) int {
		chunk := p[done:][:pt.chunk(pos+done, len(p)-done, limit)]
		size := w.NativePos(pos+done+len(chunk)) - start
		both := b.sized(size + len(chunk))
		if native := both[:size]; encode {
			f = pt.encodeChunk(chunk, pos+done, native, start, both[size:])
		} else {
			f = pt.decodeChunk(chunk, pos+done, native, start)
		}
		if f != nil {
			f.good += done
			return stop
		}
		start += size
		return len(chunk)
	})
	return f
}

// encodeChunk packs native and encodes it into p, by way of spare if a failure
// could spoil p.
func (pt *typedPart) encodeChunk(p []byte, pos int, native []byte, nativePos int, spare []byte) *conversionFailure {
	pt.memory.Move(packing, native, nativePos)
	if !pt.wire.Fallible {
		pt.wire.Convert(encoding, native, nativePos, p, pos)
		return nil
	}
	f := failureAt(pt.wire.Convert(encoding, native, nativePos, spare, pos), nativePos, pos)
	if f != nil {
		spare = spare[:f.good]
	}
	copy(p, spare)
	return f
}

// decodeChunk decodes p into native, and stores or combines that.
func (pt *typedPart) decodeChunk(p []byte, pos int, native []byte, nativePos int) *conversionFailure {
	f := failureAt(pt.wire.Convert(storing, native, nativePos, p, pos), nativePos, pos)
	if f != nil {
		end, _ := pt.boundaries(f.pos) // earlier for the index of a pair
		f.good, native = end-pos, native[:pt.wire.NativePos(end)-nativePos]
	}
	switch {
	case len(native) == 0:
	case pt.actions != nil:
		pt.combine(native, nativePos)
	default:
		pt.memory.Move(unpacking, native, nativePos)
	}
	return f
}

// failureAt places the failure, if any, of a chunk that began at those positions.
func failureAt(f *elementwise.Failure, nativePos, pos int) *conversionFailure {
	if f == nil {
		return nil
	}
	return &conversionFailure{f.Stream, nativePos + f.Memory, pos + f.Stream, f.Tag.(*wire.Codec).Basic.(*datatype.Type), f.Err}
}

func (s *typedStream) conversionError(failed *typedPart, f *conversionFailure) error {
	element := 0
	for i := range s.parts {
		pt := &s.parts[i]
		before := pt.memory.size
		if pt == failed {
			before = f.native
		}
		typ := pt.memory.typ          // a copy, since what Count is called on escapes
		count, _ := typ.Count(before) // a part has a type with data
		if element += count.Elements; pt == failed {
			break
		}
	}
	return &ConversionError{int64(failed.start + f.pos), element, f.basic, f.err}
}
