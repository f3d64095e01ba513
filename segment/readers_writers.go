package segment

import (
	"errors"
	"fmt"
	"io"
	"net"
)

// The lengths from which a run is better moved in place than packed: when that
// takes a call of its own, and when it takes one more entry in a writev.
// BenchmarkWriteToRuns measures them.
const (
	longRunForCall   = 64 << 10
	longRunForVector = 2 << 10
)

// maxVector is the most slices that systems take in one writev.
const maxVector = 1024

// WriteTo writes the stream from the cursor on to w, in bounded memory. Short
// runs are packed. Long ones go out straight from the segment's memory, many in
// one writev if w is a TCP or Unix connection. Whatever happens, the cursor
// ends up behind the last byte that w accepted, so [Segment.Seek] to 0 before
// sending the segment again.
func (s *Segment) WriteTo(w io.Writer) (int64, error) {
	if s == nil || w == nil {
		return 0, fmt.Errorf("%w: WriteTo: nil segment or writer", ErrArgument)
	}
	switch w.(type) {
	case *net.TCPConn, *net.UnixConn:
		return s.writeBatches(longRunForVector, func(batch net.Buffers) (int64, error) { return batch.WriteTo(w) })
	}
	return s.writeBatches(longRunForCall, func(batch net.Buffers) (done int64, err error) {
		for i := 0; i < len(batch) && err == nil; i++ {
			var n int
			n, err = writeOnce(w, batch[i])
			done += int64(n)
		}
		return done, err
	})
}

// writeOnce calls w.Write, and holds it to its contract.
func writeOnce(w io.Writer, p []byte) (int, error) {
	n, err := w.Write(p)
	switch {
	case n < 0 || n > len(p):
		return 0, miscounted("writer", n, len(p), err)
	case n < len(p) && err == nil:
		err = io.ErrShortWrite
	}
	return n, err
}

// left returns the bytes from the cursor to the end.
func (s *Segment) left() int { return int(max(s.Size()-s.pos, 0)) }

func (s *Segment) writeBatches(long int, write func(net.Buffers) (int64, error)) (_ int64, err error) {
	var batch net.Buffers
	start, chunk := s.pos, s.chunkFor(stagingSize)
	stage(s.left(), func(b *buffer, _ int) int {
		batch = batch[:0]
		free := b.sized(s.restOfChunk(int(s.pos), chunk))
		for pos := int(s.pos); pos < s.size && len(free) > 0 && len(batch)+2 <= maxVector; {
			short, run := s.nextLongRun(pos, len(free), long)
			if short > 0 {
				s.move(packing, free[:short], pos)
				batch, free = append(batch, free[:short:short]), free[short:]
			}
			if run != nil {
				batch = append(batch, run)
			}
			pos += short + len(run)
		}
		var n int64
		n, err = write(batch)
		s.pos += n
		return stopOn(int(n), err)
	})
	return s.pos - start, err
}

// nextLongRun returns how many bytes from pos on, at most room, come before a run
// of at least long bytes, and that run if it got there.
func (l *layout) nextLongRun(pos, room, long int) (short int, run []byte) {
	for room = min(room, l.size-pos); short < room; {
		pt := l.partAt(pos + short)
		into := pos + short - pt.start
		limit := into + min(room-short, pt.size-into)
		if at, run := pt.LongBlock(into, limit, pt.size, long); run != nil {
			return short + at - into, run
		}
		short += limit - into
	}
	return short, nil
}

// Fill unpacks from r exactly the bytes from the cursor to the end, and reads
// no further. Long runs are read straight into the segment's memory. If r ends
// early, the error is [io.ErrUnexpectedEOF]. Whatever happens, all bytes read
// are stored, and the cursor ends up behind them, so [Segment.Seek] to 0 before
// the next message. After an error, the rest of a long run may hold whatever r
// used it for as scratch.
func (s *Segment) Fill(r io.Reader) (int64, error) {
	if s == nil || r == nil {
		return 0, fmt.Errorf("%w: Fill: nil segment or reader", ErrArgument)
	}
	var err error
	start, chunk := s.pos, s.chunkFor(stagingSize)
	stage(s.left(), func(b *buffer, _ int) int {
		short, run := s.nextLongRun(int(s.pos), s.restOfChunk(int(s.pos), chunk), longRunForCall)
		packed, n := b.sized(short), 0
		n, err = readFull(r, packed)
		s.move(s.mode(unpacking, n), packed[:n], int(s.pos))
		if s.pos += int64(n); err == nil {
			n, err = readFull(r, run)
			s.pos += int64(n)
		}
		return stopOn(short+len(run), err)
	})
	return s.pos - start, err
}

// readFull is io.ReadFull for the middle of a stream, where no end is expected.
// It holds r to its contract, because the count moves a cursor over raw memory.
func readFull(r io.Reader, p []byte) (done int, _ error) {
	for done < len(p) {
		n, err := r.Read(p[done:])
		if n < 0 || n > len(p)-done {
			return done, miscounted("reader", n, len(p)-done, err)
		}
		if done += n; err != nil && done < len(p) {
			if err == io.EOF {
				err = io.ErrUnexpectedEOF
			}
			return done, err
		}
	}
	return done, nil
}

func miscounted(who string, n, of int, err error) error {
	return errors.Join(fmt.Errorf("%w: %s claims %d of %d bytes", ErrArgument, who, n, of), err)
}
