package datatype

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// BenchmarkList makes a type of random indexes and drops it, with and without a
// commit.
func BenchmarkList(b *testing.B) {
	for _, n := range []int{30, 1000, 10_000} {
		displs := rand.New(rand.NewPCG(1, 2)).Perm(8 * n)[:n]
		for _, step := range []string{"make", "commit"} {
			b.Run(fmt.Sprint(step, "/", n), func(b *testing.B) {
				b.ReportAllocs()
				for range b.N {
					if t := Must(IndexedBlock(3, displs, Float64)); step == "commit" {
						t.Commit()
					}
				}
			})
		}
	}
}

func BenchmarkBuild(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 0))
	blockLens, displs := make([]int, 1e6), make([]int, 1e6)
	for i := range displs {
		blockLens[i], displs[i] = 1+r.IntN(4), 8*i+r.IntN(4)
	}
	for _, c := range []struct {
		name  string
		build func() (*Type, error)
	}{
		{"vector", func() (*Type, error) { return Vector(1000, 2, 16, Float64) }},
		{"subarray", func() (*Type, error) {
			return Subarray([]int{64, 64, 64}, []int{32, 32, 32}, []int{1, 2, 3}, RowMajor, Float64)
		}},
		{"indexed", func() (*Type, error) { return Indexed(blockLens, displs, Float64) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for range b.N {
				Must(c.build())
			}
		})
		b.Run(c.name+"+commit", func(b *testing.B) {
			b.ReportAllocs()
			for range b.N {
				Must(c.build()).Commit()
			}
		})
	}
}
