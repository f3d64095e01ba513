package kernel

import (
	"math/bits"
	"unsafe"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// A loop over blocks of mixed lengths spends its time choosing a move for each.
// A table makes that choice once: it cuts the blocks into moves of 1, 2, 4, 8, 16
// and 32 bytes and sorts them by width, which leaves six loops without a branch.

// A Run is Size consecutive bytes on both sides.
type Run struct{ Dst, Src, Size int }

// A Move is one load and store. The assembly reads it as one word.
type Move struct{ Dst, Src int32 }

const widths = 6

// A Table is the moves of one record. The assembly reads it.
type Table struct {
	moves  []Move
	ends   [widths]int       // for each width, the index at which its moves end
	widths int               // bit i is set if there are moves of 1<<i bytes
	masks  [MaxMasked]uint16 // the bytes of each move of a masked table, which has no widths
}

// cover returns the n moves of 1<<log bytes that cover a block of size bytes. The last
// may overlap the one before.
func cover(size int) (log, n int) {
	log = min(bits.Len(uint(size)), widths) - 1
	return log, (size-1)>>log + 1
}

// CountMoves returns the moves that a block of size > 0 bytes takes.
func CountMoves(size int) int {
	_, n := cover(size)
	return n
}

// NewTable returns the table for runs, whose offsets fit an int32. It keeps the
// moves in space if they fit its capacity.
func NewTable(runs []Run, space []Move) (t Table) {
	for _, r := range runs {
		log, n := cover(r.Size)
		t.ends[log], t.widths = t.ends[log]+n, t.widths|1<<log
	}
	total := 0
	for log, n := range t.ends {
		t.ends[log], total = total, total+n // a start for now
	}
	if total > cap(space) {
		space = make([]Move, total)
	}
	t.moves = space[:total]
	for _, r := range runs {
		log, n := cover(r.Size)
		for i := range n {
			at := min(i<<log, r.Size-1<<log)
			t.moves[t.ends[log]] = Move{int32(r.Dst + at), int32(r.Src + at)}
			t.ends[log]++
		}
	}
	return t
}

// Len returns the number of moves.
func (t *Table) Len() int { return len(t.moves) }

// Moves applies table to a record at each step of d. With back, the two sides
// of every move are exchanged, so that one table packs and unpacks.
func Moves(t machine.Tier, dst, src unsafe.Pointer, table *Table, back bool, d *nest.Dim) {
	moves(t, dst, src, table, back, d)
}

// Go has no registers for several records at once. So its loop takes each move
// through a batch of records that stays in the first cache, unless they are too
// few to pay for the call. Check both limits by padded_struct on the go tier.
const minBatchGo, batchBytesGo = 12, 16 << 10

func movesGo(dst, src unsafe.Pointer, t *Table, back bool, d *nest.Dim) {
	if t.isMasked() {
		maskedGo(dst, src, t, back, d)
		return
	}
	g := nest.Grid{Rows: nest.Dim{Count: 1}}
	apart := min(checked.Abs(d.Dst), batchBytesGo) + min(checked.Abs(d.Src), batchBytesGo)
	if d.Listed() {
		apart += 64
	}
	batch := max(batchBytesGo/int(min(apart+1, 128*uint(len(t.moves)))), 16)
	for first := 0; first < d.Count; first += g.Items.Count {
		to, from := g.Items.SetSlice(d, first, min(d.Count-first, batch))
		if g.Items.Count < minBatchGo {
			g.Items.Count = 1
			to, from = d.At(first)
		}
		dst, src := ptr.Add(dst, to), ptr.Add(src, from)
		for rest, start := t.widths, 0; rest != 0; rest &= rest - 1 {
			log := bits.TrailingZeros(uint(rest))
			switch moves := t.moves[start:t.ends[log]]; log {
			case 0:
				movesOf[[1]byte](dst, src, moves, back, &g)
			case 1:
				movesOf[[2]byte](dst, src, moves, back, &g)
			case 2:
				movesOf[[4]byte](dst, src, moves, back, &g)
			case 3:
				movesOf[[8]byte](dst, src, moves, back, &g)
			case 4:
				movesOf[[16]byte](dst, src, moves, back, &g)
			default:
				movesOf[[32]byte](dst, src, moves, back, &g)
			}
			start = t.ends[log]
		}
	}
}

func movesOf[W word](dst, src unsafe.Pointer, moves []Move, back bool, g *nest.Grid) {
	switch {
	case g.Items.Count > 1:
		for _, m := range moves {
			if back {
				m = Move{m.Src, m.Dst}
			}
			blocksOf[W](ptr.Add(dst, int(m.Dst)), ptr.Add(src, int(m.Src)), 0, g)
		}
	case back:
		movesOnce[W, [1]byte](dst, src, moves)
	default:
		movesOnce[W, [0]byte](dst, src, moves)
	}
}

// movesOnce applies moves to one record. It exchanges their sides if Back is [1]byte.
// The choice is a type so that it is made when the loop is compiled.
//
//go:noinline
func movesOnce[W word, Back [0]byte | [1]byte](dst, src unsafe.Pointer, moves []Move) {
	var back Back
	apply := func(m *Move) {
		if len(back) > 0 {
			moveWord[W](dst, int(m.Src), src, int(m.Dst))
		} else {
			moveWord[W](dst, int(m.Dst), src, int(m.Src))
		}
	}
	for ; len(moves) > 4; moves = moves[4:] {
		apply(&moves[0])
		apply(&moves[1])
		apply(&moves[2])
		apply(&moves[3])
	}
	for i := range moves {
		apply(&moves[i])
	}
}
