package segment_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// These are the slips of a new user. Each gives the right result or an error.

func all[E any](t testing.TB, buf []E) *segment.Segment {
	t.Helper()
	s, err := segment.Of(buf)
	require.NoError(t, err)
	return s
}

func counting(n int) []float64 {
	numbers := make([]float64, n)
	for i := range numbers {
		numbers[i] = float64(i)
	}
	return numbers
}

// bindErrors returns the result of every way to bind one copy of typ to buf.
func bindErrors[E any](buf []E, typ *datatype.Type) map[string]error {
	var s segment.Segment
	_, _, allocErr := segment.Alloc[E](1, typ)
	stream := make([]byte, typ.Size())
	return map[string]error{
		"New": errOf(segment.New(buf, 1, typ)), "Reset": segment.Reset(&s, buf, 0, 1, typ), "Alloc": allocErr,
		"Pack": errOf(segment.Pack(stream, buf, 1, typ)), "Unpack": errOf(segment.Unpack(buf, 1, typ, stream)),
		"ResetIndexed": segment.ResetIndexed(&s, buf, []int{0}, typ), "ResetBlocks": segment.ResetBlocks(&s, buf, []int{0}, []int{1}, typ),
		"ResetRows": segment.ResetRows(&s, [][]E{buf}, 1, typ), "ResetRagged": segment.ResetRagged(&s, [][]E{buf}, typ),
	}
}

func TestATypeMustDescribeTheElementsOfItsBuffer(t *testing.T) {
	type (
		a struct {
			X float64
			N int64
		}
		b struct {
			N int64
			X float64
		}
	)
	ofA := datatype.Must(datatype.Of[a]())
	for _, errs := range []map[string]error{
		bindErrors([]float64{1, 2, 3, 4}, datatype.Float32),
		bindErrors([]int64{1, 2}, parseType(t, "MPI_INT")),
		bindErrors(make([]b, 2), ofA),
		bindErrors(make([]b, 2), datatype.Must(datatype.Contiguous(2, ofA))),
	} {
		for way, err := range errs {
			assert.ErrorIs(t, err, segment.ErrElements, way)
		}
	}
	for way, err := range bindErrors(make([]a, 2), ofA) {
		assert.NoError(t, err, way)
	}
	assert.ErrorIs(t, errOf(segment.NewAt(counting(4), 1, 1, datatype.Float64)), segment.ErrElements)
	assert.ErrorContains(t, errOf(segment.New(make([]b, 1), 1, ofA)), "field N")

	// A type inherits the proof of its item only from the start of an element.
	pair := datatype.Must(datatype.Contiguous(2, ofA))
	assert.NoError(t, errOf(segment.New(make([]a, 4), 2, pair)))
	assert.ErrorIs(t, errOf(segment.NewAt(make([]a, 4), 8, 1, pair)), segment.ErrElements)
}

func TestOfAndBytes(t *testing.T) {
	numbers := []int16{1, 2, 3, 4}[:3]
	assert.Equal(t, string(inMemory(t, numbers)), streamOf(t, all(t, numbers)))
	assert.Zero(t, all(t, []float32(nil)).Size())
	assert.Error(t, errOf(segment.Of([]string{"a"})))

	raw := asBytes(t, numbers)
	assert.Equal(t, [2]int{6, 6}, [2]int{len(raw), cap(raw)})
	clear(raw[2:4])
	assert.Equal(t, []int16{1, 0, 3}, numbers)
	assert.ErrorIs(t, errOf(segment.Bytes([]struct{ P *int }{})), segment.ErrPointers)
}

func TestCopyMatchesElements(t *testing.T) {
	ints := []int64{7}
	n, err := segment.Copy(all(t, ints), all(t, []float64{1}))
	assert.ErrorIs(t, err, datatype.ErrMismatch)
	assert.Equal(t, []int64{0, 7}, []int64{n, ints[0]})
	assert.ErrorIs(t, errOf(segment.Copy(all(t, ints), all(t, []float64{1, 2}))), datatype.ErrMismatch, "a longer source")
	assert.ErrorIs(t, errOf(segment.Copy(all(t, ints), all(t, []int32{1}))), datatype.ErrMismatch, "half an element")

	type particle struct {
		X  float64
		ID int64
	}
	x, id, particles := all(t, []float64{1, 2}), all(t, []int64{3, 4}), make([]particle, 2)
	assert.ErrorIs(t, errOf(segment.Copy(all(t, particles), zipped(t, id, x))), datatype.ErrMismatch)
	assert.Equal(t, make([]particle, 2), particles)
	require.NoError(t, errOf(segment.Copy(all(t, particles), zipped(t, x, id))))
	assert.Equal(t, []particle{{1, 3}, {2, 4}}, particles)

	for _, notation := range []string{"byte", "MPI_BYTE", "MPI_PACKED", "struct([4, 4], [0, 4], [byte, MPI_PACKED])"} {
		typ := parseType(t, notation)
		raw, back := segmentOver(t, make([]byte, 16), 16/typ.Size(), typ), make([]float64, 2)
		require.NoError(t, errOf(segment.Copy(raw, x)), notation)
		require.NoError(t, errOf(segment.Copy(all(t, back), raw)), notation)
		assert.Equal(t, []float64{1, 2}, back, notation)
	}
	assert.NoError(t, errOf(segment.Copy(segmentOver(t, counting(2), 2, parseType(t, "MPI_DOUBLE")), x)))
}

func TestSharedMemoryIsReadFirst(t *testing.T) {
	for _, n := range []int{3, 20_000, 90_000} {
		for name, shift := range map[string]func(to, from []float64) error{
			"Copy":    func(to, from []float64) error { return errOf(segment.Copy(all(t, to), all(t, from))) },
			"Reduce":  func(to, from []float64) error { return segment.Reduce(all(t, to), all(t, from), segment.Replace) },
			"io.Copy": func(to, from []float64) error { return errOf(io.Copy(all(t, to), all(t, from))) },
			"Fill":    func(to, from []float64) error { return errOf(all(t, to).Fill(all(t, from))) },
			"Write":   func(to, from []float64) error { return errOf(all(t, to).Write(asBytes(t, from))) },
			"Read":    func(to, from []float64) error { return errOf(all(t, from).Read(asBytes(t, to))) },
			"Pack":    func(to, from []float64) error { return errOf(segment.Pack(asBytes(t, to), from, n, datatype.Float64)) },
			"Unpack": func(to, from []float64) error {
				return errOf(segment.Unpack(to, n, datatype.Float64, asBytes(t, from)))
			},
			"external32": func(to, from []float64) error {
				portable := func(buf []float64) *segment.Converter {
					return converterOver(t, buf, n, datatype.Float64, datatype.External32)
				}
				return errOf(io.Copy(portable(to), portable(from)))
			},
		} {
			for _, ends := range [][2]int{{1, 0}, {0, 1}} {
				got, want := counting(n+1), counting(n+1)
				copy(want[ends[0]:][:n], want[ends[1]:][:n])
				require.NoError(t, shift(got[ends[0]:][:n], got[ends[1]:][:n]), name)
				require.True(t, slices.Equal(want, got), "%s of %d numbers to %d", name, n, ends[0])
			}
		}
	}
}

func TestATransposeInPlace(t *testing.T) {
	for _, n := range []int{3, 300} {
		matrix := counting(n * n)
		columns := datatype.Must(datatype.Strided([]int{n, n}, []int{1, n}, datatype.Float64))
		require.NoError(t, errOf(segment.Copy(all(t, matrix), segmentOver(t, matrix, 1, columns))))
		require.NoError(t, segment.Reduce(all(t, matrix), segmentOver(t, matrix, 1, columns), segment.Sum))
		for i, x := range matrix {
			require.Equal(t, float64(i+i%n*n+i/n), x, "cell %d of %d", i, n*n)
		}
	}
}

func TestATypeThatNamesAByteTwiceIsNotStoredInto(t *testing.T) {
	typ, data, in := parseType(t, "vector(3, 2, 1, int32)"), make([]int32, 4), []int32{1, 2, 3, 4, 5, 6}
	s, stream := segmentOver(t, data, 1, typ), asBytes(t, in)
	c, reader := converterOver(t, data, 1, typ, datatype.External32), bytes.NewReader(stream)
	for way, err := range map[string]error{
		"Unpack": errOf(segment.Unpack(data, 1, typ, stream)), "Copy": errOf(segment.Copy(s, all(t, in))),
		"Write": errOf(s.Write(stream)), "WriteAt": errOf(s.WriteAt(stream[:1], 9)), "Fill": errOf(s.Fill(reader)),
		"converter's Write": errOf(c.Write(stream)), "converter's WriteAt": errOf(c.WriteAt(stream, 0)), "converter's Fill": errOf(c.Fill(reader)),
		"join": errOf(joined(t, all(t, data), s).Write(stream)), "index": errOf(indexed(t, data, typ, 0).Write(stream)),
	} {
		assert.ErrorIs(t, err, segment.ErrOverlap, way)
	}
	assert.Equal(t, make([]int32, 4), data)
	assert.Equal(t, len(stream), reader.Len())

	require.NoError(t, segment.Reduce(s, all(t, in), segment.Sum))
	assert.Equal(t, string(inMemory(t, []int32{1, 5, 5, 9, 9, 6})), streamOf(t, s))
}

func TestTheLastOfRepeatedEntriesWins(t *testing.T) {
	const n = 400
	data, list, ones := make([]int32, 2*n), make([]int, n), slices.Repeat([]int{3}, n)
	rows := make([][]int32, n)
	for i := range list {
		list[i] = i * i % 7
		rows[i] = data[list[i]:][:3]
	}
	gapped := parseType(t, "resized(struct([1, 2], [0, 8], [int32, int32]), 0, 4)")
	var blocks, ragged segment.Segment
	require.NoError(t, segment.ResetBlocks(&blocks, data, list, ones, datatype.Int32))
	require.NoError(t, segment.ResetRagged(&ragged, rows, datatype.Int32))
	for name, s := range map[string]*segment.Segment{
		"indexes": indexed(t, data, datatype.Int32, list...), "interleaved": indexed(t, data, gapped, list...),
		"blocks": &blocks, "rows": inRows(t, 3, datatype.Int32, rows...), "ragged": &ragged,
		"join": joined(t, all(t, data[2:9]), all(t, data[:5])), "zip": zipped(t, all(t, data[:n]), all(t, data[1:n+1])),
	} {
		stream := randomBytes(int(s.Size()))
		runs, err := s.Slices(0, s.Size())
		require.NoError(t, err)
		clear(data)
		rest := stream
		for run := range runs {
			rest = rest[copy(run, rest):]
		}
		want := slices.Clone(data)
		source := segmentOver(t, stream, len(stream)/4, datatype.Int32)
		sent, errSent := source.As(datatype.External32)
		received, err := s.As(datatype.External32)
		require.NoError(t, errors.Join(errSent, err))
		for way, store := range map[string]func() error{
			"Write":      func() error { return errOf(s.WriteAt(stream, 0)) },
			"Copy":       func() error { return errOf(segment.Copy(s, source)) },
			"external32": func() error { return errOf(received.Fill(sent)) },
		} {
			clear(data)
			require.NoError(t, store(), "%s into %s", way, name)
			assert.Equal(t, want, data, "%s into %s", way, name)
		}
	}
}

func TestASecondFillIsRefused(t *testing.T) {
	total := []int32{0}
	type filler interface {
		io.Seeker
		Fill(io.Reader) (int64, error)
	}
	for _, f := range []filler{
		all(t, []int32{0}), converterOver(t, []int32{0}, 1, datatype.Int32, datatype.External32), accumulatorOver(t, total, 1, datatype.Int32, segment.Sum),
	} {
		r := bytes.NewReader(inMemory(t, []int32{1, 2, 3}))
		for r.Len() > 0 {
			require.NoError(t, errOf(f.Fill(r)))
			left := r.Len()
			require.ErrorIs(t, errOf(f.Fill(r)), segment.ErrFinished)
			require.Equal(t, left, r.Len())
			require.NoError(t, errOf(f.Seek(0, io.SeekStart)))
		}
	}
	assert.Equal(t, []int32{6}, total)
	assert.NoError(t, errOf(new(segment.Segment).Fill(bytes.NewReader(nil))), "an empty message")
}

func TestACopyByAssignmentNeverStrays(t *testing.T) {
	small, large := []byte("abcd"), make([]byte, 64)
	for _, b := range bindings("abcdef", 0) {
		segments := make([]segment.Segment, 1)
		require.NoError(t, b.bind(&segments[0]))
		for range 3 { // growing moves the segment
			segments = append(slices.Clip(segments), segment.Segment{})
			require.Equal(t, b.stream, streamOf(t, &segments[0]), b.name)
			require.NoError(t, b.bind(&segments[0]))
		}
		copies := slices.Clone(segments)
		for range 3 {
			require.NoError(t, segment.ResetIndexed(&segments[0], large, []int{40, 50}, datatype.Byte))
			stale, got := &copies[0], make([]byte, len(b.stream))
			if _, err := stale.ReadAt(got, 0); err == nil {
				assert.Equal(t, b.stream, string(got), b.name)
				continue
			}
			for i, err := range []error{
				errOf(stale.Read(got)), errOf(stale.Write(got)), errOf(stale.Fill(bytes.NewReader(got))), errOf(stale.WriteTo(io.Discard)),
				errOf(segment.Copy(stale, &segments[0])), segment.Reduce(stale, stale, segment.Replace), segment.Match(stale, stale),
				errOf(stale.Section(0, 1)), errOf(segment.Join(stale)), errOf(segment.Zip(stale)), errOf(stale.Clone().Read(got)),
				errOf(stale.As(datatype.Native)), errOf(stale.Accumulator(segment.Sum)), errOf(stale.Slices(0, 1)),
			} {
				assert.ErrorIs(t, err, segment.ErrArgument, "%s, call %d", b.name, i)
			}
		}
		// Both work again once they are bound anew.
		require.NoError(t, segment.ResetIndexed(&copies[0], small, []int{3, 0}, datatype.Byte))
		require.NoError(t, segment.ResetIndexed(&segments[0], small, []int{1}, datatype.Byte))
		assert.Equal(t, "da b", streamOf(t, &copies[0])+" "+streamOf(t, &segments[0]))
	}
}

func TestCopiesOfAnAccumulatorShareNoSplitElement(t *testing.T) {
	write := func(a *segment.Accumulator, p ...byte) error { return errOf(a.Write(p)) }
	v, w := []int32{0, 0}, []int32{0, 0}
	sums := make([]segment.Accumulator, 1)
	sum, err := all(t, v).Accumulator(segment.Sum)
	require.NoError(t, err)
	reflect.ValueOf(&sums[0]).Elem().Set(reflect.ValueOf(sum).Elem())
	a := &sums[0]
	require.NoError(t, errors.Join(write(a, 0, 0), write(a, 0, 0), errOf(a.Seek(0, io.SeekStart))))

	b := &slices.Clone(sums)[0]
	require.NoError(t, b.Reset(all(t, w)))
	require.NoError(t, errors.Join(write(a, 1, 1), write(b, 7, 7)))
	midway := &slices.Clone(sums)[0]
	require.NoError(t, errors.Join(write(a, 1, 1), write(b, 7, 7)))
	assert.Equal(t, []int32{0x01010101, 0}, v)
	assert.Equal(t, []int32{0x07070707, 0}, w)

	require.ErrorIs(t, write(midway, 2, 2), segment.ErrArgument)
	require.NoError(t, errors.Join(errOf(midway.Seek(0, io.SeekStart)), write(midway, 2, 2), write(midway, 2, 2)))
	assert.Equal(t, []int32{0x03030303, 0}, v)
}

func TestCopiesOfASectionLeaveOtherSectionsAlone(t *testing.T) {
	letters := []byte("abcdefgh")
	var list segment.Segment
	sections := make([]segment.Segment, 1)
	require.NoError(t, segment.ResetIndexed(&list, letters, []int{0, 2}, datatype.Byte))
	require.NoError(t, segment.ResetSection(&sections[0], &list, 0, 1))
	kept, err := list.Section(0, 2)
	require.NoError(t, err)
	for _, s := range []*segment.Segment{&slices.Clone(sections)[0], &sections[0]} {
		require.NoError(t, segment.Reset(s, letters, 0, 1, datatype.Byte))
	}
	require.NoError(t, segment.ResetIndexed(&list, letters, []int{5, 7}, datatype.Byte))
	stream, err := io.ReadAll(kept)
	require.NoError(t, err)
	assert.Equal(t, "ac", string(stream))
}

func TestNoNumberLiesOnAMutex(t *testing.T) {
	type guarded struct {
		sync.Mutex
		X int32
	}
	for way, err := range bindErrors(make([]guarded, 2), datatype.Int32) {
		require.Error(t, err, way)
	}
	require.ErrorContains(t, errOf(segment.New(make([]guarded, 2), 1, datatype.Int32)), "lies on field Mutex (sync.Mutex)")
	require.NoError(t, errOf(segment.New(make([]guarded, 2), 2, datatype.Must(datatype.FieldsOf[guarded]("X")))))
}

func TestAGoBoolIsAlwaysZeroOrOne(t *testing.T) {
	type flagged struct {
		N    uint16
		Flag bool
		Raw  uint8
	}
	data, typ := make([]flagged, 2), datatype.Must(datatype.Of[flagged]())
	stream, want := []byte{7, 7, 2, 9, 7, 7, 0, 9}, []byte{7, 7, 1, 9, 7, 7, 0, 9}
	source := segmentOver(t, stream, 2, typ)
	for way, store := range map[string]func() error{
		"Unpack":  func() error { return errOf(segment.Unpack(data, 2, typ, stream)) },
		"Write":   func() error { return errOf(io.Copy(all(t, data), iotest.OneByteReader(bytes.NewReader(stream)))) },
		"Fill":    func() error { return errOf(all(t, data).Fill(bytes.NewReader(stream))) },
		"Copy":    func() error { return errOf(segment.Copy(all(t, data), source)) },
		"Reduce":  func() error { return segment.Reduce(all(t, data), source, segment.Replace) },
		"indexes": func() error { return errOf(indexed(t, data, typ, 0, 1).Write(stream)) },
		"native":  func() error { return errOf(converterOver(t, data, 2, typ, datatype.Native).Write(stream)) },
		"Replace": func() error { return errOf(accumulatorOver(t, data, 2, typ, segment.Replace).Write(stream)) },
	} {
		clear(data)
		require.NoError(t, store(), way)
		assert.Equal(t, want, asBytes(t, data), way)
	}

	flags, raw := make([]bool, 1<<17), make([]byte, 1<<17)
	twos := bytes.Repeat([]byte{2}, 2*len(flags))
	require.NoError(t, errOf(all(t, flags).Fill(bytes.NewReader(twos))))
	assert.Equal(t, len(flags), bytes.Count(asBytes(t, flags), []byte{1}))
	clear(flags)
	require.NoError(t, errOf(zipped(t, all(t, flags), segmentOver(t, raw, len(raw), datatype.Bool)).Write(twos)))
	assert.Equal(t, len(flags), bytes.Count(asBytes(t, flags), []byte{1}))
	assert.Equal(t, len(raw), bytes.Count(raw, []byte{2}), "bytes take a logical as it comes")
}

func TestACodecIsGivenZeroedMemory(t *testing.T) {
	// It writes one byte of four, unless the value asks for all.
	lazy := func(dst, src []byte) (int, error) {
		for i := 0; i < len(src); i += 4 {
			if dst[i] = src[i]; src[i] == 0xff {
				copy(dst[i:i+4], src[i:])
			}
		}
		return len(src) / 4, nil
	}
	own, err := datatype.NewRepresentation("lazy", nil, datatype.Codec{Type: datatype.Int32, Size: 4, Encode: lazy, Decode: lazy})
	require.NoError(t, err)
	for _, r := range []*datatype.Representation{own, cast(t, own, "uint32", "int32")} {
		secret, plain := bytes.Repeat([]byte{0xff}, 64), bytes.Repeat([]byte{1}, 64)
		require.Equal(t, string(secret), streamOf(t, converterOver(t, secret, 16, datatype.Int32, r)))
		typ := map[bool]*datatype.Type{true: datatype.Int32, false: datatype.Uint32}[r == own]
		want := bytes.Repeat([]byte{1, 0, 0, 0}, 16)
		assert.Equal(t, string(want), streamOf(t, converterOver(t, plain, 16, typ, r)))
		require.NoError(t, errOf(converterOver(t, secret, 16, datatype.Int32, r).Write(secret)))
		require.NoError(t, errOf(converterOver(t, plain, 16, datatype.Int32, r).Write(bytes.Clone(plain))))
		assert.Equal(t, want, plain)
	}
}

func TestAConvertersSignatureIsThatOfItsStream(t *testing.T) {
	signature := func(notation string, r *datatype.Representation) uint64 {
		return converterOver(t, make([]byte, 32), 2, parseType(t, notation), r).Signature()
	}
	portable, native := datatype.External32, datatype.Native
	assert.NotEqual(t, signature("int64", portable), signature(long8, portable))
	assert.Equal(t, signature("int32", portable), signature(long8, portable))
	assert.NotEqual(t, signature("int32", portable), signature("int32", native), "the byte order")
	assert.NotEqual(t, signature("int32", datatype.Swapped), signature("int32", native), "the byte order")
	assert.Equal(t, signature("int8", portable), signature("int8", native))

	asBFloat, asFloat := cast(t, native, "float32", "bfloat16"), cast(t, native, "float32", "float16")
	assert.NotEqual(t, signature("float32", asBFloat), signature("float32", asFloat))
	assert.Equal(t, signature("bfloat16", native), signature("float32", asBFloat))
	assert.Equal(t, all(t, []int32{1, 2}).Signature(), signature("int32", native))

	// Signatures travel between programs, so these must never change.
	assert.Equal(t, "05e570768e1feded", fmt.Sprintf("%016x", signature("int32", portable)))
}

// Each of these once took time in proportion to the square of its input, which at this
// size is many seconds.
func TestThousandsOfColumnsAndZips(t *testing.T) {
	const n = 60_000
	matrix, columns, zips := make([]int32, 2*n), make([]*segment.Segment, n), make([]*segment.Segment, n/10)
	cell := parseType(t, fmt.Sprintf("resized(int32, 0, %d)", 4*n))
	for i := range columns {
		columns[i] = segmentOver(t, matrix[i:], 2, cell)
	}
	sum, err := zipped(t, columns...).Accumulator(segment.Sum)
	require.NoError(t, err)
	ones := slices.Repeat([]int32{1}, 2*n)
	require.NoError(t, errOf(sum.Write(asBytes(t, ones))))
	assert.True(t, slices.Equal(ones, matrix))

	for i := range zips {
		zips[i] = zipped(t, columns[i], segmentOver(t, matrix, 2, datatype.Must(datatype.Dup(cell))))
	}
	c, err := joined(t, zips...).As(datatype.External32)
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat("\x00\x00\x00\x01", 4*len(zips)), streamOf(t, c))
}
