package mpi_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/internal/testrig/mpi"
	"github.com/ddt/ddt/segment"
)

// An aspect is a set of things in which a library may differ from ddt.
type aspect uint

const (
	refusal aspect = 1 << iota // of the constructor's arguments
	size
	bounds
	trueBounds
	data // packed or unpacked bytes
	crash
	external // bytes in external32
	externalCrash

	anyExternal = external | externalCrash
)

// A difference is one aspect in which a library departs on one type.
type difference struct {
	aspect aspect
	detail string
}

// failure returns the difference that err is: of the first aspect, or of the second if it is a crash.
func failure(err error, ordinary, crashed aspect) difference {
	if errors.Is(err, mpi.ErrCrashed) {
		return difference{crashed, err.Error()}
	}
	return difference{ordinary, err.Error()}
}

// A peer is a library under comparison.
type peer struct {
	*mpi.Library
	t          *testing.T
	arena      []byte
	departures []departure
	verdicts   map[*datatype.Type]aspect // what disputes has found
	excused    map[string]int            // how often each departure explained a difference
}

// copies is the count of the longer of the two messages compared.
const copies = 3

// differences compares one type in every aspect that still makes sense after those before it.
func (p *peer) differences(t *datatype.Type, withExternal bool) (found []difference) {
	got, err := p.Define(t)
	if err != nil {
		return []difference{failure(err, refusal, crash)}
	}
	if got.Size != t.Size() {
		return []difference{{size, fmt.Sprintf("size %d, not %d", got.Size, t.Size())}}
	}
	counts := []int{1, copies}
	if got.LB != t.LB() || got.Extent != t.Extent() {
		found = append(found, difference{bounds, fmt.Sprintf("lb and extent %d %d, not %d %d", got.LB, got.Extent, t.LB(), t.Extent())})
		counts = counts[:1]
	}
	if got.TrueLB != t.TrueLB() || got.TrueExtent != t.TrueExtent() {
		found = append(found, difference{trueBounds,
			fmt.Sprintf("true lb and extent %d %d, not %d %d", got.TrueLB, got.TrueExtent, t.TrueLB(), t.TrueExtent())})
	}
	var m message
	for _, count := range counts {
		m = p.message(t, count)
		if err := m.compareData(); err != nil {
			return append(found, failure(fmt.Errorf("count %d: %w", count, err), data, crash))
		}
	}
	if withExternal {
		if err := m.compareExternal(); err != nil {
			found = append(found, failure(fmt.Errorf("external32: %w", err), external, externalCrash))
		}
	}
	if t.IsPredefined() && t.Size() > 0 {
		found = append(found, p.differences(probe(t), false)...)
	}
	return found
}

// probe returns a type that shows what a predefined one hides on its own: the
// extent gives its alignment, and the gap makes a library move it element by element.
func probe(t *datatype.Type) *datatype.Type {
	return datatype.Must(datatype.Struct(
		datatype.Field{Count: 1, Type: datatype.Must(datatype.Vector(2, 1, 2, t))},
		datatype.Field{Count: 1, Offset: 3 * t.Extent(), Type: datatype.Byte}))
}

// A message is copies of the peer's current type in its arena.
type message struct {
	*peer
	mpi.Message
	mem     []byte // the data and some bytes on either side
	segment *segment.Segment
}

// message fills the memory of count copies of t with random values.
func (p *peer) message(t *datatype.Type, count int) message {
	seg, err := segment.NewAt(p.arena, reach, count, t)
	require.NoError(p.t, err)
	const margin = 64
	last := (count - 1) * t.Extent()
	first := reach + t.TrueLB() - margin
	mem := p.arena[first+min(0, last) : first+t.TrueExtent()+2*margin+max(0, last)]
	_, _ = rand.NewChaCha8([32]byte{}).Read(mem) // never fails

	typeMap, err := fuzz.Expand(t)
	require.NoError(p.t, err)
	for e := range typeMap.Entries() {
		for i := range count {
			tame(e.Type, p.arena[reach+i*t.Extent()+e.Offset:][:e.Type.Size()])
		}
	}
	return message{p, mpi.Message{Origin: reach, Count: count, Stream: 2 * reach, Size: reach}, mem, seg}
}

// tame makes random bytes a value that every library must keep as it is.
func tame(t *datatype.Type, b []byte) {
	switch kind := t.Kind(); {
	case kind == datatype.KindX87Complex:
		tameX87(b[:len(b)/2])
		tameX87(b[len(b)/2:])
	case kind == datatype.KindX87:
		tameX87(b)
	case kind == datatype.KindBool:
		keepLowBits(b, 1)
	case changesWidth(t):
		keepLowBits(b, 0x7f)
	}
}

// tameX87 makes a normal number, and clears the padding, which a library may skip.
func tameX87(b []byte) {
	b[7] |= 0x80
	b[9] = b[9]&0x80 | 0x40
	clear(b[10:])
}

func keepLowBits(b []byte, mask byte) {
	low := b[0] & mask
	clear(b)
	b[0] = low
	if binary.NativeEndian.Uint16([]byte{0, 1}) == 1 {
		slices.Reverse(b)
	}
}

func changesWidth(t *datatype.Type) bool {
	n, err := datatype.External32.PackSize(t, 1)
	return err == nil && n != t.Size()
}

// comparePacked has the library pack, and leaves the stream in the arena.
func (m message) comparePacked(op mpi.Op, want []byte) error {
	clear(m.arena[m.Stream:][:len(want)])
	_, n, err := m.Move(op, m.Message, 1)
	if got := m.arena[m.Stream:][:n]; err == nil && !bytes.Equal(got, want) {
		err = fmt.Errorf("packs %d bytes %.16x, not %d bytes %.16x", n, got, len(want), want)
	}
	return err
}

// compareData packs, and unpacks the result into zeros unless the type names a
// byte twice.
func (m message) compareData() error {
	stream, err := io.ReadAll(m.segment)
	require.NoError(m.t, err)
	if err := m.comparePacked(mpi.Pack, stream); err != nil || m.segment.MayOverlap() {
		return err
	}
	clear(m.mem)
	m.Size = len(stream)
	if _, _, err := m.Move(mpi.Unpack, m.Message, 1); err != nil {
		return err
	}
	got := bytes.Clone(m.mem)
	clear(m.mem)
	_, err = m.segment.WriteAt(stream, 0)
	require.NoError(m.t, err)
	if !bytes.Equal(got, m.mem) {
		return errors.New("unpacks other bytes")
	}
	return nil
}

func (m message) compareExternal() error {
	c, err := m.segment.As(datatype.External32)
	require.NoError(m.t, err)
	stream, err := io.ReadAll(c)
	if errors.Is(err, datatype.ErrRange) {
		return nil // overlapping elements have spoilt each other's values
	}
	require.NoError(m.t, err)
	return m.comparePacked(mpi.PackExternal32, stream)
}
