package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/testrig/mpi"
	"github.com/ddt/ddt/segment"
)

// reducedBytes is the size of a dense reduction, which fits the second-level cache.
const reducedBytes = 64 << 10

// reductions lists the predefined operations under their numbers in the driver.
var reductions = []segment.Op{
	mpi.Sum: segment.Sum, mpi.Prod: segment.Prod, mpi.Min: segment.Min, mpi.Max: segment.Max,
	mpi.LogicalAnd: segment.LogicalAnd, mpi.LogicalOr: segment.LogicalOr, mpi.LogicalXor: segment.LogicalXor,
	mpi.BitAnd: segment.BitAnd, mpi.BitOr: segment.BitOr, mpi.BitXor: segment.BitXor,
	mpi.MinLoc: segment.MinLoc, mpi.MaxLoc: segment.MaxLoc,
}

// reducedTypes has one of MPI's names for each number format that C has.
var reducedTypes = strings.Fields(`MPI_INT8_T MPI_UINT8_T MPI_INT16_T MPI_UINT16_T MPI_INT32_T MPI_UINT32_T MPI_INT64_T MPI_UINT64_T
	MPI_FLOAT MPI_DOUBLE MPI_LONG_DOUBLE MPI_C_COMPLEX MPI_C_DOUBLE_COMPLEX MPI_C_BOOL MPI_BYTE
	MPI_FLOAT_INT MPI_DOUBLE_INT MPI_LONG_INT MPI_2INT MPI_SHORT_INT`)

// A number is what the Go loops of these sections compute on.
type number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// numbers returns b as the slice that an application would have had.
func numbers[T number](b []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(T(0))))
}

// fillOperands gives count copies of t in buf values that any operation can be
// repeated on. Floats are ±1, and of a complex number only the real part is.
func fillOperands(buf []byte, origin, count int, t *datatype.Type, seed uint64) error {
	s, err := segment.NewAt(buf, origin, count, t)
	if err != nil {
		return err
	}
	stretches, err := s.Stretches(0, s.Size())
	if err != nil {
		return err
	}
	r := rand.New(rand.NewPCG(seed, 1))
	for stretch, data := range stretches {
		for element := range slices.Chunk(data, stretch.Type.Size()) {
			if err := setOperand(element, stretch.Type, r); err != nil {
				return err
			}
		}
	}
	return nil
}

func setOperand(element []byte, t *datatype.Type, r *rand.Rand) error {
	clear(element)
	sign, part := 1-2*r.IntN(2), len(element)
	switch t.Group() {
	case datatype.GroupLogical:
		element[0] = byte(r.IntN(2))
		return nil
	case datatype.GroupComplex:
		part /= 2
	case datatype.GroupFloat:
	default:
		copy(element, noise[r.IntN(len(noise)-len(element)):])
		return nil
	}
	switch part {
	case 4:
		numbers[float32](element)[0] = float32(sign)
	case 8:
		numbers[float64](element)[0] = float64(sign)
	default: // a long double is ±1 in external32, and a half-precision number stays 0
		if part > 8 {
			return decodeInto(element, t, append([]byte{0x3f | byte(sign&0x80), 0xff}, make([]byte, 30)...))
		}
	}
	return nil
}

// decodeInto sets one element from the start of an external32 stream.
func decodeInto(element []byte, t *datatype.Type, stream []byte) error {
	s, err := segment.New(element, 1, t)
	if err != nil {
		return err
	}
	c, err := s.As(datatype.External32)
	if err == nil {
		_, err = c.Fill(bytes.NewReader(stream))
	}
	return err
}

// raceOn is race for entrants that change memory. Each must turn it from what it
// is at first into the same bytes. One that does not is an error or, from index
// optional on, sits out.
func (s *suite) raceOn(memory []byte, name string, size, optional int, entrants ...entrant) ([]float64, error) {
	before := slices.Clone(memory)
	var want []byte
	for i, e := range entrants {
		if e.run == nil {
			continue
		}
		copy(memory, before)
		_, err := e.run(1)
		if want == nil {
			want = slices.Clone(memory)
		}
		if err == nil && !bytes.Equal(want, memory) {
			err = fmt.Errorf("it stores other bytes than %s", entrants[0].name)
		}
		if err != nil && i < optional {
			return nil, fmt.Errorf("%s, %s: %w", name, e.name, err)
		} else if err != nil {
			s.progress.Printf("not timing %s on %s: %v", e.name, name, err)
			entrants[i].run = nil
		}
	}
	copy(memory, before)
	return s.race(name, size, entrants...)
}

// denseReductions times Reduce beside MPI_Reduce_local, for each type and operation.
func (s *suite) denseReductions() error {
	t := table{corner: "type and operation"}
	for _, name := range reducedTypes {
		if !s.begin("Reduce", name) {
			continue
		}
		typ, _ := datatype.Predefined(name)
		for i, op := range reductions {
			if err := s.denseReduction(&t, typ, op, mpi.Reduction(i)); err != nil && !errors.Is(err, segment.ErrUnsuitable) {
				return err
			}
		}
	}
	s.print("Dense reductions", fmt.Sprintf("GB/s of Reduce and of MPI_Reduce_local on %d KiB.", reducedBytes>>10), &t)
	return s.shortReduction()
}

func (s *suite) denseReduction(t *table, typ *datatype.Type, op segment.Op, inMPI mpi.Reduction) error {
	m := mpi.Message{Count: reducedBytes / typ.Extent(), Stream: reducedBytes}
	acc, in := s.arena.Bytes[:reducedBytes], s.arena.Bytes[m.Stream:][:reducedBytes]
	dst, errDst := segment.New(acc, m.Count, typ)
	src, errSrc := segment.New(in, m.Count, typ)
	_, unsuitable := dst.Accumulator(op)
	if err := errors.Join(errDst, errSrc, unsuitable); err != nil {
		return err
	}
	clear(acc)
	clear(in)
	if err := errors.Join(fillOperands(acc, 0, m.Count, typ, 1), fillOperands(in, 0, m.Count, typ, 2)); err != nil {
		return err
	}

	entrants := []entrant{{"ddt", timed(func() error { return segment.Reduce(dst, src, op) })}}
	for _, l := range s.libraries {
		e := entrant{name: l.String()}
		if _, err := l.Define(typ); err == nil {
			e.run = func(n int) (time.Duration, error) { return l.Reduce(inMPI, m, n) }
		}
		entrants = append(entrants, e)
	}
	name := fmt.Sprintf("Reduce/type=%v/op=%s", typ, benchName(op.String()))
	times, err := s.raceOn(acc, name, reducedBytes, 1, entrants...)
	if err != nil {
		return err
	}
	t.row(fmt.Sprint(typ, " ", op))
	for i, e := range entrants {
		t.cell(e.name, decimal, reducedBytes/times[i])
	}
	t.ratio("÷ fastest MPI", least(times[1:]...)/times[0])
	return nil
}

// shortReduction times Reduce of a few numbers beside Copy.
func (s *suite) shortReduction() error {
	const count = 4
	if !s.begin("Reduce", "short") {
		return nil
	}
	dst, errDst := segment.New(make([]float64, count), count, datatype.Float64)
	src, errSrc := segment.New(make([]float64, count), count, datatype.Float64)
	if err := errors.Join(errDst, errSrc); err != nil {
		return err
	}
	times, err := s.race("Reduce/short", 0,
		entrant{"Copy", timed(func() error { _, err := segment.Copy(dst, src); return err })},
		entrant{"Reduce", timed(func() error { return segment.Reduce(dst, src, segment.Sum) })})
	if err != nil {
		return err
	}
	s.out.Printf("Reduce of %d float64 takes %s, and Copy %s.\n\n", count, duration(times[1]), duration(times[0]))
	return nil
}
