package dataloop_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/access"
	"github.com/ddt/ddt/internal/machine"
)

var types = datatype.Internal.Export(&access.Key)

// A machine is a value, so every host checks the plans of all. A case has the
// kernel of each, in the order of machine.All; the last stands for the rest.
func TestEveryMachinesPlans(t *testing.T) {
	const packOnly = "shuffle; back by "
	scattered := list(200, func(i int) int { return i * i % 211 * 3 })
	ragged := list(200, func(i int) int { return 1 + i*i%211%7 })
	for _, c := range []struct {
		notation string // of which many copies are moved
		kernels  []string
	}{
		{"float64", []string{"copy"}},
		{"resized(int32, 0, 800)", []string{"strided"}},
		{"resized(contiguous(4, float64), 0, 64)", []string{"strided"}},
		{"resized(int32, 0, 8)", []string{"strided", packOnly + "strided", packOnly + "strided", packOnly + "strided", packOnly + "strided", "shuffle"}},
		{"resized(float64, 0, -8)", []string{"strided", "shuffle"}},
		{"resized(uint8, 0, 3)", []string{"strided", packOnly + "strided", packOnly + "strided", packOnly + "strided", packOnly + "strided", "shuffle"}},
		{"struct([1, 1, 1, 3], [0, 8, 16, 20], [int8, float64, int16, float32])",
			[]string{"records", packOnly + "records", packOnly + "records", packOnly + "records", packOnly + "records", "shuffle"}},
		{"struct([1, 1, 2], [0, 300, 900], [int8, float64, int16])", []string{"records"}},
		{"struct([1, 1], [0, 900], [int8, vector(9, 1, 40, float64)])", []string{"records"}},
		{"vector(6, 1, 99, float64)", []string{"strided in rows", "records", "records", "strided in rows", "strided in rows", "strided in rows", "records"}},
		{"vector(50, 1, 99, int32)", []string{"strided in rows"}},
		{"indexed_block(1, [0, 900, 200, 500, 300, 20, 70, 810, 640], int32)", []string{"gather in rows", "records"}},
		{"indexed_block(1, " + list(17, func(i int) int { return i * i % 37 * 20 }) + ", int32)", []string{"gather in rows"}},
		{"resized(vector(64, 1, 64, int32), 0, 4)", []string{"transpose"}},
		{"resized(vector(64, 1, 64, int32), 0, -4)", []string{"transpose"}},
		{"resized(hvector(9, 1, 72, hvector(9, 1, 648, float64)), 0, 8)", []string{"transpose"}},
		{"resized(vector(3, 1, 9999, int8), 0, 1)", []string{"strided in rows", "shuffle"}},
		{"resized(hvector(64, 1, 999, struct([1, 1], [0, 8], [int8, int16])), 0, 12)", []string{"transpose in bands"}},
	} {
		for i, m := range machine.All() {
			restore := machine.Force(m)
			loop := types.Compiled(parse(t, c.notation)).Loop(2)
			assert.Equal(t, c.kernels[min(i, len(c.kernels)-1)]+", "+m.Tier.String(), kernelIn(loop.Explain()), "%s on %v", c.notation, m)
			restore()
		}
	}
	spaced := list(200, func(i int) int { return 9 * i })
	for _, c := range []struct {
		notation string // of which one copy is moved
		kernels  []string
	}{
		{"indexed_block(1, " + scattered + ", float64)", []string{"gather"}},
		{"indexed_block(1, " + list(900, func(i int) int { return i + i*i/1400 }) + ", float64)", []string{"gather"}},
		{"indexed(" + ragged + ", " + spaced + ", float32)", []string{"table", "table", "table", "table", "table", "ragged"}},
		{"struct([1, 900], [0, 99], [vector(3, 1, 2, int64), byte])", []string{"ragged"}},
		{"indexed(" + ragged + ", " + spaced + ", MPI_SHORT_INT)", []string{"records"}},
		{"indexed(" + list(20, func(i int) int { return 99 + i }) + ", " + list(20, func(i int) int { return 999 * i }) + ", int32)", []string{"ragged"}},
	} {
		for i, m := range machine.All() {
			restore := machine.Force(m)
			assert.Equal(t, c.kernels[min(i, len(c.kernels)-1)]+", "+m.Tier.String(), kernelIn(parse(t, c.notation).Loop().Explain()), "%.80s on %v", c.notation, m)
			restore()
		}
	}
}

// kernelIn returns the kernel of the outermost loop of a listing.
func kernelIn(listing string) string {
	first, _, _ := strings.Cut(listing, "\n")
	return strings.Trim(regexp.MustCompile(`<.*>$`).FindString(first), "<>")
}
