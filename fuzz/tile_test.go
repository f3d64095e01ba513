package fuzz

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// FuzzTile checks that the types from datatype.Tile pair the same entries as their
// arguments, and leave the receiver's memory the same.
func FuzzTile(f *testing.F) {
	for input := range inputs(20) {
		f.Add(input[:100])
	}
	f.Fuzz(func(t *testing.T, data []byte) { checkTile(t, data) })
}

func TestTileKeepsEveryPair(t *testing.T) {
	all, tiled := 0, 0
	for input := range inputs(1500) {
		if all++; checkTile(t, input) {
			tiled++
		}
	}
	require.Greater(t, tiled, all/10, "too few of the generated pairs are tiled")
}

// checkTile reports whether Tile reordered the message.
func checkTile(t *testing.T, data []byte) (tiled bool) {
	s := &source{data}
	send, recv := s.tilePair()
	chunk := 1 + s.intn(1+send.Size()>>s.between(1, 5))
	explained(t, func() string { return fmt.Sprintf("Tile(%v, %v, %d)", send, recv, chunk) }, func() {
		tiledSend, tiledRecv, err := datatype.Tile(send, recv, chunk)
		require.NoError(t, err)
		if tiled = tiledSend != send; !tiled {
			require.Same(t, recv, tiledRecv)
			return
		}
		for plain, typ := range map[*datatype.Type]*datatype.Type{send: tiledSend, recv: tiledRecv} {
			require.Equal(t, measuresOf(plain), measuresOf(typ))
			require.Equal(t, plain.Signature(), typ.Signature())
		}
		require.True(t, slices.Equal(bytePairs(t, send, recv), bytePairs(t, tiledSend, tiledRecv)), "the pairs of bytes differ")
		requireBytes(t, received(t, send, recv, send.Size()), received(t, tiledSend, tiledRecv, chunk), "the receiver's memory")

		// The notation loses which parts are shared, and that must not matter.
		againSend, againRecv, err := datatype.Tile(reparsed(t, send), reparsed(t, recv), chunk)
		require.NoError(t, err)
		require.Equal(t, [2]string{tiledSend.String(), tiledRecv.String()}, [2]string{againSend.String(), againRecv.String()})
	})
	return tiled
}

func reparsed(t *testing.T, typ *datatype.Type) *datatype.Type {
	text, err := datatype.Format(typ)
	require.NoError(t, err)
	return datatype.Must(datatype.Parse(text))
}

// bytePairs returns the sender's and the receiver's offset of each byte, sorted.
func bytePairs(t *testing.T, send, recv *datatype.Type) (pairs [][2]int) {
	from, err := Expand(send)
	require.NoError(t, err)
	to, err := Expand(recv)
	require.NoError(t, err)
	targets := to.Offsets()
	for i, offset := range from.Offsets() {
		pairs = append(pairs, [2]int{offset, targets[i]})
	}
	slices.SortFunc(pairs, func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
	return pairs
}

// received returns the receiver's memory after a transfer in chunks.
func received(t *testing.T, send, recv *datatype.Type, chunk int) []byte {
	var memory [2][]byte
	var segments [2]*segment.Segment
	for i, typ := range []*datatype.Type{send, recv} {
		buf, origin, err := segment.Alloc[byte](1, typ)
		require.NoError(t, err)
		memory[i] = noiseAt(i, len(buf))
		segments[i], err = segment.NewAt(memory[i], origin, 1, typ)
		require.NoError(t, err)
	}
	for off, buf := 0, make([]byte, chunk); off < send.Size(); off += chunk {
		buf = buf[:min(chunk, send.Size()-off)]
		_, err := segments[0].ReadAt(buf, int64(off))
		if err == nil {
			_, err = segments[1].WriteAt(buf, int64(off))
		}
		if err != nil {
			require.NoError(t, err)
		}
	}
	return memory[1]
}

// tilePair returns two types with the same signature, which are mostly nests.
func (s *source) tilePair() (send, recv *datatype.Type) {
	elements := pick(s,
		[2]string{"uint8", "uint8"}, [2]string{"float32", "MPI_FLOAT"}, [2]string{"int16", "resized(int16, -2, 6)"},
		[2]string{"struct([1, 1], [0, 4], [int16, float32])", "struct([1, 1], [6, 0], [int16, float32])"},
		[2]string{"struct([1, 2], [0, 4], [int16, int16])", "contiguous(3, int16)"},
		[2]string{"MPI_SHORT_INT", "struct([1, 1, 1], [-4, 0, 4], [MPI_LB, int16, int32])"},
		[2]string{"struct([1, 1, 1], [0, 1, 4], [int8, uint8, MPI_UB])", "struct([1, 1], [1, 0], [int8, uint8])"})
	var shape []int
	for cells, rank := 1, s.between(2, 5); len(shape) < rank; {
		shape = append(shape, s.between(1, max(1, min(pick(s, 4, 9, 23), 600/cells))))
		cells *= shape[len(shape)-1]
	}
	send = s.nestOf(shape, datatype.Must(datatype.Parse(elements[0])))
	if s.oneIn(4) { // the receiver has two axes as one, or the same cells in another shape
		shape = slices.Concat([]int{shape[0] * shape[1]}, shape[2:])
	} else if s.oneIn(8) {
		slices.Reverse(shape)
	}
	recv = s.nestOf(shape, datatype.Must(datatype.Parse(elements[1])))
	if s.oneIn(2) {
		return recv, send
	}
	return send, recv
}

// nestOf returns a block of that shape from an array of old, whose axes lie in any
// order and direction. Each axis has a constructor of its own.
func (s *source) nestOf(shape []int, old *datatype.Type) *datatype.Type {
	strides, stride := make([]int, len(shape)), old.Extent()
	for _, i := range s.random().Perm(len(shape)) {
		strides[i] = stride * pick(s, 1, 1, 1, -1)
		stride *= shape[i] + pick(s, 0, 0, 0, 1, 2, -1)
	}
	t := old
	for i, n := range slices.Backward(shape) {
		t = datatype.Must(s.axisOf(n, strides[i], t))
	}
	return t
}

// axisOf returns n copies of old that lie stride apart. Now and then one is out of line.
func (s *source) axisOf(n, stride int, old *datatype.Type) (*datatype.Type, error) {
	displs, fields, first := make([]int, n), make([]datatype.Field, n), pick(s, 0, 8, -24)
	for i := range displs {
		if displs[i] = first + i*stride; i == 2 && s.oneIn(16) {
			displs[i] += stride
		}
		fields[i] = datatype.Field{Count: 1, Offset: displs[i], Type: old}
	}
	spaced := datatype.Must(datatype.Resized(old, 0, stride))
	switch s.intn(12) {
	case 1:
		return datatype.HIndexedBlock(1, displs, old)
	case 2:
		if len(old.String())*n < 1000 { // the notation repeats old for each field
			return datatype.Struct(fields...)
		}
	case 3:
		return datatype.Subarray([]int{n + 2}, []int{n}, []int{1}, datatype.RowMajor, spaced)
	case 4:
		return datatype.Indexed([]int{n / 3, 0, n - n/3}, []int{1, 9, 1 + n/3}, spaced)
	case 5:
		return datatype.Darray(1, 0, []datatype.Dim{{Size: n, Dist: datatype.Cyclic, BlockLen: 2, Procs: 1}}, datatype.RowMajor, spaced)
	}
	return datatype.HVector(n, 1, stride, old)
}
