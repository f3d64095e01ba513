// Package seeds serves fuzz targets that draw their cases from a random generator.
package seeds

import (
	"hash/fnv"
	"math/rand/v2"
	"os"
	"testing"
)

// Add gives f n random inputs of up to maxLen bytes, always the same. With
// DDT_LONG=1 in the environment, it gives ten times as many.
func Add(f *testing.F, n, maxLen int) {
	if os.Getenv("DDT_LONG") != "" {
		n *= 10
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range n {
		data := make([]byte, 1+r.IntN(maxLen))
		for i := range data {
			data[i] = byte(r.Uint32())
		}
		f.Add(data)
	}
}

// Rand returns a generator that depends on data alone.
func Rand(data []byte) *rand.Rand {
	h := fnv.New64a()
	_, _ = h.Write(data) // never fails
	return rand.New(rand.NewPCG(h.Sum64(), 0))
}
