package elementwise

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/plan"
)

// A field is an unsigned integer of size bytes, at an offset in its record.
type field struct{ offset, size int }

// An axis repeats what lies inside it.
type axis struct{ count, stride int }

// An array is records along some axes, innermost first. The last axis counts the copies.
type array struct {
	fields []field
	axes   []axis
}

// elements lists where each element lies, in stream order.
func (a array) elements() []field {
	all := a.fields
	for _, x := range a.axes {
		inner := all
		all = nil
		for i := range x.count {
			for _, f := range inner {
				all = append(all, field{f.offset + i*x.stride, f.size})
			}
		}
	}
	return all
}

// compile returns the layout of a, and its encoding with every number reversed.
func (a array) compile(b builder) (*Layout, *Encoding) {
	var offsets, positions, sizes []int
	codecs, size := map[*element.Type]Codec{}, 0
	m, runs := machine.Current(), []int{}
	for _, f := range a.fields {
		offsets, positions, sizes, size = append(offsets, f.offset), append(positions, size), append(sizes, f.size), size+f.size
		codecs[unsigned[f.size]] = Reversed(f.size, f.size)
		for i := range f.size {
			runs = append(runs, f.offset+i)
		}
	}
	node := plan.Block(size)
	if len(a.fields) > 1 {
		node = plan.List(m, runs, 0, slices.Max(runs)+1, plan.Block(1))
	}
	typed, nodes := [2]*dataloop.Loop{1: b.record(offsets, sizes...)}, [2]*plan.Node{1: node}
	for _, x := range a.axes {
		typed[0], nodes[0] = typed[1], nodes[1]
		if typed[1] = b.vector(x.count, x.stride, typed[0]); typed[1].Kind() == dataloop.KindContig {
			nodes[1] = plan.Block(typed[1].Size())
		} else {
			nodes[1] = new(plan.Node).Repeat(m, x.count, x.stride, nodes[0])
		}
	}
	return NewLayout(typed[0], typed[1], a.axes[len(a.axes)-1].stride, nodes), NewEncoding(b.record(positions, sizes...), size, codecs)
}

func (a array) memory() []byte {
	last := a.elements()[len(a.elements())-1]
	memory := make([]byte, last.offset+last.size)
	for i := range memory {
		memory[i] = byte(i*i>>3 + i)
	}
	return memory
}

func regionOf(l *Layout, memory []byte) *plan.Region {
	return &plan.Region{Node: l.bytes[ManyCopies], First: unsafe.Pointer(&memory[0])}
}

var arrays = map[string]array{
	"dense":     {[]field{{0, 4}}, []axis{{600, 4}}},
	"rows":      {[]field{{0, 8}}, []axis{{90, 8}, {7, 800}}},
	"transpose": {[]field{{0, 4}}, []axis{{64, 256}, {64, 4}}},
	"records":   {[]field{{0, 2}, {8, 8}, {16, 4}}, []axis{{700, 24}}},
}

func TestEachLayoutGetsItsMethod(t *testing.T) {
	defer machine.Force(machine.All()[slices.IndexFunc(machine.All(), func(m *machine.Machine) bool { return m.Name == "avx2" })])()
	for name, want := range map[string]struct{ sum, encode, decode, decodeOne method }{
		"dense":     {asStream, asStream, asStream, asStream},
		"rows":      {direct, direct, direct, direct},
		"transpose": {staged, inStream, staged, staged},
		"records":   {direct, direct, direct, bySwapping},
	} {
		l, e := arrays[name].compile(builder{t})
		sum, _ := l.Reduction(Sum, ManyCopies)
		c := l.Conversion(e, ManyCopies)
		const some = 1024
		got := []method{sum.choice.methodFor(some), c.choices[Encode].methodFor(some), c.choices[Decode].methodFor(some), c.choices[Decode].methodFor(e.Wire)}
		assert.Equal(t, []method{want.sum, want.encode, want.decode, want.decodeOne}, got, name)
	}
}

// Whichever method is chosen, the result is that of a loop over the elements.
func TestEveryPossibleMethodConvertsAlike(t *testing.T) {
	for name, a := range arrays {
		l, e := a.compile(builder{t})
		memory, c := a.memory(), l.Conversion(e, ManyCopies)
		var want []byte
		decoded := make([]byte, len(memory))
		for _, f := range a.elements() {
			want = append(want, memory[f.offset:][:f.size]...)
			slices.Reverse(want[len(want)-f.size:])
			copy(decoded[f.offset:], memory[f.offset:][:f.size])
		}
		for m, possible := range map[method]bool{
			direct: true, staged: true, asStream: l.bytes[ManyCopies].IsBlock(), bySwapping: c.swapped.plan != nil,
		} {
			if !possible {
				continue
			}
			c.choices = [2]choice{always(m), always(m)}
			got, back := make([]byte, len(want)), make([]byte, len(memory))
			cut, _ := c.Boundaries(len(want)/3, false)
			for _, r := range [][2]int{{cut, len(want)}, {0, cut}} {
				require.Nil(t, c.Convert(Encode, regionOf(l, memory), got[r[0]:r[1]], r[0]))
				require.Nil(t, c.Convert(Decode, regionOf(l, back), want[r[0]:r[1]], r[0]))
			}
			assert.True(t, bytes.Equal(want, got), "encoding %s by method %d", name, m)
			assert.True(t, bytes.Equal(decoded, back), "decoding %s by method %d", name, m)
		}
	}
}

func TestStagingAReductionChangesNoResult(t *testing.T) {
	a := arrays["transpose"]
	l, _ := a.compile(builder{t})
	sum, _ := l.Reduction(Sum, ManyCopies)
	in, want := a.memory(), a.memory()
	for i, f := range a.elements() {
		binary.NativeEndian.PutUint32(want[f.offset:], binary.NativeEndian.Uint32(want[f.offset:])+binary.NativeEndian.Uint32(in[4*i:]))
	}
	require.True(t, sum.MayStage())
	for _, distinct := range []bool{false, true} {
		got, c := a.memory(), Combiner{Reduction: sum, Distinct: distinct}
		c.Combine(regionOf(l, got), in[100:], 100)
		c.Combine(regionOf(l, got), in[:100], 0)
		assert.True(t, bytes.Equal(want, got), distinct)
	}
}

func TestPositionsInTheTwoStreamsCorrespond(t *testing.T) {
	b := builder{t}
	// An element of 8 bytes is written in 2, and one of 2 bytes in 4.
	period := b.must(dataloop.Struct([]int{0, 8}, []*dataloop.Loop{
		loops.Tag(unsigned[8], b.must(dataloop.Contig(2))), b.vector(2, 2, loops.Tag(unsigned[2], b.must(dataloop.Contig(4)))),
	}))
	e := NewEncoding(period, 12, map[*element.Type]Codec{unsigned[8]: {Native: 8, Wire: 2}, unsigned[2]: {Native: 2, Wire: 4}})
	for native, wire := range map[int]int{0: 0, 8: 2, 10: 6, 12: 10, 20: 12, 1210: 1006} {
		got, ok := e.WirePos(native)
		assert.True(t, ok)
		assert.Equal(t, [2]int{native, wire}, [2]int{e.NativePos(wire), got})
	}
}
