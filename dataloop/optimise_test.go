package dataloop_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
)

// list writes f(0) ... f(n-1) in the notation.
func list(n int, f func(i int) int) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprint(f(i))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func parse(t *testing.T, notation string) *datatype.Type {
	t.Helper()
	typ, err := datatype.Parse(notation)
	require.NoError(t, err)
	return typ
}

// lines turns a listing on one line, with | between loops, into the real thing.
func lines(s string) string { return strings.ReplaceAll(s, "|", "\n") }

func TestListings(t *testing.T) {
	for name, c := range map[string]struct{ notation, want string }{
		"empty levels go":        {"vector(3, 0, 2, int32)", "contig 0"},
		"empty blocks go":        {"indexed([0, 2, 0], [9, 1, 7], int32)", "contig 8 @4"},
		"single trips go":        {"hvector(1, 1, 99, vector(1, 2, 7, int32))", "contig 8"},
		"touching copies merge":  {"vector(4, 2, 2, int16)", "contig 16"},
		"nested strides fuse":    {"hvector(3, 1, 64, vector(4, 1, 2, float64))", "vector 12 stride 16|  contig 8"},
		"other strides nest":     {"hvector(3, 1, 65, vector(4, 1, 2, float64))", "vector 3 stride 65|  vector 4 stride 16|    contig 8"},
		"reversal is no run":     {"vector(3, 1, -1, int32)", "vector 3 stride -4|  contig 4"},
		"adjacent blocks merge":  {"indexed([1, 2, 1, 2], [0, 1, 5, 9], int8)", "indexed 3 offsets [0 5 9] sizes [3 1 2]|  contig 3"},
		"merging shows a vector": {"indexed([1, 2, 3, 2, 1], [0, 1, 8, 16, 18], int8)", "vector 3 stride 8|  contig 3"},
		"equal blocks":           {"indexed([2, 2, 2], [9, 0, 4], int8)", "block-indexed 3 offsets [0 -9 -5] @9|  contig 2"},
		"chance merges are cut":  {"indexed_block(1, [9, 0, 1, 20, 5], int8)", "block-indexed 5 offsets [0 -9 -8 11 -4] @9|  contig 1"},
		"a list of lists":        {"indexed_block(1, [0, 2, 4, 50, 52, 54], int8)", "vector 2 stride 50|  vector 3 stride 2|    contig 1"},
		"a ragged period": {
			"indexed([1, 3, 1, 3], [0, 2, 10, 12], int8)",
			"vector 2 stride 10|  indexed 2 offsets [0 2] sizes [1 3]|    contig 3",
		},
		"a vector in a frame": {
			fmt.Sprintf("indexed(%s, %s, int8)", list(20, func(i int) int { return 3 - 2*(i/19) }), list(20, func(i int) int { return 5 * i })),
			"struct 3|  contig 3|  vector 18 stride 5 @5|    contig 3|  contig 1 @95",
		},
		"blocks of padded copies": {
			"indexed([3, 2], [4, 0], resized(int16, 0, 6))",
			"indexed 2 offsets [0 -24] sizes [6 4] @24|  vector 3 stride 6|    contig 2",
		},
		"a struct of runs": {
			"struct([1, 1, 1, 3], [0, 8, 16, 20], [int8, float64, int16, float32])",
			"indexed 3 offsets [0 8 20] sizes [1 10 12]|  contig 12",
		},
		"inner structs merge": {
			"struct([1, 1], [0, 9], [struct([1, 1], [0, 5], [int8, int32]), int16])",
			"indexed 2 offsets [0 5] sizes [1 6]|  contig 6",
		},
		"equal members": {
			"struct([1, 1, 1], [0, 100, 300], [vector(9, 1, 2, int8), vector(9, 1, 2, uint8), hvector(9, 1, 2, byte)])",
			"block-indexed 3 offsets [0 100 300]|  vector 9 stride 2|    contig 1",
		},
		"members that differ only in their block lengths": {
			"struct([1, 1], [0, 50], [indexed([1, 2, 3], [0, 5, 9], resized(int8, 0, 2)), indexed([2, 1, 3], [0, 5, 9], resized(int8, 0, 2))])",
			"struct 2|  indexed 3 offsets [0 10 18] sizes [1 2 3]|    vector 3 stride 2|      contig 1" +
				"|  indexed 3 offsets [0 10 18] sizes [2 1 3] @50|    vector 3 stride 2|      contig 1",
		},
		"an array of structs, written out": {
			"struct([1, 1, 1, 1], [0, 4, 50, 54], [int16, vector(9, 1, 2, int8), int16, vector(9, 1, 2, int8)])",
			"vector 2 stride 50|  struct 2|    contig 2|    vector 9 stride 2 @4|      contig 1",
		},
		"long lists are cut": {
			"indexed_block(1, " + list(13, func(i int) int { return 2 * i * i }) + ", int8)",
			"block-indexed 13 offsets [0 2 8 18 32 50 72 98 128 162 200 242 ...]|  contig 1",
		},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, lines(c.want), parse(t, c.notation).Loop().String()) })
	}
}

func TestSpellingDoesNotMatter(t *testing.T) {
	element := func(i int) int { return 1 + i/20*100 + i%20/4*10 + i%4 }
	for _, notation := range []string{
		"subarray([3, 10, 10], [3, 5, 4], [0, 0, 1], c, int32)",
		"subarray([10, 10, 3], [4, 5, 3], [1, 0, 0], fortran, int32)",
		"hindexed([1], [4], hvector(3, 1, 400, vector(5, 4, 10, int32)))",
		"indexed_block(1, " + list(60, element) + ", int32)",
		"indexed(" + list(15, func(int) int { return 4 }) + ", " + list(15, func(i int) int { return element(4 * i) }) + ", int32)",
		"struct(" + list(60, func(int) int { return 1 }) + ", " + list(60, func(i int) int { return 4 * element(i) }) +
			", [" + strings.Repeat("int32, float32, uint32, ", 20) + "])",
	} {
		assert.Equal(t, lines("vector 3 stride 400 @4|  vector 5 stride 40|    contig 16"), parse(t, notation).Loop().String(), notation)
	}
}

func TestTypedLoopsKeepElementsApart(t *testing.T) {
	for notation, want := range map[string]string{
		"struct([1, 2, 1], [0, 4, 12], [int32, int32, float32])": "struct 2|  contig 12 of int32|  contig 4 of float32 @12",
		"contiguous(2, MPI_2INT)":                                "contig 16 of MPI_2INT",
		"struct([1, 1], [0, 8], [MPI_SHORT_INT, int8])":          "struct 2|  indexed 2 offsets [0 4] sizes [2 4] of MPI_SHORT_INT|    contig 4|  contig 1 of int8 @8",
	} {
		got := types.Compiled(parse(t, notation)).TypedLoop().String()
		assert.Equal(t, lines(want), got, notation)
	}
}
