package plan

import (
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/machine"
)

// A cost is a time, in units of which one move takes moveCost. Check the costs by
// specfem_mt and particle_fields, where a shuffle and plain moves are about level.
const (
	moveCost        = 4
	maskedMoveCost  = 5
	storeCost       = 2
	maskedStoreCost = 4
	// shuffleRowCost is what a row of a shuffle costs beside its vectors, since its
	// ends are moved singly. Check by channels_of_packets.
	shuffleRowCost = 48
)

// Shuffles.
const (
	// A group has at most maxShuffleBytes bytes, and a record at most maxShuffleRuns
	// runs. Beyond those, the windows take more cache than the data. Check both by
	// struct_of_vector.
	maxShuffleBytes, maxShuffleRuns = 1024, 128
	// maxExactVectors is the longest period, in vectors, that is taken whole so that its
	// stores can be aligned. A longer one is cut, and its last vector overlaps. Check by
	// rgba_to_rgb and odd_7_of_13.
	maxExactVectors = 4
	// minAlignedWindows is the fewest windows in a call that pay for finding an aligned
	// start. Check by every_other, sections whole and fragments.
	minAlignedWindows = 256
	// minRowGroups is the fewest groups that make the inner loop of a shuffle. Check by
	// channels_of_packets.
	minRowGroups = 4
	// maxChannels is the most planes of an image that a pattern has room for. Check by
	// planar_to_rgb.
	maxChannels = 7
)

// blockCost returns the cost of copying one block of size bytes inside a loop.
func blockCost(m *machine.Machine, size int) int {
	if size <= m.Vector && blockTier(m, size) == machine.AVX512 {
		return maskedMoveCost
	}
	return moveCost * kernel.CountMoves(size)
}

// shufflePays reports whether a shuffle of the given cost beats the given number of
// moves. It has to win by a fifth, since its wider loads straddle more cache lines.
func shufflePays(cost, moves int) bool { return 5*cost <= 4*moveCost*moves }

// rowPays reports whether pat beats plain moves on a row of count records, which take
// the given number of moves each. A short row repeats much of its last group, and its
// slack is moved singly.
func (pat *pattern) rowPays(count, moves int) bool {
	count = min(count, limit.Moves)
	return ceilDiv(count-pat.slack, pat.group)*pat.cost+pat.slack*(moves*moveCost+shuffleRowCost) < count*moves*moveCost
}
