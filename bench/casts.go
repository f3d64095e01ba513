package main

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/ddt/ddt/datatype"
	formats "github.com/ddt/ddt/internal/number"
	"github.com/ddt/ddt/segment"
)

// A halfLoops is a format of 16 bits with the Go loops that round to it, widen
// it, and sum it into float32.
type halfLoops struct {
	typ                 *datatype.Type
	encode, decode, sum func(mem []float32, stream []uint16)
}

var halves = []halfLoops{
	{datatype.Float16, func(mem []float32, stream []uint16) {
		for i, x := range mem {
			stream[i] = formats.ToFloat16(x)
		}
	}, func(mem []float32, stream []uint16) {
		for i, h := range stream {
			mem[i] = formats.FromFloat16(h)
		}
	}, func(mem []float32, stream []uint16) {
		for i, h := range stream {
			mem[i] += formats.FromFloat16(h)
		}
	}},
	{datatype.BFloat16, func(mem []float32, stream []uint16) {
		for i, x := range mem {
			stream[i] = formats.ToBFloat16(x)
		}
	}, func(mem []float32, stream []uint16) {
		for i, h := range stream {
			mem[i] = formats.FromBFloat16(h)
		}
	}, func(mem []float32, stream []uint16) {
		for i, h := range stream {
			mem[i] += formats.FromBFloat16(h)
		}
	}},
}

// casts times dense float32 to and from the formats of 16 bits, and then
// integers, beside Go loops.
func (s *suite) casts() error {
	const count = reducedBytes / 4
	both := make([]byte, 6*count)
	stream := both[4*count:]
	mem, halfStream, r := numbers[float32](both[:4*count]), numbers[uint16](stream), rand.New(rand.NewPCG(1, 2))
	seg, err := segment.New(mem, count, datatype.Float32)
	if err != nil {
		return err
	}
	t := table{corner: "float32"}
	for _, h := range halves {
		for i := range mem {
			mem[i] = float32(r.NormFloat64())
		}
		cast, errCast := datatype.Native.Cast(datatype.Float32, h.typ)
		c, errAs := seg.As(cast)
		a, err := c.Accumulator(segment.Sum)
		if err := errors.Join(errCast, errAs, err); err != nil {
			return err
		}
		for _, job := range []struct {
			name string
			loop func([]float32, []uint16)
			call func([]byte, int64) (int, error)
		}{{"to", h.encode, c.ReadAt}, {"from", h.decode, c.WriteAt}, {"summed from", h.sum, a.WriteAt}} {
			name := fmt.Sprint(job.name, " ", h.typ)
			if !s.begin("Cast", name) {
				continue
			}
			if job.name == "to" {
				clear(stream)
			} else {
				h.encode(mem, halfStream)
			}
			times, err := s.raceOn(both, "Cast/"+benchName(name), 4*count, 2,
				entrant{"Go loop", timed(func() error { job.loop(mem, halfStream); return nil })},
				entrant{"ddt", timed(func() error { _, err := job.call(stream, 0); return err })})
			if err != nil {
				return err
			}
			t.row(name)
			t.cell("Go loop", decimal, 4*count/times[0])
			t.cell("ddt", decimal, 4*count/times[1])
			t.ratio("÷ loop", times[0]/times[1])
		}
	}
	s.print("Casts", "GB/s of float32.", &t)
	return s.integerCasts()
}
