package fuzz

import (
	"io"
	"math/rand/v2"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// operands returns memory in which numbers often are zero, or share their high
// bytes with those of other, so that ties and roundings occur.
func (s *scene) operands(random *rand.Rand, other []byte) []byte {
	memory := noiseAt(random.IntN(1<<16), len(other))
	for _, e := range s.basics {
		switch kind := random.IntN(6); kind {
		case 0:
			for _, at := range e.bytes {
				memory[at] = 0
			}
		case 1, 2, 3:
			for i, at := range e.bytes {
				if kind == 1 || i != len(e.bytes)/3 {
					memory[at] = other[at]
				}
			}
		}
	}
	return memory
}

// accumulate reports whether op suits the message.
func (s *scene) accumulate(op segment.Op) bool {
	s.log = append(s.log, "accumulate "+op.String())
	suits := map[*datatype.Type]bool{}
	for _, e := range s.governing(s.uncutWholes) {
		if !suits[e.typ] && !slices.Contains(suitedOps(e.typ), op) {
			_, err := s.over(s.memory).Accumulator(op)
			require.ErrorIs(s.t, err, segment.ErrUnsuitable)
			return false
		}
		suits[e.typ] = true
	}

	random := s.random()
	before := s.operands(random, s.memory)
	from := s.operands(random, before)
	var stream []byte
	for _, e := range s.wholes {
		stream = append(stream, e.in(from)...)
	}
	want := s.accumulated(op, before, stream)

	memory := slices.Clone(before)
	a, err := s.over(memory).Accumulator(op)
	require.NoError(s.t, err)
	cuts := s.cuts(len(stream))
	for i, end := range cuts[1:] {
		n, err := a.Write(stream[cuts[i]:end])
		require.NoError(s.t, err)
		require.Equal(s.t, end-cuts[i], n)
	}
	require.NoError(s.t, a.Close())
	want.require(s.t, 0, memory, "memory after Write")

	copy(memory, before)
	position := func(i int) int { return positionOf(s.wholes, i) }
	s.writePieces(a, stream, len(s.wholes), position, !s.repeats())
	want.require(s.t, 0, memory, "memory after WriteAt")

	copy(memory, before)
	require.NoError(s.t, segment.Reduce(s.over(memory), s.over(from), op))
	want.require(s.t, 0, memory, "memory after Reduce")

	copy(memory, before)
	_, err = a.Seek(0, io.SeekStart)
	require.NoError(s.t, err)
	s.fillTwice(a, stream)
	want.require(s.t, 0, memory, "memory after Fill")

	s.accumulateInPlace(op, before)
	return true
}

// accumulated returns memory after the elements of a stream have been combined into it in order.
func (s *scene) accumulated(op segment.Op, memory, stream []byte) image {
	want := imageOf(memory)
	for _, e := range s.wholes {
		value := combined(op, e.typ, e.in(want.bytes), stream[e.pos:][:len(e.bytes)])
		if slices.ContainsFunc(e.bytes, func(at int) bool { return want.vague[at] }) {
			value = nil
		}
		want.set(&e, value)
	}
	return want
}

// accumulateInPlace takes the source from the memory that is accumulated into:
// either the message itself, or consecutive bytes.
func (s *scene) accumulateInPlace(op segment.Op, before []byte) {
	memory, size := slices.Clone(before), positionOf(s.wholes, len(s.wholes))
	if size > len(memory) || s.oneIn(2) {
		var stream []byte
		for _, e := range s.wholes {
			stream = append(stream, e.in(before)...)
		}
		require.NoError(s.t, segment.Reduce(s.over(memory), s.over(memory), op))
		s.accumulated(op, before, stream).require(s.t, 0, memory, "memory after Reduce with itself")
		return
	}
	at := s.intn(len(memory) - size + 1)
	a, err := s.over(memory).Accumulator(op)
	require.NoError(s.t, err)
	_, err = a.Write(memory[at : at+size])
	require.NoError(s.t, err)
	s.accumulated(op, before, before[at:]).require(s.t, 0, memory, "memory after Write from itself")
}
