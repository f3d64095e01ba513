package main

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fileview"
	"github.com/ddt/ddt/internal/testrig/mpi"
	"github.com/ddt/ddt/segment"
)

// viewedFileSize is the length of the file under the views that MPI is timed on. The
// other files of the section are multiples of it. Tests lower it.
var viewedFileSize = 256 << 20

// files times package fileview, on files in the directory for temporary files.
func (s *suite) files() (err error) {
	dir, err := os.MkdirTemp("", "ddt-bench")
	if err != nil {
		return err
	}
	f := &noiseFile{name: filepath.Join(dir, "data")}
	defer func() { err = errors.Join(err, f.close(), os.RemoveAll(dir)) }()
	for _, measure := range []func(*noiseFile) error{s.viewsBesideMPI, s.countRequests, s.transposedFile, s.scatteredRows} {
		if err := measure(f); err != nil {
			return err
		}
	}
	return nil
}

// A noiseFile holds the noise over and over. It is written only when a row needs it.
type noiseFile struct {
	*os.File
	name string
}

// noiseAt fills p with the bytes of a noise file from offset on.
func noiseAt(p []byte, offset int64) {
	for n := copy(p, noise[offset%int64(len(noise)):]); n < len(p); {
		n += copy(p[n:], noise)
	}
}

// fill writes the first size bytes of the file.
func (f *noiseFile) fill(size int64) (err error) {
	if f.File == nil {
		f.File, err = os.Create(f.name)
	}
	block := make([]byte, 1<<20)
	for at := int64(0); at < size && err == nil; at += int64(len(block)) {
		noiseAt(block, at)
		_, err = f.WriteAt(block, at)
	}
	return err
}

func (f *noiseFile) close() error {
	if f.File == nil {
		return nil
	}
	return f.Close()
}

func (f *noiseFile) hash(size int) (uint64, error) {
	var h maphash.Hash
	h.SetSeed(hashSeed)
	_, err := io.Copy(&h, io.NewSectionReader(f, 0, int64(size)))
	return h.Sum64(), err
}

// A fileLayout is a tile of float64 that repeats through the file, as MPI's file type does.
type fileLayout struct{ name, tile string }

func fileLayouts() []fileLayout {
	planes := viewedFileSize >> 20
	return []fileLayout{
		{"block_3d", fmt.Sprintf("subarray([%d, 256, 512], [%d, 128, 256], [%d, 64, 128], C, MPI_DOUBLE)", planes, planes/2, planes/4)},
		{"block_cyclic", "resized(vector(4096, 8, 32, MPI_DOUBLE), 0, 1048576)"},
		{"one_column", "resized(vector(32, 1, 4096, MPI_DOUBLE), 0, 1048576)"},
		{"every_other_float64", "resized(vector(65536, 1, 2, MPI_DOUBLE), 0, 1048576)"},
		{"half_rows", "resized(vector(64, 1024, 2048, MPI_DOUBLE), 0, 1048576)"},
	}
}

// fileOps names the directions: a file is read as memory is packed.
var fileOps = [2]string{pack: "read", unpack: "write"}

func (s *suite) viewsBesideMPI(f *noiseFile) error {
	tables := [2]table{{corner: "view"}, {corner: "view"}}
	for _, l := range fileLayouts() {
		if !s.begin("Files", l.name) {
			continue
		}
		w, err := s.newFileWorkload(f, l)
		if err != nil {
			return fmt.Errorf("%s: %w", l.name, err)
		}
		for _, d := range directions {
			entrants, err := s.fileEntrants(w, d)
			if err != nil {
				return fmt.Errorf("%s: %w", l.name, err)
			}
			times, err := s.race(fmt.Sprintf("Files/layout=%s/op=%s", l.name, fileOps[d]), len(w.data), entrants...)
			if err != nil {
				return err
			}
			tables[d].row(l.name)
			for i, e := range entrants {
				tables[d].cell(e.name, duration, times[i])
			}
			tables[d].ratio("÷ fastest MPI", least(times[1:]...)/times[0])
		}
	}
	for _, d := range directions {
		s.print("File views: "+fileOps[d], fmt.Sprintf("The time to %s a view of a cached file of %d MiB, beside MPI_File_%[1]s. "+
			"A library is left out where a sample promises over %[3]v for a call, and another is %[4]d times as fast.",
			fileOps[d], viewedFileSize>>20, slowCall, hopeless), &tables[d])
	}
	return nil
}

// A fileWorkload is a view of a noise file, and consecutive memory in the arena.
type fileWorkload struct {
	file *noiseFile
	tile *datatype.Type
	data []byte
	want [2]uint64 // hashes of the data after reading, and of the file after writing the noise
}

// newFileWorkload takes the right bytes from packing and unpacking an image of the file.
func (s *suite) newFileWorkload(f *noiseFile, l fileLayout) (*fileWorkload, error) {
	tile, err := datatype.Parse(l.tile)
	if err != nil {
		return nil, err
	}
	count, image := viewedFileSize/tile.Extent(), make([]byte, viewedFileSize)
	w := &fileWorkload{file: f, tile: tile, data: s.arena.Bytes[:count*tile.Size()]}
	noiseAt(image, 0)
	_, packErr := segment.Pack(w.data, image, count, tile)
	w.want[pack] = maphash.Bytes(hashSeed, w.data)
	noiseAt(w.data, 1)
	_, unpackErr := segment.Unpack(image, count, tile, w.data)
	w.want[unpack] = maphash.Bytes(hashSeed, image)
	return w, errors.Join(packErr, unpackErr, f.fill(int64(viewedFileSize)))
}

// check reports whether e produces the right bytes.
func (w *fileWorkload) check(d direction, e entrant) error {
	noiseAt(w.data, 1)
	if err := w.file.fill(int64(viewedFileSize)); err != nil {
		return err
	}
	_, err := e.run(1)
	got := maphash.Bytes(hashSeed, w.data)
	if d == unpack && err == nil {
		got, err = w.file.hash(viewedFileSize)
	}
	if err == nil && got != w.want[d] {
		err = fmt.Errorf("%s %ss other bytes than the reference", e.name, fileOps[d])
	}
	return err
}

// One call of a library can take half a minute. So each is first timed on a sample
// of the view. It is left out if that promises a call of over slowCall, and another
// library is hopeless times as fast.
const (
	samples  = 32 // in a view
	slowCall = time.Second
	hopeless = 4
)

// sample returns the time that l promises for all of the view.
func (w *fileWorkload) sample(l *mpi.Library, op mpi.Op) (float64, error) {
	_, err := l.Define(w.tile)
	best := math.NaN()
	for range 2 {
		var took time.Duration
		if err == nil {
			took, err = l.MoveFile(op, w.file.name, len(w.data)/samples, 1)
		}
		if err != nil {
			return math.NaN(), err
		}
		best = least(best, float64(samples*took))
	}
	return best, nil
}

// fileEntrants returns ddt and then each library.
func (s *suite) fileEntrants(w *fileWorkload, d direction) ([]entrant, error) {
	memory, err := segment.New(w.data, len(w.data)/8, datatype.Float64)
	if err != nil {
		return nil, err
	}
	entrants := []entrant{{"ddt", timed(func() error {
		view, err := fileview.New(0, len(w.data)/w.tile.Size(), w.tile)
		switch {
		case err != nil:
			return err
		case d == pack:
			return view.Read(memory, w.file.File)
		}
		return view.Write(w.file.File, memory)
	})}}
	op := [2]mpi.Op{mpi.FileRead, mpi.FileWrite}[d]
	sampled := make([]float64, len(s.libraries))
	for i, l := range s.libraries {
		if sampled[i], err = w.sample(l, op); err != nil {
			s.progress.Printf("not timing %v: %v", l, err)
		}
	}
	for i, l := range s.libraries {
		e := entrant{name: l.String()}
		if sampled[i] <= max(float64(slowCall), hopeless*least(sampled...)) {
			e.run = func(n int) (time.Duration, error) { return l.MoveFile(op, w.file.name, len(w.data), n) }
		}
		entrants = append(entrants, e)
	}
	for _, e := range entrants {
		if e.run != nil {
			if err := w.check(d, e); err != nil {
				return nil, err
			}
		}
	}
	return entrants, nil
}

// checkNoise reports whether data is the stream of t in a noise file.
func checkNoise(data []byte, t *datatype.Type) error {
	runs, err := segment.Runs(t, 1, 0, t.Size())
	if err != nil {
		return err
	}
	var want []byte
	for r := range runs {
		want = slices.Grow(want[:0], r.Len)[:r.Len]
		if noiseAt(want, int64(r.Offset)); !bytes.HasPrefix(data, want) {
			return fmt.Errorf("the bytes of file offset %d are wrong", r.Offset)
		}
		data = data[r.Len:]
	}
	return nil
}
