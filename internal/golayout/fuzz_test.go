package golayout_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/internal/golayout"
	"github.com/ddt/ddt/internal/testrig/gomodel"
	"github.com/ddt/ddt/internal/testrig/seeds"
)

var checks = []func(*testing.T, *rand.Rand, []byte){
	compareWithModel[float64], compareWithModel[complex64], compareWithModel[[3]uint16], compareWithModel[bool],
	compareWithModel[gomodel.Numbers], compareWithModel[[2]gomodel.Numbers], compareWithModel[gomodel.Framed],
	compareWithModel[gomodel.Tagged], compareWithModel[[3]gomodel.Sparse], compareWithModel[gomodel.Nested],
	compareWithModel[gomodel.Page],
}

// compareWithModel asks about one type many times, so that proofs are remembered
// and used again.
func compareWithModel[E any](t *testing.T, r *rand.Rand, data []byte) {
	model := gomodel.Of[E]()
	typ, origin := model.Draw(r, data)
	entries, ok := gomodel.Entries(typ)
	if !ok || len(entries) == 0 {
		return
	}
	origins := func(origin int, starts, lens []int) (all []int) {
		for i, start := range starts {
			for k := range lens[i] {
				all = append(all, origin+(start+k)*typ.Extent())
			}
		}
		return all
	}
	compare := func(want gomodel.Verdict, bools bool, err error, call string) {
		ok := errors.Is(err, golayout.ErrPointers) == want.TouchPointer &&
			errors.Is(err, golayout.ErrElements) == (want.Misfit && !want.TouchPointer) &&
			(err != nil || bools || !want.BoolOnBool)
		if !ok {
			t.Fatalf("%s of %v from %d in %T: got %v and %v, want %+v", call, typ, origin, *new(E), bools, err, want)
		}
	}

	var proofs, listProofs golayout.Proofs
	subject, moved, first := subjectOf(typ), subjectOf(shifted(typ, origin)), origin
	for round := range 8 {
		count := 1 + r.IntN(1<<r.IntN(6))
		want := model.Judge(entries, origins(origin, []int{0}, []int{count})...)
		bools, err := golayout.Check[E](&proofs, subject, origin, count)
		compare(want, bools, err, fmt.Sprint(count))
		if round == 0 {
			require.Equal(t, err == nil && want.BoolOnBool, bools, "without older proofs, bools is exact")
			pointer, misfit, boolOnBool, ok := golayout.JudgeBySets[E](subject, origin, count)
			got := gomodel.Verdict{TouchPointer: pointer, Misfit: pointer || misfit, BoolOnBool: boolOnBool}
			if want.Misfit {
				got.BoolOnBool = want.BoolOnBool // it does not matter
			}
			require.True(t, !ok || got == want, "sets for %d of %v from %d in %T: %+v", count, typ, origin, *new(E), got)
		}

		n := r.IntN(1 << r.IntN(4))
		starts, lens, ones := make([]int, n), make([]int, n), make([]int, n)
		for i := range starts {
			starts[i], lens[i], ones[i] = r.IntN(1<<r.IntN(6))*(1-r.IntN(2)*2), r.IntN(3), 1
		}
		bools, err = golayout.CheckListed[E](&listProofs, moved, starts)
		compare(model.Judge(entries, origins(first, starts, ones)...), bools, err, fmt.Sprint(first, starts))
		bools, err = golayout.CheckBlocks[E](&listProofs, moved, starts, lens)
		compare(model.Judge(entries, origins(first, starts, lens)...), bools, err, fmt.Sprint(first, starts, lens))

		origin = first + (r.IntN(17)-8)<<r.IntN(4)*r.IntN(2) + r.IntN(2)*model.Size()
	}
}

// FuzzProof compares the proof with the expanded type map, for false alarms as well as misses.
func FuzzProof(f *testing.F) {
	seeds.Add(f, 300, 400)
	f.Fuzz(func(t *testing.T, data []byte) {
		r := seeds.Rand(data)
		checks[r.IntN(len(checks))](t, r, data)
	})
}
