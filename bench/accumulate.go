package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// packetBytes is the payload of a TCP segment on Ethernet.
const packetBytes = 1448

// A summed is a layout beside the obvious Go loop that sums a stream into it.
type summed struct {
	name string
	typ  *datatype.Type
	loop func(mem, stream []byte)
}

// summedLayouts returns dense, row, strided and listed layouts of reducedBytes of elements.
func summedLayouts[T number](element *datatype.Type) []summed {
	const width, pitch, stride = 100, 128, 3
	n := reducedBytes / element.Size()
	indexes := rand.New(rand.NewPCG(1, 2)).Perm(stride * n)[:n]
	repeated := make([]int, n) // as the entries of a sparse matrix name its rows
	for i := range repeated {
		repeated[i] = i / 4
	}
	layout := func(name string, t *datatype.Type, loop func(a, in []T)) summed {
		return summed{fmt.Sprint(name, " ", element), t, func(mem, stream []byte) { loop(numbers[T](mem), numbers[T](stream)) }}
	}
	return []summed{
		layout("dense", datatype.Must(datatype.Contiguous(n, element)), func(a, in []T) {
			for i, x := range in {
				a[i] += x
			}
		}),
		layout("rows", datatype.Must(datatype.Vector(n/width, width, pitch, element)), func(a, in []T) {
			for r := range len(in) / width {
				row := a[r*pitch:][:width]
				for i, x := range in[r*width:][:width] {
					row[i] += x
				}
			}
		}),
		layout("strided", datatype.Must(datatype.Vector(n, 1, stride, element)), func(a, in []T) {
			for i, x := range in {
				a[i*stride] += x
			}
		}),
		layout("listed", datatype.Must(datatype.IndexedBlock(1, indexes, element)), func(a, in []T) {
			for i, x := range in {
				a[indexes[i]] += x
			}
		}),
		layout("repeated", datatype.Must(datatype.IndexedBlock(1, repeated, element)), func(a, in []T) {
			for i, x := range in {
				a[repeated[i]] += x
			}
		}),
		layout("listed triples", datatype.Must(datatype.IndexedBlock(1, indexes[:n/3], datatype.Must(datatype.Contiguous(3, element)))), func(a, in []T) {
			for i, at := range indexes[:n/3] {
				a[3*at] += in[3*i]
				a[3*at+1] += in[3*i+1]
				a[3*at+2] += in[3*i+2]
			}
		}),
	}
}

// accumulating times Sum beside the obvious Go loop, whole and in packets.
func (s *suite) accumulating() error {
	t := table{corner: "layout"}
	for _, l := range slices.Concat(
		summedLayouts[int8](datatype.Int8), summedLayouts[int16](datatype.Int16), summedLayouts[int32](datatype.Int32),
		summedLayouts[int64](datatype.Int64), summedLayouts[float32](datatype.Float32), summedLayouts[float64](datatype.Float64),
	) {
		if !s.begin("Accumulate", l.name) {
			continue
		}
		mem, stream := make([]byte, l.typ.UB()), make([]byte, l.typ.Size())
		seg, err := segment.New(mem, 1, l.typ)
		if err != nil {
			return err
		}
		element, _ := l.typ.Basic()
		a, err := seg.Accumulator(segment.Sum)
		if err = errors.Join(err, fillOperands(stream, 0, l.typ.Elements(), element, 1)); err != nil {
			return err
		}
		times, err := s.raceOn(mem, "Accumulate/layout="+benchName(l.name), len(stream), 3,
			entrant{"Go loop", timed(func() error { l.loop(mem, stream); return nil })},
			entrant{"whole", inPackets(a, stream, len(stream))}, entrant{"packets", inPackets(a, stream, packetBytes)})
		if err != nil {
			return err
		}
		t.row(l.name)
		t.cell("Go loop", decimal, float64(len(stream))/times[0])
		t.cell("ddt", decimal, float64(len(stream))/times[1])
		t.ratio("÷ loop", times[0]/times[1])
		t.timeRatio("time in packets", times[2]/times[1])
	}
	s.print("Accumulating", fmt.Sprintf("GB/s of Sum, and its time in writes of %d bytes as a multiple of one call's.", packetBytes), &t)
	return nil
}

func benchName(name string) string { return strings.ReplaceAll(name, " ", "_") }

// inPackets writes a whole stream, size bytes at a time.
func inPackets(w io.WriteSeeker, stream []byte, size int) timer {
	return timed(func() error {
		_, err := w.Seek(0, io.SeekStart)
		for rest := stream; len(rest) > 0 && err == nil; rest = rest[min(size, len(rest)):] {
			_, err = w.Write(rest[:min(size, len(rest))])
		}
		return err
	})
}
