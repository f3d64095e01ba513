package main

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// segmentSections times what [segment.Segment.Section] is for.
func (s *suite) segmentSections() error {
	return errors.Join(s.shortReceives(), s.splitCopies())
}

// shortReceives times a receive that fills three quarters of its buffer. The
// receiver cuts a section of the message's size, and checks its signature.
func (s *suite) shortReceives() error {
	list, err := irregular(10_000)()
	if err != nil {
		return err
	}
	t := table{corner: "buffer"}
	for _, c := range []struct {
		name  string
		count int
		typ   *datatype.Type
	}{
		{"receive_16_structs", 16, datatype.Must(datatype.Of[body]())},
		{"receive_1000_structs", 1000, datatype.Must(datatype.Of[body]())},
		{"receive_column_of_1000", 1, datatype.Must(datatype.Vector(1000, 1, 16, datatype.Float64))},
		{"receive_10000_blocks", 1, list},
	} {
		if !s.begin("Sections", c.name) {
			continue
		}
		entrants, err := stepsOfAShortReceive(c.count, c.typ)
		if err != nil {
			return err
		}
		times, err := s.race("Sections/buffer="+c.name, 0, entrants...)
		if err != nil {
			return err
		}
		t.row(c.name)
		for i, e := range entrants {
			t.cell(e.name, duration, times[i])
		}
		t.timeRatio("checked ÷ unchecked", times[4]/times[3])
	}
	s.print("Short receives", "The time of each step for a message that fills three quarters of its buffer. "+
		"A seek is a ReadAt of the message's last byte. The checked receive cuts a section, compares its signature and unpacks.", &t)
	return nil
}

func stepsOfAShortReceive(count int, t *datatype.Type) ([]entrant, error) {
	buffer, err := segment.New(make([]byte, count*t.Extent()), count, t)
	if err != nil {
		return nil, err
	}
	size, _ := buffer.Boundaries(buffer.Size() * 3 / 4)
	sent, err := buffer.Section(0, size)
	if err != nil {
		return nil, err
	}
	var section segment.Segment
	message, last, signature := bytes.Repeat([]byte{1}, int(size)), make([]byte, 1), sent.Signature()
	cut := func() error { return segment.ResetSection(&section, buffer, 0, size) }
	check := func() error {
		err := cut()
		if err == nil && section.Signature() != signature {
			err = errors.New("the same section has another signature")
		}
		return err
	}
	return []entrant{
		{"seek", timed(func() error { _, err := buffer.ReadAt(last, size-1); return err })},
		{"section", timed(cut)},
		{"section and signature", timed(check)},
		{"unchecked receive", timed(func() error { _, err := buffer.WriteAt(message, 0); return err })},
		{"checked receive", timed(func() error {
			err := check()
			if err == nil {
				_, err = section.Write(message)
			}
			return err
		})},
	}, nil
}

// splitCopies times a large transpose by one Copy, and by two goroutines that copy a section each.
func (s *suite) splitCopies() error {
	if runtime.NumCPU() < 2 {
		s.progress.Print("split copies: not measured, because this process may use only one CPU")
		return nil
	}
	if err := s.unpin(); err != nil {
		return err
	}
	t := table{corner: "transpose"}
	for _, c := range []struct {
		rows, cols int
		scatters   bool // the transposing type is the destination's
	}{{2048, 4096, false}, {2048, 4096, true}, {5000, 5000, false}, {5000, 5000, true}} {
		name := fmt.Sprintf("gather_%dx%d", c.rows, c.cols)
		if c.scatters {
			name = fmt.Sprintf("scatter_%dx%d", c.rows, c.cols)
		}
		if !s.begin("Sections", name) {
			continue
		}
		times, err := s.raceSplitCopy(name, min(c.rows, largestTensor/4/c.cols), c.cols, c.scatters)
		if err != nil {
			return err
		}
		t.row(name)
		t.cell("one goroutine", duration, times[0])
		t.cell("two goroutines", duration, times[1])
		t.ratio("speed of two ÷ one", times[0]/times[1])
	}
	s.print("Split copies", "The time of Copy between a dense matrix of float32 and its transpose. "+
		"The time of two goroutines includes starting one and cutting the sections.", &t)
	return s.pin()
}

func (s *suite) raceSplitCopy(name string, rows, cols int, scatters bool) ([]float64, error) {
	to, from := make([]byte, 4*rows*cols), make([]byte, 4*rows*cols)
	fillWithNoise(from)
	transposed, err := datatype.Array([]int{rows, cols}, datatype.RowMajor, datatype.Float32).Permute(1, 0).Type()
	if err != nil {
		return nil, err
	}
	dstType, srcType := datatype.Must(datatype.Contiguous(rows*cols, datatype.Float32)), transposed
	if scatters {
		dstType, srcType = srcType, dstType
	}
	dst, errDst := segment.New(to, 1, dstType)
	src, errSrc := segment.New(from, 1, srcType)
	if err := errors.Join(errDst, errSrc); err != nil {
		return nil, err
	}
	copySection := func(first, end int64) error {
		dstSection, errDst := dst.Section(first, end)
		srcSection, errSrc := src.Section(first, end)
		err := errors.Join(errDst, errSrc)
		if err == nil {
			_, err = segment.Copy(dstSection, srcSection)
		}
		return err
	}
	half := int64(4 * (rows * cols / 2))
	return s.raceOn(to, "Sections/transpose="+name, len(from), 2,
		entrant{"one", timed(func() error { _, err := segment.Copy(dst, src); return err })},
		entrant{"two", timed(func() error {
			done := make(chan error, 1)
			go func() { done <- copySection(half, src.Size()) }()
			return errors.Join(copySection(0, half), <-done)
		})})
}
