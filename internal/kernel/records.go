package kernel

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/ddt/ddt/internal/checked"
)

// A Block is a stretch of memory, relative to the first byte of its record.
type Block struct{ Offset, Size int }

// A column is the same part of every record: one block, or a window over
// several. Moving records column by column keeps each inner loop free of
// decisions.
type column struct {
	Block
	start  int // position in the record's stream
	window *window
}

// The most passes over a batch of records, without windows and with them. Past
// that, one pass that reads a table is faster.
const maxColumns, maxWindowColumns = 8, 16

// Records plans count records that lie stride apart and consist of blocks.
func Records(count, stride int, blocks []Block) Plan {
	p := Plan{shape: shapeRecords, tier: Current(), stride: stride, count: count}
	p.setColumns(blocks, p.tier == AVX512)
	p.addGroup(blocks)

	equal := !slices.ContainsFunc(blocks, func(b Block) bool { return b.Size != blocks[0].Size })
	switch n := len(p.columns); {
	case p.group != nil:
		return p
	case n > count:
		// The calls would outnumber the records.
	case hasWindow(p.columns) && n <= maxWindowColumns, !equal && n <= maxColumns:
		return p
	}

	offsets, starts := make([]int, len(blocks)), make([]int, len(blocks)+1)
	for i, b := range blocks {
		offsets[i], starts[i+1] = b.Offset, starts[i]+b.Size
	}
	row := Listed(offsets, blocks[0].Size)
	if !equal {
		row = Ragged(offsets, starts)
	}
	var rows Plan
	Nested(&rows, stride, &row)
	return rows
}

// ListedRecords plans records that consist of blocks and lie at the given
// offsets.
func ListedRecords(offsets []int, blocks []Block) Plan {
	if len(blocks) > min(maxColumns, len(offsets)) {
		return Plan{}
	}
	table := narrow(offsets)
	if table == nil {
		return Plan{}
	}
	p := Plan{shape: shapeListedRecords, tier: Current(), count: len(offsets)}
	p.setColumns(blocks, false)
	p.table = table
	return p
}

// setColumns makes blocks the item of p. It stops making windows once there are
// too many columns to be used.
func (p *Plan) setColumns(blocks []Block, windows bool) {
	p.lists = &lists{columns: make([]column, 0, min(len(blocks), maxColumns))}
	for rest := blocks; len(rest) > 0; {
		c, n := column{Block: rest[0], start: p.size}, 1
		if windows && len(p.columns) < maxWindowColumns {
			if fit, size := fitWindow(rest); permutePays(1, fit, size) {
				c.window, n = new(window), len(fit)
				c.window.fill(fit, 1, 0)
				c.Block = Block{c.window.offset, c.window.size}
			}
		}
		p.columns = append(p.columns, c)
		p.size += c.Size
		rest = rest[n:]
	}
	p.burst = burstOf(p.size / len(p.columns))
}

func hasWindow(columns []column) bool {
	return slices.ContainsFunc(columns, func(c column) bool { return c.window != nil })
}

// moves estimates the loads and stores that blocks take one by one.
func moves(blocks []Block) (n int) {
	for _, b := range blocks {
		n += min(bits.OnesCount(uint(b.Size)), 2)
	}
	return n
}

// records moves n records, from the first on. It goes through them in batches
// that stay in the first-level cache from one column to the next.
func (p *Plan) records(m Mode, stream, mem unsafe.Pointer, first, n int) {
	footprint := uint(p.size + cacheLine*len(p.columns))
	if p.shape == shapeRecords {
		footprint = min(footprint, checked.Abs(p.stride))
	}
	batch := n
	if len(p.columns) > 1 {
		batch = max(int(uint(firstCache/4)/(footprint+uint(p.size))), 8)
	}
	for done := 0; done < n; done += batch {
		items := min(batch, n-done)
		var loop nest
		loop.setItems(m, items, p.size, p.stride)
		loop.rows = 1
		for i := range p.columns {
			c := &p.columns[i]
			at := unsafe.Add(stream, done*p.size+c.start)
			switch loop.count = items; {
			case p.shape == shapeListedRecords:
				listed(p.tier, m, at, unsafe.Add(mem, c.Offset), c.Size, p.table[first+done:], &loop)
			case c.window != nil:
				loop.count = items * c.Size
				dst, src := m.orient(at, unsafe.Add(mem, (first+done)*p.stride))
				permute(p.tier, m, dst, src, c.window, 0, &loop)
			default:
				dst, src := m.orient(at, unsafe.Add(mem, (first+done)*p.stride+c.Offset))
				strided(p.tier, m, dst, src, c.Size, &loop)
			}
		}
	}
}
