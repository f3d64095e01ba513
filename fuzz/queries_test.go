package fuzz

import (
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
)

// A sample is a type beside its expansion.
type sample struct {
	typ    *datatype.Type
	one    *Map
	basics []stretchOf // the sequence of basic types in one copy
}

// A stretchOf is n elements of one basic type in a row.
type stretchOf struct {
	basic *datatype.Type
	n     int
}

func sampleOf(t *testing.T, typ *datatype.Type) *sample {
	one, err := Expand(typ)
	require.NoError(t, err)
	s := &sample{typ: typ, one: one}
	for e := range one.Entries() {
		if last := len(s.basics) - 1; last >= 0 && s.basics[last].basic == e.Type {
			s.basics[last].n++
		} else {
			s.basics = append(s.basics, stretchOf{e.Type, 1})
		}
	}
	return s
}

func countRuns(offsets []int) (n int) {
	for range runsOf(offsets) {
		n++
	}
	return n
}

// checkQueries compares all that a type says about itself with its expansion.
func (s *sample) checkQueries(t *testing.T, choose *source) {
	require.Equal(t, measuresOf(s.one), measuresOf(s.typ))
	offsets := s.one.Offsets()
	runs := countRuns(offsets)
	require.Equal(t, runs, s.typ.NumRuns(), "NumRuns")
	require.Equal(t, runs <= 1, s.typ.IsContiguous(), "IsContiguous")
	dense := runs == 0 || runs == 1 && offsets[0]+s.one.Extent() == offsets[len(offsets)-1]+1
	require.Equal(t, dense, s.typ.IsDense(), "IsDense")
	require.Equal(t, s.signature(), s.typ.Signature(), "Signature")
	checkRoundTrips(t, s.typ)
	s.checkBasics(t)
	s.checkCount(t, choose.intn(3*s.one.Size()+1))
	s.checkCompact(t)
}

// signature evaluates the frozen polynomial element by element. Its
// coefficients are the signatures of the basic types alone.
func (s *sample) signature() (sum uint64) {
	const prime, base = 1<<61 - 1, 0x13C6EF372FE94F8E
	for _, b := range slices.Backward(s.basics) {
		code := b.basic.Signature()
		for range b.n {
			hi, lo := bits.Mul64(sum, base)
			sum = (bits.Rem64(hi, lo, prime) + code) % prime
		}
	}
	return sum
}

func (s *sample) checkBasics(t *testing.T) {
	var want, got []stretchOf
	for _, b := range s.basics {
		i := slices.IndexFunc(want, func(w stretchOf) bool { return w.basic == b.basic })
		if i < 0 {
			want = append(want, b)
		} else {
			want[i].n += b.n
		}
	}
	for basic, n := range s.typ.BasicCounts() {
		got = append(got, stretchOf{basic, n})
	}
	require.True(t, slices.Equal(want, got), "BasicCounts: want %v, got %v", want, got)
	basic, ok := s.typ.Basic()
	require.Equal(t, len(want) == 1, ok, "Basic")
	if ok {
		require.Same(t, want[0].basic, basic)
	}
}

func (s *sample) checkCount(t *testing.T, n int) {
	want := datatype.Count{CopyRest: n}
	for ; n > 0 && want.CopyRest >= s.one.Size(); want.CopyRest -= s.one.Size() {
		want.Copies++
		want.Elements += s.one.Elements()
	}
	want.ElementRest = want.CopyRest
	for e := range s.one.Entries() {
		if want.ElementRest < e.Type.Size() {
			break
		}
		want.Elements++
		want.ElementRest -= e.Type.Size()
	}
	got, err := s.typ.Count(n)
	require.NoError(t, err)
	require.Equal(t, want, got, "Count(%d)", n)
	size, err := s.typ.SizeOfElements(want.Elements)
	require.NoError(t, err)
	require.Equal(t, n-want.ElementRest, size, "SizeOfElements(%d)", want.Elements)
}

func (s *sample) checkCompact(t *testing.T) {
	typ, err := datatype.Compact(s.typ)
	require.NoError(t, err)
	compact := sampleOf(t, typ)
	require.True(t, slices.Equal(s.basics, compact.basics), "the basic types of the compact type %v", typ)
	at := 0
	for e := range compact.one.Entries() {
		if e.Offset != at {
			require.Failf(t, "hole", "the compact type %v has an entry at %d, not %d", typ, e.Offset, at)
		}
		at += e.Type.Size()
	}
	require.Equal(t, [2]int{0, at}, [2]int{compact.one.LB(), compact.one.UB()}, "the bounds of the compact type %v", typ)
}

// nearMiss returns a flat struct that begins with the elements of s, but for
// one that may differ.
func (s *sample) nearMiss(choose *source) *datatype.Type {
	var fields []datatype.Field
	for _, b := range s.basics[:min(len(s.basics), 100)] {
		fields = append(fields, datatype.Field{Count: b.n, Type: b.basic})
	}
	if len(fields) > 0 && choose.oneIn(2) {
		i := choose.intn(len(fields))
		before, after := fields[i], fields[i]
		before.Count = choose.intn(before.Count)
		after.Count -= before.Count + 1
		fields = slices.Replace(fields, i, i+1, before, datatype.Field{Count: 1, Type: pick(choose, common...)}, after)
	}
	return datatype.Must(datatype.Struct(fields...))
}

// elements returns the basic type of each of the first n elements in endless
// copies of s.
func (s *sample) elements(n int) []*datatype.Type {
	out := make([]*datatype.Type, 0, n)
	for i := 0; len(out) < n; i++ {
		b := s.basics[i%len(s.basics)]
		for range min(b.n, n-len(out)) {
			out = append(out, b.basic)
		}
	}
	return out
}

func (s *sample) isPacked() bool {
	return len(s.basics) == 1 && s.basics[0].basic.Kind() == datatype.KindPacked
}

func sameFormat(a, b *datatype.Type) bool {
	return a == b || a.Kind() == b.Kind() && a.Size() == b.Size() && (a.Kind() != datatype.KindOpaque || a.Name() == b.Name())
}

func checkMatch(t *testing.T, sent *sample, sentCount int, recv *sample, recvCount int) {
	err := datatype.Match(sent.typ, sentCount, recv.typ, recvCount)
	explained(t, func() string { return "Match of " + notationOf(sent.typ) + "\nand " + notationOf(recv.typ) }, func() {
		if !sent.isPacked() && !recv.isPacked() {
			n := min(sentCount*sent.one.Elements(), recvCount*recv.one.Elements())
			theirs := recv.elements(n)
			for i, ours := range sent.elements(n) {
				if !sameFormat(ours, theirs[i]) {
					var got *datatype.MismatchError
					require.ErrorAs(t, err, &got, "counts %d and %d", sentCount, recvCount)
					require.True(t, *got == datatype.MismatchError{Element: i, Sent: ours, Recv: theirs[i]}, "element %d: %v", i, err)
					return
				}
			}
		}
		requireOutcome(t, errorIf(sentCount*sent.one.Size() > recvCount*recv.one.Size(), datatype.ErrTruncated), err)
	})
}
