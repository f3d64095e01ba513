package datatype

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/internal/signature"
)

// TestSignatureVectors freezes the hash: these values must never change.
func TestSignatureVectors(t *testing.T) {
	for notation, want := range map[string]uint64{
		"contiguous(0, byte)":               0x0000000000000000,
		"byte":                              0x08217fcb7d42715b,
		"uint8":                             0x027e0d825de82f4d,
		"MPI_CHAR":                          0x01ac0876a59c44b5,
		"bool":                              0x0a527d650d9b36b5,
		"int32":                             0x1eb39d6df1b07863,
		"float64":                           0x06a7c8e0e2b6b474,
		"MPI_DOUBLE":                        0x06a7c8e0e2b6b474,
		"float16":                           0x06c9c8e0e2d39ada,
		"bfloat16":                          0x1825a9569bde3956,
		"complex64":                         0x13e4ff8c71e9fb8a,
		"MPI_PACKED":                        0x16f6f00b9ba321e7,
		"MPI_DOUBLE_INT":                    0x0a2835c8f91ea537,
		"vector(3, 2, 5, int32)":            0x1204f3735108e0cb,
		`basic("rgb", 3, 1)`:                0x1663d33097f32f8d,
		`basic("x", 16, 16, x87)`:           0x0ef9002fcf7c4f52,
		`basic("x", 24, 4, x87_complex)`:    0x013c6f0090f1d960,
		`basic("x", 16, 16, double_double)`: 0x0a251246129a263c,
		`basic("x", 32, 16, double_double_complex)`: 0x1d889234ab6b1f0b,
		"contiguous(1000000000, byte)":              0x0c60dce801182aed,
	} {
		assert.Equal(t, want, parsed(t, notation).Signature(), notation)
	}
}

// TestSequenceQueries compares all that depends on the sequence of basic types
// alone with that sequence written out.
func TestSequenceQueries(t *testing.T) {
	for seed := range uint64(trials(3000)) {
		g := newTypeMaker(seed, false)
		typ := g.make(3)
		basics := sequence(typ)
		if len(basics) > 500 {
			continue
		}
		require.Equal(t, signatureByDefinition(basics), typ.Signature(), typ)

		var order []*Type
		counts := make(map[*Type]int)
		for _, b := range basics {
			if counts[b]++; counts[b] == 1 {
				order = append(order, b)
			}
		}
		only, homogeneous := typ.Basic()
		require.Equal(t, len(order) == 1, homogeneous, typ)
		require.True(t, !homogeneous || only == order[0], typ)
		for b, n := range typ.BasicCounts() {
			require.Same(t, order[0], b, typ)
			require.Equal(t, counts[b], n, typ)
			order = order[1:]
		}
		require.Empty(t, order, typ)

		compact := Must(Compact(typ))
		require.True(t, slices.Equal(basics, sequence(compact)), typ)
		require.Equal(t, [3]int{0, 0, typ.Size()}, [3]int{compact.LB(), compact.TrueLB(), compact.Extent()}, typ)
		require.True(t, compact.IsDense() && !compact.IsPredefined(), typ)

		n := 0
		for i, b := range slices.Repeat(basics, 2) {
			rest := g.IntN(b.Size())
			got, err := typ.Count(n + rest)
			require.NoError(t, err)
			require.Equal(t, Count{i / len(basics), (n + rest) % typ.Size(), i, rest}, got, typ)
			n += b.Size()
		}
	}
}

func signatureByDefinition(basics []*Type) uint64 {
	sum := new(big.Int)
	for _, b := range slices.Backward(basics) {
		code := fnv.New64a()
		_, _ = fmt.Fprintf(code, "%v:%d:%s", b.Kind(), b.Size(), b.Contents().Name)
		sum.Mul(sum, big.NewInt(signature.Base))
		sum.Add(sum, new(big.Int).SetUint64(code.Sum64()%(signature.Prime-1)+1))
		sum.Mod(sum, big.NewInt(signature.Prime))
	}
	return sum.Uint64()
}

func TestThueMorse(t *testing.T) {
	a, b := Int8, Uint8
	for range doublings {
		a, b = concat(a, b), concat(b, a)
		require.NotEqual(t, a.Signature(), b.Signature())
	}
	requireMismatch(t, Match(concat(a, a), 1, concat(a, b), 1), 1<<doublings, Int8, Uint8)
}

func requireMismatch(t *testing.T, err error, element int, sent, recv *Type) {
	t.Helper()
	var mismatch *MismatchError
	require.ErrorAs(t, err, &mismatch)
	require.ErrorIs(t, err, ErrMismatch)
	require.Equal(t, element, mismatch.Element)
	require.Same(t, sent, mismatch.Sent)
	require.Same(t, recv, mismatch.Recv)
}

func TestMatch(t *testing.T) {
	packed, pair := named("MPI_PACKED"), named("MPI_FLOAT_INT")
	assert.NoError(t, Match(named("MPI_DOUBLE"), 3, Float64, 4))
	assert.NoError(t, Match(Float32, 1, pair, 1))
	assert.NoError(t, Match(Byte, 0, Int32, 0))
	assert.NoError(t, Match(LB, 5, Int32, 1))
	assert.NoError(t, Match(pair, 2, packed, 16))
	assert.NoError(t, Match(times(8, packed), 2, pair, 2))
	assert.NoError(t, Match(Must(NewBasic("x", 4, 4)), 1, Must(NewBasic("x", 4, 1)), 1))
	assert.ErrorIs(t, Match(Must(NewBasic("x", 4, 4)), 1, Must(NewBasic("y", 4, 4)), 1), ErrMismatch)
	assert.ErrorIs(t, Match(pair, 2, packed, 15), ErrTruncated)
	assert.ErrorIs(t, Match(pair, 1, Float32, 1), ErrTruncated)
	assert.ErrorIs(t, Match(Byte, 1, Int32, 0), ErrTruncated)
	requireMismatch(t, Match(Byte, 9, Uint8, 1), 0, Byte, Uint8)
	requireMismatch(t, Match(pair, 1, Float32, 2), 1, named("MPI_INT"), Float32)
}

// regroup returns a type of the given sequence, cut into parts at random.
func regroup(r *rand.Rand, basics []*Type) *Type {
	if len(basics) == 1 {
		return basics[0]
	}
	for period := 1; period < len(basics); period++ {
		if len(basics)%period == 0 && slices.Equal(basics[period:], basics[:len(basics)-period]) && r.IntN(3) > 0 {
			return times(len(basics)/period, regroup(r, basics[:period]))
		}
	}
	cut := 1 + r.IntN(len(basics)-1)
	return concat(regroup(r, basics[:cut]), regroup(r, basics[cut:]))
}

// TestMatchAgainstSequences compares types whose sequences agree for long.
func TestMatchAgainstSequences(t *testing.T) {
	letters := []*Type{Int8, Int16, Float32}
	for seed := range uint64(trials(5000)) {
		r := rand.New(rand.NewPCG(seed, 0))
		letter := func() *Type { return letters[r.IntN(len(letters))] }
		a := draw(1+r.IntN(3), letter)
		for range r.IntN(3) {
			a = append(slices.Repeat(a, 1+r.IntN(5)), draw(r.IntN(2), letter)...)
		}
		b := slices.Repeat(a, 1+r.IntN(3))
		switch r.IntN(3) {
		case 0:
			b[r.IntN(len(b))] = letter()
		case 1:
			b = b[:1+r.IntN(len(b))]
		}
		sentCount, recvCount := r.IntN(8), r.IntN(8)
		sent, recv := regroup(r, a), regroup(r, b)
		err := Match(sent, sentCount, recv, recvCount)

		a, b = slices.Repeat(a, sentCount), slices.Repeat(b, recvCount)
		i := 0
		for i < len(a) && i < len(b) && a[i] == b[i] {
			i++
		}
		if n := min(len(a), len(b)); n > 0 { // Match gets this far only with long sequences
			pos, decided := recompressSequences(sent.d.unit, recv.d.unit, n)
			require.True(t, decided, seed)
			require.Equal(t, i, pos, seed)
		}
		switch i {
		case len(a):
			require.NoError(t, err, seed)
		case len(b):
			require.ErrorIs(t, err, ErrTruncated, seed)
		default:
			requireMismatch(t, err, i, a[i], b[i])
		}
	}
}

// TestMatchOutOfStep uses huge sequences whose parts never line up.
func TestMatchOutOfStep(t *testing.T) {
	const n = 1 << doublings
	twice := func(t *Type) *Type { return concat(t, t, Must(Struct())) }
	ab, ba := concat(Int8, Int16), concat(Int16, Int8)
	left := concat(nest(doublings, ab, twice), Int8, Byte)
	assert.NoError(t, Match(left, 3, concat(Int8, times(n, ba), Byte), 3))
	requireMismatch(t, Match(left, 1, concat(Int8, times(n+1, ba)), 1), 2*n+1, Byte, Int16)

	// Fibonacci words: f(k) = f(k-1) f(k-2), and f(k-2) f(k-1) ends differently.
	older, newer := Uint8, Int8
	for range doublings {
		older, newer = newer, concat(newer, older)
	}
	requireMismatch(t, Match(concat(newer, older), 1, concat(older, newer), 1), older.Elements()+newer.Elements()-2, Int8, Uint8)
}

// manyRepeats returns a struct of separately built members, each of very many repetitions.
func manyRepeats(first, second *Type) *Type {
	return concat(draw(5000, func() *Type { return times(math.MaxInt>>(bits.UintSize/2+1)-1, concat(concat(first, second), first)) })...)
}

func TestMatchOfLargeDescriptions(t *testing.T) {
	mixed, alike := manyRepeats(Byte, Int8), manyRepeats(Byte, Int8)
	assert.Less(t, testing.AllocsPerRun(1, func() { _ = Match(mixed, 1, Float64, 10) }), 20.0)
	requireMismatch(t, Match(mixed, 1, Float64, 10), 0, Byte, Float64)
	requireMismatch(t, Match(mixed, 1, manyRepeats(Byte, Uint8), 1), 1, Int8, Uint8)

	assert.NoError(t, Match(mixed, 1, alike, 1))
	requireMismatch(t, Match(concat(mixed, Byte), 1, concat(alike, Int8), 1), mixed.Elements(), Byte, Int8)

	uniform := concat(manyRepeats(Byte, named("MPI_BYTE")), Int8)
	requireMismatch(t, Match(uniform, 1, Byte, uniform.Elements()), uniform.Elements()-1, Int8, Byte)

	outOfStep := concat(Byte, times(mixed.Elements()/3, concat(Int8, Byte, Byte)))
	assert.ErrorIs(t, Match(mixed, 1, outOfStep, 1), ErrUndecided)
}
