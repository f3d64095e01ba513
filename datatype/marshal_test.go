package datatype

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"hash/crc32"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestVersion1 reads encodings made for several platforms. Every host must
// find the same layout in them, for ever: never regenerate the file.
func TestVersion1(t *testing.T) {
	file, err := os.ReadFile("testdata/version1.json")
	require.NoError(t, err)
	var cases []struct {
		Platform, Notation, Hex string
		Facts                   facts
		Signature               uint64
	}
	require.NoError(t, json.Unmarshal(file, &cases))
	require.NotEmpty(t, cases)
	for _, c := range cases {
		data, err := hex.DecodeString(c.Hex)
		require.NoError(t, err)
		typ, err := Unmarshal(data)
		require.NoError(t, err, c)
		text, err := Format(typ)
		require.NoError(t, err)
		for _, got := range []*Type{typ, parsed(t, text)} {
			assert.Equal(t, c.Facts, factsOf(got), c)
			assert.Equal(t, c.Signature, got.Signature(), c)
		}
		again, err := Marshal(typ)
		require.NoError(t, err)
		assert.Equal(t, data, again, c)
	}
}

func TestForeignBasicTypes(t *testing.T) {
	for _, platform := range []abi{abiOf("linux", "386", 4), abiOf("linux", "s390x", 8), abiOf("linux", "ppc64", 8), abiOf("windows", "arm64", 8), abiOf("linux", "arm", 4), host} {
		for i, theirs := range predefine(platform) {
			data, err := Marshal(theirs.typ())
			require.NoError(t, err)
			got := Must(Unmarshal(data))
			assert.Equal(t, factsOf(theirs.typ()), factsOf(got), got)
			assert.Equal(t, theirs.kind(), got.Kind(), got)
			assert.Equal(t, theirs.basic.external, got.d.basic.external, got)
			assert.Equal(t, theirs.basic.group, got.Group(), got)
			if platform == host {
				assert.Same(t, predefined[i].typ(), got)
			}
		}
	}
	assert.Equal(t, 32, parsed(t, `basic("x", 24, 4, x87_complex)`).d.basic.external)
}

func TestMarshalRoundTrip(t *testing.T) {
	for seed := range uint64(trials(2000)) {
		typ := newTypeMaker(seed, seed%2 == 0).make(4)
		data, err := Marshal(typ)
		require.NoError(t, err)
		back, err := Unmarshal(data)
		require.NoError(t, err, typ)
		require.Equal(t, typ.String(), back.String())
		require.Equal(t, factsOf(typ), factsOf(back), typ)
	}
}

func TestUnmarshalKeepsSharing(t *testing.T) {
	data, err := Marshal(doubled(Must(Dup(Int32))))
	require.NoError(t, err)
	fields := Must(Unmarshal(data)).Contents().Fields
	assert.Same(t, fields[0].Type, fields[2].Type)
}

func TestUnmarshalDamage(t *testing.T) {
	data, err := Marshal(parsed(t, "struct([1, 2], [0, 8], [MPI_2INT, vector(3, 1, 2, float32)])"))
	require.NoError(t, err)
	for i := range data {
		assert.ErrorIs(t, errOf(Unmarshal(data[:i])), ErrCorrupt, i)
		want := ErrCorrupt
		if i == len(magic) {
			want = ErrVersion
		}
		for bit := range 8 {
			damaged := slices.Clone(data)
			damaged[i] ^= 1 << bit
			assert.ErrorIs(t, errOf(Unmarshal(damaged)), want, i)
		}
	}
	assert.ErrorIs(t, errOf(Unmarshal(append(data, 0))), ErrCorrupt)
}

// sealed returns an encoding with a right checksum: int8, then the numbers.
func sealed(numbers ...int) []byte {
	e := encoder{buf: append([]byte(magic), version), records: make(map[*desc]int)}
	e.record(Int8.d)
	for _, n := range numbers {
		e.number(n)
	}
	return binary.LittleEndian.AppendUint32(e.buf, crc32.ChecksumIEEE(e.buf))
}

func TestUnmarshalNonsense(t *testing.T) {
	for want, numbers := range map[string][]int{
		"no constructor 99":         {99},
		"no constructor -1":         {-1},
		"a number is cut short":     {int(ByVector), 1},
		"a reference to record 1":   {int(ByDup), 1},
		"a reference to record -1":  {int(ByValueIndex), 0, -1},
		"a length of 1000000000":    {int(ByStruct), 1e9, 1, 0, 0},
		"a length of -1":            {int(ByBasic), -1},
		"is not a marker":           {int(ByName), 0},
		"count is -1":               {int(ByContiguous), -1, 0},
		"order is 7":                {int(BySubarray), 7, 1, 1, 1, 0, 0},
		"no number format pair":     {int(ByBasic), 1, 60, int(KindPair), 8, 4},
		"no number format Kind(50)": {int(ByBasic), 1, 60, 50, 8, 4},
		"align is 0":                {int(ByBasic), 1, 60, int(KindInt), 8, 0},
	} {
		var err error
		assert.Less(t, allocated(func() { _, err = Unmarshal(sealed(numbers...)) }), uint64(1<<16), want)
		assert.ErrorIs(t, err, ErrCorrupt, want)
		assert.ErrorContains(t, err, want)
	}
	assert.ErrorIs(t, errOf(Unmarshal(sealed(int(ByResized), 1, math.MaxInt, 0))), ErrOverflow)

	var chain []int
	for i := range maxDepth + 1 {
		chain = append(chain, int(ByDup), i)
	}
	assert.ErrorIs(t, errOf(Unmarshal(sealed(chain...))), ErrTooDeep)
}
