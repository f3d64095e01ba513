package segment_test

import (
	"bytes"
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/segment"
)

// Two goroutines own alternate bytes of one array, and each keeps unpacking new
// values and reading them back. A kernel that rewrote a gap with the value it
// had loaded would now and then undo the other's store. Under -race, any store
// to a gap is reported at once.
func TestGapsBelongToOthers(t *testing.T) {
	rounds := 3000
	if testing.Short() {
		rounds = 100
	}
	onEachTier(t, func(t *testing.T) {
		for _, c := range []struct {
			count    int
			notation string
			shift    int // that puts a second copy into the gaps of the first
		}{
			{1, "vector(500, 1, 2, byte)", 1},
			{1, "vector(200, 3, -6, byte)", 3},
			{1, "vector(90, 4, 8, byte)", 4},
			{1, "vector(40, 23, 46, byte)", 23},
			{1, "vector(20, 45, 90, byte)", 45},
			{1, "vector(5, 201, 402, byte)", 201},
			{3, "resized(hindexed_block(7, [28, 0, 70, 14, 140], byte), 0, 154)", 7},
			{1, "hindexed([1, 5, 3, 6, 2, 6, 4, 1, 2], [0, 12, 24, 36, 48, 60, 84, 96, 108], byte)", 6},
			{50, "resized(hindexed([1, 3, 2], [0, 6, 12], byte), 0, 18)", 3},
			{17, "resized(vector(19, 1, 34, float32), 0, 4)", 68},
			{70, "resized(vector(3, 1, 140, byte), 0, 1)", 70},
		} {
			m := newMessage(t, c.count, c.notation)
			mem := make([]byte, len(m.mem)+c.shift)
			var wg sync.WaitGroup
			for _, mine := range [][]byte{mem, mem[c.shift:]} {
				s := m.over(t, mine)
				wg.Add(1)
				go func() {
					defer wg.Done()
					for round := range rounds {
						assert.NoError(t, errOf(s.WriteAt(bytes.Repeat([]byte{byte(round)}, len(m.stream)), 0)))
						for _, at := range m.offsets {
							if mine[at] != byte(round) {
								t.Errorf("%s: lost a store to byte %d", c.notation, at)
								return
							}
						}
					}
				}()
			}
			wg.Wait()
		}
	})
}

func TestDisjointRangesInParallel(t *testing.T) {
	onEachTier(t, func(t *testing.T) {
		for _, c := range shapes {
			m := newMessage(t, c.count, c.notation)
			mem, stream := make([]byte, len(m.mem)), make([]byte, len(m.stream))
			from, to := m.over(t, m.mem), m.over(t, mem)
			var wg sync.WaitGroup
			for at := 0; at < len(stream); at += 101 {
				wg.Add(1)
				go func() {
					defer wg.Done()
					p := stream[at:min(at+101, len(stream))]
					assert.NoError(t, errOf(from.ReadAt(p, int64(at))))
					assert.NoError(t, errOf(to.WriteAt(p, int64(at))))
				}()
			}
			wg.Wait()
			require.Equal(t, m.stream, stream, c.notation)
			require.Equal(t, m.unpacked(len(stream)), mem, c.notation)
		}
	})
}

func TestCopyWithinOneArray(t *testing.T) {
	onEachTier(t, func(t *testing.T) {
		for _, c := range []struct {
			first, second string
			shift         int // that puts the second into the gaps of the first
		}{
			{"vector(9, 1, 2, byte)", "vector(9, 1, 2, byte)", 1},
			{"vector(500, 1, 2, byte)", "vector(500, 1, -2, byte)", 1},
			{"vector(200, 3, 6, byte)", "vector(600, 1, 6, byte)", 4},
			{"vector(7000, 45, 90, byte)", "vector(7000, 45, -90, byte)", 45}, // more than is staged at once
			{"vector(3, 5000, 10000, byte)", "hvector(3, 1, 10000, vector(1250, 3, 4, byte))", 5000},
			{"contiguous(300, byte)", "hvector(2, 1, 600, vector(150, 1, 2, byte))", -300},
			{"hvector(17, 1, 4, vector(19, 1, 34, float32))", "vector(19, 17, 34, float32)", 68},
			{"subarray([6, 7, 8], [4, 5, 1], [1, 1, 0], c, float64)", "subarray([6, 7, 8], [4, 5, 1], [1, 1, 0], c, float64)", 48}, // two faces
			{"hvector(9, 1, 8, vector(5, 1, 40, float64))", "hvector(9, 1, 8, vector(5, 1, -40, float64))", 80},
		} {
			a, b := newMessage(t, 1, c.first), newMessage(t, 1, c.second)
			for _, way := range [][2]*message{{a, b}, {b, a}} {
				from, to := way[0], way[1]
				starts := map[*message]int{a: max(-c.shift, 0), b: max(c.shift, 0)}
				src, dst := starts[from], starts[to]
				mem := randomBytes(max(src+len(from.mem), dst+len(to.mem)))
				want, size := bytes.Clone(mem), min(len(from.stream), len(to.stream))
				for i, at := range to.offsets[:size] {
					want[dst+at] = mem[src+from.offsets[i]]
				}
				n, err := segment.Copy(to.over(t, mem[dst:]), from.over(t, mem[src:]))
				require.Equal(t, size < len(from.stream), errors.Is(err, segment.ErrTruncated), err)
				require.EqualValues(t, size, n)
				require.True(t, bytes.Equal(want, mem), "%v from %v", to.typ, from.typ)
			}
		}
	})
}
