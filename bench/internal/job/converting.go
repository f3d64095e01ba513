package job

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// A header has 38 bytes on the wire, and padding before Checksum in memory.
type header struct {
	Magic, Length       uint32
	Version, Flags      uint16
	Source, Destination uint32
	Sequence            uint64
	Tag, Window         uint16
	Kind, Priority      uint8
	Checksum            uint32
}

// Headers returns the jobs that bind one struct anew and convert it.
// Their rival is encoding/binary.
func Headers() []Job {
	size, t := binary.Size(header{}), must(datatype.Of[header]())
	in, decoded := filled[byte](size), make([]header, 1)
	sent, out := filled[header](1), make([]byte, size)
	s := new(segment.Segment)
	c, errAs := s.As(datatype.External32)
	through := func(move func([]byte) (int, error), h []header, stream []byte) func() error {
		return func() error {
			if errAs != nil {
				return errAs
			}
			err := segment.Reset(s, h, 0, 1, t)
			if err == nil {
				err = c.Reset(s)
			}
			if err == nil {
				_, err = move(stream)
			}
			return err
		}
	}
	// A failure of encoding/binary would show in the output, which Check compares.
	return []Job{{
		Name: "decode_header", Output: [][]byte{bytesOf(decoded)}, Library: through(c.Write, decoded, in),
		Hand: func() { _, _ = binary.Decode(in, binary.BigEndian, &decoded[0]) },
	}, {
		Name: "encode_header", Output: [][]byte{out}, Library: through(c.Read, sent, out),
		Hand: func() { _, _ = binary.Encode(out, binary.BigEndian, &sent[0]) },
	}}
}

// IntegerCasts returns the jobs that widen and narrow dense integers, as they
// pack and as they unpack.
func IntegerCasts() []Job {
	return slices.Concat(widenAndNarrow[uint8, int32](), widenAndNarrow[int16, int32](), widenAndNarrow[int32, int64]())
}

type integer interface{ uint8 | int16 | int32 | int64 }

func widenAndNarrow[Narrow, Wide integer]() []Job {
	const n = 16 << 10
	narrow, wide := filled[Narrow](n), make([]Wide, n)
	widen(wide, narrow)
	return slices.Concat(casts(narrow, widen[Wide, Narrow]), casts(wide, narrowChecked[Narrow, Wide]))
}

func widen[Wide, Narrow integer](dst []Wide, src []Narrow) {
	for i, x := range src[:len(dst)] {
		dst[i] = Wide(x)
	}
}

// narrowChecked stops at the first value that does not fit, as ddt does.
func narrowChecked[Narrow, Wide integer](dst []Narrow, src []Wide) {
	for i, x := range src[:len(dst)] {
		if Wide(Narrow(x)) != x {
			return
		}
		dst[i] = Narrow(x)
	}
}

// casts returns the job in which src is the memory, and the one in which it is the stream.
func casts[To, From integer](src []From, loop func(dst []To, src []From)) []Job {
	dst, to, from := make([]To, len(src)), must(datatype.Of[To]()), must(datatype.Of[From]())
	packer, errPacker := castConverter(src, from, to)
	unpacker, errUnpacker := castConverter(dst, to, from)
	job := func(verb string, move func([]byte, int64) (int, error), stream []byte, errSetup error) Job {
		return Job{
			Name: fmt.Sprintf("%s_%T_into_%T", verb, From(0), To(0)), Output: [][]byte{bytesOf(dst)},
			Library: func() error { _, err := move(stream, 0); return cmp.Or(errSetup, err) },
			Hand:    func() { loop(dst, src) },
		}
	}
	return []Job{job("pack", packer.ReadAt, bytesOf(dst), errPacker), job("unpack", unpacker.WriteAt, bytesOf(src), errUnpacker)}
}

func castConverter[E integer](buf []E, inMemory, inStream *datatype.Type) (*segment.Converter, error) {
	r, err := datatype.Native.Cast(inMemory, inStream)
	if err != nil {
		return nil, err
	}
	return valid(segment.New(buf, len(buf), inMemory)).As(r)
}
