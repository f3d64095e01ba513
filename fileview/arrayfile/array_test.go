package arrayfile_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fileview/arrayfile"
	"github.com/ddt/ddt/segment"
)

var byteOrders = map[string]binary.ByteOrder{"<": binary.LittleEndian, ">": binary.BigEndian}

func TestSlicesInEachOrder(t *testing.T) {
	for mark, byteOrder := range byteOrders {
		// Both files hold the matrix [[1, 2, 3], [4, 5, 6]].
		for isFortran, cells := range map[string][2][]int32{
			"False": {{1, 2, 3, 4, 5, 6}, {-2, 2, -1, -4, 5, -3}},
			"True":  {{1, 4, 2, 5, 3, 6}, {-2, -4, 2, 5, -1, -3}},
		} {
			header := npyWithHeader(1, fmt.Sprintf("{'descr': '%si4', 'fortran_order': %s, 'shape': (2, 3)}", mark, isFortran), "")
			content := header + encode(t, byteOrder, cells[0]...)
			a, f := only(t, content), tempFile(t, content)
			corners, got := a.View().Subscript("[:, ::-2]"), make([]int32, 4)
			require.NoError(t, a.Read(segmentOf(t, got), f, corners))
			assert.Equal(t, []int32{3, 1, 6, 4}, got)
			require.NoError(t, a.Write(f, corners, segmentOf(t, []int32{-1, -2, -3, -4})))
			assert.Equal(t, header+encode(t, byteOrder, cells[1]...), contents(t, f.Name()))
		}
	}
}

func TestCastInEachByteOrder(t *testing.T) {
	for mark, byteOrder := range byteOrders {
		content := npy("'"+mark+"f4'", "(2,)", encode[float32](t, byteOrder, 1.5, -3))
		view, err := only(t, content).FileView(datatype.Must(datatype.Contiguous(2, datatype.Float32)))
		require.NoError(t, err)
		view.Representation, err = view.Representation.Cast(datatype.Float64, datatype.Float32)
		require.NoError(t, err)
		got := make([]float64, 2)
		require.NoError(t, view.Read(segmentOf(t, got), strings.NewReader(content)))
		assert.Equal(t, []float64{1.5, -3}, got)
	}
}

func TestMistakesChangeNothing(t *testing.T) {
	content := npy("'<f4'", "(2, 3)", strings.Repeat("abcd", 6))
	a, f := only(t, content), tempFile(t, content)
	floats := segmentOf(t, make([]float32, 6))
	for name, err := range map[string]error{
		"other elements in memory": a.Write(f, a.View(), segmentOf(t, make([]int32, 6))),
		"too few elements":         a.Write(f, a.View(), segmentOf(t, make([]float32, 5))),
		"a view of other elements": a.Write(f, datatype.Array(a.Shape, a.Order, datatype.Int32), segmentOf(t, make([]int32, 6))),
		"a view of another array":  a.Write(f, datatype.Array([]int{2, 4}, a.Order, a.Element).Slice(1, 0, 3, 1), floats),
		"a wrong index":            a.Write(f, a.View().Index(0, 2), floats),
		"the zero Array":           arrayfile.Array{}.Write(f, a.View(), floats),
	} {
		assert.Error(t, err, name)
	}
	assert.Equal(t, content, contents(t, f.Name()))
}

func TestViewsAndSharesMustHaveTheArraysShapeAndOrder(t *testing.T) {
	content := npy("'|u1'", "(2, 2, 3)", "abcdefghijkl")
	a, f := only(t, content), tempFile(t, content)
	for _, c := range []struct {
		shape []int
		order datatype.Order
		want  error
	}{
		{[]int{2, 2, 3}, datatype.RowMajor, nil},
		{[]int{2, 3, 2}, datatype.RowMajor, datatype.ErrArgument},
		{[]int{2, 2, 3}, datatype.ColumnMajor, datatype.ErrArgument},
		{[]int{3, 2, 2}, datatype.ColumnMajor, datatype.ErrArgument},
	} {
		view := datatype.Array(c.shape, c.order, datatype.Uint8).Flip(0)
		assert.ErrorIs(t, a.Read(segmentOf(t, make([]uint8, 12)), f, view), c.want, c)

		share := datatype.Share{Order: c.order, Splits: [][]int{{1, c.shape[0] - 1}, nil, nil}}
		share.Dims = []datatype.Dim{{Size: c.shape[0], Procs: 2}, {Size: c.shape[1], Procs: 1}, {Size: c.shape[2], Procs: 1}}
		_, global, err := share.Types(datatype.Uint8)
		require.NoError(t, err)
		_, err = a.FileView(global)
		assert.ErrorIs(t, err, c.want, c)
	}
}

func TestNoViewWritesIntoAnArchive(t *testing.T) {
	content := npy("'|u1'", "(2,)", "ab")
	a, f := only(t, content), tempFile(t, content)
	a.ReadOnly = true
	view, err := a.FileView(datatype.Uint8)
	require.NoError(t, err)
	require.ErrorIs(t, view.Write(f, segmentOf(t, []uint8{'x'})), datatype.ErrArgument)
	assert.Equal(t, content, contents(t, f.Name()))
}

func TestTypesMustAgreeWithTheHeader(t *testing.T) {
	host, other := "<", ">"
	if binary.NativeEndian.Uint16([]byte{0, 1}) == 1 {
		host, other = other, host
	}
	data := strings.Repeat(".", 1000)
	volume, swapped := only(t, npy("'"+host+"f4'", "(4, 1, 4, 3)", data)), only(t, npy("'"+other+"f4'", "(4,)", data))
	for _, c := range []struct {
		a              arrayfile.Array
		notation, want string
	}{
		{volume, "vector(4, 1, 12, MPI_FLOAT)", ""},
		{volume, "hvector(4, 3, 5, byte)", ""},
		{volume, "subarray([4, 4, 3], [2, 2, 1], [0, 1, 2], c, float32)", ""},
		{volume, "subarray([4, 4], [2, 2], [0, 1], c, contiguous(3, float32))", ""},
		{volume, "contiguous(4, subarray([4, 3], [2, 2], [0, 1], c, float32))", ""},
		{volume, "int32", "the type has int32 where the array has float32"},
		{volume, "hvector(2, 1, 6, float32)", "where the array has byte 2 of float32"},
		{volume, "contiguous(49, float32)", "from byte 0 to 196, but the array has only bytes 0 to 192"},
		{volume, "indexed([1], [-1], float32)", "from byte -4"},
		{volume, "subarray([4, 3, 4], [1, 1, 1], [0, 0, 0], c, float32)", "shape [4 3 4] of float32 in c order, but the array has shape [4 1 4 3]"},
		{volume, "subarray([4, 4], [1, 1], [0, 0], fortran, contiguous(3, float32))", "in fortran order, but"},
		{volume, "subarray([4, 4, 3], [1, 1, 1], [0, 0, 0], c, byte)", "of byte in c order, but"},
		{volume, "darray(2, 0, [4, 6], [block, none], [default, default], [2, 1], c, float32)", "shape [4 6]"},
		{swapped, "byte", "float32 in the other byte order"},
	} {
		_, err := c.a.FileView(datatype.Must(datatype.Parse(c.notation)))
		if c.want == "" {
			assert.NoError(t, err, c.notation)
		} else {
			assert.ErrorContains(t, err, c.want, c.notation)
		}
	}
}

// randomType returns a small type, whose entries often lie on those of records of
// an int16, two bytes of padding and two float32.
func randomType(r *rand.Rand, depth int) string {
	if depth == 0 {
		return []string{"int16", "float32", "float32", "resized(int16, 0, 12)"}[r.IntN(4)]
	}
	n, offset := func() int { return r.IntN(4) }, func() int { return []int{0, 2, 4, 8, 12, 12, 24, -12}[r.IntN(8)] }
	old := randomType(r, depth-1)
	return []string{
		fmt.Sprintf("contiguous(%d, %s)", n(), old),
		fmt.Sprintf("vector(%d, %d, %d, %s)", n(), n(), offset()/2, old),
		fmt.Sprintf("hvector(%d, %d, %d, %s)", n(), n(), offset(), old),
		fmt.Sprintf("indexed([%d, %d], [%d, %d], %s)", n(), n(), n(), n(), old),
		fmt.Sprintf("indexed_block(%d, [%d, %d], %s)", n(), n(), n(), old),
		fmt.Sprintf("hindexed([%d, %d], [%d, %d], %s)", n(), n(), offset(), offset(), old),
		fmt.Sprintf("struct([%d, 1], [%d, %d], [%s, %s])", n(), offset(), offset(), old, randomType(r, depth-1)),
		fmt.Sprintf("resized(%s, 0, %d)", old, offset()),
	}[r.IntN(8)]
}

func TestEntriesAgainstTheirList(t *testing.T) {
	const middle = 12 * 5000
	a := only(t, npy("[('a', '<i2'), ('', '|V2'), ('b', '<f4', (2,))]", "(10000,)", strings.Repeat(".", 2*middle)))
	numbers := map[int]*datatype.Type{0: datatype.Int16, 4: datatype.Float32, 8: datatype.Float32}
	r, verdicts := rand.New(rand.NewPCG(5, 6)), map[bool]int{}
	for range 3000 {
		typ := datatype.Must(datatype.Parse(fmt.Sprintf("hindexed([1], [%d], %s)", middle+4*r.IntN(2), randomType(r, 1+r.IntN(3)))))
		stretches, err := segment.Stretches(typ, 1, 0, typ.Size())
		require.NoError(t, err)
		agrees := true
		for s := range stretches {
			for i := range s.Count {
				agrees = agrees && numbers[(s.Offset+i*s.Type.Size())%12] == s.Type
			}
		}
		if _, err = a.FileView(typ); agrees {
			require.NoError(t, err, typ)
		} else {
			require.ErrorIs(t, err, datatype.ErrMismatch, typ)
		}
		if typ.Size() > 0 {
			verdicts[agrees]++
		}
	}
	assert.Greater(t, min(verdicts[true], verdicts[false]), 100)
}

type particle struct {
	ID     uint8
	X, Y   float32
	Charge int16
}

func TestCreate(t *testing.T) {
	f := tempFile(t, "")
	a, err := arrayfile.Create(f, []int{2}, datatype.RowMajor, datatype.Must(datatype.Of[particle]()))
	require.NoError(t, err)
	want := []particle{{1, 2, 3, 4}, {5, 6, 7, 8}}
	require.NoError(t, a.Write(f, a.View(), segmentOf(t, want)))
	_, err = arrayfile.Create(f, a.Shape, a.Order, a.Element) // as a process that comes late does
	require.NoError(t, err)

	again, got := only(t, contents(t, f.Name())), make([]particle, 2)
	assert.Equal(t, "[('f0', 'u1'), ('', 'V3'), ('f1', 'f4', (2,)), ('f2', 'i2'), ('', 'V2')]", again.DType)
	assert.Zero(t, again.Origin%64)
	require.NoError(t, again.Read(segmentOf(t, got), f, again.View()))
	assert.Equal(t, want, got)
}

func TestCreateLongHeader(t *testing.T) {
	record := datatype.Must(datatype.Parse("contiguous(4000, struct([1, 1], [0, 2], [int16, uint16]))"))
	var w headerWriter
	_, err := arrayfile.Create(&w, []int{0}, datatype.RowMajor, record)
	require.NoError(t, err)
	assert.Equal(t, "\x93NUMPY\x02\x00", w.header[:8])
	assert.Equal(t, record.Signature(), only(t, w.header).Element.Signature())
}

func TestCreateRefusesWhatNumPyLacks(t *testing.T) {
	for _, notation := range []string{
		"bfloat16", "MPI_LOGICAL", "struct([1, 1], [4, 0], [int32, int8])", "resized(int32, 0, 2)", "contiguous(0, int8)",
		"contiguous(1000000, struct([1, 1], [0, 2], [int16, uint16]))",
	} {
		var w headerWriter
		_, err := arrayfile.Create(&w, []int{1}, datatype.RowMajor, datatype.Must(datatype.Parse(notation)))
		assert.ErrorIs(t, err, arrayfile.ErrUnsupported, notation)
		assert.Empty(t, w.header)
	}
}
