package plan

import (
	"unsafe"

	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// A Zip is a stream of records whose fields lie in columns of their own. To each
// column, that is only a longer stride on the stream's side.
type Zip struct {
	Columns []Column
	Record  int // its size
}

// A Column is a repeat, whose step i is a field of record i.
type Column struct {
	Node  *Node
	Mem   unsafe.Pointer
	Start int // of the field in a record
}

// batch returns how many records to take through all columns at once, where each
// also has that footprint elsewhere. Only that has to stay in the cache.
func (z *Zip) batch(footprint uint) int {
	return max(perBatch(z.Columns[0].Node.machine, (uint(z.Record)+footprint)/2+1), minBand)
}

// Move is [Node.Move] for z.
func (z *Zip) Move(m Mode, stream []byte, pos int) {
	p := pass{z.Columns[0].Node.machine, m}
	first, into := divide(pos, z.Record)
	if into > 0 {
		head := min(z.Record-into, len(stream))
		z.movePartial(p, stream[:head], first, into)
		first, stream = first+1, stream[head:]
	}
	whole, tail := divide(len(stream), z.Record)
	for batch := z.batch(uint(z.Record)); whole > 0; {
		count := min(batch, whole)
		for _, c := range z.Columns {
			c.Node.moveApart(p, unsafe.Pointer(&stream[c.Start]), c.Mem, first, count, z.Record)
		}
		first, whole, stream = first+count, whole-count, stream[count*z.Record:]
	}
	if tail > 0 {
		z.movePartial(p, stream, first, 0)
	}
	p.finish()
}

// movePartial moves a part of one record, from byte from of it on.
//
//go:nocheckptr
func (z *Zip) movePartial(p pass, stream []byte, record, from int) {
	for _, c := range z.Columns {
		offset, size, field := c.Node.step(record)
		if lo, hi := max(c.Start, from), min(c.Start+size, from+len(stream)); lo < hi {
			field.move(p, unsafe.Pointer(&stream[lo-from]), ptr.Add(c.Mem, offset), lo-c.Start, hi-lo)
		}
	}
}

// Copy is the function [Copy] between z, from pos on, and another layout. With
// [Unpack], z is the destination. It pairs z with a block, or with records of the
// same size.
func (z *Zip) Copy(m Mode, pos int, other Position, size int) (copied, stage int) {
	x := other.piece(size)
	first, into := divide(pos, z.Record)
	switch {
	case x.kind == block && x.size >= min(size, minDirect):
		z.Move(m, unsafe.Slice((*byte)(x.mem), x.size), pos)
		return x.size, 0
	case into > 0:
		return 0, min(z.Record-into, size)
	case x.kind == repeat && x.child.size == z.Record && x.order == inStream && x.child.moves <= maxPairedRuns &&
		z.copyRecords(pass{x.machine, m &^ streaming}, first, records{x, 1}):
		return x.size, 0
	}
	return 0, min(max(x.size, MinChunk), size)
}

// copyRecords copies between z, from record first on, and all of r, unless their
// records have too many runs.
func (z *Zip) copyRecords(p pass, first int, r records) bool {
	var (
		space  [4 * maxPairedRuns]kernel.Run
		column [2 * maxPairedRuns]int32 // of each run
	)
	all := space[2*maxPairedRuns:][:0]
	for i, c := range z.Columns {
		field := c.Node.child
		if field.moves > maxPairedRuns || len(all)+field.moves+r.child.moves > len(column) {
			return false
		}
		before := len(all)
		all = pairRuns(all, field.appendRuns(space[:0], 0, 0, 0, field.size), r.runs(space[maxPairedRuns:][:0], c.Start, field.size))
		for k := before; k < len(all); k++ {
			column[k] = int32(i)
		}
	}
	count, batch := r.size/z.Record, z.batch(min(r.child.span()+cacheLine, r.distance()))
	batch = min(batch, r.most)
	for _, c := range z.Columns {
		batch = min(batch, c.Node.most)
	}
	g := nest.Grid{Rows: nest.Dim{Count: 1}}
	for done := 0; done < count; done += batch {
		others, other := r.Node.steps(r.mem, r.first+done, min(batch, count-done))
		for k, run := range all {
			c := &z.Columns[column[k]]
			own, mem := c.Node.steps(c.Mem, first+done, others.count)
			g.Items = nest.Dim{Count: own.count, Dst: own.mem, Src: others.mem, DstList: own.list, SrcList: others.list}
			dst, src := ptr.Add(mem, run.Dst), ptr.Add(other, run.Src)
			if !p.unpacks() {
				g.Items.Flip()
				dst, src = src, dst
			}
			kernel.Blocks(blockTier(p.Machine, run.Size), dst, src, run.Size, &g)
		}
	}
	return true
}

// Gather fills fields with that of column i from each record of a stream of at
// most [MinChunk] bytes.
func (z *Zip) Gather(i int, fields, stream []byte) {
	c := &z.Columns[i]
	size := c.Node.child.size
	pass{c.Node.machine, Pack}.moveBlocks(unsafe.Pointer(&fields[0]), unsafe.Pointer(&stream[c.Start]), size,
		steps{count: len(fields) / size, stream: size, mem: z.Record}, once)
}
