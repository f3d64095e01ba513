package mapped

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime/debug"

	"github.com/ddt/ddt/segment"
)

// A direction says which way a transfer goes.
type direction bool

const packing, unpacking direction = false, true

// A view is a segment or a converter.
type view interface {
	io.ReaderAt
	io.WriterAt
}

// transfer moves p, which is the stream from off on.
func (s *Stream) transfer(ctx context.Context, d direction, p []byte, off int64) error {
	err := s.moveRange(ctx, d, p, off, true)
	if errors.As(err, new(tileError)) && ctx.Err() == nil {
		err = s.moveRange(ctx, d, p, off, false)
	}
	if err != nil {
		return err
	}
	// A file that shrinks within a page raises no fault.
	return s.checkLength()
}

// A tileError is in terms of a tile, which mean nothing to a user. Pieces either
// do without it, or meet it again at its offset in the whole stream.
type tileError struct{ error }

func (s *Stream) moveRange(ctx context.Context, d direction, p []byte, off int64, mayTile bool) error {
	for len(p) > 0 {
		pieces, tiles, end := s.schedule.cut(off, off+int64(len(p)), mayTile)
		for len(pieces) > 0 {
			n := 1
			for n < len(pieces) && pieces[n].window == pieces[0].window {
				n++
			}
			lo, hi := s.schedule.windowSpan(pieces[0].window)
			err := s.withMapping(ctx, lo, hi, func(memory []byte) error { return s.movePieces(d, memory, pieces[:n], p, off) })
			if err != nil {
				return err
			}
			pieces = pieces[n:]
		}
		for _, t := range tiles {
			lo, hi := s.schedule.tileSpan(t)
			err := s.withMapping(ctx, lo, hi, func(memory []byte) error {
				if err := s.moveTile(d, memory, t, p[t.pos-off:]); err != nil {
					return tileError{err}
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		p, off = p[end-off:], end
	}
	return nil
}

// withMapping calls move with a new mapping of all the data. Move may touch only
// offsets [lo, hi) from the lowest data byte.
func (s *Stream) withMapping(ctx context.Context, lo, hi int, move func(memory []byte) error) (err error) {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	memory, err := mapFile(s.file, s.start, int(s.end-s.start), s.writable)
	if err != nil {
		return &fs.PathError{Op: "map", Path: s.file.Name(), Err: err}
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { err = errors.Join(err, s.explainFault(recover()), unmap(memory, s.writable)) }()

	if s.holes != nil {
		hi = min(hi, len(memory)-s.lowest)
		if err := s.holes.cover(memory, s.start, s.lowest+lo, s.lowest+hi); err != nil {
			return &fs.PathError{Op: "map", Path: s.file.Name(), Err: err}
		}
	}
	return move(memory)
}

// movePieces moves pieces of p, which is the stream from off on.
func (s *Stream) movePieces(d direction, memory []byte, pieces []piece, p []byte, off int64) error {
	v, err := s.bind(memory)
	move := view.ReadAt
	if d == unpacking {
		move = view.WriteAt
	}
	for i := 0; i < len(pieces) && err == nil; i++ {
		_, err = move(v, p[pieces[i].first-off:pieces[i].last-off], pieces[i].first)
	}
	return err
}

func (s *Stream) bind(memory []byte) (view, error) {
	native, err := segment.NewAt(memory, s.origin, s.layout.Count, s.layout.Type)
	if err != nil || s.layout.Representation == nil {
		return native, err
	}
	return native.As(s.layout.Representation)
}

// moveTile moves a tile whose first byte is that of p.
func (s *Stream) moveTile(d direction, memory []byte, t tile, p []byte) error {
	inFile, inStream, err := s.itemTypes.ofTile(t, s.offsets.measure(t.item.loop, t.item.size))
	if err != nil {
		return err
	}
	file, err := segment.NewAt(memory, s.lowest+t.at, 1, inFile)
	if err != nil {
		return err
	}
	stream, err := segment.New(p, 1, inStream)
	if err != nil {
		return err
	}
	if s.layout.Representation != nil {
		return s.convert(d, file, stream)
	}
	if d == unpacking {
		_, err = segment.Copy(file, stream)
	} else {
		_, err = segment.Copy(stream, file)
	}
	return err
}

// convert moves between native data and a stream in the representation.
func (s *Stream) convert(d direction, file, stream *segment.Segment) error {
	converter, err := file.As(s.layout.Representation)
	switch {
	case err != nil:
	case d == unpacking:
		_, err = converter.Fill(stream)
	default:
		_, err = converter.WriteTo(stream)
	}
	return err
}

// explainFault turns a recovered memory fault into an error, and lets any other
// panic go on.
func (s *Stream) explainFault(recovered any) error {
	if recovered == nil {
		return nil
	}
	// This comes first because an emulator can lose the address of a fault.
	if err := s.checkLength(); err != nil {
		return fmt.Errorf("the file shrank while in use: %w", err)
	}
	if _, isFault := recovered.(interface{ Addr() uintptr }); !isFault {
		panic(recovered)
	}
	return fmt.Errorf("%s: a page could not be read or stored: the disk is full or failing", s.file.Name())
}
