package main

import (
	"encoding/binary"
	"io"
	"iter"
	"unsafe"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

const (
	activeSize = int(unsafe.Sizeof(active{}))
	indexAt    = int(unsafe.Offsetof(active{}.index))
	valueSize  = 8 // at the start of an active
)

var activeType = datatype.Must(datatype.NewBasic("active", activeSize, int(unsafe.Alignof(active{}))))

// valuesOnly returns the representation in which an active is just its value.
func valuesOnly() (*datatype.Representation, error) {
	values := func(dstStep, srcStep int) func(dst, src []byte) (int, error) {
		return func(dst, src []byte) (int, error) {
			n := len(src) / srcStep
			for i := range n {
				copy(dst[i*dstStep:][:valueSize], src[i*srcStep:])
			}
			return n, nil
		}
	}
	return datatype.NewRepresentation("values only", datatype.Native, datatype.Codec{
		Type: activeType, Size: valueSize,
		Encode: values(valueSize, activeSize), Decode: values(activeSize, valueSize),
	})
}

// actives returns the bytes of each active in s, by its ordinal.
func actives(s *segment.Segment) (iter.Seq2[int, []byte], error) {
	stretches, err := s.Stretches(0, s.Size())
	return func(yield func(int, []byte) bool) {
		for stretch, data := range stretches {
			for i := 0; stretch.Type == activeType && i < stretch.Count; i++ {
				if !yield(stretch.Ordinal+i, data[i*activeSize:][:activeSize]) {
					return
				}
			}
		}
	}, err
}

// A rank is one process: a tape, and a connection to the other.
type rank struct {
	tape
	peer io.ReadWriter
	wire *datatype.Representation
}

// message returns count copies of t as they lie in memory, and as they travel.
func message[E any](r *rank, buf []E, count int, t *datatype.Type) (*segment.Segment, *segment.Converter, error) {
	s, err := segment.New(buf, count, t)
	if err != nil {
		return nil, nil, err
	}
	c, err := s.As(r.wire)
	return s, c, err
}

// send sends count copies of t, and records that their adjoints will come back.
func send[E any](r *rank, buf []E, count int, t *datatype.Type) error {
	s, c, err := message(r, buf, count, t)
	if err != nil {
		return err
	}
	if _, err := c.WriteTo(r.peer); err != nil {
		return err
	}

	// The program may overwrite buf, so the tape keeps the packed message. Compact
	// gives its type.
	packed, err := io.ReadAll(s)
	if err != nil {
		return err
	}
	packedType, err := datatype.Compact(t)
	if err != nil {
		return err
	}
	sent, err := segment.New(packed, count, packedType)
	if err != nil {
		return err
	}
	r.steps = append(r.steps, func() error { return r.collectAdjoints(sent) })
	return nil
}

// collectAdjoints receives an adjoint for each active that was sent, and adds it
// to the tape's. A variable that was sent twice gets both.
func (r *rank) collectAdjoints(sent *segment.Segment) error {
	all, err := actives(sent)
	if err != nil {
		return err
	}
	var indices []int
	for _, x := range all {
		indices = append(indices, int(binary.NativeEndian.Uint64(x[indexAt:])))
	}
	var s segment.Segment
	if err := segment.ResetIndexed(&s, r.adjoints, indices, datatype.Float64); err != nil {
		return err
	}
	sum, err := s.Accumulator(segment.Sum)
	if err != nil {
		return err
	}
	_, err = sum.Fill(r.peer)
	return err
}

// receive receives count copies of t, gives each active a new index, and records
// that their adjoints have to go back.
func receive[E any](r *rank, buf []E, count int, t *datatype.Type) error {
	s, c, err := message(r, buf, count, t)
	if err != nil {
		return err
	}
	if _, err := c.Fill(r.peer); err != nil {
		return err
	}
	all, err := actives(s)
	if err != nil {
		return err
	}
	first := len(r.adjoints)
	for ordinal, x := range all {
		binary.NativeEndian.PutUint64(x[indexAt:], uint64(first+ordinal))
		r.adjoints = append(r.adjoints, 0)
	}
	end := len(r.adjoints)
	r.steps = append(r.steps, func() error { return binary.Write(r.peer, binary.NativeEndian, r.adjoints[first:end]) })
	return nil
}
