package segment

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"net"

	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/staging"
)

// The lengths from which a run is better moved in place than packed.
// BenchmarkWriteToRuns measures them.
const (
	longRunForCall   = 64 << 10    // if the run takes a call of its own
	longRunForVector = 2 << 10     // if it takes one more entry in a writev
	noLongRun        = math.MaxInt // if every run has to be packed
)

// maxVector is the most slices that systems take in one writev.
const maxVector = 1024

// WriteTo writes the stream from the cursor on to w, in bounded memory. It packs short
// runs, and writes long ones straight from the segment's memory. If w is a TCP or Unix
// connection, many long runs go out in one writev.
//
// Afterwards the cursor is just after the last byte that w accepted, even on an error.
// As with a bytes.Reader, seek to 0 to send the same data again.
func (s *Segment) WriteTo(w io.Writer) (int64, error) {
	if s == nil || w == nil {
		return 0, fmt.Errorf("%w: WriteTo: nil segment or writer", ErrArgument)
	}
	if err := s.check(); err != nil {
		return 0, err
	}
	chunk, long := s.chunkFor(staging.Size), longRunForCall
	if peer, _ := w.(holder); s.mayShareWithPeer(peer) {
		chunk, long = s.size, noLongRun
	}
	switch w.(type) {
	case *net.TCPConn, *net.UnixConn:
		return s.writeBatches(chunk, longRunForVector, func(batch net.Buffers) (int64, error) { return batch.WriteTo(w) })
	}
	return s.writeBatches(chunk, long, func(batch net.Buffers) (done int64, err error) {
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

// writeBatches hands the stream to write, as packed bytes and as runs of at least long
// bytes. Each batch packs no more than the rest of one chunk.
func (s *Segment) writeBatches(chunk, long int, write func(net.Buffers) (int64, error)) (done int64, err error) {
	buffer := staging.Get()
	defer buffer.Release()
	var batch net.Buffers
	for s.pos < s.Size() && err == nil {
		batch = batch[:0]
		free := buffer.Sized(restOfChunk(int(s.pos), chunk, s.size))
		for pos := int(s.pos); pos < s.size && len(free) > 0 && len(batch)+2 <= maxVector; {
			short, run := s.nextLongRun(pos, len(free), long)
			if short > 0 {
				s.move(plan.Pack, free[:short], pos)
				batch, free = append(batch, free[:short:short]), free[short:]
			}
			if run != nil {
				batch = append(batch, run)
			}
			pos += short + len(run)
		}
		var n int64
		n, err = write(batch)
		s.pos, done, err = s.pos+n, done+n, cmp.Or(err, s.check()) // the writer may have bound a copy of s anew
	}
	return done, err
}

// nextLongRun looks for a run of at least long bytes within room bytes from pos. It
// returns the number of bytes before the run, or room and nil if there is none.
func (b *binding) nextLongRun(pos, room, long int) (short int, run []byte) {
	room = min(room, b.size-pos)
	b.eachPart(pos, b.size, func(r partRange) bool {
		limit := r.from + min(room-short, r.len())
		var at int
		if at, run = r.LongBlock(r.from, limit, r.to, long); run != nil {
			limit = at
		}
		short += limit - r.from
		return run == nil && short < room
	})
	return short, run
}

// Fill reads from r exactly the bytes from the cursor to the end of the stream, and
// unpacks them. It reads long runs straight into the segment's memory. If r ends early,
// the error is [io.ErrUnexpectedEOF].
//
// Afterwards all bytes that were read are stored and the cursor is just after them, even
// on an error, so another Fill can go on. A reader that fails inside a long run may have
// used the rest of that run as scratch space.
//
// If the cursor is already at the end of a stream that is not empty, Fill reads nothing
// and reports [ErrFinished]. Seek to 0 to receive the next message.
func (s *Segment) Fill(r io.Reader) (done int64, err error) {
	if s == nil || r == nil {
		return 0, fmt.Errorf("%w: Fill: nil segment or reader", ErrArgument)
	}
	if err := cmp.Or(s.check(), checkNotFinished(s.pos, s.size)); err != nil {
		return 0, err
	}
	rules, err := s.rules()
	if err != nil {
		return 0, err
	}
	chunk, long := s.chunkFor(staging.Size), longRunForCall
	if peer, _ := r.(holder); s.mayShareWithPeer(peer) {
		chunk, long = s.size, noLongRun
	} else if rules&storeBools != 0 {
		long = noLongRun
	}
	buffer := staging.Get()
	defer buffer.Release()
	for s.pos < s.Size() && err == nil {
		short, run := s.nextLongRun(int(s.pos), restOfChunk(int(s.pos), chunk, s.size), long)
		packed := buffer.Sized(short)
		n, readErr := readFull(r, packed)
		n, err = s.Write(packed[:n]) // which checks again, in case r has bound s anew
		if done, err = done+int64(n), cmp.Or(err, readErr); err == nil {
			n, err = readFull(r, run)
			s.pos, done, err = s.pos+int64(n), done+int64(n), cmp.Or(err, s.check())
		}
	}
	return done, err
}

// checkNotFinished refuses to fill a stream of size bytes from position pos, if an
// earlier message has filled it.
func checkNotFinished(pos int64, size int) error {
	if size > 0 && pos >= int64(size) {
		return fmt.Errorf("%w: Fill: the cursor is at %d of %d bytes; Seek to 0 before the next message", ErrFinished, pos, size)
	}
	return nil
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
