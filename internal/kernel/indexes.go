package kernel

import (
	"math"
	"unsafe"

	"github.com/ddt/ddt/internal/machine"
)

// An Index is an integer of any type.
type Index interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// vectorIndexes is how many indexes the assembly takes at a time. It leaves the rest to Go.
const vectorIndexes = 16

// Offsets sets offsets[i] to (indexes[i] - lowest) * extent. It stops at the first index
// outside [lowest, lowest+last], and returns how many it has done. It uses the very value
// that it has checked, even if another goroutine changes the indexes.
func Offsets[I Index](t machine.Tier, offsets []int, indexes []I, lowest, last uint64, extent int) int {
	// The vectors multiply 32 bits by 32. They extend an index by its sign, so they
	// stop at a large unsigned index, and leave it to the loops below.
	i, size := 0, int(unsafe.Sizeof(indexes[0]))
	offsets = offsets[:len(indexes)]
	if len(indexes) >= vectorIndexes && size >= 4 && last|uint64(extent) <= math.MaxUint32 && (^I(0) < 0 || lowest <= math.MaxInt32) {
		i = vectorOffsets(t, offsets, unsafe.Pointer(&indexes[0]), size, lowest, last, extent)
	}
	for ; i < len(indexes)-3; i += 4 {
		in, out := (*[4]I)(indexes[i:]), (*[4]int)(offsets[i:])
		a, b, c, d := uint64(in[0])-lowest, uint64(in[1])-lowest, uint64(in[2])-lowest, uint64(in[3])-lowest
		if a > last || b > last || c > last || d > last {
			break
		}
		out[0], out[1], out[2], out[3] = int(a)*extent, int(b)*extent, int(c)*extent, int(d)*extent
	}
	for ; i < len(indexes) && uint64(indexes[i])-lowest <= last; i++ {
		offsets[i] = int(uint64(indexes[i])-lowest) * extent
	}
	return i
}
