package main

import "github.com/ddt/ddt/datatype"

// A message goes from one array of E to another. Its two functions say, with no
// help from datatypes, what the arrays hold.
type message[E comparable] struct {
	name     string
	length   int            // of both arrays
	from, to *datatype.Type // where the data lies in each
	value    func(i int) E  // the sender's element i
	blank    E              // each element of the receiver beforehand
	want     func(i int) E  // the receiver's element i afterwards
}

// faces is the six faces, without their edges, of an n×n×n grid.
func faces(n int) message[float64] {
	var six []datatype.Field
	for axis := range 3 {
		for _, side := range []int{0, n - 1} {
			subsizes, starts := []int{n - 2, n - 2, n - 2}, []int{1, 1, 1}
			subsizes[axis], starts[axis] = 1, side
			face := datatype.Must(datatype.Subarray([]int{n, n, n}, subsizes, starts, datatype.RowMajor, datatype.Float64))
			six = append(six, datatype.Field{Count: 1, Type: face})
		}
	}
	t := datatype.Must(datatype.Struct(six...))

	outer := make([]int, n)
	outer[0], outer[n-1] = 1, 1
	return message[float64]{
		name: "grid faces", length: n * n * n, from: t, to: t, blank: -1,
		value: func(i int) float64 { return float64(i) },
		want: func(i int) float64 {
			if outer[i/n/n]+outer[i/n%n]+outer[i%n] == 1 {
				return float64(i)
			}
			return -1
		},
	}
}

type particle struct {
	position, velocity [3]float64
	id, cell           int32
}

// fields is the position and id of each of n particles.
func fields(n int) message[particle] {
	chosen := datatype.Must(datatype.FieldsOf[particle]("position", "id"))
	t := datatype.Must(datatype.Contiguous(n, chosen))

	blank := particle{[3]float64{-1, -1, -1}, [3]float64{-1, -1, -1}, -1, -1}
	value := func(i int) particle {
		x := float64(i)
		return particle{[3]float64{x, x + 0.25, x + 0.5}, [3]float64{1, 2, 3}, int32(i), 4}
	}
	return message[particle]{
		name: "struct fields", length: n, from: t, to: t, blank: blank, value: value,
		want: func(i int) particle { return particle{value(i).position, blank.velocity, value(i).id, blank.cell} },
	}
}

// transpose is an n×n matrix, sent column by column and received row by row.
func transpose(n int) message[float64] {
	return message[float64]{
		name: "transpose", length: n * n, blank: -1,
		from:  datatype.Must(datatype.Array([]int{n, n}, datatype.RowMajor, datatype.Float64).Permute().Type()),
		to:    datatype.Must(datatype.Contiguous(n*n, datatype.Float64)),
		value: func(i int) float64 { return float64(i) },
		want:  func(i int) float64 { return float64(i%n*n + i/n) },
	}
}
