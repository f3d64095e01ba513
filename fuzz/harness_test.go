package fuzz

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/rand/v2"
	"reflect"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/ptr"
	"github.com/ddt/ddt/internal/testrig/sweep"
)

var isBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// noise is random bytes, the same in every run.
var noise = sync.OnceValue(func() []byte {
	b := make([]byte, 1<<20-3)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b) // it never fails
	return b
})

// noiseAt returns a copy of n bytes of endless noise, from position at on.
func noiseAt(at, n int) []byte {
	b := make([]byte, n)
	for rest := b[copy(b, noise()[at%len(noise()):]):]; len(rest) > 0; {
		rest = rest[copy(rest, noise()):]
	}
	ptr.Watch(b)
	return b
}

// inputs yields n seeded fuzz inputs in a long sweep, and otherwise a tenth of them.
func inputs(n int) iter.Seq[[]byte] {
	n = sweep.Cases((n+9)/10, n)
	return func(yield func([]byte) bool) {
		random := rand.NewChaCha8([32]byte{1})
		for range n {
			b := make([]byte, 600)
			if _, _ = random.Read(b); !yield(b) {
				return
			}
		}
	}
}

// explained runs check, and logs what describe returns if that fails or panics.
func explained(t *testing.T, describe func() string, check func()) {
	passed := false
	defer func() {
		if !passed {
			t.Log(describe())
		}
	}()
	check()
	passed = true
}

// requireBytes names the first byte that differs, where testify would print
// megabytes.
func requireBytes(t *testing.T, want, got []byte, what string) {
	if bytes.Equal(want, got) {
		return
	}
	t.Helper()
	require.Equal(t, len(want), len(got), "length of %s", what)
	i := 0
	for want[i] == got[i] {
		i++
	}
	end := min(i+32, len(want))
	require.Equal(t, want[i:end], got[i:end], "%s from byte %d of %d on", what, i, len(want))
}

// requireOutcome requires err to be want, which may be nil.
func requireOutcome(t *testing.T, want, err error) {
	if want != nil || err != nil {
		t.Helper()
		require.ErrorIs(t, err, want)
	}
}

// errorIf returns err if cond holds, and otherwise nil.
func errorIf(cond bool, err error) error {
	if cond {
		return err
	}
	return nil
}

// totalAllocated returns the bytes that the process has allocated so far.
func totalAllocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

// measures is what a type, its expansion and its exact model all know.
type measures struct {
	Size, Elements, Align int
	LB, UB, Extent        int
	TrueLB, TrueExtent    int
	StickyLB, StickyUB    bool
}

type measured interface {
	Size() int
	Elements() int
	Align() int
	LB() int
	UB() int
	Extent() int
	TrueLB() int
	TrueExtent() int
	StickyLB() bool
	StickyUB() bool
}

func measuresOf(m measured) measures {
	return measures{
		m.Size(), m.Elements(), m.Align(), m.LB(), m.UB(), m.Extent(), m.TrueLB(), m.TrueExtent(), m.StickyLB(), m.StickyUB(),
	}
}

// sameCalls reports whether a and b were made by the same calls.
func sameCalls(a, b *datatype.Type, known map[[2]*datatype.Type]bool) bool {
	if a == b || known[[2]*datatype.Type{a, b}] {
		return true
	}
	if a == nil || b == nil || a.IsPredefined() || a.Kind() != b.Kind() {
		return false
	}
	c, d := a.Contents(), b.Contents()
	if !sameCalls(c.Old, d.Old, known) || len(c.Fields) != len(d.Fields) {
		return false
	}
	for i := range c.Fields {
		if !sameCalls(c.Fields[i].Type, d.Fields[i].Type, known) {
			return false
		}
		d.Fields[i].Type = c.Fields[i].Type
	}
	d.Old = c.Old
	for _, list := range []*[]int{&c.BlockLens, &c.Displs, &d.BlockLens, &d.Displs} {
		if len(*list) == 0 {
			*list = nil
		}
	}
	known[[2]*datatype.Type{a, b}] = reflect.DeepEqual(c, d)
	return known[[2]*datatype.Type{a, b}]
}

// checkRoundTrips sends typ through the encoding and, unless sharing makes that
// very long, through the notation.
func checkRoundTrips(t *testing.T, typ *datatype.Type) {
	requireCopy := func(back *datatype.Type, err error) {
		t.Helper()
		require.NoError(t, err)
		require.True(t, sameCalls(typ, back, map[[2]*datatype.Type]bool{}), "came back as %v", back)
		require.Equal(t, measuresOf(typ), measuresOf(back))
		require.Equal(t, typ.Signature(), back.Signature())
	}
	data, err := datatype.Marshal(typ)
	require.NoError(t, err)
	requireCopy(datatype.Unmarshal(data))
	if spelledOut(typ, map[*datatype.Type]int{}) <= maxSpelled {
		text, err := datatype.Format(typ)
		require.NoError(t, err)
		requireCopy(datatype.Parse(text))
	}
}
