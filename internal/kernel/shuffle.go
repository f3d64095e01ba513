package kernel

import (
	"unsafe"

	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
)

// MaxWindows is the most loads that fill one lane of a [Column].
const MaxWindows = 4

// A Column is one vector of the destination, in every group of a periodic
// pattern. Each of its lanes is picked from a few windows of the source, which
// are as long as a lane and are loaded whole. The assembly reads it.
type Column struct {
	Dst     int
	Windows int
	Src     [MaxWindows][2]int // where each window of each lane begins
	Stored  uint64             // the bytes that are stored; all of them without masked stores
	Index   [64]byte           // byte i is byte Index[i] of its lane's windows, put end to end
}

// Shuffle stores columns for each item of g, which has no lists. The last item
// of each row lies backDst and backSrc before its place, so that it can overlap
// the one before and end with the row.
func Shuffle(m *machine.Machine, dst, src unsafe.Pointer, columns []Column, g *nest.Grid, backDst, backSrc int) {
	shuffle(m, dst, src, columns, g, backDst, backSrc)
}

func shuffleGo(m *machine.Machine, dst, src unsafe.Pointer, columns []Column, g *nest.Grid, backDst, backSrc int) {
	for r := range g.Rows.Count {
		for i := range g.Items.Count {
			d, s := r*g.Rows.Dst+i*g.Items.Dst, r*g.Rows.Src+i*g.Items.Src
			if i == g.Items.Count-1 {
				d, s = d-backDst, s-backSrc
			}
			for k := range columns {
				c := &columns[k]
				for b, at := range c.Index[:m.Vector] {
					if c.Stored>>b&1 != 0 {
						moveWord[[1]byte](dst, d+c.Dst+b, src, s+c.Src[int(at)/m.Lane][b/m.Lane]+int(at)%m.Lane)
					}
				}
			}
		}
	}
}
