package picture

import (
	"fmt"
	"math/bits"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
)

// A hue goes from a light colour at the start of the stream to a deeper one at
// its end. Dark text can be read on both.
type hue struct{ first, last [3]float64 }

var hues = [...]hue{
	{[3]float64{191, 222, 255}, [3]float64{66, 146, 235}},  // blue
	{[3]float64{255, 221, 170}, [3]float64{240, 145, 30}},  // orange
	{[3]float64{187, 235, 200}, [3]float64{52, 176, 104}},  // green
	{[3]float64{226, 208, 255}, [3]float64{166, 122, 240}}, // violet
	{[3]float64{255, 205, 222}, [3]float64{238, 104, 152}}, // pink
	{[3]float64{245, 238, 160}, [3]float64{196, 178, 20}},  // yellow
	{[3]float64{184, 236, 238}, [3]float64{34, 176, 188}},  // teal
	{[3]float64{208, 212, 218}, [3]float64{134, 143, 156}}, // grey
}

// grey is for a mixture, and for the basic types that are left without a hue.
const grey = len(hues) - 1

// at returns the colour a fraction of the way through the stream.
func (h hue) at(fraction float64) string {
	colour := "#"
	for i := range h.first {
		colour += fmt.Sprintf("%02x", int(h.first[i])+int(fraction*(h.last[i]-h.first[i])))
	}
	return colour
}

// A hueSet has bit i set for hues[i].
type hueSet uint8

// index returns the one hue in s, or else grey.
func (s hueSet) index() int {
	if bits.OnesCount8(uint8(s)) != 1 {
		return grey
	}
	return bits.TrailingZeros8(uint8(s))
}

// A palette gives the first basic types of a type a hue each.
type palette struct {
	basics map[datatype.Type]hueSet
	loops  map[*dataloop.Loop]hueSet
}

func newPalette(t *datatype.Type) *palette {
	p := &palette{map[datatype.Type]hueSet{}, map[*dataloop.Loop]hueSet{}}
	for basic := range t.BasicCounts() {
		p.basics[*basic] = 1 << min(len(p.basics), grey)
	}
	return p
}

// huesOf returns the hues of the basic types in a typed loop.
func (p *palette) huesOf(l *dataloop.Loop) hueSet {
	set, ok := p.loops[l]
	if ok {
		return set
	}
	if element := elementOf(l); element != nil {
		for basic := range element.BasicCounts() {
			set |= p.basics[*basic]
		}
	} else {
		for i := 0; i < l.Count() && (i == 0 || l.Kind() == dataloop.KindStruct); i++ {
			_, _, child := l.Step(i)
			set |= p.huesOf(child)
		}
	}
	p.loops[l] = set
	return set
}
