// Package mapped packs from and unpacks into files of any size, in bounded
// resident memory.
//
// A segment works on a mapping of the file, and mapped pages count as resident
// until they are unmapped. So a chunk of the stream is cut into parts that each
// touch little of the file, and the file is mapped afresh for each:
//
//   - Pieces are ranges of the stream that lie in one window of the file. All
//     pieces of a window are moved together, whatever their order in the stream.
//   - Tiles are boxes of a loop nest. They serve where the stream crosses windows
//     so often that pieces would be short, as in a transpose.
package mapped

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"

	"github.com/ddt/ddt/cmd/ddt/internal/reach"
	"github.com/ddt/ddt/datatype"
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
	holes      *holes // nil unless they must be kept out of mappings
	writable   bool
	start, end int64 // of the mapping in the file
	origin     int   // of displacement 0 in the mapping
	lowest     int   // of the lowest data byte in the mapping
	itemTypes  itemTypes
}

// Open opens the named file, and checks that it holds all data of l.
func Open(name string, l Layout, writable bool) (*Stream, error) {
	s := &Stream{layout: l, writable: writable, itemTypes: itemTypes{}}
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
	if !writable {
		s.holes = costlyHoles(s.file)
		s.schedule.oneSpan = s.holes != nil // all holes in a tile's span get covered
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
	s.schedule = schedule{
		offsets: s.offsets, root: cmp.Or(s.offsets.typed, loop), at: span.Offset - span.Lo,
		window: windowSize, limit: maxPieces, minTiled: minTiled, tileCost: piecesPerTile, reach: reach.Cache{},
	}

	lo, hi := int64(span.Lo), int64(span.Hi)
	switch {
	case l.Origin > 0 && hi > math.MaxInt64-l.Origin:
		return fmt.Errorf("origin %d puts the data beyond the end of any file", l.Origin)
	case l.Origin < 0 && lo < 0 || l.Origin+lo < 0:
		return fmt.Errorf("the data begins at displacement %d, so origin %d puts it before the start of the file", lo, l.Origin)
	}
	s.start, s.end = (l.Origin+lo)/granularity*granularity, l.Origin+hi
	s.origin, s.lowest = int(l.Origin-s.start), int(l.Origin+lo-s.start)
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

// ChunkEnd returns the best end, up to limit, for a chunk that begins at off. It
// avoids splitting a column of a transpose, whose two parts would each take a
// pass over the file. Like [Stream.Floor], it splits no element.
func (s *Stream) ChunkEnd(off, limit int64) int64 {
	limit = s.Floor(limit)
	from, to := s.offsets.native(off), s.offsets.native(limit)
	return s.Floor(s.offsets.external(s.schedule.lastStepStart(to-(to-from)/2, to)))
}

// Pack fills p with the stream from off on, unless ctx is cancelled first. The
// range must lie in the stream.
func (s *Stream) Pack(ctx context.Context, p []byte, off int64) error {
	return s.transfer(ctx, packing, p, off)
}

// Unpack stores p as the stream from off on. The range must lie in the stream.
func (s *Stream) Unpack(p []byte, off int64) error {
	return s.transfer(context.Background(), unpacking, p, off)
}

// Close closes the file, once all that was unpacked is on the disk.
func (s *Stream) Close() error {
	var err error
	if s.writable {
		err = s.file.Sync()
	}
	return errors.Join(err, s.file.Close())
}
