package main

// This file has the rows of the section files that count what is fetched.

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fileview"
	"github.com/ddt/ddt/segment"
)

// A countingReader hides that it reads a file.
type countingReader struct {
	io.ReaderAt
	requests, bytes int
}

func (c *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	c.requests, c.bytes = c.requests+1, c.bytes+len(p)
	return c.ReaderAt.ReadAt(p, offset)
}

// readView reads one copy of t at the start of r into data.
func readView(data []byte, r io.ReaderAt, t *datatype.Type) error {
	view, viewErr := fileview.New(0, 1, t)
	memory, memoryErr := segment.New(data, len(data), datatype.Byte)
	if err := errors.Join(viewErr, memoryErr); err != nil {
		return err
	}
	return view.Read(memory, r)
}

// matrixView returns the first columns of a matrix of float32, by rows or by columns.
func matrixView(rows, width, columns int, transposed bool) *datatype.Type {
	shape, strides := []int{rows, columns}, []int{width, 1}
	if transposed {
		slices.Reverse(shape)
		slices.Reverse(strides)
	}
	return datatype.Must(datatype.Strided(shape, strides, datatype.Float32))
}

func (s *suite) countRequests(f *noiseFile) error {
	const width = 4096
	size, t := viewedFileSize/4, table{corner: "view"}
	for i, name := range []string{"quarter_of_columns", "quarter_of_columns_transposed"} {
		if !s.begin("Files", name) {
			continue
		}
		if err := f.fill(int64(size)); err != nil {
			return err
		}
		view := matrixView(size/4/width, width, width/4, i == 1)
		data, r := make([]byte, view.Size()), &countingReader{ReaderAt: f}
		if err := errors.Join(readView(data, r, view), checkNoise(data, view)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		t.row(name)
		t.cell("requests", integer, float64(r.requests))
		t.cell("MiB fetched", decimal, float64(r.bytes)/(1<<20))
	}
	s.print("File views: requests", fmt.Sprintf("A matrix of %d MiB, through a reader that is not a file.", size>>20), &t)
	return nil
}

// A coldReader times a read that finds none of its file in the page cache.
type coldReader struct {
	file     *noiseFile
	read     func() error
	fromDisk float64 // the most bytes that one read has fetched from the disk
}

func (c *coldReader) run(n int) (total time.Duration, err error) {
	for range n {
		if err := evict(c.file.File); err != nil {
			return 0, err
		}
		before := bytesFromDisk()
		d, err := timed(c.read)(1)
		if err != nil {
			return 0, err
		}
		total, c.fromDisk = total+d, max(c.fromDisk, bytesFromDisk()-before)
	}
	return total, nil
}

// raceReads races reads of f, cached or cold. For a cold file it also returns the bytes
// that each read fetched from the disk. Where that is not known, the figures are NaN.
func (s *suite) raceReads(row string, f *noiseFile, cold bool, size int, names []string, reads ...func() error) (times, fromDisk []float64, err error) {
	entrants, readers := make([]entrant, len(reads)), make([]coldReader, len(reads))
	for i, read := range reads {
		entrants[i], readers[i] = entrant{name: names[i]}, coldReader{f, read, math.NaN()}
		if !cold {
			entrants[i].run = timed(read)
		} else if !math.IsNaN(bytesFromDisk()) {
			entrants[i].run, readers[i].fromDisk = readers[i].run, 0
		}
	}
	times, err = s.race(fmt.Sprintf("Files/layout=%s/cold=%v", row, cold), size, entrants...)
	for _, r := range readers {
		fromDisk = append(fromDisk, r.fromDisk)
	}
	return times, fromDisk, err
}

func (s *suite) transposedFile(f *noiseFile) error {
	const name, width = "transposed_file", 8192
	if !s.begin("Files", name) {
		return nil
	}
	size := viewedFileSize
	view, data, r := matrixView(size/4/width, width, width, true), make([]byte, size), &countingReader{ReaderAt: f}
	// The file must end with the view, or reading ahead would count.
	if err := errors.Join(f.fill(int64(size)), f.Truncate(int64(size))); err != nil {
		return err
	}
	for _, from := range []io.ReaderAt{r, f.File} {
		clear(data)
		if err := errors.Join(readView(data, from, view), checkNoise(data, view)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	t := table{corner: "view"}
	for _, cold := range []bool{false, true} {
		times, fromDisk, err := s.raceReads(name, f, cold, size, []string{"ddt", "ReadAt"},
			func() error { return readView(data, f.File, view) },
			func() error { _, err := f.ReadAt(data, 0); return err })
		if err != nil {
			return err
		}
		t.row(name + coldOrCached(cold))
		t.cell("ddt", duration, times[0])
		t.cell("one ReadAt, not transposed", duration, times[1])
		t.cell("from the disk ÷ file", ratio, fromDisk[0]/float64(size))
		t.cell("through a reader ÷ file", ratio, float64(r.bytes)/float64(size))
	}
	s.print("File views: transposing", fmt.Sprintf("A matrix of %d MiB, read by columns, and how often its bytes are fetched.", size>>20), &t)
	return nil
}

func coldOrCached(cold bool) string {
	if cold {
		return " (cold)"
	}
	return " (cached)"
}

func (s *suite) scatteredRows(f *noiseFile) error {
	const name, rowSize, pageSize = "scattered_rows", 1 << 10, 4 << 10
	if !s.begin("Files", name) {
		return nil
	}
	size := min(8*int64(viewedFileSize), math.MaxInt/2)
	rows := rand.New(rand.NewPCG(1, 2)).Perm(int(size / rowSize))[:size>>20]
	pages := map[int]bool{}
	for _, row := range rows {
		pages[row*rowSize/pageSize] = true
	}
	view := datatype.Must(datatype.IndexedBlock(1, rows, datatype.Must(datatype.Contiguous(rowSize, datatype.Byte))))
	data := make([]byte, view.Size())
	reads := []func() error{
		func() error { return readView(data, f.File, view) },
		func() error {
			for i, row := range rows {
				if _, err := f.ReadAt(data[i*rowSize:][:rowSize], int64(row)*rowSize); err != nil {
					return err
				}
			}
			return nil
		},
	}
	if err := errors.Join(f.fill(size), f.Sync()); err != nil {
		return err
	}
	for _, read := range reads {
		clear(data)
		if err := errors.Join(read(), checkNoise(data, view)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	t := table{corner: "view"}
	for _, cold := range []bool{false, true} {
		times, fromDisk, err := s.raceReads(name, f, cold, len(data), []string{"ddt", "ReadAt"}, reads...)
		if err != nil {
			return err
		}
		t.row(name + coldOrCached(cold))
		t.cell("ddt", duration, times[0])
		t.cell("ReadAt", duration, times[1])
		t.cell("÷ ReadAt", ratio, times[1]/times[0])
		t.cell("from the disk ÷ pages with data", ratio, fromDisk[0]/float64(len(pages)*pageSize))
	}
	s.print("File views: scattered rows", fmt.Sprintf("%d rows of 1 KiB, in no order, from a file of %d MiB, beside a loop of ReadAt. "+
		"The time of ddt includes making the view.", len(rows), size>>20), &t)
	return nil
}
