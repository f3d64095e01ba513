package main

import (
	"errors"
	"fmt"
	"hash/maphash"
	"math"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/testrig/mpi"
	"github.com/ddt/ddt/segment"
)

// copying times segment.Copy from each layout into the same layout in other
// memory, and into an unrelated one, beside going through a whole packed message.
func (s *suite) copying() error {
	var g grouped
	destinations := []string{"to its like", "to 24-byte blocks"}
	err := s.eachWorkload("Copy", s.layouts, func(w *workload) error {
		blocks, err := datatype.HVector((len(w.stream)+23)/24, 24, 40, datatype.Byte)
		if err != nil {
			return err
		}
		t := g.row(w)
		for i, dst := range []struct {
			typ   *datatype.Type
			count int
		}{{w.typ, w.Count}, {blocks, 1}} {
			times := []float64{math.NaN(), math.NaN()}
			if dst.typ != w.typ || !w.overlaps {
				times, err = s.raceCopy(fmt.Sprintf("Copy/layout=%s/to=%s", w.Name, []string{"like", "blocks"}[i]), w, dst.typ, dst.count)
			}
			if err != nil {
				return err
			}
			t.cell("pack and unpack", duration, times[0])
			t.cell("Copy", duration, times[1])
			t.timeRatio(destinations[i], times[1]/times[0])
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.printGrouped("Copying", "The time of Copy as a multiple of that of a pack and an unpack.", &g)
	return s.copyLoops()
}

func (s *suite) raceCopy(name string, w *workload, typ *datatype.Type, count int) (times []float64, err error) {
	m, err := layOut(typ, count)
	if err != nil {
		return nil, err
	}
	arena, err := mpi.NewArena(m.Stream)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, arena.Close()) }()
	src, errSrc := w.segment()
	dst, errDst := segment.NewAt(arena.Bytes, m.Origin, count, typ)
	if err := errors.Join(errSrc, errDst); err != nil {
		return nil, err
	}
	entrants := []entrant{
		{"pack and unpack", timed(func() error {
			_, err := src.ReadAt(w.stream, 0)
			if err == nil {
				_, err = dst.WriteAt(w.stream, 0)
			}
			return err
		})},
		{"Copy", timed(func() error { _, err := segment.Copy(dst, src); return err })},
	}
	var hashes [2]uint64
	for i, e := range entrants {
		clear(arena.Bytes)
		if _, err := e.run(1); err != nil {
			return nil, err
		}
		hashes[i] = maphash.Bytes(hashSeed, arena.Bytes)
	}
	if hashes[0] != hashes[1] {
		return nil, fmt.Errorf("%s: Copy stores other bytes than a pack and an unpack", name)
	}
	return s.race(name, len(w.stream), entrants...)
}
