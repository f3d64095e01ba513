package segment_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/segment"
)

func parseType(tb testing.TB, notation string) *datatype.Type {
	tb.Helper()
	typ, err := datatype.Parse(notation)
	require.NoError(tb, err)
	return typ
}

func randomBytes(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(b) // never fails
	return b
}

// A message is a type and count over random memory, and what the naive
// expansion says of it.
type message struct {
	typ           *datatype.Type
	count, origin int
	mem, stream   []byte
	offsets       []int // into mem, of each stream byte
}

func newMessage(tb testing.TB, count int, notation string) *message {
	tb.Helper()
	m := &message{typ: parseType(tb, notation), count: count}
	one, err := fuzz.Expand(m.typ)
	require.NoError(tb, err)
	all, err := one.Repeat(count)
	require.NoError(tb, err)
	m.origin, m.mem = -all.TrueLB(), randomBytes(all.TrueExtent())
	for _, offset := range all.Offsets() {
		m.offsets, m.stream = append(m.offsets, m.origin+offset), append(m.stream, m.mem[m.origin+offset])
	}
	return m
}

// over returns the message's segment over mem.
func (m *message) over(tb testing.TB, mem []byte) *segment.Segment {
	tb.Helper()
	s, err := segment.NewAt(mem, m.origin, m.count, m.typ)
	require.NoError(tb, err)
	return s
}

// unpacked returns zeroed memory that has received the first n stream bytes.
func (m *message) unpacked(n int) []byte {
	mem := make([]byte, len(m.mem))
	for i, at := range m.offsets[:n] {
		mem[at] = m.stream[i]
	}
	return mem
}

// shapes has a type and count for each kernel.
var shapes = []struct {
	count    int
	notation string
}{
	{90, "float64"},
	{1, "vector(200, 1, 3, uint8)"},
	{1, "vector(9, 3, 40, float64)"},
	{3, "vector(5, 700, 801, byte)"},
	{3, "indexed_block(3, [40, 0, 90, 20, 61], int16)"},
	{2, "indexed([1, 9, 2, 30, 4, 1, 2, 3, 5], [0, 2, 20, 30, 70, 80, 90, 99, 150], int32)"},
	{40, "struct([1, 1, 1, 3], [0, 8, 16, 20], [int8, float64, int16, float32])"},
	{3, "indexed_block(1, [7, 0, 3, 9], struct([1, 1], [0, 8], [int16, float64]))"},
	{20, "resized(vector(18, 1, 21, float32), 0, 4)"},
	{70, "resized(vector(3, 1, 75, uint8), 0, 1)"},
	{2, "struct([1, 1], [0, 2000], [vector(150, 1, 2, int16), vector(3, 1, -9, int8)])"},
}

func onEachTier(t *testing.T, test func(t *testing.T)) {
	for _, tier := range machine.Runnable() {
		t.Run(tier.String(), func(t *testing.T) {
			defer machine.Force(tier)()
			test(t)
		})
	}
}

// asBytes returns the memory of buf, to which any type binds.
func asBytes[E any](tb testing.TB, buf []E) []byte {
	tb.Helper()
	b, err := segment.Bytes(buf)
	require.NoError(tb, err)
	return b
}
