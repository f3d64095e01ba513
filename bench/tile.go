package main

import (
	"errors"
	"fmt"
	"hash/maphash"
	"math/rand/v2"

	"github.com/ddt/ddt/bench/internal/layout"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/testrig/mpi"
	"github.com/ddt/ddt/segment"
)

// tile times large permutations that go through one reused chunk, in the order of
// datatype.Tile and in the plain order, beside copy.
func (s *suite) tile() error {
	t := table{corner: "layout"}
	for _, l := range layout.LargeTensors() {
		send := l.Type()
		if send.Size() > largestTensor || !s.begin("Tile", l.Name) {
			continue
		}
		times, err := s.raceTiled("Tile/layout="+l.Name, send)
		if err != nil {
			return fmt.Errorf("%s: %w", l.Name, err)
		}
		t.row(l.Name)
		t.cell("MB", integer, float64(send.Size())/1e6)
		t.cell("copy, GB/s", decimal, float64(send.Size())/times[0])
		t.ratio("plain", times[0]/times[1])
		t.ratio("tiled", times[0]/times[2])
		t.ratio("tiled, pack alone", times[0]/times[3])
		t.ratio("tiled, unpack alone", times[0]/times[4])
	}
	s.print("Tiled order", fmt.Sprintf("The speed of packing a permuted array and unpacking it into a dense one, "+
		"through one chunk of %d bytes, as a multiple of the speed of copying the array.", s.chunk), &t)
	return nil
}

// raceTiled returns the times of copy, of the plain pair of types, of the tiled pair,
// and of the tiled pair's packing and unpacking alone. -alone leaves the plain pair out.
func (s *suite) raceTiled(name string, send *datatype.Type) (times []float64, err error) {
	recv, err := datatype.Compact(send)
	if err != nil {
		return nil, err
	}
	tiledSend, tiledRecv, err := datatype.Tile(send, recv, s.chunk)
	if err != nil {
		return nil, err
	}
	half := (send.Size() + 4095) &^ 4095 // both arrays begin on a page, as large allocations do
	arena, err := mpi.NewArena(2 * half)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, arena.Close()) }()
	from, to := arena.Bytes[:send.Size()], arena.Bytes[half:][:send.Size()]
	_, _ = rand.NewChaCha8([32]byte{}).Read(from) // never fails

	plainSrc, err1 := segment.New(from, 1, send)
	plainDst, err2 := segment.New(to, 1, recv)
	src, err3 := segment.New(from, 1, tiledSend)
	dst, err4 := segment.New(to, 1, tiledRecv)
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	chunk := make([]byte, s.chunk)
	inChunks := func(steps ...func([]byte, int64) (int, error)) timer {
		return timed(func() error {
			for off := 0; off < len(from); off += len(chunk) {
				for _, step := range steps {
					if _, err := step(chunk[:min(len(chunk), len(from)-off)], int64(off)); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
	plain, tiled := inChunks(plainSrc.ReadAt, plainDst.WriteAt), inChunks(src.ReadAt, dst.WriteAt)
	if s.alone {
		plain = nil
	}

	_, errTiled := tiled(1)
	got := maphash.Bytes(hashSeed, to)
	if _, err := plainSrc.ReadAt(to, 0); err != nil || errTiled != nil {
		return nil, errors.Join(err, errTiled)
	}
	if got != maphash.Bytes(hashSeed, to) {
		return nil, errors.New("the tiled types store other bytes than the plain ones")
	}
	return s.race(name, len(from),
		entrant{"copy", timed(func() error { copy(to, from); return nil })},
		entrant{"plain", plain}, entrant{"tiled", tiled},
		entrant{"tiled pack", inChunks(src.ReadAt)}, entrant{"tiled unpack", inChunks(dst.WriteAt)})
}
