//go:build !purego && !race

package arith

import (
	"math/bits"
	"unsafe"

	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/machine"
)

// castVectors is castScalars for as many whole vectors as it can take at the start
// of src. It may stop anywhere before an integer that lies outside fit.
func castVectors(dst []byte, to element.Format, src []byte, from element.Format, fit valueRange) (done int) {
	if machine.Current().Tier == machine.Go {
		return 0
	}
	count := len(src) >> bits.TrailingZeros(uint(from.Size))
	for dst = dst[:count*to.Size]; count-done >= minVectorCast; limit.Yield() {
		n := castIntegersAVX2(unsafe.Pointer(&dst[done*to.Size]), unsafe.Pointer(&src[done*from.Size]),
			min(count-done, limit.Bytes/8), to.Size, from.Size, from.Kind == element.Int, fit.bias, fit.excess)
		if done += n; n < limit.Bytes/8 {
			break
		}
	}
	return done
}

// minVectorCast is the fewest integers that the vector loop can take: two vectors of 8-byte lanes.
const minVectorCast = 8

//go:noescape
func castIntegersAVX2(dst, src unsafe.Pointer, count, dstSize, srcSize int, signed bool, bias, excess uint64) (done int)
