package ddt_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"runtime"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// partOf returns part k of n nearly equal parts of s, cut between elements.
func partOf(s *segment.Segment, k, n int) (*segment.Segment, error) {
	first, _ := s.Boundaries(s.Size() * int64(k) / int64(n))
	end, _ := s.Boundaries(s.Size() * int64(k+1) / int64(n))
	return s.Section(first, end)
}

// copyOnAllCores is segment.Copy for two segments of the same size that share no memory.
func copyOnAllCores(dst, src *segment.Segment) (err error) {
	cores := runtime.GOMAXPROCS(0)
	results := make(chan error)
	for k := range cores {
		go func() {
			to, err1 := partOf(dst, k, cores)
			from, err2 := partOf(src, k, cores)
			_, err := segment.Copy(to, from)
			results <- errors.Join(err1, err2, err)
		}()
	}
	for range cores {
		err = errors.Join(err, <-results)
	}
	return err
}

// Sections divide a copy among goroutines.
func Example_copyOnAllCores() {
	matrix, transposed := squares()
	array := datatype.Array([]int{side, side}, datatype.RowMajor, datatype.Float32)
	src, err1 := segment.New(matrix, 1, datatype.Must(array.Permute(1, 0).Type()))
	dst, err2 := segment.Of(transposed)
	if err := errors.Join(err1, err2, copyOnAllCores(dst, src)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(transposed[:3], transposed[side*side-2:])
	// Output: [0 512 1024] [261631 262143]
}

// allreduce sums the float32 gradients of all ranks, and leaves the sum with each.
func allreduce(gradients *segment.Segment, rank, ranks int, next chan<- []byte, previous <-chan []byte) error {
	half, err := datatype.Native.Cast(datatype.Float32, datatype.BFloat16)
	if err != nil {
		return err
	}
	part := func(k int) (*segment.Converter, error) {
		s, err := partOf(gradients, (k+2*ranks)%ranks, ranks)
		if err != nil {
			return nil, err
		}
		return s.As(half)
	}
	for step := range 2 * (ranks - 1) {
		out, err1 := part(rank - step)
		in, err2 := part(rank - step - 1)
		sum, err3 := in.Accumulator(segment.Sum)
		message, err4 := io.ReadAll(out)
		if err := errors.Join(err1, err2, err3, err4); err != nil {
			return err
		}
		next <- message
		if step < ranks-1 { // the first round sums each part
			_, err = sum.Write(<-previous)
		} else { // the second hands the sums out
			_, err1 = in.Write(<-previous)
			_, err2 = out.WriteAt(message, 0) // the sender keeps the same rounded values
			err = errors.Join(err1, err2)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A ring sums several tensors as one message, with bfloat16 on the wire.
func Example_ringAllreduce() {
	const ranks = 3
	var links [ranks]chan []byte
	var weights, biases [ranks][]float32
	for rank := range ranks {
		x := float32(rank + 1)
		links[rank], weights[rank], biases[rank] = make(chan []byte, 1), []float32{x, 2 * x, 3 * x, 256}, []float32{-x}
	}
	weights[0][3]++ // 769 has no bfloat16
	results := make(chan error)
	for rank := range ranks {
		go func() {
			w, err1 := segment.Of(weights[rank])
			b, err2 := segment.Of(biases[rank])
			gradients, err3 := segment.Join(w, b)
			results <- errors.Join(err1, err2, err3, allreduce(gradients, rank, ranks, links[(rank+1)%ranks], links[rank]))
		}()
	}
	for range ranks {
		if err := <-results; err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(weights, biases)
	// Output: [[6 12 18 768] [6 12 18 768] [6 12 18 768]] [[-6] [-6] [-6]]
}
