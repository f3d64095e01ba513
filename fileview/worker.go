package fileview

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"sync"
)

// mapAlignment is what Windows demands of a mapping's offset, and a multiple of the
// page size elsewhere.
const mapAlignment = 64 << 10

// A worker does jobs, one at a time.
type worker struct {
	mover
	buffer *[]byte // for requests
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (t *transfer) newWorker() *worker {
	return &worker{mover{transfer: t, imageClipper: clipper{converter: t.converter}}, buffers.Get().(*[]byte)}
}

func (w *worker) release() { buffers.Put(w.buffer) }

func (w *worker) do(j job) error {
	if !j.mapped {
		return w.request(j)
	}
	err := w.mapped(j)
	if err == errNotMapped { //nolint:errorlint // it is never wrapped
		// Requests either succeed, or say what is wrong and where.
		return w.plan(j.window, false, w.request)
	}
	return err
}

func (w *worker) request(j job) error {
	e := j.extent
	if e.pos != severalRuns && w.dense != nil {
		return w.file.transfer(w.direction, w.dense[e.pos:][:e.hi-e.lo], e.lo, w.maxRequest)
	}
	if n := e.hi - e.lo; n > int64(len(*w.buffer)) {
		*w.buffer = make([]byte, max(n, min(2*n, w.maxRequest)))
	}
	image := (*w.buffer)[:e.hi-e.lo]
	move := func() error {
		if e.pos != severalRuns {
			return w.run(image, e.pos)
		}
		return w.move(j.window, image, e.lo)
	}
	if w.direction == writing {
		if err := move(); err != nil {
			return err
		}
		return w.file.transfer(writing, image, e.lo, w.maxRequest)
	}
	if err := w.file.transfer(reading, image, e.lo, w.maxRequest); err != nil {
		return err
	}
	return move()
}

// errNotMapped says that the system refused a mapping, or a page of it.
var errNotMapped = errors.New("not mapped")

func (w *worker) mapped(j job) error {
	e, m := j.extent, w.file.mapper
	if w.direction == writing {
		if err := w.file.grow(e.hi); err != nil {
			return err
		}
	}
	base := e.lo - e.lo%mapAlignment
	image, err := m.mapRange(base, int(e.hi-base), j.dense)
	if err != nil {
		return errNotMapped
	}
	err = catchFault(func() error { return w.move(j.window, image, base) })
	if unmapErr := m.unmap(image); unmapErr != nil {
		return failedAt(e.lo, unmapErr)
	}
	// A file that shrinks within a page raises no fault.
	switch size, sizeErr := w.file.size(); {
	case sizeErr != nil:
		return failedAt(e.lo, sizeErr)
	case size < e.hi:
		return failedAt(size, fmt.Errorf("%w: the file shrank while in use", io.ErrUnexpectedEOF))
	}
	return err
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
