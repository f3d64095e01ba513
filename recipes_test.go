package ddt_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"unsafe"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// A subarray cuts a rectangle out of an image.
func Example_rectangle() {
	image := []byte("abcde" + "fghij" + "klmno" + "pqrst")
	sizes, subsizes, starts := []int{4, 5}, []int{2, 3}, []int{1, 2}
	rectangle := datatype.Must(datatype.Subarray(sizes, subsizes, starts, datatype.RowMajor, datatype.Byte))

	packed := make([]byte, rectangle.Size())
	if _, err := segment.Pack(packed, image, 1, rectangle); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", packed)
	// Output: hijmno
}

// A darray deals a matrix out to a grid of processes.
func Example_scatter() {
	matrix := []byte("abcdef" + "ghijkl" + "mnopqr" + "stuvwx")
	dims := []datatype.Dim{
		{Size: 4, Dist: datatype.Block, Procs: 2},
		{Size: 6, Dist: datatype.Cyclic, BlockLen: 2, Procs: 2},
	}
	for rank := range 4 {
		share := datatype.Must(datatype.Darray(4, rank, dims, datatype.RowMajor, datatype.Byte))
		local := make([]byte, share.Size())
		if _, err := segment.Pack(local, matrix, 1, share); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s ", local)
	}
	// Output: abefghkl cdij mnqrstwx opuv
}

// A struct takes fields at any offsets, in any order.
func Example_fieldsByOffset() {
	type account struct {
		Code    [4]byte
		Flag    byte
		Balance int64
	}
	var a account
	fields := datatype.Must(datatype.Struct(
		datatype.Field{Count: 1, Offset: int(unsafe.Offsetof(a.Flag)), Type: datatype.Byte},
		datatype.Field{Count: 2, Offset: int(unsafe.Offsetof(a.Code)), Type: datatype.Byte},
	))
	record := datatype.Must(datatype.Resized(fields, 0, int(unsafe.Sizeof(a))))

	accounts := []account{{[4]byte([]byte("DE01")), '+', 70}, {[4]byte([]byte("FR02")), '-', 5}}
	packed := make([]byte, len(accounts)*record.Size())
	if _, err := segment.Pack(packed, accounts, len(accounts), record); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", packed)
	// Output: +DE-FR
}

// Two segments serve every halo of two arrays that change places.
func Example_periodicHalo() {
	const rows, columns = 2, 1 + 4 + 1 // a ghost at each end of a row
	grid := datatype.Array([]int{rows, columns}, datatype.RowMajor, datatype.Float64)
	column := func(x int) *datatype.Type { return datatype.Must(grid.Index(1, x).Type()) }
	halos := []struct{ edge, ghost *datatype.Type }{{column(columns - 2), column(0)}, {column(1), column(columns - 1)}}

	now, next := make([]float64, rows*columns), make([]float64, rows*columns)
	now[1], now[columns+4] = 8, 4
	var edge, ghost segment.Segment
	for range 2 {
		for _, h := range halos {
			if err := errors.Join(segment.Reset(&edge, now, 0, 1, h.edge), segment.Reset(&ghost, now, 0, 1, h.ghost)); err != nil {
				log.Fatal(err)
			}
			if _, err := segment.Copy(&ghost, &edge); err != nil {
				log.Fatal(err)
			}
		}
		for y := range rows {
			for i := y*columns + 1; i < (y+1)*columns-1; i++ {
				next[i] = (now[i-1] + now[i+1]) / 2
			}
		}
		now, next = next, now
	}
	fmt.Println(now[1:5], now[columns+1:][:4])
	// Output: [4 0 4 0] [0 2 0 2]
}

// A permuted view turns interleaved channels into planes.
func Example_permutedTensor() {
	const batch, height, width, channels = 1, 2, 2, 3
	nhwc := []float32{10, 20, 30, 11, 21, 31, 12, 22, 32, 13, 23, 33}
	nchw := make([]float32, len(nhwc))

	tensor := datatype.Array([]int{batch, height, width, channels}, datatype.RowMajor, datatype.Float32)
	src, err1 := segment.New(nhwc, 1, datatype.Must(tensor.Permute(0, 3, 1, 2).Type()))
	dst, err2 := segment.Of(nchw)
	if err := errors.Join(err1, err2); err != nil {
		log.Fatal(err)
	}
	if _, err := segment.Copy(dst, src); err != nil {
		log.Fatal(err)
	}
	fmt.Println(nchw)
	// Output: [10 11 12 13 20 21 22 23 30 31 32 33]
}

// External32 reads and writes packed big-endian records.
func Example_bigEndianFile() {
	file := bytes.NewReader([]byte("\x00\x07\x3f\xc0\x00\x00\xff" + "\x01\x00\xc1\x20\x00\x00\x02"))
	type sample struct {
		Station uint16
		Value   float32
		Quality int8
	}
	samples := make([]sample, 2)
	s, err := segment.Of(samples)
	if err != nil {
		log.Fatal(err)
	}
	records, err := s.As(datatype.External32)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := records.Fill(file); err != nil {
		log.Fatal(err)
	}
	fmt.Println(samples, records.Size())
	// Output: [{7 1.5 -1} {256 -10 2}] 14
}

// Particles that an index list picks go from structs into columns.
func Example_particles() {
	type particle struct {
		Name string
		ID   int32
		Mass float64
	}
	record := datatype.Must(datatype.FieldsOf[particle]("ID", "Mass"))
	particles := []particle{{"electron", 11, 0.5}, {"muon", 13, 106}, {"tau", 15, 1777}}
	ids, masses := make([]int32, 3), make([]float64, 3)

	var src, id, mass, dst segment.Segment
	for _, leaving := range [][]int{{2, 0}, {1}} {
		n := len(leaving)
		if err := errors.Join(
			segment.ResetIndexed(&src, particles, leaving, record),
			segment.Reset(&id, ids, 0, n, datatype.Int32),
			segment.Reset(&mass, masses, 0, n, datatype.Float64),
			segment.ResetZip(&dst, &id, &mass),
		); err != nil {
			log.Fatal(err)
		}
		if _, err := segment.Copy(&dst, &src); err != nil {
			log.Fatal(err)
		}
		fmt.Println(ids[:n], masses[:n])
	}
	// Output:
	// [15 11] [1777 0.5]
	// [13] [106]
}

// Blocks pick rows out of a sparse matrix.
func Example_sparseRows() {
	rowStart := []int32{0, 2, 2, 5, 6} // row r is entries rowStart[r] to rowStart[r+1]
	columns := []int32{0, 3, 0, 1, 2, 3}
	values := []float64{1, 2, 3, 4, 5, 6}

	var starts, lens []int32
	for _, r := range []int{2, 0} {
		starts, lens = append(starts, rowStart[r]), append(lens, rowStart[r+1]-rowStart[r])
	}
	var pickedColumns, pickedValues, message segment.Segment
	if err := errors.Join(
		segment.ResetBlocks(&pickedColumns, columns, starts, lens, datatype.Int32),
		segment.ResetBlocks(&pickedValues, values, starts, lens, datatype.Float64),
		segment.ResetZip(&message, &pickedColumns, &pickedValues),
	); err != nil {
		log.Fatal(err)
	}

	type entry struct {
		Column int32
		Value  float64
	}
	entries := make([]entry, 5)
	dst, err := segment.Of(entries)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := segment.Copy(dst, &message); err != nil {
		log.Fatal(err)
	}
	fmt.Println(entries)
	// Output: [{0 3} {1 4} {2 5} {0 1} {3 2}]
}

// general is a matrix as gonum's blas64.General has it.
type general struct {
	Rows, Cols, Stride int
	Data               []float64
}

func bindMatrix(m general) (*segment.Segment, error) {
	t, err := datatype.Strided([]int{m.Rows, m.Cols}, []int{m.Stride, 1}, datatype.Float64)
	if err != nil {
		return nil, err
	}
	return segment.New(m.Data, 1, t)
}

// Strided describes a sub-matrix that another library has cut out.
func Example_stridedMatrix() {
	whole := []float64{11, 12, 13, 21, 22, 23, 31, 32, 33}
	corner := general{Rows: 2, Cols: 2, Stride: 3, Data: whole[4:]}
	dense := general{Rows: 2, Cols: 2, Stride: 2, Data: make([]float64, 4)}
	src, err1 := bindMatrix(corner)
	dst, err2 := bindMatrix(dense)
	if err := errors.Join(err1, err2); err != nil {
		log.Fatal(err)
	}
	if _, err := segment.Copy(dst, src); err != nil {
		log.Fatal(err)
	}
	fmt.Println(dense.Data)
	// Output: [22 23 32 33]
}

// A zip interleaves copies, so each element has to be a copy of its own.
func Example_interleavedPlanes() {
	u, v := []byte("ab..cd.."), []byte("AB..CD..") // two rows of two samples, four bytes apart
	plane := datatype.Must(datatype.Vector(2, 2, 4, datatype.Byte))

	var a, b, uv segment.Segment
	if err := errors.Join(segment.Reset(&a, u, 0, 1, plane), segment.Reset(&b, v, 0, 1, plane), segment.ResetZip(&uv, &a, &b)); err != nil {
		log.Fatal(err)
	}
	printStream(&uv) // one copy of each plane

	rowsOf := func(plane []byte) [][]byte { return [][]byte{plane[0:], plane[4:]} }
	if err := errors.Join(
		segment.ResetRows(&a, rowsOf(u), 2, datatype.Byte),
		segment.ResetRows(&b, rowsOf(v), 2, datatype.Byte),
		segment.ResetZip(&uv, &a, &b),
	); err != nil {
		log.Fatal(err)
	}
	printStream(&uv) // four copies of a byte from each
	// Output:
	// abcdABCD
	// aAbBcCdD
}

func printStream(s *segment.Segment) {
	stream, err := io.ReadAll(s)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", stream)
}
