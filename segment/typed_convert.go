package segment

// A conversion works between the native stream and the representation's, a chunk
// at a time, and leaves the layout to packing and unpacking. Only where one
// kernel serves all elements can it go straight between memory and the stream.

import (
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/elementwise"
	"github.com/ddt/ddt/internal/wire"
)

// directRun is the mean length of runs from which a second pass costs more than
// the kernels for packing gain.
const directRun = 64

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
	if s.op.op == nil && pt.wire.Encode != nil && !pt.wire.Verbatim && !pt.memory.isRun() && pt.memory.zip == nil && pt.memory.meanRun() >= directRun {
		pt.elements, err = elementPlanOf(&pt.memory.typ)
		pt.direct = err == nil
	}
	return nil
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
	plan, mode := pt.wire, unpacking
	if encode {
		mode = packing
	}
	switch {
	case plan.Verbatim && pt.actions != nil:
		pt.combine(p, pos)
	case plan.Verbatim:
		pt.memory.move(mode.Sized(len(p)), p, pos)
	case pt.direct:
		actions := [...]elementwise.Action{{Kernel: plan.Decode}}
		if encode {
			actions[0].Kernel = plan.Encode
		}
		pt.memory.apply(pt.elements, elementwise.Operation{Actions: actions[:], ToStream: encode}, p, pos)
	case pt.memory.isRun() && !plan.Fallible && pt.actions == nil:
		native := plan.NativePos(pos)
		plan.Convert(encode, pt.memory.bytes(native, plan.NativePos(pos+len(p))-native), native, p, pos)
	case encode && plan.Encode != nil:
		for limit := pt.memory.stagedChunk(); len(p) > 0; {
			chunk := p[:pt.chunk(pos, len(p), limit)]
			pt.memory.move(packing, chunk, pos)
			plan.Encode.Dense(chunk, chunk)
			p, pos = p[len(chunk):], pos+len(chunk)
		}
	default:
		return pt.convertStaged(encode, p, pos)
	}
	return nil
}

// convertStaged is convert through a buffer for the native stream.
func (pt *typedPart) convertStaged(encode bool, p []byte, pos int) (f *conversionFailure) {
	plan, staging := pt.wire, borrow()
	limit, start := max(pt.memory.stagedChunk()/plan.Shrink, 1), plan.NativePos(pos)
	for done := 0; done < len(p) && f == nil; {
		chunk := p[done:][:pt.chunk(pos+done, len(p)-done, limit)]
		size := plan.NativePos(pos+done+len(chunk)) - start
		both := staging.sized(size + len(chunk))
		if native := both[:size]; encode {
			f = pt.encodeChunk(chunk, pos+done, native, start, both[size:])
		} else {
			f = pt.decodeChunk(chunk, pos+done, native, start)
		}
		if f != nil {
			f.good += done
		}
		done, start = done+len(chunk), start+size
	}
	staging.release()
	return f
}

// encodeChunk packs native and encodes it into p, by way of spare if a failure
// could spoil p.
func (pt *typedPart) encodeChunk(p []byte, pos int, native []byte, nativePos int, spare []byte) *conversionFailure {
	pt.memory.move(packing, native, nativePos)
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
		pt.memory.move(unpacking, native, nativePos)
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
