package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fileview"
	"github.com/ddt/ddt/fileview/arrayfile"
	"github.com/ddt/ddt/segment"
)

// save writes one process's cells into the file that all processes share.
func save(name string, s datatype.Share, cells []float64) (err error) {
	f, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o666) // O_TRUNC would erase the others' cells
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Sync(), f.Close()) }()

	// Every process writes the same header, so none has to wait for it.
	a, err := arrayfile.Create(f, []int{rows, columns}, s.Order, datatype.Float64)
	if err != nil {
		return err
	}
	inMemory, inFile, err := bind(s, cells, a)
	if err != nil {
		return err
	}
	return inFile.Write(f, inMemory)
}

// restore reads one process's cells, and leaves its ghosts alone.
func restore(name string, s datatype.Share, cells []float64) (err error) {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()

	info, err := f.Stat()
	if err != nil {
		return err
	}
	arrays, err := arrayfile.List(f, info.Size())
	if err != nil {
		return err
	}
	if len(arrays) != 1 {
		return fmt.Errorf("%s holds %d arrays", name, len(arrays))
	}
	inMemory, inFile, err := bind(s, cells, arrays[0])
	if err != nil {
		return err
	}
	return inFile.Read(inMemory, f)
}

// bind finds the cells of s in memory and in the file. FileView refuses an array
// of another shape, order or element.
func bind(s datatype.Share, cells []float64, a arrayfile.Array) (*segment.Segment, *fileview.View, error) {
	local, global, err := s.Types(datatype.Float64)
	if err != nil {
		return nil, nil, err
	}
	inMemory, err := segment.New(cells, 1, local)
	if err != nil {
		return nil, nil, err
	}
	inFile, err := a.FileView(global)
	return inMemory, inFile, err
}
