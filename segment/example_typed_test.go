package segment_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"math"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

func ExampleSegment_As() {
	type reading struct {
		Sensor uint16
		Value  float32
	}
	readings := []reading{{1, 1.5}, {2, -2}}
	s, err := segment.New(readings, len(readings), datatype.Must(datatype.Of[reading]()))
	if err != nil {
		log.Fatal(err)
	}
	portable, err := s.As(datatype.External32)
	if err != nil {
		log.Fatal(err)
	}
	stream, err := io.ReadAll(portable)
	fmt.Printf("% x %v\n", stream, err)
	// Output: 00 01 3f c0 00 00 00 02 c0 00 00 00 <nil>
}

// A representation of one's own: float64 travels as float32, and all else as in
// external32.
func ExampleSegment_As_codec() {
	single, err := datatype.NewRepresentation("single", datatype.External32, datatype.Codec{
		Type: datatype.Float64,
		Size: 4,
		Encode: func(dst, src []byte) (n int, err error) {
			for ; 8*n < len(src); n++ {
				x := math.Float64frombits(binary.NativeEndian.Uint64(src[8*n:]))
				if math.Abs(x) > math.MaxFloat32 {
					return n, datatype.ErrRange
				}
				binary.BigEndian.PutUint32(dst[4*n:], math.Float32bits(float32(x)))
			}
			return n, nil
		},
		Decode: func(dst, src []byte) (n int, err error) {
			for ; 4*n < len(src); n++ {
				x := math.Float32frombits(binary.BigEndian.Uint32(src[4*n:]))
				binary.NativeEndian.PutUint64(dst[8*n:], math.Float64bits(float64(x)))
			}
			return n, nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	s, err := segment.New([]float64{1.5, -2, 1e300}, 3, datatype.Float64)
	if err != nil {
		log.Fatal(err)
	}
	c, err := s.As(single)
	if err != nil {
		log.Fatal(err)
	}

	stream, err := io.ReadAll(c)
	fmt.Printf("% x\n", stream)
	var failed *segment.ConversionError
	if errors.As(err, &failed) {
		fmt.Println("element", failed.Element, "at offset", failed.Offset, "failed:", failed.Err)
	}
	// Output:
	// 3f c0 00 00 c0 00 00 00
	// element 2 at offset 8 failed: value out of range
}

func ExampleSegment_Accumulator() {
	matrix := []int32{1, 2, 3, 4, 5, 6} // two rows of three
	column, err := segment.New(matrix, 1, datatype.Must(datatype.Vector(2, 1, 3, datatype.Int32)))
	if err != nil {
		log.Fatal(err)
	}
	sum, err := column.Accumulator(segment.Sum)
	if err != nil {
		log.Fatal(err)
	}
	err = binary.Write(sum, binary.NativeEndian, []int32{10, 20})
	fmt.Println(matrix, errors.Join(err, sum.Close()))
	// Output: [11 2 3 24 5 6] <nil>
}

func ExampleReduce() {
	type best struct {
		Value float32
		Rank  int32
	}
	pair := datatype.Must(datatype.ValueIndex(datatype.Float32, datatype.Int32))
	mine, theirs := []best{{1.5, 3}, {2, 3}}, []best{{4, 1}, {2, 1}}
	dst, errDst := segment.New(mine, 2, pair)
	src, errSrc := segment.New(theirs, 2, pair)
	if err := errors.Join(errDst, errSrc); err != nil {
		log.Fatal(err)
	}
	err := segment.Reduce(dst, src, segment.MinLoc)
	fmt.Println(mine, err)
	// Output: [{1.5 3} {2 1}] <nil>
}

func ExampleNewOp() {
	saturate, err := segment.NewOp("saturating sum", func(element *datatype.Type) func(acc, in []byte) {
		if element != datatype.Uint8 {
			return nil
		}
		return func(acc, in []byte) {
			for i := range acc {
				acc[i] += min(in[i], math.MaxUint8-acc[i])
			}
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	pixels := []uint8{100, 200}
	s, err := segment.New(pixels, 2, datatype.Uint8)
	if err != nil {
		log.Fatal(err)
	}
	a, err := s.Accumulator(saturate)
	if err != nil {
		log.Fatal(err)
	}
	_, err = a.Write([]byte{100, 100})
	fmt.Printf("%d %v\n", pixels, err)
	// Output: [200 255] <nil>
}

func ExampleStretches() {
	type particle struct {
		ID       int32
		Position [3]float32
	}
	t := datatype.Must(datatype.Of[particle]())
	stretches, err := segment.Stretches(t, 3, t.Size(), 3*t.Size()) // from the second of three on
	if err != nil {
		log.Fatal(err)
	}
	for s := range stretches {
		fmt.Println(s.Count, s.Type, "at", s.Offset, "from ordinal", s.Ordinal)
	}
	// Output:
	// 1 int32 at 16 from ordinal 1
	// 3 float32 at 20 from ordinal 3
	// 1 int32 at 32 from ordinal 2
	// 3 float32 at 36 from ordinal 6
}

// Gradients travel as bfloat16, in half the bytes, and are summed in float32.
func ExampleConverter_Accumulator() {
	gradients, totals := []float32{0.5, -1.25, 3}, []float32{1000, 1000, 1000}
	from, errFrom := segment.New(gradients, 3, datatype.Float32)
	to, errTo := segment.New(totals, 3, datatype.Float32)

	half, errCast := datatype.Native.Cast(datatype.Float32, datatype.BFloat16)
	sent, errSent := from.As(half)
	received, errReceived := to.As(half)
	sum, err := received.Accumulator(segment.Sum)
	if err := errors.Join(errFrom, errTo, errCast, errSent, errReceived, err); err != nil {
		log.Fatal(err)
	}
	n, err := sum.Fill(sent) // or any reader of what sent.WriteTo wrote
	fmt.Println(n, totals, err)
	// Output: 6 [1000.5 998.75 1003] <nil>
}

// One accumulator serves any number of messages, and of segments.
func ExampleAccumulator_Reset() {
	even, odd := []uint8{0, 0}, []uint8{0, 0}
	var s segment.Segment
	sum, err := s.Accumulator(segment.Sum)
	for step := range uint8(4) {
		totals := [][]uint8{even, odd}[step%2]
		err = errors.Join(err, segment.Reset(&s, totals, 0, 2, datatype.Uint8), sum.Reset(&s))
		_, errWrite := sum.Write([]byte{step, 10})
		err = errors.Join(err, errWrite)
	}
	fmt.Printf("%d %d %v\n", even, odd, err)
	// Output: [2 20] [4 20] <nil>
}
