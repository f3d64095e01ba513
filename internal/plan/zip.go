package plan

import (
	"sort"
	"unsafe"

	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// A Zip is a stream of records whose fields lie in columns of their own. To each
// column, zipping is only a longer stride on the stream's side.
type Zip struct {
	Columns []Column
	Record  int // the size of a record
}

// A Column is a region with one field for each record.
type Column struct {
	Region
	Start, Field int // where its field begins in a record, and the field's size

	// fields is a repeat whose steps are fields: those of the whole column, or
	// those of one entry if isListed.
	fields   Node
	isListed bool
}

// Add appends a column of count fields, for which Columns has spare capacity. The
// fields lie extent apart unless r lists them, and field is the plan of one.
func (z *Zip) Add(r Region, count, extent int, field *Node) {
	z.Columns = z.Columns[:len(z.Columns)+1]
	c := &z.Columns[len(z.Columns)-1]
	c.Region, c.Start, c.Field, c.isListed, c.fields = r, z.Record, field.size, r.Node == nil, Node{}
	switch {
	case r.Entries == nil:
		c.fields.SetRepeat(field.Machine(), count, extent, field)
	case c.isListed:
		c.fields.SetRepeat(field.Machine(), r.Entries.Longest/field.size, extent, field)
	default:
		c.fields = *r.Node
	}
	z.Record += c.Field
}

func (z *Zip) machine() *machine.Machine { return z.Columns[0].fields.machine }

// minZipBatch is the fewest records that pay for a call of a kernel on each column.
const minZipBatch = 16

// batch returns how many records to take through all columns at once, so that the
// records stay in the first cache. Each also takes footprint bytes elsewhere.
func (z *Zip) batch(footprint uint) int {
	return max(perBatch(z.machine(), (uint(z.Record)+footprint)/2+1), minZipBatch)
}

// move is [Node.Move] for z. It takes a batch of records column by column.
func (z *Zip) move(m Mode, stream []byte, pos int) {
	first, into := divide(pos, z.Record)
	if into > 0 {
		head := min(z.Record-into, len(stream))
		z.movePartial(m, stream[:head], first, into)
		first, stream = first+1, stream[head:]
	}
	p := pass{z.machine(), m}
	whole, tail := divide(len(stream), z.Record)
	for batch := z.batch(uint(z.Record)); whole > 0; {
		count := min(batch, whole)
		for i := range z.Columns {
			c := &z.Columns[i]
			c.moveFields(p, stream[c.Start:], first, count, z.Record)
		}
		first, whole, stream = first+count, whole-count, stream[count*z.Record:]
	}
	if tail > 0 {
		z.movePartial(m, stream, first, 0)
	}
	p.finish()
}

// moveFields moves count fields from field first on. In the stream they lie stride apart.
func (c *Column) moveFields(p pass, stream []byte, first, count, stride int) {
	l := c.Entries
	switch {
	case !c.isListed:
		c.fields.moveApart(p, unsafe.Pointer(&stream[0]), c.First, first, count, stride)
	case l.Longest == c.Field && len(l.Starts) == 0:
		l.moveWhole(p.Mode, stream, first, first+count, stride)
	default:
		i, into := l.Find(first * c.Field)
		for done := 0; done < count; i, into = i+1, 0 {
			n := min((l.Start(i+1)-l.Start(i)-into)/c.Field, count-done)
			c.fields.moveApart(p, unsafe.Pointer(&stream[done*stride]), l.At(i), into/c.Field, n, stride)
			done += n
		}
	}
}

// ColumnAt returns the index of the column that holds byte into of each record.
func (z *Zip) ColumnAt(into int) int {
	return sort.Search(len(z.Columns), func(i int) bool { return z.Columns[i].Start > into }) - 1
}

// movePartial moves a part of one record, from byte from of the record on.
func (z *Zip) movePartial(m Mode, stream []byte, record, from int) {
	for i := z.ColumnAt(from); len(stream) > 0; i++ {
		c := &z.Columns[i]
		n := min(len(stream), c.Start+c.Field-from)
		c.Move(m, stream[:n], record*c.Field+from-c.Start)
		stream, from = stream[n:], from+n
	}
}

// copyColumns is [Copy] from one zip into z. It pairs their columns if their fields
// are equally long.
func (z *Zip) copyColumns(m Mode, pos int, src *Zip, srcPos, size int) (copied, stage int) {
	alike := len(z.Columns) == len(src.Columns) && size >= z.Record && pos%z.Record == srcPos%z.Record
	for i := 0; alike && i < len(z.Columns); i++ {
		alike = z.Columns[i].Field == src.Columns[i].Field
	}
	if into := pos % z.Record; !alike {
		return 0, size
	} else if into > 0 {
		return 0, z.Record - into
	}
	for i := range z.Columns {
		c := &z.Columns[i]
		c.CopyFrom(m, pos/z.Record*c.Field, &src.Columns[i].Region, srcPos/z.Record*c.Field, size/z.Record*c.Field)
	}
	return size - size%z.Record, size % z.Record
}

// copy is [Copy] between z, from pos on, and another layout. With
// [Unpack], z is the destination. It pairs z with a block, or with records of the
// same size.
func (z *Zip) copy(m Mode, pos int, other Position, size int) (copied, stage int) {
	x := other.portion(size)
	first, into := divide(pos, z.Record)
	switch {
	case x.kind == block && x.size >= min(size, minDirect):
		z.move(m, unsafe.Slice((*byte)(x.mem), x.size), pos)
		return x.size, 0
	case into > 0:
		return 0, min(z.Record-into, size)
	case x.kind == repeat && x.child.size == z.Record && x.order == inStream && x.child.moves <= maxPairedRuns &&
		z.copyRecords(pass{x.machine, m &^ streaming}, first, records{x, 1}):
		return x.size, 0
	}
	return 0, min(max(x.size, MinChunk), size)
}

// copyRecords copies between z, from record first on, and all of r. It reports
// false, and copies nothing, if the records have too many runs or a column has no node.
func (z *Zip) copyRecords(p pass, first int, r records) bool {
	var (
		space  [4 * maxPairedRuns]kernel.Run
		column [2 * maxPairedRuns]int32 // of each run
	)
	all := space[2*maxPairedRuns:][:0]
	for i := range z.Columns {
		c := &z.Columns[i]
		field := c.fields.child
		if c.isListed || field.moves > maxPairedRuns || len(all)+field.moves+r.child.moves > len(column) {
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
	for i := range z.Columns {
		batch = min(batch, z.Columns[i].fields.most)
	}
	g := nest.Grid{Rows: nest.Dim{Count: 1}}
	for done := 0; done < count; done += batch {
		others, other := r.Node.steps(r.mem, r.first+done, min(batch, count-done))
		for k, run := range all {
			c := &z.Columns[column[k]]
			own, mem := c.fields.steps(c.First, first+done, others.count)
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

// Gather copies the field of column i out of each record of stream, into fields.
// The stream has at most [MinChunk] bytes.
func (z *Zip) Gather(i int, fields, stream []byte) {
	c := &z.Columns[i]
	size := c.Field
	pass{z.machine(), Pack}.moveBlocks(unsafe.Pointer(&fields[0]), unsafe.Pointer(&stream[c.Start]), size,
		steps{count: len(fields) / size, stream: size, mem: z.Record}, once)
}
