package kernel

import (
	"unsafe"

	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// A Window is one step in making a vector of the destination. For each lane of
// the vector it loads as many consecutive bytes of the source, and picks some.
// The assembly reads it.
type Window struct {
	Index  [64]byte // for each byte of the vector, its index in its lane's load, or Unpicked
	Src    [2]int   // where the load for each lane begins
	Picked uint64   // a bit for each byte of the vector that this window gives

	// Last marks the last window of a vector. Only there, Dst is where the vector goes and
	// Stored has a bit for each byte to store. For a whole vector all 64 bits are set, and
	// a machine without masked stores has no other kind.
	Dst    int
	Stored uint64
	Last   bool
}

// Unpicked is the index of a byte that another window gives.
const Unpicked = 0x80

// Shuffle stores the vectors that windows make, for each item of g, which has no
// lists. Unless backDst is 0, each row has one more item, which lies backDst and
// backSrc before its place, so that it overlaps the one before.
func Shuffle(m *machine.Machine, dst, src unsafe.Pointer, windows []Window, g *nest.Grid, backDst, backSrc int) {
	shuffle(m, dst, src, windows, g, backDst, backSrc)
}

func shuffleGo(m *machine.Machine, dst, src unsafe.Pointer, windows []Window, g *nest.Grid, backDst, backSrc int) {
	for r := range g.Rows.Count {
		dstRow, srcRow := g.Rows.At(r)
		for i := range g.Items.Count {
			shuffleItem(m, dst, src, windows, dstRow+i*g.Items.Dst, srcRow+i*g.Items.Src)
		}
		if n := g.Items.Count; backDst != 0 {
			shuffleItem(m, dst, src, windows, dstRow+n*g.Items.Dst-backDst, srcRow+n*g.Items.Src-backSrc)
		}
	}
}

func shuffleItem(m *machine.Machine, dst, src unsafe.Pointer, windows []Window, d, s int) {
	var vector [64]byte
	for k := range windows {
		w := &windows[k]
		for b, at := range w.Index[:m.Vector] {
			if w.Picked>>b&1 != 0 {
				vector[b] = *(*byte)(ptr.Add(src, s+w.Src[b/m.Lane]+int(at)))
			}
			if w.Last && w.Stored>>b&1 != 0 {
				*(*byte)(ptr.Add(dst, d+w.Dst+b)) = vector[b]
			}
		}
	}
}
