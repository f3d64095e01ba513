package ddt_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"testing"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/segment"
)

// A header goes before each message.
type header struct {
	Size      int64
	Signature uint64
}

func send(conn io.Writer, s *segment.Segment) error {
	if err := binary.Write(conn, binary.BigEndian, header{s.Size(), s.Signature()}); err != nil {
		return err
	}
	if _, err := s.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err := s.WriteTo(conn)
	return err
}

// receive stores the next message at the start of s, and returns its size.
func receive(conn io.Reader, s *segment.Segment) (int64, error) {
	var h header
	if err := binary.Read(conn, binary.BigEndian, &h); err != nil {
		return 0, err
	}
	message, err := s.Section(0, h.Size) // fails if the message is too long
	if err != nil {
		return 0, err
	}
	if message.Signature() != h.Signature {
		return 0, datatype.ErrMismatch
	}
	return message.Fill(conn)
}

// A message may be shorter than its buffer, but must have the same basic types.
func Example_messageLayer() {
	buffer := make([]float64, 4)
	short, err1 := segment.Of([]float64{1, 2})
	wrong, err2 := segment.Of([]int64{3, 4})
	dst, err3 := segment.Of(buffer)
	var conn bytes.Buffer
	if err := errors.Join(err1, err2, err3, send(&conn, short), send(&conn, wrong)); err != nil {
		log.Fatal(err)
	}
	for range 2 {
		n, err := receive(&conn, dst)
		fmt.Println(n, buffer, err)
	}
	// Output:
	// 16 [1 2 0 0] <nil>
	// 0 [1 2 0 0] type signatures differ
}

func FuzzMessageLayer(f *testing.F) {
	f.Add([]byte("any bytes make a message"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := fuzz.Check(data, func(dst, src *segment.Segment) error {
			var conn bytes.Buffer
			if err := send(&conn, src); err != nil {
				return err
			}
			_, err := receive(&conn, dst)
			return err
		}); err != nil {
			t.Fatal(err)
		}
	})
}

const side = 512

// squares returns a matrix whose cells count up, and an empty one.
func squares() (matrix, transposed []float32) {
	matrix, transposed = make([]float32, side*side), make([]float32, side*side)
	for i := range matrix {
		matrix[i] = float32(i)
	}
	return matrix, transposed
}

// Tile lets a transpose move fast through a buffer of a fixed size.
func Example_fixedChunks() {
	matrix, transposed := squares()

	const slotSize = 64 << 10
	array := datatype.Array([]int{side, side}, datatype.RowMajor, datatype.Float32)
	byColumns, byRows := datatype.Must(array.Permute(1, 0).Type()), datatype.Must(array.Type())
	sendType, recvType, err := datatype.Tile(byColumns, byRows, slotSize) // both ends make this call
	if err != nil {
		log.Fatal(err)
	}
	src, err1 := segment.New(matrix, 1, sendType)
	dst, err2 := segment.New(transposed, 1, recvType)
	if err := errors.Join(err1, err2); err != nil {
		log.Fatal(err)
	}
	slot := make([]byte, slotSize)
	for n, _ := src.Read(slot); n > 0; n, _ = src.Read(slot) {
		if _, err := dst.Write(slot[:n]); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(transposed[:3])
	// Output: [0 512 1024]
}

// With bufio, small frames are cut from large chunks.
func Example_standardOrder() {
	matrix, transposed := squares()
	array := datatype.Array([]int{side, side}, datatype.RowMajor, datatype.Float32)
	src, err1 := segment.New(matrix, 1, datatype.Must(array.Permute(1, 0).Type()))
	dst, err2 := segment.Of(transposed)
	if err := errors.Join(err1, err2); err != nil {
		log.Fatal(err)
	}

	packer := bufio.NewReaderSize(src, src.ChunkSize())   // at the sender
	unpacker := bufio.NewWriterSize(dst, dst.ChunkSize()) // at the receiver
	frame := make([]byte, 1448)
	for n, _ := packer.Read(frame); n > 0; n, _ = packer.Read(frame) {
		if _, err := unpacker.Write(frame[:n]); err != nil {
			log.Fatal(err)
		}
	}
	if err := unpacker.Flush(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(transposed[:3], transposed[side*side-1])
	// Output: [0 512 1024] 262143
}
