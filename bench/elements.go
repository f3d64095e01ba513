package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// An element is one entry of the table that a programmer without ddt would
// compute in advance: where a number lies, and which it is.
type element struct {
	offset  int32
	size    uint8
	isFloat bool
}

// elementTable returns that of a workload, or nil if it has a number that Go lacks.
func elementTable(w *workload) (table []element, _ error) {
	stretches, err := segment.Stretches(w.typ, w.Count, 0, len(w.stream))
	if err != nil {
		return nil, err
	}
	for s := range stretches {
		size, kind := swapWidth(s.Type), s.Type.Kind()
		isFloat := kind == datatype.KindFloat || kind == datatype.KindComplex
		if size == 0 || size > 8 || isFloat && size < 4 || kind == datatype.KindBFloat {
			return nil, nil
		}
		for at := 0; at < s.Count*s.Type.Size(); at += size {
			table = append(table, element{int32(w.message.Origin + s.Offset + at), uint8(size), isFloat})
		}
	}
	return table, nil
}

var native, big = binary.NativeEndian, binary.BigEndian

func encodeElements(table []element, mem, stream []byte) {
	pos := 0
	for _, e := range table {
		switch e.size {
		case 1:
			stream[pos] = mem[e.offset]
		case 2:
			big.PutUint16(stream[pos:], native.Uint16(mem[e.offset:]))
		case 4:
			big.PutUint32(stream[pos:], native.Uint32(mem[e.offset:]))
		default:
			big.PutUint64(stream[pos:], native.Uint64(mem[e.offset:]))
		}
		pos += int(e.size)
	}
}

func decodeElements(table []element, mem, stream []byte) {
	pos := 0
	for _, e := range table {
		switch e.size {
		case 1:
			mem[e.offset] = stream[pos]
		case 2:
			native.PutUint16(mem[e.offset:], big.Uint16(stream[pos:]))
		case 4:
			native.PutUint32(mem[e.offset:], big.Uint32(stream[pos:]))
		default:
			native.PutUint64(mem[e.offset:], big.Uint64(stream[pos:]))
		}
		pos += int(e.size)
	}
}

func sumElements(table []element, mem, stream []byte) {
	pos := 0
	for _, e := range table {
		switch x, y := mem[e.offset:], stream[pos:]; {
		case e.size == 8 && e.isFloat:
			native.PutUint64(x, math.Float64bits(math.Float64frombits(native.Uint64(x))+math.Float64frombits(native.Uint64(y))))
		case e.isFloat:
			native.PutUint32(x, math.Float32bits(math.Float32frombits(native.Uint32(x))+math.Float32frombits(native.Uint32(y))))
		case e.size == 8:
			native.PutUint64(x, native.Uint64(x)+native.Uint64(y))
		case e.size == 4:
			native.PutUint32(x, native.Uint32(x)+native.Uint32(y))
		case e.size == 2:
			native.PutUint16(x, native.Uint16(x)+native.Uint16(y))
		default:
			x[0] += y[0]
		}
		pos += int(e.size)
	}
}

var elementJobs = []string{"encode", "decode", "sum"}

// raceElements returns the speed of each of elementJobs as a multiple of its
// loop's, or NaN where the layout does not allow it.
func (s *suite) raceElements(w *workload) ([]float64, error) {
	ratios := slices.Repeat([]float64{math.NaN()}, len(elementJobs))
	table, err := elementTable(w)
	if table == nil {
		return ratios, err
	}
	seg, err := w.segment()
	if err != nil {
		return nil, err
	}
	c, err := seg.As(datatype.External32)
	if err = errors.Join(err, fillOperands(w.mem, w.message.Origin, w.Count, w.typ, 1)); err != nil {
		return nil, err
	}
	a, unsuitable := seg.Accumulator(segment.Sum)
	for i, job := range []struct {
		loop    func([]element, []byte, []byte)
		call    func([]byte, int64) (int, error)
		prepare func([]byte, int64) (int, error)
	}{{encodeElements, c.ReadAt, seg.ReadAt}, {decodeElements, c.WriteAt, c.ReadAt}, {sumElements, a.WriteAt, seg.ReadAt}} {
		changed := w.stream
		if _, err := job.prepare(w.stream, 0); err != nil {
			return nil, err
		}
		switch elementJobs[i] {
		case "decode":
			if changed = w.mem; w.overlaps {
				continue
			}
			clear(w.mem)
		case "sum":
			if changed = w.mem; unsuitable != nil {
				continue
			}
		}
		times, err := s.raceOn(changed, fmt.Sprintf("Elements/layout=%s/op=%s", w.Name, elementJobs[i]), len(w.stream), 2,
			entrant{"Go loop", timed(func() error { job.loop(table, w.mem, w.stream); return nil })},
			entrant{"ddt", timed(func() error { _, err := job.call(w.stream, 0); return err })})
		if err != nil {
			return nil, err
		}
		ratios[i] = times[0] / times[1]
	}
	return ratios, nil
}

// elements times external32 and Sum beside a Go loop over a table of elements,
// on the chosen layouts and on generated ones, of which it lists the worst.
func (s *suite) elements() error {
	chosen, generated := table{corner: "layout"}, table{corner: "generated type"}
	into := func(t *table) func(*workload) error {
		return func(w *workload) error {
			ratios, err := s.raceElements(w)
			t.row(w.Name)
			for i, v := range ratios {
				t.ratio(elementJobs[i], v)
			}
			return err
		}
	}
	if err := s.eachWorkload("Elements", s.layouts, into(&chosen)); err != nil {
		return err
	}
	if err := s.eachWorkload("Elements", s.generatedLayouts(), into(&generated)); err != nil {
		return err
	}
	const caption = "The speed of external32 and of Sum, as a multiple of that of a Go loop over a table of elements."
	s.print("Elements", caption, &chosen)
	s.print("Elements, the worst generated types", caption, generated.lowest(10, elementJobs...))
	return nil
}
