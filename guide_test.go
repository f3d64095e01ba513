package ddt_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"unsafe"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// A vector picks a column out of a matrix.
func Example_firstVector() {
	matrix := []int32{
		11, 12, 13, 14,
		21, 22, 23, 24,
		31, 32, 33, 34,
	}
	column := datatype.Must(datatype.Vector(3, 1, 4, datatype.Int32))

	packed := make([]byte, column.Size())
	if _, err := segment.Pack(packed, matrix[1:], 1, column); err != nil {
		log.Fatal(err)
	}
	row := make([]int32, 3)
	if _, err := segment.Unpack(row, 3, datatype.Int32, packed); err != nil {
		log.Fatal(err)
	}
	fmt.Println(row)
	// Output: [12 22 32]
}

// Copies of a column that lie one element apart are the transposed matrix.
func Example_transposedCopy() {
	matrix := []int32{11, 12, 13, 14, 21, 22, 23, 24, 31, 32, 33, 34}
	column := datatype.Must(datatype.Vector(3, 1, 4, datatype.Int32))

	next := datatype.Must(datatype.Resized(column, 0, 4))
	transposed := make([]int32, 12)
	src, err1 := segment.New(matrix, 4, next)
	dst, err2 := segment.Of(transposed)
	if err := errors.Join(err1, err2); err != nil {
		log.Fatal(err)
	}
	if _, err := segment.Copy(dst, src); err != nil {
		log.Fatal(err)
	}
	fmt.Println(transposed)
	// Output: [11 21 31 12 22 32 13 23 33 14 24 34]
}

// A type has to describe the elements of its slice.
func Example_wrongElements() {
	numbers := []float64{1, 2}
	_, err := segment.New(numbers, 2, datatype.Float32)
	fmt.Println(errors.Is(err, segment.ErrElements))

	raw, err := segment.Bytes(numbers) // to reinterpret the memory on purpose
	if err == nil {
		_, err = segment.New(raw, 2, datatype.Float32)
	}
	fmt.Println(err)
	// Output:
	// true
	// <nil>
}

// Of describes a Go struct, without the fields that are tagged to be left out.
func Example_chosenFields() {
	type particle struct {
		Position [3]float32
		Force    [3]float32 `ddt:"-"`
		Kind     uint16
	}
	t := datatype.Must(datatype.Of[particle]())

	fmt.Println(t.Size(), t.Extent(), unsafe.Sizeof(particle{}))
	// Output: 14 28 28
}

// letters returns a segment over the middle of each of three rows.
func letters(rows []byte) *segment.Segment {
	t := datatype.Must(datatype.Parse("subarray([3, 6], [3, 4], [0, 1], c, byte)"))
	s, err := segment.New(rows, 1, t)
	if err != nil {
		log.Fatal(err)
	}
	return s
}

// Read packs the next chunk, and Write unpacks it.
func Example_chunks() {
	received := bytes.Repeat([]byte("_"), 18)
	src, dst := letters([]byte(".abcd..efgh..ijkl.")), letters(received)

	chunk := make([]byte, 5)
	for {
		n, err := src.Read(chunk)
		if errors.Is(err, io.EOF) {
			break
		}
		if _, err := dst.Write(chunk[:n]); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%-5s %s\n", chunk[:n], received)
	}
	// Output:
	// abcde _abcd__e__________
	// fghij _abcd__efgh__ij___
	// kl    _abcd__efgh__ijkl_
}

// ReadAt and WriteAt move fragments in any order.
func Example_fragments() {
	received := bytes.Repeat([]byte("_"), 18)
	src, dst := letters([]byte(".abcd..efgh..ijkl.")), letters(received)

	fragment := make([]byte, 5)
	for _, offset := range []int64{10, 0, 5} {
		n, err := src.ReadAt(fragment, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			log.Fatal(err)
		}
		if _, err := dst.WriteAt(fragment[:n], offset); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s\n", received)
	}
	// Output:
	// _______________kl_
	// _abcd__e_______kl_
	// _abcd__efgh__ijkl_
}

// Runs and Slices give a range of the stream as it lies in memory.
func Example_runsAndSlices() {
	t := datatype.Must(datatype.Parse("subarray([3, 6], [3, 4], [0, 1], c, byte)"))
	src := letters([]byte(".abcd..efgh..ijkl."))

	runs, err1 := segment.Runs(t, 1, 2, 9)
	pieces, err2 := src.Slices(2, 9)
	if err := errors.Join(err1, err2); err != nil {
		log.Fatal(err)
	}
	for run := range runs {
		fmt.Print(run, " ")
	}
	for piece := range pieces {
		fmt.Printf("%q", piece)
	}
	// Output: {3 2} {7 4} {13 1} "cd""efgh""i"
}

// Join makes one stream of several arrays.
func Example_joinedArrays() {
	body := letters([]byte(".abcd..efgh..ijkl."))

	header, err := segment.Of([]byte("rows:"))
	if err != nil {
		log.Fatal(err)
	}
	message, err := segment.Join(header, body)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := message.WriteTo(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output: rows:abcdefghijkl
}

// accept returns a buffer for a peer's type, filled from conn.
func accept(encoded []byte, conn io.Reader) ([]float64, error) {
	const limit = 1 << 20
	t, err := datatype.Unmarshal(encoded)
	if err != nil {
		return nil, err
	}
	for _, n := range []int{t.Size(), t.LB(), t.UB(), t.TrueLB(), t.TrueExtent()} {
		if n < -limit || n > limit {
			return nil, fmt.Errorf("%v is too large", t)
		}
	}
	if err := datatype.Match(t, 1, datatype.Float64, limit); err != nil {
		return nil, err
	}
	buf, origin, err := segment.Alloc[float64](1, t)
	if err != nil {
		return nil, err
	}
	s, err := segment.NewAt(buf, origin, 1, t)
	if err != nil {
		return nil, err
	}
	_, err = s.Fill(conn)
	return buf, err
}

// A receiver checks a type from a peer before it allocates for it.
func Example_typeFromPeer() {
	stream := make([]byte, 24)
	if _, err := segment.Pack(stream, []float64{1, 2, 3}, 3, datatype.Float64); err != nil {
		log.Fatal(err)
	}
	for _, notation := range []string{"vector(3, 1, -1, float64)", "vector(100000000, 1, 0, float64)", "int64"} {
		encoded, err := datatype.Marshal(datatype.Must(datatype.Parse(notation)))
		if err != nil {
			log.Fatal(err)
		}
		buf, err := accept(encoded, bytes.NewReader(stream))
		if errors.Is(err, datatype.ErrMismatch) {
			err = errors.New("not float64")
		}
		fmt.Println(buf, err)
	}
	// Output:
	// [3 2 1] <nil>
	// [] vector(100000000, 1, 0, float64) is too large
	// [] not float64
}
