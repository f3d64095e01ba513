package mpi

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ddt/ddt/datatype"
)

// predefined lists the predefined types. The driver knows each by its index.
var predefined = slices.Collect(datatype.AllPredefined())

// mpiNames gives MPI's names for the types that ddt names after Go's. MPI has
// no 16-bit floats; an integer of that width moves and converts alike.
var mpiNames = map[*datatype.Type]string{
	datatype.Byte: "MPI_BYTE", datatype.Bool: "MPI_C_BOOL",
	datatype.Int8: "MPI_INT8_T", datatype.Uint8: "MPI_UINT8_T",
	datatype.Int16: "MPI_INT16_T", datatype.Uint16: "MPI_UINT16_T",
	datatype.Int32: "MPI_INT32_T", datatype.Uint32: "MPI_UINT32_T",
	datatype.Int64: "MPI_INT64_T", datatype.Uint64: "MPI_UINT64_T",
	datatype.Float16: "MPI_UINT16_T", datatype.BFloat16: "MPI_UINT16_T",
	datatype.Float32: "MPI_FLOAT", datatype.Float64: "MPI_DOUBLE",
	datatype.Complex64: "MPI_C_FLOAT_COMPLEX", datatype.Complex128: "MPI_C_DOUBLE_COMPLEX",
}

// predefinedHeader returns the C function that turns an index into a handle.
func predefinedHeader() []byte {
	h := []byte("static MPI_Datatype predefined(int id) {\n")
	for id, t := range predefined {
		h = fmt.Appendf(h, "#ifdef %[1]s\nif (id == %[2]d) return %[1]s;\n#endif\n", cmp.Or(mpiNames[t], t.Name()), id)
	}
	return append(h, "return MPI_DATATYPE_NULL;\n}\n"...)
}
