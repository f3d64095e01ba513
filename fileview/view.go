// Package fileview moves data between a segment and the part of a file that a
// datatype describes, as MPI's file views do. A file is any [io.ReaderAt] or
// [io.WriterAt].
//
// A transfer visits the file in the file's order, whatever the order of the
// stream, in memory and address space that do not grow with the data. Reading
// fetches neighbouring runs in one request. Writing never stores to a gap, so
// processes can write interleaved views of one file with no lock.
//
// docs/files.md has examples.
package fileview

// A transfer has these stages:
//
//	compile.go   turns the view into boxes (box.go), which are sorted by file offset
//	clip.go      finds the boxes that lie in a window of the file
//	survey.go    merges those boxes into extents, which become requests
//	transfer.go  goes from window to window, and cuts each into jobs
//	choice.go    chooses between requests and a mapping
//	worker.go    makes the requests and mappings
//	move.go      moves boxes between a request's buffer or a mapping and the segment

import (
	"fmt"
	"io"
	"math"
	"reflect"
	"sync"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// A View is the bytes of a file that copies of a type name, in the order of the
// type's stream. Any number of goroutines can use a View at once, as long as none
// changes its fields. The zero View is empty.
type View struct {
	// Representation says how the file's elements are written, and nil is
	// [datatype.Native]. The view's type describes the file's bytes as they lie, so
	// each of its elements must keep its size in the representation.
	Representation *datatype.Representation

	// MaxGap is the distance in bytes below which Read fetches two runs in one
	// request. 0 means 4 KiB for files and memory, and 1 MiB for any other reader.
	MaxGap int
	// MaxRequest is the most bytes in one call of ReadAt or WriteAt. 0 means 1 MiB
	// for files and memory, and otherwise 8 MiB.
	MaxRequest int
	// Parallel is the most requests or mappings in use at once. 0 means 1, which
	// starts no goroutine.
	Parallel int

	// ReadOnly makes Write fail, and change nothing.
	ReadOnly bool

	origin     int64
	count      int
	typ        datatype.Type
	first, end int64      // the section of the copies' stream
	root       func() box // the section, compiled at its first use; nil if it is empty
	limits     limits
}

// New returns the view of count copies of t, with displacement 0 at file offset
// origin. Data that would lie before the start of the file is [segment.ErrBounds].
func New(origin int64, count int, t *datatype.Type) (*View, error) {
	if _, err := t.PackSize(min(count, 1)); err != nil {
		return nil, err
	}
	v := &View{origin: origin, count: count, typ: *t, limits: defaultLimits}
	if count == 0 || t.Size() == 0 {
		return v, nil
	}
	size, sizeFits := multiply(int64(count), int64(t.Size()))
	reach, reachFits := multiply(int64(count-1), int64(t.Extent()))
	first, firstFits := add(origin, int64(t.TrueLB()))
	lo, loFits := add(first, min(reach, 0))
	last, lastFits := add(first, max(reach, 0))
	_, hiFits := add(last, int64(t.TrueExtent()))
	switch {
	case !sizeFits || !reachFits || !firstFits || !loFits || !lastFits || !hiFits:
		return nil, fmt.Errorf("%w: New: %d copies at origin %d do not fit any file", datatype.ErrOverflow, count, origin)
	case lo < 0:
		return nil, fmt.Errorf("%w: New: with origin %d, the data begins at file offset %d", segment.ErrBounds, origin, lo)
	}
	v.end = size
	return v.Section(0, size)
}

func add(a, b int64) (sum int64, fits bool) { return a + b, (a+b > a) == (b > 0) }

// multiply is for a count that is not negative.
func multiply(count, b int64) (product int64, fits bool) {
	return count * b, count == 0 || b <= math.MaxInt64/count && b >= math.MinInt64/count
}

// Size returns the length of the view's stream: the bytes of data in the file.
func (v *View) Size() int64 {
	if v == nil {
		return 0
	}
	return v.end - v.first
}

// Section returns stream bytes [first, end) as a view of their own, with the
// fields of v. A section may begin and end at any byte. One that splits an element
// can only be moved as it lies, to or from a segment of [datatype.Byte]; any other
// transfer is [segment.ErrSplitElement].
func (v *View) Section(first, end int64) (*View, error) {
	switch {
	case v == nil:
		return nil, badArgument("Section", "nil View")
	case first < 0 || first > end || end > v.Size():
		return nil, badArgument("Section", "bytes %d:%d are not in a stream of %d", first, end, v.Size())
	}
	s := *v
	s.first, s.end, s.root = v.first+first, v.first+end, nil
	if first < end {
		s.root = sync.OnceValue(s.compile)
	}
	return &s, nil
}

// Read fills dst with the view's data in r. It ignores the cursor of dst.
//
// The elements of dst must match the view's elements, in the representation and in
// number, or the error is [datatype.ErrMismatch]. With no representation, a side
// that holds only [datatype.Byte] matches any other of its size.
//
// A file that is too short is [io.ErrUnexpectedEOF]. An error in the arguments
// changes nothing. Any other error names its file offset, and leaves dst partly
// filled.
func (v *View) Read(dst *segment.Segment, r io.ReaderAt) error {
	if isNil(reflect.ValueOf(r)) {
		return badArgument("Read", "nil reader")
	}
	t, err := v.newTransfer(reading, dst)
	if err != nil || v.Size() == 0 {
		return err
	}
	if t.file, err = openReader(r, v.root().end()); err != nil {
		return err
	}
	return t.run()
}

// Write stores the stream of src as the view's data in w. It ignores the cursor of
// src, whose elements must match as in [View.Read]. A view that names a byte twice
// is [segment.ErrOverlap], and so is every section of it.
//
// Write never stores to a gap, not even the value that is there. It grows a file
// that is too short, and never shortens one. Making the data durable is the
// caller's [os.File.Sync]. An error in the arguments changes nothing. Any other
// error names its file offset, and leaves the view partly written.
func (v *View) Write(w io.WriterAt, src *segment.Segment) error {
	if isNil(reflect.ValueOf(w)) {
		return badArgument("Write", "nil writer")
	}
	if v != nil && v.ReadOnly {
		return badArgument("Write", "the view is ReadOnly, as one in a .npz archive is")
	}
	t, err := v.newTransfer(writing, src)
	if err != nil || v.Size() == 0 {
		return err
	}
	if t.disjoint, err = v.checkOverlap(); err != nil {
		return err
	}
	if t.file, err = openWriter(w, v.root().at); err != nil {
		return err
	}
	return t.run()
}

// isNil also reports a nil pointer in an interface, as a failed os.Open leaves it.
func isNil(v reflect.Value) bool { return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() }

// checkOverlap reports an error if the view names a byte twice, and otherwise
// whether it is proved not to. An undecided view is accepted, as in a segment.
func (v *View) checkOverlap() (proved bool, err error) {
	// Copies that are further apart than one is long cannot meet. Leaving them out
	// keeps the question within an int where the file is longer than that.
	count := min(v.count, 2)
	if extent := v.typ.Extent(); extent != 0 {
		near := v.typ.TrueExtent() / extent
		count = min(v.count-1, max(near, -near)) + 1
	}
	displ, found, err := v.typ.Overlap(count)
	if found {
		return false, fmt.Errorf("%w: Write: the view names file offset %d twice", segment.ErrOverlap, v.origin+int64(displ))
	}
	return err == nil, nil
}

// offsetOf returns the file offset of stream byte pos.
func (v *View) offsetOf(pos int64) int64 {
	pos += v.first
	l := v.typ.Loop()
	offset := v.origin + pos/int64(l.Size())*int64(v.typ.Extent()) + int64(l.Offset())
	rest := int(pos % int64(l.Size()))
	for l.Count() > 0 {
		step, start := l.Find(rest)
		at, _, child := l.Step(step)
		l, offset, rest = child, offset+int64(at), rest-start
	}
	return offset + int64(rest)
}

func badArgument(op, format string, args ...any) error {
	return fmt.Errorf("%w: %s: %s", datatype.ErrArgument, op, fmt.Sprintf(format, args...))
}

// failedAt returns err with the file offset where it happened.
func failedAt(offset int64, err error) error { return fmt.Errorf("file offset %d: %w", offset, err) }
