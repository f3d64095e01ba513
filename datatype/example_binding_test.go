package datatype_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/ddt/ddt/datatype"
)

// REAL(selected_real_kind(10)) is a binary64.
func ExampleF90Real() {
	t := datatype.Must(datatype.F90Real(10, datatype.Undefined))
	fmt.Println(t, t.Kind(), t.Size(), t.Contents().Precision)
	// Output: f90_real(10, -1) float 8 10
}

// MPI_Type_get_contents returns a live handle for a part, even if its maker has
// freed it.
func ExampleType_Revive() {
	row := datatype.Must(datatype.Contiguous(4, datatype.Int32))
	rows := datatype.Must(datatype.Vector(3, 1, 2, row))
	if err := row.Free(); err != nil {
		log.Fatal(err)
	}

	part := rows.Contents().Old
	if err := part.Revive(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(datatype.Lookup(part.Handle()))
	fmt.Println(part.Free())
	// Output:
	// contiguous(4, int32) <nil>
	// <nil>
}

func ExampleNewKey() {
	owner := datatype.NewKey(nil, func(*datatype.Type, string) error { return errors.New("still in use") })
	t := datatype.Must(datatype.Contiguous(4, datatype.Int32))
	fmt.Println(owner.Set(t, "solver"))
	fmt.Println(owner.Set(t, "writer"))
	fmt.Println(owner.Get(t))
	// Output:
	// <nil>
	// deleting an attribute of contiguous(4, int32): still in use
	// solver true
}
