package kernel

import (
	"math/bits"
	"unsafe"

	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// Under a mask, a move of any width is one instruction. A record of a few moves then needs
// no sorting: its whole table fits the registers, and records are moved in order.

// MaxMasked is the most moves of a masked table.
const MaxMasked = 4

// maskedWidth is the most bytes of a masked move. Wider ones would straddle cache lines more often.
const maskedWidth = 16

// NewMaskedTable is [NewTable] for runs that take 1 to [MaxMasked] masked moves. The
// table is for the tiers AVX512 and Go.
func NewMaskedTable(runs []Run, space []Move) (t Table) {
	n := CountMasked(runs)
	if n > cap(space) {
		space = make([]Move, n)
	}
	t.moves, n = space[:n], 0
	for _, r := range runs {
		for at := 0; at < r.Size; at, n = at+maskedWidth, n+1 {
			t.moves[n], t.masks[n] = Move{int32(r.Dst + at), int32(r.Src + at)}, uint16(1<<min(r.Size-at, maskedWidth)-1)
		}
	}
	return t
}

// CountMasked returns the masked moves that runs take.
func CountMasked(runs []Run) (n int) {
	for _, r := range runs {
		n += (r.Size + maskedWidth - 1) / maskedWidth
	}
	return n
}

func (t *Table) isMasked() bool { return t.masks[0] != 0 }

func maskedGo(dst, src unsafe.Pointer, t *Table, back bool, d *nest.Dim) {
	for i := range d.Count {
		to, from := d.At(i)
		for k, m := range t.moves {
			if back {
				m = Move{m.Src, m.Dst}
			}
			size := bits.Len16(t.masks[k])
			copy(unsafe.Slice((*byte)(ptr.Add(dst, to+int(m.Dst))), size), unsafe.Slice((*byte)(ptr.Add(src, from+int(m.Src))), size))
		}
	}
}
