package job

import (
	"fmt"
	"math/rand/v2"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// Ragged returns the jobs that bind rows of unequal length anew and pack them.
// Their rival is a loop of append.
func Ragged() []Job {
	return []Job{raggedRows(50), raggedRows(4000), pickedRows(50), pickedRows(4000)}
}

// rowLengths returns n lengths from 0 to 40, and their sum.
func rowLengths(n int) (lens []int, total int) {
	r := rand.New(rand.NewPCG(uint64(n), 7))
	for range n {
		length := r.IntN(41)
		lens, total = append(lens, length), total+length
	}
	return lens, total
}

// raggedRows packs a [][]float64 whose rows are allocated apart.
func raggedRows(n int) Job {
	lens, total := rowLengths(n)
	values, rows, out, s := filled[float64](total), make([][]float64, n), make([]float64, total), new(segment.Segment)
	for i, length := range lens {
		rows[i] = make([]float64, length)
		values = values[copy(rows[i], values):]
	}
	return Job{
		Name: fmt.Sprintf("ragged_%d_rows", n), Output: [][]byte{bytesOf(out)},
		Library: func() error { return read(s, bytesOf(out), segment.ResetRagged(s, rows, datatype.Float64)) },
		Hand: func() {
			packed := out[:0]
			for _, row := range rows {
				packed = append(packed, row...)
			}
		},
	}
}

// pickedRows packs a quarter of the rows of a CSR matrix, in random order.
func pickedRows(n int) Job {
	allLens, allTotal := rowLengths(4 * n)
	allStarts := make([]int, len(allLens))
	for i := 1; i < len(allLens); i++ {
		allStarts[i] = allStarts[i-1] + allLens[i-1]
	}
	starts, lens, total := make([]int, n), make([]int, n), 0
	for i, row := range picks(n, 4*n, 8) {
		starts[i], lens[i] = allStarts[row], allLens[row]
		total += lens[i]
	}
	values, out, s := filled[float64](allTotal), make([]float64, total), new(segment.Segment)
	return Job{
		Name: fmt.Sprintf("csr_%d_picked_rows", n), Output: [][]byte{bytesOf(out)},
		Library: func() error {
			return read(s, bytesOf(out), segment.ResetBlocks(s, values, starts, lens, datatype.Float64))
		},
		Hand: func() {
			packed := out[:0]
			for i, start := range starts {
				packed = append(packed, values[start:start+lens[i]]...)
			}
		},
	}
}
