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

// A direction says whether a transfer reads or writes.
type direction bool

const reading, writing direction = false, true

func (d direction) String() string {
	if d == writing {
		return "Write"
	}
	return "Read"
}

// inOrder takes the two steps that move data through a buffer, the source's first.
func (d direction) inOrder(withFile, withSegment func() error) error {
	first, second := withFile, withSegment
	if d == writing {
		first, second = second, first
	}
	if err := first(); err != nil {
		return err
	}
	return second()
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
	if t.file.os != nil && t.mightMap() {
		t.file.mapper = newMapper(t.file.os, t.direction)
	}
	if t.view.Parallel > 1 {
		return t.runParallel()
	}
	w := t.newWorker()
	defer w.release()
	return t.plan(window{t.root.at, t.root.end()}, t.file.mapper != nil, w.do)
}

// A job is the data of a window, which is moved through one buffer or one mapping.
type job struct {
	window
	bounds extent // from the first byte of the data to the last
	method method

	// For byRequests: a request for each of these, or if there are none, for the bounds.
	batch []extent

	// For the other methods.
	size      int64 // of the data
	readAhead bool  // most pages of the window hold data
}

// plan cuts the data of all into jobs, and calls do with each in the file's order.
func (t *transfer) plan(all window, mayMap bool, do func(*job) error) error {
	s, part := t.newSurvey(), t.newSurvey()
	gap := t.maxGap
	if t.direction == writing {
		gap = pageSize
	}
	longest := max(t.view.limits.window, t.maxRequest)
	length := longest
	if mayMap {
		// Windows start short, so that trying the slower method costs little.
		longest, length = t.view.limits.window, min(t.view.limits.window, hugePage)
	}
	for at, n := all.lo, 1; at < all.hi; at, n = s.next, n+1 {
		w := all.from(at, length)
		if mayMap && length >= hugePage && w.hi < all.hi {
			w.hi -= w.hi % hugePage // no two windows fault on one huge page
		}
		s.take(t.root, w, gap)
		method := byRequests
		if mayMap {
			method = t.choose(&s)
		}
		var err error
		if method != byRequests {
			err = do(&job{s.window, extent{window: s.bounds()}, method, nil, s.bytes, s.crowded()})
		} else {
			err = t.planRequests(&s, &part, do)
		}
		if err != nil {
			return err
		}
		// After a window that had to be cut, the next is likely to be as crowded.
		if s.window != w {
			length = s.hi - s.lo
		} else if n >= len(trials) && len(s.extents) <= s.maxExtents/4 {
			length += min(length, longest-length)
		}
	}
	return nil
}

// planRequests makes jobs of the extents of s. For writing it first surveys the
// window again, or a first part of it, so that no extent holds a gap.
func (t *transfer) planRequests(s, part *survey, do func(*job) error) error {
	if t.direction == writing && !t.gapless(s) {
		s.take(t.root, s.window, 1)
	}
	var j job
	for rest := s.extents; len(rest) > 0; {
		n := t.batchLength(rest)
		j.bounds, j.batch = rest[0], nil
		if n > 1 {
			j.bounds.hi, j.batch = rest[n-1].hi, rest[:n]
		}
		j.window, rest = window{j.bounds.lo, min(j.bounds.hi, s.hi)}, rest[n:]
		var err error
		if n > 1 || j.bounds.hi-j.bounds.lo <= t.maxRequest {
			err = do(&j)
		} else {
			err = t.planLongExtent(j.window, part, do)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// batchLength returns how many of the first extents make one job. Either each of them
// is a single run, or they share a buffer, where they lie as in the file, so that the
// kernels can transpose many rows at once. Parallel requests are jobs of their own.
func (t *transfer) batchLength(extents []extent) int {
	if t.view.Parallel > 1 {
		return 1
	}
	first, size := &extents[0], int64(0)
	for n := range extents {
		e := &extents[n]
		size += e.hi - e.lo
		fits := e.hi-e.lo <= t.maxRequest
		if !e.isRun() {
			fits = size <= t.maxRequest && e.hi-first.lo <= t.view.limits.window/4
		}
		if !fits || e.isRun() != first.isRun() {
			return max(n, 1)
		}
	}
	return len(extents)
}

// gapless reports whether the extents of s hold only data.
func (t *transfer) gapless(s *survey) bool { return t.disjoint && s.bytes == s.covered() }

// planLongExtent cuts w, whose data is one extent, into jobs of one request each.
func (t *transfer) planLongExtent(w window, part *survey, do func(*job) error) error {
	length := max(t.maxRequest-(t.widest-1), 1) // the last element may begin at the last byte
	for at := w.lo; at < w.hi; at = part.next {
		part.take(t.root, w.from(at, length), noMoreData)
		if err := do(&job{window: part.window, bounds: part.extents[0]}); err != nil {
			return err
		}
	}
	return nil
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
			if err := w.do(&j); err != nil {
				failure.CompareAndSwap(nil, &err)
			}
		}
	}
	err := t.plan(window{t.root.at, t.root.end()}, t.file.mapper != nil, func(j *job) error {
		select {
		case jobs <- *j:
		default:
			if workers < t.view.Parallel {
				workers++
				running.Add(1)
				go work()
			}
			jobs <- *j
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
