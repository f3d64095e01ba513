package fileview

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"sync"
	"time"
)

// hugePage is the largest piece in which Linux usually caches a file. One fault maps
// such a piece only if all of it lies in the mapping, and otherwise one page of it,
// so mappings begin and end at multiples. Those suit every system's alignment too.
const hugePage = 2 << 20

// A worker does jobs, one at a time.
type worker struct {
	mover
	buffer *[]byte // for requests
	length int64   // of a file that can be mapped, when it was last looked at
	race   race
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (t *transfer) newWorker() *worker {
	return &worker{mover: mover{transfer: t, imageClipper: clipper{converter: t.converter}}, length: t.file.length, buffer: buffers.Get().(*[]byte)}
}

func (w *worker) release() { buffers.Put(w.buffer) }

func (w *worker) do(j *job) error {
	switch j.method {
	case byRequests:
		return w.request(j)
	case byMapping:
		return w.doBy(byMapping, j)
	}
	m, start := w.race.next(), time.Now()
	err := w.doBy(m, j)
	w.race.record(m, j.size, time.Since(start))
	return err
}

// doBy does a job that is large enough for a mapping. Where a mapping fails, requests
// either succeed, or say what is wrong and where.
func (w *worker) doBy(m method, j *job) error {
	if m == byMapping {
		if err := w.mapped(j); !errors.Is(err, errNotMapped) {
			return err
		}
	}
	return w.plan(j.window, false, w.request)
}

func (w *worker) request(j *job) error {
	batch := j.batch
	if batch == nil {
		batch = []extent{j.bounds}
	}
	if j.bounds.isRun() {
		return w.each(batch, w.requestRun)
	}
	base, image := j.bounds.lo, w.bufferOf(j.bounds.hi-j.bounds.lo)
	return w.direction.inOrder(func() error {
		return w.each(batch, func(e extent) error {
			return w.file.transfer(w.direction, image[e.lo-base:e.hi-base], e.lo, w.maxRequest)
		})
	}, func() error { return w.move(j.window, image, base) })
}

// requestRun moves an extent that is one run, if possible without a buffer.
func (w *worker) requestRun(e extent) error {
	if w.dense != nil {
		return w.file.transfer(w.direction, w.dense[e.pos:][:e.hi-e.lo], e.lo, w.maxRequest)
	}
	p := w.bufferOf(e.hi - e.lo)
	return w.direction.inOrder(
		func() error { return w.file.transfer(w.direction, p, e.lo, w.maxRequest) },
		func() error { return w.run(p, e.pos) })
}

func (w *worker) bufferOf(size int64) []byte {
	if size > int64(len(*w.buffer)) {
		*w.buffer = make([]byte, max(size, min(2*size, w.maxRequest)))
	}
	return (*w.buffer)[:size]
}

// A read has waited for the disk if it took longer than diskWait, plus a nanosecond
// for each byte. The page cache answers in a tenth of that time.
const diskWait = 20 * time.Microsecond

// each calls request for each extent. If the first read had to wait for the disk, it
// announces the others, so that the disk works on many at once. Timing that read is
// cheaper than to ask the system what it has cached.
func (w *worker) each(batch []extent, request func(extent) error) error {
	if len(batch) > 2 && w.direction == reading && w.file.os != nil {
		first, start := batch[0], time.Now()
		if err := request(first); err != nil {
			return err
		}
		if batch = batch[1:]; time.Since(start) > diskWait+time.Duration(first.hi-first.lo) {
			announce(w.file.os, batch)
		}
	}
	for _, e := range batch {
		if err := request(e); err != nil {
			return err
		}
	}
	return nil
}

// errNotMapped says that the system refused a mapping, or a page of it.
var errNotMapped = errors.New("not mapped")

func (w *worker) mapped(j *job) (result error) {
	e, m := j.bounds, w.file.mapper
	if err := w.checkLength(); err != nil {
		return err
	}
	if w.length < e.hi && w.direction == writing {
		if err := w.file.grow(e.hi); err != nil {
			return err
		}
		w.length = e.hi
	}
	base, end := e.lo-e.lo%hugePage, e.hi+min(-e.hi&(hugePage-1), max(w.length-e.hi, 0))
	image, err := m.mapRange(base, int(end-base), j.readAhead)
	if err != nil {
		return errNotMapped
	}
	defer func() {
		if unmapErr := m.unmap(image); unmapErr != nil {
			result = failedAt(e.lo, unmapErr)
		}
	}()
	err = catchFault(func() error { return w.move(j.window, image, base) })
	// A file that shrinks within a page raises no fault.
	return cmp.Or(w.checkLength(), err)
}

// checkLength updates the length of the file, which must not have lost any of the view.
func (w *worker) checkLength() error {
	info, err := w.file.os.Stat()
	switch {
	case err != nil:
		return failedAt(w.root.at, err)
	case info.Size() < min(w.length, w.root.end()):
		return failedAt(info.Size(), fmt.Errorf("%w: the file shrank while in use", io.ErrUnexpectedEOF))
	}
	w.length = info.Size()
	return nil
}

// catchFault returns errNotMapped if move touches a page that the system cannot
// provide: the disk is full or failing, or the file has shrunk. It does so for any
// runtime error, since an emulator can lose the address that marks a fault. An
// error with another cause comes again when the job is redone with requests.
func catchFault(move func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch recovered := recover().(type) {
		case nil:
		case runtime.Error:
			err = errNotMapped
		default:
			panic(recovered)
		}
	}()
	return move()
}
