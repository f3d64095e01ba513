package fileview

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// BenchmarkViews times the kinds of view and of memory that the section files of
// ./bench leaves out, on a cached file of 64 MiB.
func BenchmarkViews(b *testing.B) {
	const size = 64 << 20
	strided := func(shape, strides []int) *datatype.Type {
		return must(datatype.Strided(shape, strides, datatype.Float32))
	}
	picks := rand.New(rand.NewPCG(1, 2)).Perm(size / 64)[:1<<19]
	var columns []int
	for _, p := range picks[:1000] {
		columns = append(columns, p%4096)
	}
	slices.Sort(columns)
	for _, c := range []struct {
		name string
		t    *datatype.Type
	}{
		{"tiny", parse("vector(4, 4, 16, float32)")},
		{"whole", parse("contiguous(16777216, float32)")},
		{"cyclic", parse("vector(262144, 16, 64, float32)")},
		{"rows", parse("vector(16384, 512, 1024, float32)")},
		{"records", parse("contiguous(1048576, resized(struct([3, 1], [0, 32], [float32, float32]), 0, 64))")},
		{"transposed", strided([]int{4096, 4096}, []int{1, 4096})},
		{"shard", strided([]int{256, 4096}, []int{1, 4096})},
		{"tall", strided([]int{16, 1 << 20}, []int{1, 16})},
		{"wide", strided([]int{1 << 20, 16}, []int{1, 1 << 20})},
		{"sorted", must(datatype.IndexedBlock(1, slices.Sorted(slices.Values(picks)), parse("resized(contiguous(2, float32), 0, 64)")))},
		{"unsorted", must(datatype.IndexedBlock(1, picks, parse("resized(contiguous(2, float32), 0, 64)")))},
		{"columns", must(datatype.IndexedBlock(1, slices.Compact(columns), parse("resized(vector(4096, 1, 4096, float32), 0, 4)")))},
	} {
		n := c.t.Size() / 4
		buf, f := make([]float32, n+n/16), tempFile(b, nil)
		for _, memory := range []string{"dense", "ghosted", "swapped"} {
			view, s := must(New(0, 1, c.t)), must(segment.New(buf, n, datatype.Float32))
			switch row := min(n, 256); memory {
			case "ghosted":
				s = must(segment.New(buf, 1, must(datatype.Vector(n/row, row, row+2, datatype.Float32))))
			case "swapped":
				view.Representation = datatype.External32
			}
			run := func(op string, transfer func() error) {
				b.Run(c.name+"/"+memory+"/"+op, func(b *testing.B) {
					require.NoError(b, f.Truncate(0))
					must(f.Seek(0, 0))
					for block, i := make([]byte, 1<<20), 0; i < size; i += len(block) {
						must(f.Write(block))
					}
					require.NoError(b, transfer())
					b.SetBytes(view.Size())
					b.ResetTimer()
					for range b.N {
						require.NoError(b, transfer())
					}
				})
			}
			run("read", func() error { return view.Read(s, f) })
			run("write", func() error { return view.Write(f, s) })
			if memory == "dense" {
				run("create", func() error {
					require.NoError(b, f.Truncate(0))
					return view.Write(f, s)
				})
			}
		}
	}
}
