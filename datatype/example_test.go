package datatype_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/ddt/ddt/datatype"
)

// One column of a matrix with 4 rows of 5 values.
func ExampleVector() {
	column, err := datatype.Vector(4, 1, 5, datatype.Float64)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(column.Size(), column.Extent(), column.NumRuns())
	// Output: 32 128 4
}

// The upper triangle of a 3×3 matrix.
func ExampleIndexed() {
	upper := datatype.Must(datatype.Indexed([]int{3, 2, 1}, []int{0, 4, 8}, datatype.Float32))
	fmt.Println(upper.Elements(), upper.NumRuns())
	// Output: 6 3
}

func ExampleStruct() {
	record := datatype.Must(datatype.Struct(
		datatype.Field{Count: 3, Offset: 0, Type: datatype.Float32},
		datatype.Field{Count: 1, Offset: 12, Type: datatype.Bool},
	))
	fmt.Println(record.Size(), record.Extent(), record.IsContiguous(), record.IsDense())
	// Output: 13 16 true false
}

// The face of an 8×8×8 grid on which the last index is 7.
func ExampleSubarray() {
	face := datatype.Must(datatype.Subarray([]int{8, 8, 8}, []int{8, 8, 1}, []int{0, 0, 7}, datatype.RowMajor, datatype.Float64))
	fmt.Println(face.Elements(), face.TrueLB(), face.Extent())
	// Output: 64 56 4096
}

// Ten elements, dealt to three processes in blocks of two.
func ExampleDarray() {
	dims := []datatype.Dim{{Size: 10, Dist: datatype.Cyclic, BlockLen: 2, Procs: 3}}
	for rank := range 3 {
		share := datatype.Must(datatype.Darray(3, rank, dims, datatype.RowMajor, datatype.Byte))
		fmt.Println(share.Elements(), "from", share.TrueLB())
	}
	// Output:
	// 4 from 0
	// 4 from 2
	// 2 from 4
}

// With the extent of one value, five copies of a column are the whole matrix,
// transposed.
func ExampleResized() {
	column := datatype.Must(datatype.Vector(4, 1, 5, datatype.Float64))
	column = datatype.Must(datatype.Resized(column, 0, 8))
	fmt.Println(column.Extent(), column.TrueExtent())
	fmt.Println(column.TrueSpan(5))
	fmt.Println(column.PackSize(5))
	// Output:
	// 8 128
	// 0 160 <nil>
	// 160 <nil>
}

// Every other column of a 4×6 matrix.
func ExampleStrided() {
	view := datatype.Must(datatype.Strided([]int{4, 3}, []int{6, 2}, datatype.Float32))
	fmt.Println(view)
	// Output: hvector(4, 1, 24, hvector(3, 1, 8, float32))
}

func ExampleOf() {
	type Particle struct {
		Position [3]float32
		Cell     int32  `ddt:"-"`
		Charge   uint16 `ddt:"float16"`
	}
	particle := datatype.Must(datatype.Of[Particle]())
	fmt.Println(particle, particle.Extent())
	// Output: struct([3, 1], [0, 16], [float32, float16]) 20
}

func ExampleParse() {
	t := datatype.Must(datatype.Parse("Vector(3, 2, 4, mpi_int)"))
	fmt.Println(t, t.Size())

	_, err := datatype.Parse("vector(3, 2 4, MPI_INT)")
	fmt.Println(err)
	// Output:
	// vector(3, 2, 4, MPI_INT) 24
	// line 1, column 13: syntax error: expected ",", found "4"
}

func ExampleMarshal() {
	data, err := datatype.Marshal(datatype.Must(datatype.Vector(3, 2, -4, datatype.Int32)))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%x\n", data)
	fmt.Println(datatype.Unmarshal(data))
	// Output:
	// 44445401020a696e7433320a0808080604070064cb59b4
	// vector(3, 2, -4, int32) <nil>
}

func ExamplePredefined() {
	pair, _ := datatype.Predefined("MPI_SHORT_INT")
	fmt.Println(pair.Kind(), pair.Size(), pair.Extent(), pair.IsPredefined())
	// Output: pair 6 8 true
}

func ExampleNewBasic() {
	rgb := datatype.Must(datatype.NewBasic("rgb", 3, 1))
	row := datatype.Must(datatype.Contiguous(640, rgb))
	fmt.Println(row, row.Elements())
	// Output: contiguous(640, basic("rgb", 3, 1)) 640
}

func ExampleValueIndex() {
	pair := datatype.Must(datatype.ValueIndex(datatype.Float16, datatype.Uint32))
	fmt.Println(pair, pair.Size(), pair.Extent())
	// Output: value_index(float16, uint32) 6 8
}

func ExampleMatchSize() {
	fmt.Println(datatype.MatchSize(datatype.KindFloat, 8))
	// Output: MPI_REAL8 true
}

func ExampleType_Contents() {
	c := datatype.Must(datatype.Parse("indexed([2, 1], [0, 5], int16)")).Contents()
	fmt.Println(c.Constructor, c.BlockLens, c.Displs, c.Old)
	// Output: indexed [2 1] [0 5] int16
}

func ExampleType_Commit() {
	t := datatype.Must(datatype.Contiguous(4, datatype.Int32))
	fmt.Println(t.IsCommitted())
	t.Commit()
	fmt.Println(t.IsCommitted())
	// Output:
	// false
	// true
}

func ExampleType_Signature() {
	column := datatype.Must(datatype.Parse("vector(4, 1, 5, MPI_DOUBLE)"))
	row := datatype.Must(datatype.Contiguous(4, datatype.Float64))
	fmt.Println(column.Signature() == row.Signature(), datatype.Byte.Signature() == datatype.Uint8.Signature())
	// Output: true false
}

func ExampleMatch() {
	sent := datatype.Must(datatype.Parse("struct([3, 1], [0, 12], [float32, int32])"))
	fmt.Println(datatype.Match(datatype.Float32, 2, sent, 1))
	fmt.Println(datatype.Match(sent, 10, datatype.Float32, 40))
	// Output:
	// <nil>
	// type signatures differ: element 3 is sent as int32 but received as float32
}

// What has arrived after 26 bytes, of records that take 16.
func ExampleType_Count() {
	record := datatype.Must(datatype.Parse("struct([1, 2], [0, 8], [float64, int32])"))
	count, err := record.Count(26)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", count)
	// Output: {Copies:1 CopyRest:10 Elements:4 ElementRest:2}
}

func ExampleType_SizeOfElements() {
	record := datatype.Must(datatype.Parse("struct([1, 2], [0, 8], [float64, int32])"))
	fmt.Println(record.SizeOfElements(4))
	// Output: 24 <nil>
}

func ExampleType_BasicCounts() {
	records := datatype.Must(datatype.Parse("contiguous(100, struct([3, 1], [0, 12], [float32, bool]))"))
	for basic, n := range records.BasicCounts() {
		fmt.Println(basic, n)
	}
	// Output:
	// float32 300
	// bool 100
}

func ExampleType_Basic() {
	fmt.Println(datatype.Must(datatype.Parse("vector(4, 1, 5, MPI_2INT)")).Basic())
	// Output: MPI_INT true
}

func ExampleCompact() {
	padded := datatype.Must(datatype.Parse("struct([1, 1], [0, 4], [int8, int32])"))
	compact := datatype.Must(datatype.Compact(padded))
	fmt.Println(compact, compact.Extent())
	// Output: struct([1, 1, 1], [0, 1, 5], [int8, int32, MPI_UB]) 5
}

func ExampleLookup() {
	t := datatype.Must(datatype.Contiguous(4, datatype.Int32))
	h := t.Handle()
	fmt.Println(datatype.Lookup(h))
	fmt.Println(datatype.LookupIndex(h.Index()))

	if err := t.Free(); err != nil {
		log.Fatal(err)
	}
	_, err := datatype.Lookup(h)
	fmt.Println(err != nil, t.Handle(), t.Size())
	// Output:
	// contiguous(4, int32) <nil>
	// contiguous(4, int32) <nil>
	// true null 16
}

// The handle of a predefined type is a constant.
func ExampleType_Handle() {
	fmt.Println(datatype.Float64.Handle().Index())
	// Output: 14
}

func ExampleType_SetName() {
	t := datatype.Must(datatype.Vector(4, 1, 5, datatype.Float64))
	if err := t.SetName("east halo"); err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Name())
	// Output: east halo
}

func ExampleKey() {
	owner := datatype.NewKey(
		func(_ *datatype.Type, v string) (string, bool, error) { return v + "'s copy", true, nil },
		func(_ *datatype.Type, v string) error { fmt.Println("deleting", v); return nil },
	)
	t := datatype.Must(datatype.Contiguous(4, datatype.Int32))
	if err := owner.Set(t, "solver"); err != nil {
		log.Fatal(err)
	}
	dup := datatype.Must(datatype.Dup(t))
	fmt.Println(owner.Get(dup))
	if err := errors.Join(t.Free(), dup.Free()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// solver's copy true
	// deleting solver
	// deleting solver's copy
}
