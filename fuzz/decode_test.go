package fuzz

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
)

// FuzzDecode gives hostile input to Parse and Unmarshal. What they accept must
// work in every operation, and nothing may cost memory out of proportion.
func FuzzDecode(f *testing.F) {
	for _, seed := range decodeSeeds(f) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input []byte) { checkDecode(t, input) })
}

func TestDamagedDescriptionsAreRefusedOrWork(t *testing.T) {
	seeds, accepted, all := decodeSeeds(t), 0, 0
	for input := range inputs(3000) {
		choose := &source{input}
		damaged := slices.Clone(pick(choose, seeds...))
		for range choose.between(1, 2) {
			at, other := choose.intn(len(damaged)+1), pick(choose, seeds...)
			from := choose.intn(len(other))
			splice := pick(choose, nil, []byte{byte(choose.intn(256))}, []byte{byte(choose.intn(8))}, other[from:min(from+4, len(other))],
				binary.AppendVarint(nil, int64(choose.signedEdge(1))), fmt.Append(nil, choose.edge(1)))
			damaged = slices.Replace(damaged, at, min(at+choose.intn(2), len(damaged)), splice...)
		}
		if all++; checkDecode(t, damaged) {
			accepted++
		}
	}
	require.Greater(t, accepted, all/20, "the damage is too heavy to get past the decoders")
}

// decodeSeeds returns short types as text, and as encodings less the checksum.
func decodeSeeds(t testing.TB) (seeds [][]byte) {
	texts := []string{
		"\uFEFFStruct([1, 1,], [+0, -8],\r\n [MPI_LB, Dup(mpi_double_int)],)",
		`contiguous(2, basic("p\u00e4ir", 12, 4))`,
		`value_index(basic("MPI_LONG", 4, 4, int), uint8)`,
		"hvector(1073741823, 1, 0, resized(int16, -1, 0))",
		"subarray([4, 5], [2, 0], [1, 5], fortran, complex64)",
		"view([6, 5, 0x4], c, [1:5:2, None, ::-1, ..., -3], [2, 0, 1], int16) # a comment",
		"struct([1, 2, 1], [0, 16, 64], [f90_real(18, -1), f90_integer(9), f90_complex(6, 37)])",
		"darray(6, 4, [9, 7, 2], [cyclic, block, none], [2, default, default], [2, 3, 1], c, float32)",
	}
	for i, c := range conformanceCases(t) {
		if i%25 == 0 && len(c.Type) < 200 {
			texts = append(texts, c.Type)
		}
	}
	for input := range inputs(150) {
		if text := notationOf(Generate(input)); len(text) < 300 {
			texts = append(texts, text)
		}
	}
	for _, text := range texts {
		typ, err := datatype.Parse(text)
		require.NoError(t, err)
		data, err := datatype.Marshal(typ)
		require.NoError(t, err)
		seeds = append(seeds, []byte(text), data[:len(data)-crc32.Size])
	}
	return seeds
}

// seal appends the checksum that ends an encoding.
func seal(body []byte) []byte {
	return binary.LittleEndian.AppendUint32(slices.Clip(body), crc32.ChecksumIEEE(body))
}

// What a byte of input may cost. Two bytes can make a description, and three a
// loop with the kernel tables of a whole record. The floor covers errors, the
// scanner and the test's own runtime.
const decodedPerByte, committedPerByte, allocatedFloor = 512, 8 << 10, 64 << 10

// warmUp has datatype build its table of other platforms' types, which it does
// once, so that no input is charged for that.
var warmUp = sync.OnceValues(func() (*datatype.Type, error) { return datatype.Parse(`basic("elsewhere", 4, 4, int)`) })

// checkDecode reports whether any decoder accepted the input.
func checkDecode(t *testing.T, input []byte) (accepted bool) {
	_, err := warmUp()
	require.NoError(t, err)
	var types [3]*datatype.Type
	var errs [3]error
	explained(t, func() string { return fmt.Sprintf("input %q", input) }, func() {
		before := totalAllocated()
		types[0], errs[0] = datatype.Parse(string(input))
		types[1], errs[1] = datatype.Unmarshal(input)
		types[2], errs[2] = datatype.Unmarshal(seal(input))
		length := uint64(len(input))
		require.LessOrEqual(t, totalAllocated()-before, allocatedFloor+decodedPerByte*length, "bytes allocated to decode")

		if errs[0] != nil {
			var where *datatype.ParseError
			require.ErrorAs(t, errs[0], &where)
			require.True(t, where.Line >= 1 && where.Column >= 1 && where.Line+where.Column <= len(input)+2, "no such place: %v", where)
		}
		for i, typ := range types {
			require.NotEqual(t, typ == nil, errs[i] == nil, "decoder %d gave %v and %v", i, typ, errs[i])
			if typ == nil {
				causes := []error{datatype.ErrCorrupt, datatype.ErrVersion, datatype.ErrOverflow, datatype.ErrTooDeep}
				if i == 0 {
					causes[0], causes[1] = datatype.ErrSyntax, datatype.ErrArgument
				}
				require.True(t, slices.ContainsFunc(causes, func(c error) bool { return errors.Is(errs[i], c) }), "no sentinel: %v", errs[i])
				require.Less(t, len(errs[i].Error()), 4<<10, "the error is too long to read")
				continue
			}
			accepted, before = true, totalAllocated()
			typ.Commit()
			require.LessOrEqual(t, totalAllocated()-before, allocatedFloor+committedPerByte*length, "bytes allocated to commit")
			choose := &source{noiseAt(int(crc32.ChecksumIEEE(input)>>12), 64)}
			explained(t, func() string { return notationOf(typ) }, func() { checkOperations(t, typ, bigMaps{}.of(typ), choose) })
		}
	})
	return accepted
}
