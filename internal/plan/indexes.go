package plan

import (
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/machine"
)

// Offsets is [kernel.Offsets] for a list of any length.
func Offsets[I kernel.Index](offsets []int, indexes []I, lowest, last uint64, extent int) (done int) {
	for tier := machine.Current().Tier; done < len(indexes); {
		end := min(done+maxCallBytes/8, len(indexes))
		if done += kernel.Offsets(tier, offsets[done:end], indexes[done:end], lowest, last, extent); done < end {
			break
		}
	}
	return done
}
