// Package mapped packs from and unpacks into files of any size, in bounded
// resident memory.
//
// A segment works on a mapping of the file, and mapped pages count as resident
// until they are unmapped. So a transfer is cut into pieces that each lie in one
// window of the file. All pieces of a window are moved together, whatever their
// order in the stream, and then the file is mapped afresh.
package mapped

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"runtime/debug"

	"github.com/ddt/ddt/cmd/ddt/internal/reach"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// Mappings begin at a multiple of this, which Windows demands and which is a
// multiple of the page size elsewhere.
const granularity = 64 << 10

// A Layout says where in a file the data lies, and how its stream is spelled.
type Layout struct {
	Type           *datatype.Type
	Count          int
	Origin         int64                    // the file offset of displacement 0
	Representation *datatype.Representation // nil for the bytes as they are
}

// A Stream is the packed stream of data in a file. It is for one goroutine.
type Stream struct {
	layout   Layout
	offsets  *offsets
	schedule schedule

	file       *os.File
	writable   bool
	start, end int64 // of the mapping in the file
	origin     int   // of displacement 0 in the mapping
}

// Open opens the named file, and checks that it holds all data of l.
func Open(name string, l Layout, writable bool) (*Stream, error) {
	s := &Stream{layout: l, writable: writable}
	if err := s.locate(); err != nil {
		return nil, err
	}
	// Opening a named pipe would wait for its other end.
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() && info.Mode().Type() != fs.ModeDevice {
		return nil, fmt.Errorf("%s is not a regular file or a block device", name)
	}
	flag := os.O_RDONLY
	if writable {
		flag = os.O_RDWR
	}
	var err error
	if s.file, err = os.OpenFile(name, flag, 0); err != nil {
		return nil, err
	}
	if err := s.checkLength(); err != nil {
		return nil, errors.Join(err, s.file.Close())
	}
	return s, nil
}

// locate works out which part of the file to map.
func (s *Stream) locate() error {
	l := s.layout
	loop, span, err := l.Type.Program().Repeat(l.Count)
	if err != nil {
		return err
	}
	if s.offsets, err = newOffsets(l); err != nil || span.Size == 0 {
		return err
	}
	s.schedule = schedule{root: loop, at: span.Offset - span.Lo, window: windowSize, limit: maxPieces, reach: reach.Cache{}}

	lo, hi := int64(span.Lo), int64(span.Hi)
	switch {
	case l.Origin > 0 && hi > math.MaxInt64-l.Origin:
		return fmt.Errorf("origin %d puts the data beyond the end of any file", l.Origin)
	case l.Origin < 0 && lo < 0 || l.Origin+lo < 0:
		return fmt.Errorf("the data begins at displacement %d, so origin %d puts it before the start of the file", lo, l.Origin)
	}
	s.start, s.end = (l.Origin+lo)/granularity*granularity, l.Origin+hi
	s.origin = int(l.Origin - s.start)
	if s.end-s.start > math.MaxInt || int64(s.origin) != l.Origin-s.start {
		return fmt.Errorf("file bytes %d:%d: %w", l.Origin+lo, s.end, datatype.ErrOverflow)
	}
	return nil
}

func (s *Stream) checkLength() error {
	length, err := s.file.Seek(0, io.SeekEnd)
	if err == nil && length < s.end {
		err = fmt.Errorf("%s is too short: it has %d bytes, and the data ends at byte %d", s.file.Name(), length, s.end)
	}
	return err
}

// Size returns the length of the stream.
func (s *Stream) Size() int64 { return s.offsets.size }

// Floor returns the last offset up to off where [Stream.Unpack] can begin or
// end: off itself, unless that splits an element that has to be converted.
func (s *Stream) Floor(off int64) int64 { return s.offsets.floor(off) }

// Pack fills p with the stream from off on. The range must lie in the stream.
func (s *Stream) Pack(p []byte, off int64) error { return s.transfer(view.ReadAt, p, off) }

// Unpack stores p as the stream from off on. The range must lie in the stream.
func (s *Stream) Unpack(p []byte, off int64) error { return s.transfer(view.WriteAt, p, off) }

// Close closes the file, once all that was unpacked is on the disk.
func (s *Stream) Close() error {
	var err error
	if s.writable {
		err = s.file.Sync()
	}
	return errors.Join(err, s.file.Close())
}

// A view is a segment or a converter.
type view interface {
	io.ReaderAt
	io.WriterAt
}

// An operation is a method of a view.
type operation func(v view, p []byte, off int64) (int, error)

func (s *Stream) transfer(op operation, p []byte, off int64) error {
	for len(p) > 0 {
		pieces, end := s.schedule.cut(s.offsets, off, off+int64(len(p)))
		for len(pieces) > 0 {
			n := 1
			for n < len(pieces) && pieces[n].window == pieces[0].window {
				n++
			}
			if err := s.moveWindow(op, pieces[:n], p, off); err != nil {
				return err
			}
			pieces = pieces[n:]
		}
		p, off = p[end-off:], end
	}
	// A file that shrinks within a page raises no fault.
	return s.checkLength()
}

// moveWindow moves pieces of p, which is the stream from off on.
func (s *Stream) moveWindow(op operation, pieces []piece, p []byte, off int64) (err error) {
	memory, err := mapFile(s.file, s.start, int(s.end-s.start), s.writable)
	if err != nil {
		return &fs.PathError{Op: "map", Path: s.file.Name(), Err: err}
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { err = errors.Join(err, s.explainFault(recover()), unmap(memory)) }()

	v, err := s.bind(memory)
	for i := 0; i < len(pieces) && err == nil; i++ {
		_, err = op(v, p[pieces[i].first-off:pieces[i].last-off], pieces[i].first)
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
