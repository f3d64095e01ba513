package main

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"runtime"

	"github.com/ddt/ddt/bench/internal/layout"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// manyBlocks is the length of a long index list. Tests lower it.
var manyBlocks = 1_000_000

// A builder calls one constructor on arguments that are ready.
type builder func() (*datatype.Type, error)

func irregular(blocks int) builder {
	blockLens, displs := layout.Ragged(blocks)
	return func() (*datatype.Type, error) { return datatype.Indexed(blockLens, displs, datatype.Int32) }
}

// seek times a short read at the far end of a short and of a long index list.
func (s *suite) seek() error {
	const size = 64
	if !s.begin("Seek", "seek") {
		return nil
	}
	var entrants []entrant
	for _, blocks := range []int{1000, manyBlocks} {
		typ, err := irregular(blocks)()
		if err != nil {
			return err
		}
		mem := make([]int32, typ.Extent()/4)
		for i := range mem {
			mem[i] = int32(i)
		}
		seg, err := segment.New(mem, 1, typ)
		if err != nil {
			return err
		}
		stream, tail, at := make([]byte, typ.Size()), make([]byte, size), typ.Size()-size
		read := func() error { _, err := seg.ReadAt(tail, int64(at)); return err }
		_, err = seg.Read(stream)
		if err = errors.Join(err, read()); err != nil {
			return err
		}
		if !bytes.Equal(tail, stream[at:]) {
			return fmt.Errorf("ReadAt and Read disagree at the end of %d blocks", blocks)
		}
		entrants = append(entrants, entrant{fmt.Sprint(blocks, " blocks"), timed(read)})
	}
	times, err := s.race("Seek", size, entrants...)
	if err != nil {
		return err
	}
	t := table{corner: "indexed type"}
	for i, e := range entrants {
		t.row(e.name)
		t.cell("time", duration, times[i])
	}
	s.print("Seeking", "A ReadAt of the last 64 bytes of an irregular type.", &t)
	return nil
}

// build times building, committing and freeing a type.
func (s *suite) build() error {
	const overFastest, kept = "ddt ÷ fastest MPI", "bytes kept a block"
	sizes, subsizes, starts := []int{64, 64, 64}, []int{32, 16, 8}, []int{4, 4, 4}
	t := table{corner: "type"}
	for _, c := range []struct {
		name   string
		blocks int
		build  builder // without blocks
	}{
		{"vector", 0, func() (*datatype.Type, error) { return datatype.Vector(1000, 3, 7, datatype.Float64) }},
		{"subarray_3d", 0, func() (*datatype.Type, error) {
			return datatype.Subarray(sizes, subsizes, starts, datatype.RowMajor, datatype.Float64)
		}},
		{fmt.Sprint("indexed_", manyBlocks), manyBlocks, nil},
		{fmt.Sprint("indexed_", 10*manyBlocks), 10 * manyBlocks, nil},
	} {
		if !s.begin("Build", c.name) {
			continue
		}
		if c.blocks > 0 { // not before, or the small types would be timed on the fresh pages of a growing heap
			c.build = irregular(c.blocks)
		}
		typ, weight, err := weigh(c.build)
		if err != nil {
			return err
		}
		entrants := s.builders(c.build, typ)
		times, err := s.race("Build/type="+c.name, 0, entrants...)
		if err != nil {
			return err
		}
		t.row(c.name)
		for i, e := range entrants {
			t.cell(e.name, duration, times[i])
		}
		t.cell(overFastest, ratio, times[0]/least(times[1:]...))
		perBlock := math.NaN()
		if c.blocks > 0 {
			perBlock = weight / float64(c.blocks)
		}
		t.cell(kept, decimal, perBlock)
	}
	s.print("Building", "The time to build, commit and free a type. That of ddt includes its garbage collection.", &t)
	return nil
}

// builders returns ddt, and then each library, which sits out unless it agrees on typ's size and extent.
func (s *suite) builders(build builder, typ *datatype.Type) []entrant {
	entrants := []entrant{{"ddt", timed(func() error {
		t, err := build()
		if err != nil {
			return err
		}
		t.Commit()
		return t.Free()
	})}}
	for _, l := range s.libraries {
		e := entrant{l.String(), l.Build}
		b, err := l.Define(typ)
		if err == nil && (b.Size != typ.Size() || b.Extent != typ.Extent()) {
			err = fmt.Errorf("its bounds are %+v", b)
		}
		if err != nil {
			s.progress.Printf("not timing %v: %v", l, err)
			e.run = nil
		}
		entrants = append(entrants, e)
	}
	return entrants
}

// weigh returns a committed type, and the bytes of heap that it keeps.
func weigh(build builder) (*datatype.Type, float64, error) {
	live := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc)
	}
	before := live()
	t, err := build()
	if err != nil {
		return nil, 0, err
	}
	t.Commit()
	kept := live() - before
	runtime.KeepAlive(build) // and with it the arguments
	return t, kept, nil
}
