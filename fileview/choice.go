package fileview

// This file chooses between mapping a window and making requests for it.
//
// What a mapping costs depends on how the system happens to cache the file. On one
// Linux host, a column with a row in each 32 KiB was read 10 times as fast through a
// mapping as by requests where the file lay in the cache in pieces of 2 MiB, and 3
// times as slowly where it lay there page by page. No call tells which is the case.
// So an estimate settles only the clear cases, and the others are timed both ways.

import "time"

// A method is a way to move the data of a window.
type method int

const (
	byRequests method = iota
	byMapping
	byEither // whichever has been faster
)

// Costs are in bytes that could be copied meanwhile.
const (
	requestCost = 4 << 10
	// A mapped page costs between these two, by the size of the pieces in the cache.
	leastPageCost, mostPageCost = 64, 16 << 10
	// A writer whose runs are longer on average gains nothing by a mapping, since it
	// copies each byte once either way.
	longestMappedRun = 32 << 10
)

// mightMap spares a small view the system calls that ask whether the file can be mapped.
func (t *transfer) mightMap() bool {
	return t.root.runs() > (t.view.limits.mapCost-t.root.span)/requestCost
}

// choose returns the method for the window of s, in a file that can be mapped.
func (t *transfer) choose(s *survey) method {
	if len(s.extents) == 0 {
		return byRequests
	}
	requests, copied := int64(len(s.extents)), s.covered()
	switch {
	case t.direction == writing && !t.gapless(s):
		requests, copied = s.runs, 0
	case t.dense != nil && s.runs == requests:
		copied = 0 // the requests go straight to the segment's memory
	}
	bounds, fixed := s.bounds(), t.view.limits.mapCost
	pages, cost := (bounds.hi-bounds.lo)/pageSize+1, requests*requestCost+copied
	switch {
	case cost <= fixed+pages*leastPageCost,
		t.direction == writing && s.bytes/requests > longestMappedRun,
		t.direction == reading && !t.file.mapper.cached(s.extents):
		return byRequests
	case t.direction == writing && t.file.mapper.sparse && !s.crowded() && requests <= 4*(int64(len(s.extents))+s.covered()/pageSize):
		// A store to a mapping can give disk space to a whole piece of the cache. With few
		// runs on each page, requests are as fast on holes, and keep the other holes.
		return byRequests
	case cost > fixed+pages*mostPageCost:
		return byMapping
	}
	return byEither
}

// trials is the methods of the first jobs of a race. The first job also pays for
// building types and warming caches, so its method gets a second turn.
var trials = [...]method{byMapping, byMapping, byRequests}

// maxSlowdown is how much one job can raise the time of its method. So a job that
// the system has interrupted does not decide the race, but a run of slow jobs does.
const maxSlowdown = 1.25

// A race finds the faster method for the jobs of one goroutine.
type race struct {
	jobs    int
	perByte [2]float64 // the recent time of byRequests and byMapping; 0 if not known
}

// next returns the method that is on trial, or else the faster.
func (r *race) next() method {
	switch {
	case r.jobs < len(trials):
		return trials[r.jobs]
	case r.perByte[byRequests] < r.perByte[byMapping]:
		return byRequests
	}
	return byMapping
}

// record notes that m has moved size bytes.
func (r *race) record(m method, size int64, took time.Duration) {
	perByte := float64(took) / float64(size)
	if known := r.perByte[m]; known > 0 {
		perByte = min(perByte, maxSlowdown*known)
	}
	r.jobs, r.perByte[m] = r.jobs+1, perByte
}
