package main

import (
	"errors"
	"fmt"
	"hash/maphash"
	"math/rand/v2"
	"os"
	"time"

	"github.com/ddt/ddt/bench/internal/layout"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/testrig/mpi"
	"github.com/ddt/ddt/segment"
)

// A direction indexes what exists once for packing and once for unpacking.
type direction int

const (
	pack direction = iota
	unpack
)

var directions = [2]direction{pack, unpack}

func (d direction) String() string { return [...]string{"pack", "unpack"}[d] }

// maxBytes bounds a layout's memory and its stream. MPI_Pack counts in a C int,
// and both must fit one arena on 32-bit hosts.
const maxBytes = 1<<30 - 1<<16

// layOut puts count copies of t at the start of an arena, and their stream
// on the next page. The memory takes in the gaps within the bounds.
func layOut(t *datatype.Type, count int) (mpi.Message, error) {
	var m checked.Math
	last := m.Mul(count-1, t.Extent())
	low := m.Add(min(0, t.TrueLB()), min(0, last))
	high := m.Add(max(0, t.UB(), t.TrueLB()+t.TrueExtent()), max(0, last))
	span, size := m.Sub(high, low), m.Mul(count, t.Size())
	switch {
	case m.Overflow || max(span, size) > maxBytes:
		return mpi.Message{}, fmt.Errorf("its memory or its stream exceeds the limit of %d bytes", maxBytes)
	case size == 0:
		return mpi.Message{}, errors.New("it holds no data to time")
	}
	page := os.Getpagesize()
	return mpi.Message{Origin: -low, Count: count, Stream: (span + page - 1) / page * page, Size: size}, nil
}

// A workload is a layout in an arena, with the bytes that every contestant must produce.
type workload struct {
	layout.Layout
	typ         *datatype.Type
	message     mpi.Message
	mem, stream []byte
	overlaps    bool // a type that names a byte twice is packed and summed into, but not unpacked

	// Hashes of the stream after packing the noise, and of zeroed memory after unpacking that.
	want [2]uint64
}

// noise fills the memory to be packed. None of it is zero, and its length is a
// prime, so that no stride meets the same bytes again.
var noise = func() []byte {
	b, r := make([]byte, 1_000_003), rand.New(rand.NewPCG(1, 2))
	for i := range b {
		b[i] = byte(1 + r.Uint32N(255))
	}
	return b
}()

func fillWithNoise(b []byte) {
	for len(b) > 0 {
		b = b[copy(b, noise):]
	}
}

var hashSeed = maphash.MakeSeed()

// newWorkload takes the right bytes from the hand-written loops, or else from the plain Go kernels.
func newWorkload(l layout.Layout, arena *mpi.Arena) (*workload, error) {
	w := &workload{Layout: l, typ: l.Type()}
	var err error
	if w.message, err = layOut(w.typ, l.Count); err != nil {
		return nil, err
	}
	at := w.message.Stream
	w.mem, w.stream = arena.Bytes[:at:at], arena.Bytes[at:][:w.message.Size:w.message.Size]

	seg, err := w.segment()
	if err != nil {
		return nil, err
	}
	w.overlaps = seg.MayOverlap()

	reference := w.byHand()
	if l.Hand == nil {
		reference = w.byTier(machine.Runnable()[0])
	}
	w.want, err = w.roundTrip(reference)
	return w, err
}

// A mover is one way to move a workload's message. Without timers it sits out.
type mover struct {
	name string
	run  [2]timer
}

// roundTrip packs the noise and unpacks it into zeros, and returns a hash of each result.
func (w *workload) roundTrip(m mover) (hashes [2]uint64, err error) {
	fillWithNoise(w.mem)
	clear(w.stream)
	if _, err = m.run[pack](1); err != nil {
		return hashes, err
	}
	hashes[pack] = maphash.Bytes(hashSeed, w.stream)
	if w.overlaps {
		return hashes, nil
	}
	clear(w.mem)
	_, err = m.run[unpack](1)
	hashes[unpack] = maphash.Bytes(hashSeed, w.mem)
	return hashes, err
}

// check reports whether each mover produces the right bytes in both directions.
func (w *workload) check(movers ...mover) error {
	for _, m := range movers {
		got, err := w.roundTrip(m)
		for _, d := range directions {
			if err == nil && got[d] != w.want[d] {
				err = fmt.Errorf("it %vs other bytes than the reference", d)
			}
		}
		if err != nil {
			return fmt.Errorf("%s on %s: %w", m.name, w.Name, err)
		}
	}
	return nil
}

func (w *workload) segment() (*segment.Segment, error) {
	return segment.NewAt(w.mem, w.message.Origin, w.Count, w.typ)
}

// byTier is ddt on one tier of kernels.
func (w *workload) byTier(tier *machine.Machine) mover {
	defer machine.Force(tier)()
	t := w.Type()
	t.Commit()
	return w.byType("ddt "+tier.String(), t)
}

// byType does what MPI_Pack and MPI_Unpack do: each call starts from the type and checks its arguments.
func (w *workload) byType(name string, t *datatype.Type) mover {
	mem, stream, origin, count := w.mem, w.stream, w.message.Origin, w.Count
	if origin == 0 {
		return mover{name, [2]timer{
			timed(func() error { _, err := segment.Pack(stream, mem, count, t); return err }),
			timed(func() error { _, err := segment.Unpack(mem, count, t, stream); return err }),
		}}
	}
	var s segment.Segment
	after := func(move func([]byte) (int, error)) timer {
		return timed(func() error {
			err := segment.Reset(&s, mem, origin, count, t)
			if err == nil {
				_, err = move(stream)
			}
			return err
		})
	}
	return mover{name, [2]timer{after(s.Read), after(s.Write)}}
}

func (w *workload) byLoops(name string, loops *layout.Loops) mover {
	if loops == nil {
		return mover{name: name}
	}
	return mover{name, [2]timer{
		timed(func() error { loops.Pack(w.stream, w.mem); return nil }),
		timed(func() error { loops.Unpack(w.stream, w.mem); return nil }),
	}}
}

func (w *workload) byHand() mover { return w.byLoops("hand loop", w.Hand) }

// byCopy moves as many bytes as the others, from and to consecutive memory.
func (w *workload) byCopy() mover {
	if len(w.mem) < len(w.stream) { // the type names some bytes twice
		return mover{name: "copy"}
	}
	return w.byLoops("copy", &layout.Loops{
		Pack:   func(stream, mem []byte) { copy(stream, mem) },
		Unpack: func(stream, mem []byte) { copy(mem, stream) },
	})
}

// byLibrary makes the workload's type the library's current one, and checks the library's bytes.
func (w *workload) byLibrary(l *mpi.Library) (mover, error) {
	if _, err := l.Define(w.typ); err != nil {
		return mover{name: l.String()}, fmt.Errorf("%v on %s: %w", l, w.Name, err)
	}
	in := func(op mpi.Op) timer {
		return func(n int) (time.Duration, error) {
			d, _, err := l.Move(op, w.message, n)
			return d, err
		}
	}
	m := mover{l.String(), [2]timer{in(mpi.Pack), in(mpi.Unpack)}}
	if err := w.check(m); err != nil {
		return mover{name: m.name}, err
	}
	return m, nil
}

// eachWorkload calls measure on each layout that -rows includes.
func (s *suite) eachWorkload(section string, layouts []layout.Layout, measure func(*workload) error) error {
	for _, l := range layouts {
		if !s.begin(section, l.Name) {
			continue
		}
		if err := s.withWorkload(l, measure); err != nil {
			return err
		}
	}
	return nil
}

// withWorkload calls measure on l. The libraries' arena fits the layouts that
// they are timed on, and any larger one gets an arena of its own.
func (s *suite) withWorkload(l layout.Layout, measure func(*workload) error) error {
	m, err := layOut(l.Type(), l.Count)
	arena := s.arena
	if err == nil && m.Stream+m.Size > len(arena.Bytes) {
		if arena, err = mpi.NewArena(m.Stream + m.Size); err == nil {
			defer func() { _ = arena.Close() }() // the measurement is done
		}
	}
	if err != nil {
		return err
	}
	w, err := newWorkload(l, arena)
	if err != nil {
		return err
	}
	return measure(w)
}

// raceMovers returns each mover's best time in each direction.
func (s *suite) raceMovers(section string, w *workload, movers ...mover) (times [2][]float64, err error) {
	for _, d := range directions {
		entrants := make([]entrant, len(movers))
		for i, m := range movers {
			if d == pack || !w.overlaps {
				entrants[i] = entrant{m.name, m.run[d]}
			}
		}
		name := fmt.Sprintf("%s/layout=%s/op=%v", section, w.Name, d)
		if times[d], err = s.race(name, len(w.stream), entrants...); err != nil {
			break
		}
	}
	return times, err
}
