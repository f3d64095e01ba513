package fuzz

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// A dialect is a representation beside its model.
type dialect struct {
	*datatype.Representation
	native bool // is the base, and not external32
	padded map[*datatype.Type]bool
	casts  map[*datatype.Type]*datatype.Type
	sizes  map[*datatype.Type]int
}

var errBadPadding = errors.New("bad padding")

// paddingCodec reverses an element and appends a 0.
func paddingCodec(t *datatype.Type) datatype.Codec {
	size := t.Size()
	return datatype.Codec{
		Type: t, Size: size + 1,
		Encode: func(dst, src []byte) (n int, _ error) {
			for ; n*size < len(src); n++ {
				copy(dst[n*(size+1):], append(reversed(src[n*size:][:size]), 0))
			}
			return n, nil
		},
		Decode: func(dst, src []byte) (n int, _ error) {
			for ; n*size < len(dst); n++ {
				if src[n*(size+1)+size] != 0 {
					return n, errBadPadding
				}
				copy(dst[n*size:], reversed(src[n*(size+1):][:size]))
			}
			return n, nil
		},
	}
}

func (s *scene) dialect() *dialect {
	d := &dialect{datatype.External32, s.oneIn(5), map[*datatype.Type]bool{}, map[*datatype.Type]*datatype.Type{}, map[*datatype.Type]int{}}
	if d.native {
		d.Representation = datatype.Native
	}
	var codecs []datatype.Codec
	padded := map[string]bool{} // types that are spelled alike share a codec
	casts := map[string]*datatype.Type{}
	for _, e := range s.governing(s.uncutBasics) {
		if d.sizes[e.typ] > 0 {
			continue
		}
		spelling := e.typ.String()
		if e.typ.Kind() == datatype.KindOpaque { // and so do those that differ only in alignment
			spelling = fmt.Sprint(e.typ.Name(), " of ", e.typ.Size())
		}
		if _, decided := padded[spelling]; !decided {
			if padded[spelling] = s.oneIn(6) || e.typ.Kind() == datatype.KindOpaque; padded[spelling] {
				codecs = append(codecs, paddingCodec(e.typ))
			} else if casts[spelling] = s.castTarget(e.typ); casts[spelling] != nil {
				var err error
				d.Representation, err = d.Cast(e.typ, casts[spelling])
				require.NoError(s.t, err)
				s.log = append(s.log, fmt.Sprint("cast ", e.typ, " to ", casts[spelling]))
			}
		}
		d.casts[e.typ] = casts[spelling]
		sent := cmp.Or(casts[spelling], e.typ)
		size := cmp.Or(externalSizes[sent.String()], externalSizes[sent.Contents().Name], sent.Size())
		if d.padded[e.typ] = padded[spelling]; d.padded[e.typ] {
			size = e.typ.Size() + 1
		} else if d.native {
			size = sent.Size()
		}
		d.sizes[e.typ] = size
	}
	if codecs != nil {
		var err error
		d.Representation, err = datatype.NewRepresentation("padded", d.Representation, codecs...)
		require.NoError(s.t, err)
	}
	return d
}

// castTarget sometimes returns a type that t can be cast to, and that the
// message does not hold, since its own cast would then apply as well.
func (s *scene) castTarget(t *datatype.Type) *datatype.Type {
	var name string
	switch kind := t.Kind(); {
	case !s.oneIn(3):
		return nil
	case kind == datatype.KindInt || kind == datatype.KindUint:
		name = pick(s.source, "int8", "uint8", "int16", "uint16", "MPI_INT", "uint32", "MPI_LONG", "int64", "uint64", "MPI_INTEGER16")
	case kind == datatype.KindBFloat || kind == datatype.KindFloat && t.Size() <= 8:
		name = pick(s.source, "float16", "bfloat16", "MPI_REAL4", "MPI_REAL8")
	default:
		return nil
	}
	to, _ := datatype.Predefined(name)
	if slices.ContainsFunc(s.uncutBasics, func(e element) bool { return e.typ == to }) {
		return nil
	}
	return to
}

// convert returns an element's other form, which is nil where any bytes will do.
func (d *dialect) convert(t *datatype.Type, b []byte, encode bool) (_ []byte, err error) {
	to := d.casts[t]
	switch {
	case to == nil:
		return d.write(t, b, d.sizes[t], encode)
	case encode:
		if b, err = cast(to, t, b); b == nil {
			return nil, err
		}
		return d.write(to, b, d.sizes[t], true)
	}
	if b, err = d.write(to, b, d.sizes[t], false); err != nil {
		return nil, err
	}
	return cast(t, to, b)
}

// write is convert without a cast, for an element of so many bytes in the stream.
func (d *dialect) write(t *datatype.Type, b []byte, encodedSize int, encode bool) ([]byte, error) {
	size := t.Size()
	switch {
	case d.padded[t] && encode:
		return append(reversed(b), 0), nil
	case d.padded[t]:
		return reversed(b[:size]), errorIf(b[size] != 0, errBadPadding)
	case d.native:
		return b, nil
	case encode:
		size = encodedSize
	}
	out, fits := external(t, b, size, encode)
	return out, errorIf(!fits, datatype.ErrRange)
}

// A transcript is the model of a converter's stream.
type transcript struct {
	*dialect
	image
	starts []int   // of each element, and the size
	errs   []error // of each element
}

func (s *scene) convert() {
	x := &transcript{dialect: s.dialect(), starts: []int{0}}
	s.log = append(s.log, "convert to "+x.String())
	memory, random := slices.Clone(s.memory), s.random()
	for _, e := range s.basics { // noise would seldom fit a narrower form
		narrows := x.sizes[e.typ] < len(e.bytes) || x.casts[e.typ] != nil
		if !narrows || e.typ.Group() == datatype.GroupFloat && x.casts[e.typ] != nil || random.IntN(len(s.basics)) == 0 {
			continue
		}
		value, err := x.convert(e.typ, noiseAt(random.IntN(1<<16), x.sizes[e.typ]), false)
		if err != nil {
			value = bigEndian(wrapped(big.NewInt(random.Int64N(128)), len(e.bytes)))
		}
		for i, at := range e.bytes {
			memory[at] = value[i]
		}
	}
	for _, e := range s.basics {
		value, err := x.convert(e.typ, e.in(memory), true)
		for range x.sizes[e.typ] {
			x.vague = append(x.vague, value == nil)
		}
		if value == nil {
			value = make([]byte, x.sizes[e.typ])
		}
		x.bytes, x.errs = append(x.bytes, value...), append(x.errs, err)
		x.starts = append(x.starts, len(x.bytes))
	}

	c, err := s.over(memory).As(x.Representation)
	require.NoError(s.t, err)
	require.EqualValues(s.t, len(x.bytes), c.Size())
	require.Equal(s.t, s.repeats(), c.MayOverlap(), "MayOverlap")
	if len(s.sections) == 0 {
		s.checkPackSize(x)
	}
	s.checkSignature(x.dialect, c, s.over(memory))
	s.encode(x, c)
	s.encodeInPlace(x, c, memory)
	s.decode(x, c, memory)
}

func (s *scene) checkPackSize(x *transcript) {
	size := 0
	for _, p := range s.parts {
		n, err := x.PackSize(p.typ, len(p.picks.copies))
		if err == nil || len(p.picks.copies) > 0 { // the dialect knows only types that occur
			require.NoError(s.t, err)
		}
		size += n
	}
	require.Equal(s.t, len(x.bytes), size)
}

// checkSignature requires that the signature of c depends only on the forms in its
// stream: not on the layout, and not on what a cast element is in memory.
func (s *scene) checkSignature(d *dialect, c *segment.Converter, plain *segment.Segment) {
	var basics, sent []*datatype.Type
	isPadded, isSwapped := false, false
	for _, e := range s.basics {
		form := cmp.Or(d.casts[e.typ], e.typ)
		basics, sent = append(basics, e.typ), append(sent, form)
		isPadded, isSwapped = isPadded || d.padded[e.typ], isSwapped || !d.native && !isBigEndian && form.Size() > 1
	}
	signatureIn := func(r *datatype.Representation, basics []*datatype.Type) uint64 {
		typ := structOf(basics)
		flat, err := segment.New(make([]byte, typ.TrueExtent()), 1, typ)
		require.NoError(s.t, err)
		c, err := flat.As(r)
		require.NoError(s.t, err)
		return c.Signature()
	}
	require.Equal(s.t, signatureOf(basics), plain.Signature(), "the segment's signature")
	require.Equal(s.t, signatureIn(d.Representation, basics), c.Signature(), "the signature in another layout")
	switch {
	case isPadded:
	case d.native:
		require.Equal(s.t, signatureOf(sent), c.Signature(), "the signature of a native stream")
	default:
		require.Equal(s.t, signatureIn(datatype.External32, sent), c.Signature(), "the signature without the casts")
	}
	if isPadded || isSwapped {
		require.NotEqual(s.t, signatureOf(sent), c.Signature(), "the signature of other forms")
	}
}

// requireFailure requires err to name element i.
func (s *scene) requireFailure(x *transcript, i int, want, err error) {
	var failed *segment.ConversionError
	require.ErrorAs(s.t, err, &failed)
	require.ErrorIs(s.t, err, want)
	require.Equal(s.t, segment.ConversionError{Offset: int64(x.starts[i]), Element: i, Type: s.basics[i].typ, Err: failed.Err}, *failed)
}

func (s *scene) encode(x *transcript, c *segment.Converter) {
	read := func(start, end int, call func(p []byte) (int, error)) {
		p := noiseAt(0, end-start)
		n, err := call(p)
		i, exact := slices.BinarySearch(x.starts, start)
		if !exact {
			i--
		}
		for x.starts[i] < end && x.errs[i] == nil {
			i++
		}
		if x.starts[i] < end {
			s.requireFailure(x, i, x.errs[i], err)
		} else {
			require.NoError(s.t, err)
		}
		require.Equal(s.t, max(min(x.starts[i], end)-start, 0), n)
		x.require(s.t, start, p[:n], "the stream")
		requireBytes(s.t, noiseAt(n, len(p)-n), p[n:], "the rest of p")
	}
	cuts := slices.Compact(s.cuts(len(x.bytes)))
	for i, end := range cuts[1:] {
		read(cuts[i], end, func(p []byte) (int, error) { return c.ReadAt(p, int64(cuts[i])) })
	}
	order := s.random().Perm(len(cuts) - 1)
	slices.Sort(order[len(order)/2:])
	for _, i := range order {
		_, err := c.Seek(int64(cuts[i]), io.SeekStart)
		require.NoError(s.t, err)
		read(cuts[i], cuts[i+1], c.Read)
	}
}

// encodeInPlace encodes the start of the stream into the memory that holds its data.
func (s *scene) encodeInPlace(x *transcript, c *segment.Converter, memory []byte) {
	size := len(x.bytes)
	if i := slices.IndexFunc(x.errs, func(err error) bool { return err != nil }); i >= 0 {
		size = x.starts[i]
	}
	size = min(size, len(memory))
	p := memory[s.intn(len(memory)-size+1):][:size]
	n, err := c.ReadAt(p, 0)
	require.NoError(s.t, err)
	require.Equal(s.t, size, n)
	x.require(s.t, 0, p, "the stream in its own memory")
}

func (s *scene) decode(x *transcript, c *segment.Converter, memory []byte) {
	stream := slices.Clone(x.bytes)
	for i := 0; i < 8 && len(stream) > 0; i++ {
		stream[s.intn(len(stream))] ^= byte(s.intn(256))
	}
	want := imageOf(s.memory)
	good, failure := len(s.basics), error(nil)
	var decoded image
	for i, e := range s.basics {
		value, err := x.convert(e.typ, stream[x.starts[i]:x.starts[i+1]], false)
		if err != nil {
			good, failure = i, err
			break
		}
		want.set(&e, value)
		decoded.bytes = append(decoded.bytes, append(slices.Clone(value), make([]byte, len(e.bytes)-len(value))...)...)
		decoded.vague = append(decoded.vague, slices.Repeat([]bool{value == nil}, len(e.bytes))...)
	}

	copy(memory, s.memory)
	if s.refuses() {
		n, err := c.WriteAt(stream, 0)
		require.ErrorIs(s.t, err, segment.ErrOverlap)
		require.Zero(s.t, n)
		requireBytes(s.t, s.memory, memory, "memory after a refusal")
		s.decodeAndCombine(x, c, memory, stream, decoded, failure)
		return
	}
	_, err := c.Seek(0, io.SeekStart)
	cuts := s.cuts(len(stream))
	for i := 1; i < len(cuts) && err == nil; i++ {
		_, err = c.Write(stream[cuts[i-1]:cuts[i]])
	}
	if failure != nil {
		s.requireFailure(x, good, failure, err)
		err = nil
	}
	require.NoError(s.t, errors.Join(err, c.Close()))
	pos, err := c.Seek(0, io.SeekCurrent)
	require.NoError(s.t, err)
	require.EqualValues(s.t, x.starts[good], pos)
	want.require(s.t, 0, memory, "memory after Write")

	copy(memory, s.memory)
	s.writePieces(c, stream, good, func(i int) int { return x.starts[i] }, !s.repeats())
	want.require(s.t, 0, memory, "memory after WriteAt")

	if failure == nil {
		copy(memory, s.memory)
		_, err = c.Seek(0, io.SeekStart)
		require.NoError(s.t, err)
		s.fillTwice(c, stream)
		want.require(s.t, 0, memory, "memory after Fill")
		s.decodeInPlace(c, stream, decoded)
		require.NoError(s.t, c.Reset(s.over(memory)))
	}

	copy(memory, s.memory)
	s.decodeAndCombine(x, c, memory, stream, decoded, failure)
}

// decodeInPlace resets c to memory that holds the stream, and decodes the stream from there.
func (s *scene) decodeInPlace(c *segment.Converter, stream []byte, decoded image) {
	if len(stream) > len(s.memory) {
		return
	}
	memory := slices.Clone(s.memory)
	p := memory[s.intn(len(memory)-len(stream)+1):][:len(stream)]
	copy(p, stream)
	want := imageOf(memory)
	for _, e := range s.basics {
		for i, at := range e.bytes {
			want.bytes[at], want.vague[at] = decoded.bytes[e.pos+i], decoded.vague[e.pos+i]
		}
	}
	require.NoError(s.t, c.Reset(s.over(memory)))
	_, err := c.Write(p)
	require.NoError(s.t, err)
	want.require(s.t, 0, memory, "memory after Write from itself")
}

// decodeAndCombine checks the accumulator of c on a stream, given what is decoded
// of it before it fails.
func (s *scene) decodeAndCombine(x *transcript, c *segment.Converter, memory, stream []byte, decoded image, failure error) {
	suited := slices.Clone(everyOp)
	for _, e := range s.governing(s.uncutWholes) {
		ops := suitedOps(e.typ)
		suited = slices.DeleteFunc(suited, func(op segment.Op) bool { return !slices.Contains(ops, op) })
	}
	op := pick(s.source, suited...)
	s.log = append(s.log, "decode and accumulate "+op.String())
	basicAt := func(pos int) int {
		i, _ := slices.BinarySearchFunc(s.basics, pos, func(e element, pos int) int { return e.pos - pos })
		return i
	}
	want, done := imageOf(memory), 0
	for ; done < len(s.wholes) && positionOf(s.wholes, done+1) <= len(decoded.bytes); done++ {
		e := &s.wholes[done]
		value := combined(op, e.typ, e.in(want.bytes), decoded.bytes[e.pos:][:len(e.bytes)])
		for i, at := range e.bytes {
			if want.vague[at] || decoded.vague[e.pos+i] {
				value = nil
			}
		}
		want.set(e, value)
	}
	position := func(i int) int { return x.starts[basicAt(positionOf(s.wholes, i))] }

	a, err := c.Accumulator(op)
	require.NoError(s.t, err)
	cuts := s.cuts(len(stream))
	for i := 1; i < len(cuts) && err == nil; i++ {
		_, err = a.Write(stream[cuts[i-1]:cuts[i]])
	}
	if failure != nil {
		s.requireFailure(x, basicAt(len(decoded.bytes)), failure, err)
		err = nil
	}
	require.NoError(s.t, errors.Join(err, a.Close()))
	pos, err := a.Seek(0, io.SeekCurrent)
	require.NoError(s.t, err)
	require.EqualValues(s.t, position(done), pos)
	want.require(s.t, 0, memory, "memory after Write")

	memory = slices.Clone(s.memory)
	require.NoError(s.t, a.Reset(s.over(memory)))
	s.writePieces(a, stream, done, position, false)
	want.require(s.t, 0, memory, "memory after Reset and WriteAt")
}
