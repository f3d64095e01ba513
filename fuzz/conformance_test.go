package fuzz

import (
	"bytes"
	"encoding/json"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/segment"
)

// A conformanceCase is a line of testdata/*.jsonl; see testdata/README.md.
type conformanceCase struct {
	ID, Type                   string
	Count                      int
	Size, LB, Extent, Elements int
	TrueLB                     int  `json:"true_lb"`
	TrueExtent                 int  `json:"true_extent"`
	StickyLB                   bool `json:"sticky_lb"`
	StickyUB                   bool `json:"sticky_ub"`
	Runs                       int
	Overlaps                   bool
	CRC32                      uint32
	External32                 *uint32 `json:"external32_crc32"`
	Agree                      []string
}

func conformanceCases(t testing.TB) (cases []conformanceCase) {
	for _, name := range []string{"faults.jsonl", "random.jsonl"} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		require.NoError(t, err)
		lines := json.NewDecoder(bytes.NewReader(data))
		lines.DisallowUnknownFields()
		for lines.More() {
			var c conformanceCase
			require.NoError(t, lines.Decode(&c))
			cases = append(cases, c)
		}
	}
	return cases
}

// recorded is the size and alignment on linux/amd64, where the cases were made,
// of each of their basic types for which hosts differ.
var recorded = map[string][2]int{
	"int64": {8, 8}, "uint64": {8, 8}, "float64": {8, 8}, "complex128": {16, 8},
	"MPI_DOUBLE": {8, 8}, "MPI_LONG": {8, 8}, "MPI_LONG_DOUBLE": {16, 16},
	"MPI_DOUBLE_INT": {12, 8}, "MPI_LONG_INT": {12, 8},
}

var word = regexp.MustCompile(`\w+`)

// foreignBasic returns a basic type of c that this host stores otherwise.
func (c *conformanceCase) foreignBasic() (name string, found bool) {
	for _, name := range word.FindAllString(c.Type, -1) {
		if want, ok := recorded[name]; ok {
			if basic, _ := datatype.Predefined(name); want != [2]int{basic.Size(), basic.Align()} {
				return name, true
			}
		}
	}
	return "", false
}

func TestConformance(t *testing.T) {
	cases := conformanceCases(t)
	require.NotEmpty(t, cases)
	for _, c := range cases {
		t.Run(c.ID, func(t *testing.T) {
			if name, found := c.foreignBasic(); found {
				t.Skipf("this host's %s differs from that of linux/amd64", name)
			}
			for _, tier := range machine.Runnable() {
				explained(t, func() string { return c.Type + " on tier " + tier.String() }, func() {
					defer machine.Force(tier)()
					c.check(t)
				})
			}
		})
	}
}

// check holds both the engine and the expansion to the case.
func (c *conformanceCase) check(t *testing.T) {
	typ, err := datatype.Parse(c.Type)
	require.NoError(t, err)
	one, err := Expand(typ)
	require.NoError(t, err)
	want := measures{c.Size, c.Elements, one.Align(), c.LB, c.LB + c.Extent, c.Extent, c.TrueLB, c.TrueExtent, c.StickyLB, c.StickyUB}
	require.Equal(t, want, measuresOf(one), "the expansion")
	require.Equal(t, want, measuresOf(typ), "the engine")

	all, err := one.Repeat(c.Count)
	require.NoError(t, err)
	require.Equal(t, c.Overlaps, all.Overlaps())
	offsets := all.Offsets()
	require.Equal(t, c.Runs, countRuns(offsets))

	origin := margin - all.TrueLB()
	memory := make([]byte, all.TrueExtent()+2*margin)
	for i := range memory {
		memory[i] = byte(uint32(i-origin) * 2654435761 >> 13)
	}
	seg, err := segment.NewAt(memory, origin, c.Count, typ)
	require.NoError(t, err)
	require.Equal(t, c.Runs, seg.NumRuns())
	var packed bytes.Buffer
	_, err = seg.WriteTo(&packed)
	require.NoError(t, err)
	require.Equal(t, c.CRC32, crc32.ChecksumIEEE(packed.Bytes()))
	c.checkExternal32(t, seg)

	if c.Overlaps {
		_, err = seg.WriteAt(packed.Bytes(), 0)
		require.ErrorIs(t, err, segment.ErrOverlap)
		return
	}

	// Every byte of the target starts out wrong, and only the data may change.
	target := slices.Clone(memory)
	for i := range target {
		target[i] ^= 0xFF
	}
	unpacked := slices.Clone(target)
	gathered := make([]byte, len(offsets))
	for i, d := range offsets {
		gathered[i], unpacked[origin+d] = memory[origin+d], memory[origin+d]
	}
	requireBytes(t, packed.Bytes(), gathered, "the expansion's stream")
	require.NoError(t, segment.Reset(seg, target, origin, c.Count, typ))
	_, err = seg.Fill(&packed)
	require.NoError(t, err)
	requireBytes(t, unpacked, target, "memory")
}

func (c *conformanceCase) checkExternal32(t *testing.T, seg *segment.Segment) {
	if c.External32 == nil {
		return
	}
	want := *c.External32
	if isBigEndian {
		want = c.CRC32 // the same source bytes are big-endian already
	}
	converter, err := seg.As(datatype.External32)
	require.NoError(t, err)
	sum := crc32.NewIEEE()
	_, err = converter.WriteTo(sum)
	require.NoError(t, err)
	require.Equal(t, want, sum.Sum32(), "external32")
}
