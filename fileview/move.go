package fileview

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

const (
	// A box with up to fewRuns runs is moved run by run, which is faster than to
	// bind types to it.
	fewRuns = 16
	// A run of longRun bytes is worth a call of its own, and so is never staged.
	longRun = 1 << 10
	// maxListDepth keeps the type of a list, with up to 64 axes on each level, within
	// the levels that a type may have. A deeper list is moved step by step.
	maxListDepth = 32
)

// A mover moves boxes between the segment and an image of a part of the file: the
// buffer of a request, or a mapping. It is for one goroutine.
type mover struct {
	*transfer
	image []byte
	base  int64 // the file offset of the image

	stack         axisStack
	staging       []byte
	inFile, inMem segment.Segment
	types         typeCache
	streamAxes    []axis
	imageClipper  clipper
}

// move moves the data of w, all of which lies in the image of the file from base on.
func (m *mover) move(w window, image []byte, base int64) error {
	m.image, m.base, m.stack = image, base, m.stack[:0]
	var err error
	m.imageClipper.clip(m.root, w, func(b box) bool {
		err = m.box(b)
		return err == nil
	})
	return err
}

func (m *mover) box(b box) error {
	switch {
	case b.isRun():
		return m.run(m.image[b.at-m.base:][:b.item], b.pos)
	case len(b.axes) == 0:
		return m.steps(b)
	case b.list != nil && (b.list.loose || b.list.depth > maxListDepth):
		return m.members(b)
	case b.runs() <= fewRuns:
	case m.dense != nil:
		return m.copy(b, m.dense, b.pos-b.back(), false)
	case b.list == nil && b.item >= longRun:
	case b.size() <= m.view.limits.staged:
		return m.stage(b)
	default:
		return m.halves(b)
	}
	for part := range b.parts {
		if err := m.box(part); err != nil {
			return err
		}
	}
	return nil
}

// members moves each step of the list of b, along the axes of b.
func (m *mover) members(b box) error {
	for i, top := 0, len(m.stack); i < len(b.list.steps); i, m.stack = i+1, m.stack[:top] {
		if err := m.box(m.stack.member(&b, &b.list.steps[i])); err != nil {
			return err
		}
	}
	return nil
}

// steps is members for a list without axes, which is used once and so gets no type.
// Short runs that follow each other in the stream are staged together.
func (m *mover) steps(b box) (err error) {
	steps := b.list.steps
	base := b.at - m.base - steps[0].at
	for len(steps) > 0 && err == nil {
		st, n, size := &steps[0], 0, int64(0)
		for m.dense == nil && n < len(steps) && steps[n].pos == st.pos+size &&
			steps[n].isRun() && steps[n].item < min(longRun, m.view.limits.staged-size) {
			n, size = n+1, size+steps[n].item
		}
		switch {
		case n > 1:
			err = m.stageRuns(steps[:n], base, b.pos+st.pos, size)
		case st.isRun():
			err = m.run(m.image[base+st.at:][:st.item], b.pos+st.pos)
		default:
			err = m.box(m.stack.member(&b, st))
		}
		steps = steps[max(n, 1):]
	}
	return err
}

// stageRuns moves runs that make up size bytes of the stream from pos on. Their
// offsets count from base in the image.
func (m *mover) stageRuns(runs []step, base, pos, size int64) error {
	p := m.stagingOf(size)
	return m.direction.inOrder(func() error {
		for i, rest := 0, p; i < len(runs); i++ {
			if inFile := m.image[base+runs[i].at:][:runs[i].item]; m.direction == reading {
				rest = rest[copy(rest, inFile):]
			} else {
				rest = rest[copy(inFile, rest):]
			}
		}
		return nil
	}, func() error { return m.run(p, pos) })
}

func (m *mover) stagingOf(size int64) []byte {
	if m.staging == nil {
		m.staging = make([]byte, min(m.view.limits.staged, m.view.Size()))
	}
	return m.staging[:size]
}

// run moves between p and the stream from pos on.
func (m *mover) run(p []byte, pos int64) (err error) {
	switch {
	case m.dense != nil && m.direction == reading:
		copy(m.dense[pos:], p)
	case m.dense != nil:
		copy(p, m.dense[pos:])
	case m.direction == reading:
		_, err = m.stream.WriteAt(p, pos)
	default:
		_, err = m.stream.ReadAt(p, pos)
	}
	if err != nil {
		return m.locate(err)
	}
	return nil
}

// halves moves b in two parts. It cuts the axis whose halves lie furthest apart on
// both sides, which leaves long runs in the file and in the stream.
func (m *mover) halves(b box) error {
	apart := func(a axis) int64 { return (a.count - 1) * min(max(a.stride, 1), abs(a.pitch)) }
	a := slices.MaxFunc(b.axes, func(a, b axis) int { return cmp.Compare(apart(a), apart(b)) })
	k, top := slices.Index(b.axes, a), len(m.stack)
	err := m.box(m.stack.steps(b, k, 0, a.count/2))
	if err == nil {
		err = m.box(m.stack.steps(b, k, a.count/2, a.count))
	}
	m.stack = m.stack[:top]
	return err
}

// stage moves b through a buffer that holds its bytes in the order of the stream.
func (m *mover) stage(b box) error {
	m.streamAxes = inStreamOrder(m.streamAxes[:0], b.axes)
	axes, length := m.streamAxes, b.item // of the parts that are consecutive in the stream
	for len(axes) > 0 && abs(axes[0].pitch) == length {
		axes, length = axes[1:], length*axes[0].count
	}
	p := m.stagingOf(b.size())
	return m.direction.inOrder(
		func() error { return m.copy(b, p, 0, true) },
		func() error { return m.scattered(p, b.pos-b.back(), axes) })
}

// scattered moves between p and equal parts of the stream, which lie along axes
// from pos on. The last axis is the outermost.
func (m *mover) scattered(p []byte, pos int64, axes []axis) error {
	if len(axes) == 0 {
		return m.run(p, pos)
	}
	a := axes[len(axes)-1]
	each := int64(len(p)) / a.count
	for i := range a.count {
		if err := m.scattered(p[i*each:][:each], pos+i*abs(a.pitch), axes[:len(axes)-1]); err != nil {
			return err
		}
	}
	return nil
}

// copy moves b between the image and buf, where its first stream byte lies at
// start. If packed is set, buf has no room for the rest of the stream in between.
func (m *mover) copy(b box, buf []byte, start int64, packed bool) error {
	types, err := m.types.of(b.shape)
	if err != nil {
		return err
	}
	count, inMem := 1, types.inStream
	if packed {
		count, inMem = len(buf), datatype.Byte
	}
	if err := errors.Join(
		segment.Reset(&m.inFile, m.image, int(b.at-m.base), 1, types.inFile),
		segment.Reset(&m.inMem, buf, int(start), count, inMem),
	); err != nil {
		return err
	}
	if m.direction == reading {
		_, err = segment.Copy(&m.inMem, &m.inFile)
	} else {
		_, err = segment.Copy(&m.inFile, &m.inMem)
	}
	return err
}

func abs(n int64) int64 { return max(n, -n) }
