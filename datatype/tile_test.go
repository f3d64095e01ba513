package datatype

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Package fuzz checks that tiled types move the same bytes as plain ones.

func TestTileDoesNotDependOnTheSpelling(t *testing.T) {
	const column, row = "resized(vector(12, 1, 6, int32), 0, 4)", "contiguous(12, int32)"
	want := [2][]int{}
	for _, send := range []string{
		"view([12, 6], c, [], [1, 0], int32)",
		"view([6, 12], fortran, [], [], int32)",
		"hvector(6, 1, 4, hvector(12, 1, 24, int32))",
		"hvector(3, 2, 8, " + column + ")",
		"dup(contiguous(6, " + column + "))",
		"indexed([1, 0, 5], [0, 9, 1], " + column + ")",
		"struct([4, 2], [0, 16], [" + column + ", " + column + "])",
		"struct([3, 9, 5], [0, 72, 4], [resized(int32, 0, 24), resized(int32, 0, 24), " + column + "])",
		"contiguous(6, resized(indexed_block(1, [0, 6, 12, 18, 24, 30, 36, 42, 48, 54, 60, 66], int32), 0, 4))",
		"hvector(6, 1, 4, darray(6, 0, [72], [cyclic], [default], [6], c, int32))",
		"hvector(6, 1, 4, subarray([12, 6], [12, 1], [0, 0], c, int32))",
	} {
		for _, recv := range []string{
			"contiguous(72, int32)", "vector(6, 1, 1, " + row + ")", "indexed([5, 60, 7], [0, 5, 65], int32)",
			"struct([1, 60], [0, 48], [" + row + ", int32])", "contiguous(288, byte)",
		} {
			plain := parsed(t, send)
			tiledSend, tiledRecv, err := Tile(plain, parsed(t, recv), 64)
			require.NoError(t, err)
			require.NotSame(t, plain, tiledSend, "%s to %s", send, recv)
			if want[0] == nil {
				want = [2][]int{displacements(tiledSend), displacements(tiledRecv)}
			}
			assert.Equal(t, want[0], displacements(tiledSend), "%s to %s", send, recv)
			if !holdsOnlyBytes(tiledRecv) {
				assert.Equal(t, want[1], displacements(tiledRecv), "%s to %s", send, recv)
			}
		}
	}
}

func TestTileReturnsItsArguments(t *testing.T) {
	const transpose, dense = "view([60, 60], c, [], [1, 0], int32)", "contiguous(3600, int32)"
	for why, c := range map[string]struct {
		send, recv string
		chunk      int
	}{
		"one chunk holds it":       {transpose, dense, 14400},
		"a chunk holds one item":   {transpose, dense, 7},
		"no data":                  {"contiguous(0, int32)", "contiguous(0, int32)", 1},
		"the orders agree":         {"vector(60, 60, 70, int32)", dense, 1024},
		"the runs are long":        {"view([60, 60, 512], c, [], [1, 0, 2], int32)", "contiguous(1843200, int32)", 1 << 20},
		"an irregular list":        {"hindexed_block(1, [0, 8, 4], vector(1200, 1, 3, int32))", dense, 1024},
		"no common axes":           {transpose, "vector(40, 90, 91, int32)", 1024},
		"the receiver is longer":   {transpose, "contiguous(3601, int32)", 1024},
		"the receiver may overlap": {transpose, "vector(60, 60, 59, int32)", 1024},
	} {
		send, recv := parsed(t, c.send), parsed(t, c.recv)
		tiledSend, tiledRecv, err := Tile(send, recv, c.chunk)
		require.NoError(t, err, why)
		assert.True(t, tiledSend == send && tiledRecv == recv, why)
	}
}

func TestTileErrors(t *testing.T) {
	two := Must(Contiguous(2, Int32))
	for _, c := range []struct {
		send, recv *Type
		chunk      int
		want       error
	}{
		{nil, two, 1, ErrArgument}, {two, new(Type), 1, ErrArgument}, {two, two, 0, ErrArgument},
		{two, Float64, 1, ErrMismatch}, {two, Int32, 1, ErrTruncated}, {two, Byte, 1, ErrTruncated},
	} {
		send, recv, err := Tile(c.send, c.recv, c.chunk)
		assert.ErrorIs(t, err, c.want, c)
		assert.True(t, send == nil && recv == nil)
	}
}

func TestTiledDescriptionsAreSmall(t *testing.T) {
	side := 1<<(bits.UintSize/2-1) - 1
	manyAxes := make([]int, bits.UintSize/2-1)
	for i := range manyAxes {
		manyAxes[i] = 3
	}
	for _, shape := range [][]int{{side, side}, {3, math.MaxInt / 3}, {math.MaxInt / 15, 5, 3}, manyAxes} {
		send := Must(Array(shape, RowMajor, Byte).Flip(0).Permute().Type())
		for _, chunk := range []int{1000, 64 << 10, send.Size() - 1} {
			tiled, _, err := Tile(send, Must(Compact(send)), chunk)
			require.NoError(t, err, shape)
			assert.Equal(t, [3]int{send.Size(), send.TrueLB(), send.TrueExtent()}, [3]int{tiled.Size(), tiled.TrueLB(), tiled.TrueExtent()})
			encoded, err := Marshal(tiled)
			require.NoError(t, err)
			assert.Less(t, len(encoded), 100+100*len(shape), fmt.Sprint(shape, chunk))
		}
	}
}

// Each level uses the one below twice, so reading it without memory would never end.
func TestTileReadsSharedPartsOnce(t *testing.T) {
	levels := bits.UintSize - 8
	send := Byte
	for level := range levels {
		send = Must(Struct(Field{1, 0, send}, Field{1, 1 << (levels - 1 - level), Must(Dup(send))}))
	}
	tiled, _, err := Tile(send, Must(Compact(send)), 64<<10)
	require.NoError(t, err)
	assert.NotSame(t, send, tiled)
	assert.Equal(t, send.Signature(), tiled.Signature())
}

// A type that is read as a nest must have exactly the nest's entries.
func TestNestsHaveTheEntriesOfTheirTypes(t *testing.T) {
	regular := 0
	for seed := range uint64(trials(20_000)) {
		r := rand.New(rand.NewPCG(seed, 0))
		fields := draw(2+r.IntN(3), func() Field {
			old := Must(Strided(draw(2, func() int { return 1 + r.IntN(2) }), []int{4, 1}, Byte))
			return Field{1 + r.IntN(2), r.IntN(5) << r.IntN(2), old}
		})
		typ := Must(Struct(fields...))
		n := newNestReader().nestOf(typ.d)
		if n.item == typ.d {
			continue
		}
		regular++
		offsets := []int{n.offset}
		for _, x := range n.axes {
			for i, inner := 0, len(offsets); i < (x.count-1)*inner; i++ {
				offsets = append(offsets, offsets[i]+x.stride)
			}
		}
		require.Equal(t, displacements(typ), offsets, typ)
	}
	assert.Greater(t, regular, 20)
}

// The order of Tile is a format, so these results must never change.
func TestTileVectors(t *testing.T) {
	text, err := os.ReadFile("testdata/tile.json")
	require.NoError(t, err)
	var vectors []struct {
		Send, Recv, SendCRC, RecvCRC string
		Chunk                        int
		Tiled                        bool
		SendFirst                    []int
	}
	require.NoError(t, json.Unmarshal(text, &vectors))
	require.NotEmpty(t, vectors)
	checksum := func(displs []int) string {
		var all []byte
		for _, displ := range displs {
			all = binary.LittleEndian.AppendUint64(all, uint64(displ))
		}
		return fmt.Sprintf("%08x", crc32.ChecksumIEEE(all))
	}
	for _, v := range vectors {
		plain := parsed(t, v.Send)
		send, recv, err := Tile(plain, parsed(t, v.Recv), v.Chunk)
		require.NoError(t, err)
		displs := displacements(send)
		assert.Equal(t, v.Tiled, send != plain, v)
		assert.Equal(t, v.SendFirst, displs[:len(v.SendFirst)], v)
		assert.Equal(t, [2]string{v.SendCRC, v.RecvCRC}, [2]string{checksum(displs), checksum(displacements(recv))}, v)
	}
}
