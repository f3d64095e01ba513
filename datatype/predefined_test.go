package datatype

import (
	"os"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/handle"
)

// TestStableIDs freezes the handles: line n of the file names handle n.
func TestStableIDs(t *testing.T) {
	file, err := os.ReadFile("testdata/ids.txt")
	require.NoError(t, err)
	names, all := strings.Fields(string(file)), slices.Collect(AllPredefined())
	require.Len(t, all, len(names))
	for i, name := range names {
		typ, ok := Predefined(strings.ToUpper(name))
		require.True(t, ok, name)
		assert.Same(t, all[i], typ)
		assert.Same(t, typ, Must(Lookup(handle.Handle(i+1))))
		assert.Equal(t, handle.Handle(i+1), typ.Handle())
		assert.Equal(t, name, typ.Name())
		assert.True(t, typ.IsPredefined())
	}
	_, ok := Predefined("MPI_DATATYPE_NULL")
	assert.False(t, ok)
}

func TestGoAlignment(t *testing.T) {
	for typ, want := range map[*Type]uintptr{
		Int16: unsafe.Alignof(int16(0)), Int64: unsafe.Alignof(int64(0)), Float64: unsafe.Alignof(float64(0)),
		Complex64: unsafe.Alignof(complex64(0)), Complex128: unsafe.Alignof(complex128(0)),
	} {
		assert.EqualValues(t, want, typ.Align(), typ)
	}
}

func TestPlatforms(t *testing.T) {
	names := []string{"MPI_LONG", "MPI_WCHAR", "MPI_AINT", "MPI_DOUBLE_INT", "MPI_LONG_DOUBLE", "MPI_LONG_DOUBLE_INT"}
	for _, c := range []struct {
		goos, goarch string
		pointer      int
		longDouble   Kind
		extents      []int
	}{
		{"linux", "amd64", 8, KindX87, []int{8, 4, 8, 16, 16, 32}},
		{"linux", "386", 4, KindX87, []int{4, 4, 4, 12, 12, 16}},
		{"linux", "arm", 4, KindFloat, []int{4, 4, 4, 16, 8, 16}},
		{"linux", "arm64", 8, KindFloat, []int{8, 4, 8, 16, 16, 32}},
		{"linux", "s390x", 8, KindFloat, []int{8, 4, 8, 16, 16, 24}},
		{"linux", "ppc64le", 8, KindDoubleDouble, []int{8, 4, 8, 16, 16, 32}},
		{"darwin", "arm64", 8, KindFloat, []int{8, 4, 8, 16, 8, 16}},
		{"windows", "amd64", 8, KindFloat, []int{4, 2, 8, 16, 8, 16}},
		{"windows", "386", 4, KindFloat, []int{4, 2, 4, 16, 8, 16}},
	} {
		all := predefine(abiOf(c.goos, c.goarch, c.pointer))
		there := func(name string) *Type { return all[named(name).Handle()-1].typ() }
		for i, name := range names {
			assert.Equal(t, c.extents[i], there(name).Extent(), "%s on %s/%s", name, c.goos, c.goarch)
		}
		assert.Equal(t, c.longDouble, there("MPI_LONG_DOUBLE").Kind(), c)
	}
}

func TestKindsAndGroups(t *testing.T) {
	assert.Equal(t, []string{"floating point", "byte"}, []string{GroupFloat.String(), GroupByte.String()})
	for name, want := range map[string][2]any{
		"byte": {KindByte, GroupByte}, "uint8": {KindUint, GroupCInteger}, "MPI_CHAR": {KindChar, GroupCInteger}, "MPI_WCHAR": {KindChar, GroupNone},
		"MPI_INTEGER": {KindInt, GroupFortranInteger}, "MPI_AINT": {KindInt, GroupMultiLanguage},
		"MPI_LOGICAL": {KindBool, GroupLogical}, "bfloat16": {KindBFloat, GroupFloat},
		"MPI_COMPLEX4": {KindComplex, GroupComplex}, "MPI_2REAL": {KindPair, GroupNone}, "ub": {KindMarker, GroupNone},
		"dup(int8)": {KindDerived, GroupNone}, `basic("x", 1, 1)`: {KindOpaque, GroupNone},
	} {
		typ := parsed(t, name)
		assert.Equal(t, want, [2]any{typ.Kind(), typ.Group()}, name)
	}
}

func TestMatchSize(t *testing.T) {
	for _, kind := range []Kind{KindInt, KindFloat, KindComplex, KindBool} {
		for _, size := range numberKinds[kind].sizes {
			typ, ok := MatchSize(kind, size)
			require.True(t, ok)
			assert.Equal(t, format{kind: kind, size: size}, typ.d.basic.format())
		}
		_, ok := MatchSize(kind, 3)
		assert.False(t, ok)
	}
	_, ok := MatchSize(KindChar, 1)
	assert.False(t, ok)
}

func TestSignednessOfChar(t *testing.T) {
	for platform, want := range map[[2]string]Kind{
		{"linux", "amd64"}: KindInt, {"linux", "386"}: KindInt, {"linux", "mips64"}: KindInt, {"js", "wasm"}: KindInt,
		{"darwin", "arm64"}: KindInt, {"windows", "arm64"}: KindInt,
		{"linux", "arm64"}: KindUint, {"linux", "ppc64le"}: KindUint, {"linux", "s390x"}: KindUint, {"linux", "riscv64"}: KindUint,
	} {
		assert.Equal(t, want, abiOf(platform[0], platform[1], 8).char, platform)
	}
	assert.ErrorIs(t, errOf(ValueIndex(named("MPI_CHAR"), Int32)), ErrArgument)
}
