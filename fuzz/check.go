package fuzz

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// Check tests a transport on one message. It makes a sending segment from data,
// and a receiving one with the same elements in another layout, which names no
// byte twice. Then it calls move, which should bring the whole stream of src to
// dst. Both have their cursors at 0, and hold from no bytes to 256 KiB.
//
// The error is that of move, or says where the first byte is wrong or missing,
// a gap was touched or the source has changed. It gives both types in the
// notation. The same data gives the same message, as with [Generate].
func Check(data []byte, move func(dst, src *segment.Segment) error) error {
	if move == nil {
		return fmt.Errorf("%w: Check: nil move", datatype.ErrArgument)
	}
	src, dst, err := newSides(data)
	if err != nil {
		return err
	}
	// Each byte that is to be received starts out wrong.
	for pos, at := range dst.offsets {
		dst.memory[at] = ^src.memory[src.offsets[pos]]
	}
	src.before, dst.before = bytes.Clone(src.memory), bytes.Clone(dst.memory)

	if err = move(dst.segment, src.segment); err == nil {
		err = compare(dst, src)
	}
	if err != nil {
		return fmt.Errorf("%w\n\tsent:     %v\n\treceived: %v", err, src, dst)
	}
	return nil
}

// A side is one end of a message, over random memory.
type side struct {
	typ            *datatype.Type
	count, origin  int
	memory, before []byte
	offsets        []int // into memory, of each stream byte
	segment        *segment.Segment
}

func (s *side) String() string { return fmt.Sprintf("%d of %s", s.count, notationOf(s.typ)) }

// newSides returns a generated type, which has the odd corners, and a tidy
// rearrangement of it. Either receives, if it can.
func newSides(data []byte) (src, dst *side, err error) {
	choices := source{data}
	count, receives, rng := pick(&choices, 1, 1, 2, 3, 4), choices.oneIn(2), choices.random()
	t := Generate(choices.data)
	count = min(count, maxWeight/max(t.Size(), 1)) // the fuzzer takes a slow input for a hang
	if src, err = newSide(t, count, rng); err != nil {
		return nil, nil, err
	}
	if dst, err = newSide(rearranged(t, count, rng), 1, rng); err != nil {
		return nil, nil, err
	}
	if receives && !repeats(src.offsets) {
		return dst, src, nil
	}
	return src, dst, nil
}

// sideMargin is the bytes of gap around all data: as much as a vector store holds.
const sideMargin = 64

func newSide(t *datatype.Type, count int, rng *rand.Rand) (*side, error) {
	m, err := Expand(t)
	if err == nil {
		m, err = m.Repeat(count)
	}
	if err != nil {
		return nil, err
	}
	s := &side{typ: t, count: count, origin: sideMargin - m.TrueLB(), offsets: m.Offsets()}
	for i := range s.offsets {
		s.offsets[i] += s.origin
	}
	s.memory = make([]byte, m.TrueExtent()+2*sideMargin)
	_, _ = rand.NewChaCha8([32]byte{byte(rng.Uint32()), byte(rng.Uint32())}).Read(s.memory) // never fails
	s.segment, err = segment.NewAt(s.memory, s.origin, count, t)
	return s, err
}

// compare returns what is wrong after a move.
func compare(dst, src *side) error {
	for pos, at := range src.offsets {
		if src.memory[at] != src.before[at] {
			return fmt.Errorf("the source has changed at %s", src.where(pos))
		}
	}
	want := bytes.Clone(dst.before)
	for pos, at := range dst.offsets {
		switch want[at] = src.before[src.offsets[pos]]; dst.memory[at] {
		case want[at]:
		case dst.before[at]:
			return fmt.Errorf("the byte at %s is missing", dst.where(pos))
		default:
			return fmt.Errorf("the byte at %s is wrong: %#02x for %#02x", dst.where(pos), dst.memory[at], want[at])
		}
	}
	if err := dst.compareGaps("receiver", want); err != nil {
		return err
	}
	return src.compareGaps("source", src.before)
}

func (s *side) where(pos int) string {
	return fmt.Sprintf("stream offset %d of %d (displacement %d)", pos, len(s.offsets), s.offsets[pos]-s.origin)
}

// compareGaps is for a side whose data is as wanted.
func (s *side) compareGaps(name string, want []byte) error {
	if bytes.Equal(s.memory, want) {
		return nil
	}
	at := 0
	for s.memory[at] == want[at] {
		at++
	}
	err := fmt.Errorf("a gap of the %s was touched at displacement %d", name, at-s.origin)
	if len(s.offsets) == 0 {
		return err
	}
	nearest := slices.MinFunc(s.offsets, func(a, b int) int { return max(a-at, at-a) - max(b-at, at-b) })
	return fmt.Errorf("%w, nearest to %s", err, s.where(slices.Index(s.offsets, nearest)))
}
