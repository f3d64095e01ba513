package fileview

import (
	"cmp"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// The defaults of a View. A request to a file costs about as much as to copy a page
// or two, and a gap below 4 KiB holds no whole page, so no page is fetched in vain.
// A request over a network costs as much as a megabyte or more.
const (
	nearGap, nearRequest = pageSize, 1 << 20
	farGap, farRequest   = 1 << 20, 8 << 20
)

const pageSize = 4 << 10

// limits bound the memory of a transfer. Tests lower them, so that small views
// reach every edge.
type limits struct {
	window  int64 // how much of the file is surveyed at once, and the most that a goroutine maps
	extents int   // in a survey; a window with more is surveyed in parts
	staged  int64 // bytes; so few stay in the second-level cache between their two copies
	mapCost int64 // of making and removing a mapping, in bytes that could be copied meanwhile
}

var defaultLimits = limits{window: 32 << 20, extents: 1 << 16, staged: 256 << 10, mapCost: 128 << 10}

// A direction is that of a transfer.
type direction bool

const reading, writing direction = false, true

func (d direction) String() string {
	if d == writing {
		return "Write"
	}
	return "Read"
}

// A transfer is one call of Read or Write. Its goroutines share it, and do not change it.
type transfer struct {
	direction direction
	view      *View
	memory
	file     file
	disjoint bool // the view is proved to name no byte twice

	root               box
	maxGap, maxRequest int64
}

// newTransfer checks all arguments but the file.
func (v *View) newTransfer(d direction, s *segment.Segment) (*transfer, error) {
	switch {
	case v == nil:
		return nil, badArgument(d.String(), "nil View")
	case s == nil:
		return nil, badArgument(d.String(), "nil Segment")
	case v.MaxGap < 0 || v.MaxRequest < 0 || v.Parallel < 0:
		return nil, badArgument(d.String(), "MaxGap is %d, MaxRequest %d and Parallel %d, none may be negative", v.MaxGap, v.MaxRequest, v.Parallel)
	}
	m, err := v.bind(d, s)
	return &transfer{direction: d, view: v, memory: m}, err
}

func (t *transfer) run() error {
	if t.direction == reading && t.dense == nil && t.segment.MayOverlap() {
		return t.readInStreamOrder()
	}
	gap, request := farGap, farRequest
	if t.file.near {
		gap, request = nearGap, nearRequest
	}
	t.root, t.maxGap, t.maxRequest = t.view.root(), int64(cmp.Or(t.view.MaxGap, gap)), int64(cmp.Or(t.view.MaxRequest, request))
	if t.view.Parallel > 1 {
		return t.runParallel()
	}
	w := t.newWorker()
	defer w.release()
	return t.plan(window{t.root.at, t.root.end()}, t.file.mapper != nil, w.do)
}

// A job is the data of a window. A worker maps it, or else fetches or stores it whole.
type job struct {
	window
	extent extent // from the first byte of the data to the last
	mapped bool
	dense  bool // of a mapped job: most of its pages hold data
}

// plan cuts the data of all into jobs, and calls do with each in the file's order.
func (t *transfer) plan(all window, mayMap bool, do func(job) error) error {
	s, part := t.newSurvey(), t.newSurvey()
	gap, largest := t.maxGap, max(t.view.limits.window, t.maxRequest)
	if t.direction == writing {
		gap = pageSize
	}
	if mayMap {
		largest = t.view.limits.window
	}
	for at, length := all.lo, largest; at < all.hi; at = s.next {
		w := all.from(at, length)
		s.take(t.root, w, gap)
		if mayMap && t.worthMapping(&s) {
			if err := do(job{s.window, extent{window: s.bounds()}, true, 2*s.covered() >= s.hi-s.lo}); err != nil {
				return err
			}
			continue
		}
		if t.direction == writing && !t.gapless(&s) {
			s.take(t.root, s.window, 1)
		}
		// After a window that had to be cut, the next is likely to be as crowded.
		if length = s.hi - s.lo; s.window == w && len(s.extents) < s.maxExtents/4 {
			length += min(length, largest-length)
		}
		for _, e := range s.extents {
			if err := t.planExtent(window{e.lo, min(e.hi, s.hi)}, e, &part, do); err != nil {
				return err
			}
		}
	}
	return nil
}

// gapless reports whether the extents of s hold only data.
func (t *transfer) gapless(s *survey) bool { return t.disjoint && s.bytes == s.covered() }

// planExtent cuts e, which holds the data of w, into jobs of one request each.
func (t *transfer) planExtent(w window, e extent, part *survey, do func(job) error) error {
	if e.hi-e.lo <= t.maxRequest {
		return do(job{window: w, extent: e})
	}
	length := max(t.maxRequest-(t.widest-1), 1) // the last element may begin at the last byte
	for at := w.lo; at < w.hi; at = part.next {
		part.take(t.root, w.from(at, length), noMoreData)
		if err := do(job{window: part.window, extent: part.extents[0]}); err != nil {
			return err
		}
	}
	return nil
}

// worthMapping reports whether mapping the window of s is faster than requests.
func (t *transfer) worthMapping(s *survey) bool {
	if len(s.extents) == 0 {
		return false
	}
	b := s.bounds()
	if t.direction == writing {
		requests := s.runs
		if t.gapless(s) {
			requests = int64(len(s.extents))
		}
		return requests*8<<10 > t.view.limits.mapCost && s.bytes/requests < 16<<10
	}
	// In bytes that could be copied meanwhile.
	byRequests := int64(len(s.extents))*4096 + s.covered()
	if t.dense != nil && s.runs == int64(len(s.extents)) {
		byRequests -= s.bytes
	}
	byMapping := t.view.limits.mapCost + min(b.hi-b.lo, s.covered()+int64(len(s.extents))*64<<10)/8
	return byMapping < byRequests && t.file.mapper.cached(s.extents)
}

// runParallel hands the jobs to as many goroutines as can be kept busy, up to Parallel.
func (t *transfer) runParallel() error {
	var failure atomic.Pointer[error]
	var running sync.WaitGroup
	jobs, workers := make(chan job), 0
	work := func() {
		defer running.Done()
		w := t.newWorker()
		defer w.release()
		for j := range jobs {
			if failure.Load() != nil {
				continue
			}
			if err := w.do(j); err != nil {
				failure.CompareAndSwap(nil, &err)
			}
		}
	}
	err := t.plan(window{t.root.at, t.root.end()}, t.file.mapper != nil, func(j job) error {
		select {
		case jobs <- j:
		default:
			if workers < t.view.Parallel {
				workers++
				running.Add(1)
				go work()
			}
			jobs <- j
		}
		if err := failure.Load(); err != nil {
			return *err
		}
		return nil
	})
	close(jobs)
	running.Wait()
	if failed := failure.Load(); failed != nil {
		return *failed
	}
	return err
}

// readInStreamOrder reads into a segment that may name a byte twice, where the later
// byte of the stream has to win. It reads sections into a buffer, and unpacks each.
func (t *transfer) readInStreamOrder() error {
	buffer := make([]byte, min(t.view.Size(), t.view.limits.window))
	m := mover{transfer: t}
	for pos := int64(0); pos < t.view.Size(); {
		end := min(pos+int64(len(buffer)), t.view.Size())
		if t.converter != nil {
			end, _ = t.converter.Boundaries(end)
		}
		section, sectionErr := t.view.Section(pos, end)
		staged, stagedErr := segment.New(buffer, int(end-pos), datatype.Byte)
		if err := errors.Join(sectionErr, stagedErr); err != nil {
			return err
		}
		section.Representation = nil
		if err := section.Read(staged, t.file.reader); err != nil {
			return err
		}
		if err := m.run(buffer[:end-pos], pos); err != nil {
			return err
		}
		pos = end
	}
	return nil
}

// locate adds the file offset to the error of an element that cannot be converted.
func (t *transfer) locate(err error) error {
	if e := new(segment.ConversionError); errors.As(err, &e) {
		return failedAt(t.view.offsetOf(e.Offset), err)
	}
	return err
}
