package plan

import (
	"math"
	"slices"
	"unsafe"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// A permutation is thin if a virtual axis stays too short for any tile, as between
// the pixels and the planes of an image. Its short axes then make a record, like
// the channels of a pixel, and a long axis repeats that. So it is moved as other
// records are: by a shuffle, or else by a table of moves.

// copyThin copies the sorted nest x as records, by a shuffle or, if tabled is true, by a
// table. It reports whether it has copied x, and overwrites x either way.
func (p pass) copyThin(dst, src unsafe.Pointer, x *nest.Nest, tabled bool) bool {
	var (
		record nest.Nest
		space  [maxRecordMoves]kernel.Run
	)
	long := splitRecord(&record, x)
	runs := space[:0]
	for o, more := (nest.Odometer{}), true; more; more = o.Next(record.Axes()) {
		runs = append(runs, kernel.Run{Dst: record.Dst + o.Dst, Src: record.Src + o.Src, Size: record.Size})
	}
	dst, src = ptr.Add(dst, x.Dst), ptr.Add(src, x.Src)
	if p.shuffleRecords(dst, src, &record, runs, long, x) {
		return true
	}
	if tabled {
		p.moveRecords(dst, src, runs, long, x.Axes(), record.Span())
	}
	return tabled
}

// splitRecord moves the innermost axes of x into the zero nest record. It also takes out of
// x the axis that repeats the record, and returns it. The other axes stay, innermost first.
func splitRecord(record, x *nest.Nest) nest.Axis {
	x.SortByNearest()
	record.Size = x.Size
	room := min(x.Bytes()/x.Size*kernel.CountMoves(x.Size)/minRecords, maxRecordMoves)
	for whole := true; whole && len(x.Axes()) > 1; {
		a := x.Axes()[0]
		steps := recordSteps(record, a, room)
		if whole = steps == a.Count; steps == 1 || a.Count >= minLongAxis && firstLong(x.Axes()[1:]) < 0 {
			break
		}
		x.Remove(0)
		record.Wrap(nest.Axis{Count: steps, Dst: a.Dst, Src: a.Src})
		x.Wrap(nest.Axis{Count: a.Count / steps, Dst: steps * a.Dst, Src: steps * a.Src})
		x.SortByNearest()
	}
	record.Sort()
	// The kernels take several records at once, whose lines must not evict each other.
	spreads := slices.IndexFunc(x.Axes(), func(a nest.Axis) bool {
		return a.Count >= minLongAxis && min(linesCached(a.Dst), linesCached(a.Src)) >= minSpreadLines
	})
	if spreads >= 0 {
		return x.Remove(spreads)
	}
	return x.Remove(max(firstLong(x.Axes()), 0))
}

// firstLong returns the index of the first axis that is long enough to repeat a record, or -1.
func firstLong(axes []nest.Axis) int {
	return slices.IndexFunc(axes, func(a nest.Axis) bool { return a.Count >= minLongAxis })
}

// shuffleRecords copies the record, which consists of runs, along the axis long and for each
// step of outer. It reports false, and copies nothing, if building a pattern does not pay.
func (p pass) shuffleRecords(dst, src unsafe.Pointer, record *nest.Nest, runs []kernel.Run, long nest.Axis, outer *nest.Nest) bool {
	room := min(outer.Bytes()/outer.Size*long.Count*len(runs)/movesPerWindow, maxBuiltWindows)
	if p.Vector == 0 || room < minBuiltWindows || record.Size >= minTile {
		return false
	}
	// A group fills whole vectors of the destination, and whole lanes of the source. The
	// first dense bytes of a record are consecutive in the destination.
	group, dense := 1, record.Size
	for _, a := range record.Axes() {
		if a.Dst == dense {
			dense *= a.Count
		}
	}
	if long.Dst == dense && dense < p.Vector {
		group = groupOf(p.Machine, dense, dense)
	}
	for step := int(checked.Abs(long.Src)); step > 0 && (group-1)*step < p.Lane && step < p.Lane && group*step != p.Lane; {
		group *= 2
	}
	if group >= long.Count || group*record.Bytes() > maxShuffleBytes || group > 1 && checked.Abs(long.Src) > page {
		return false
	}
	if long.Dst == record.Bytes() && long.Dst <= p.Lane && planesOf(record, group*int(checked.Abs(long.Src))+p.Lane)*ceilDiv(group*long.Dst, p.Vector) > room {
		return false // every vector needs a window on each plane, and finding that out is slow
	}
	var windows [maxBuiltWindows]kernel.Window
	pat := pattern{windows: windows[:0:room], group: group}
	if pat.build(p.Machine, runs, long); len(pat.windows) == 0 {
		return false
	}
	whole := long
	whole.Count -= pat.slack
	for o, more := (nest.Odometer{}), true; more; more = o.Next(outer.Axes()) {
		g := nest.Grid{Items: whole.Dim(), Rows: nest.Dim{Count: 1}}
		pat.move(p.Machine, ptr.Add(dst, o.Dst), ptr.Add(src, o.Src), &g)
	}
	if pat.slack > 0 {
		long.Count = 1
		p.moveRecords(ptr.Add(dst, whole.Count*long.Dst), ptr.Add(src, whole.Count*long.Src), runs, long, outer.Axes(), record.Span())
	}
	return true
}

// planesOf returns the number of parts of record that lie at least apart bytes from each
// other in the source.
func planesOf(record *nest.Nest, apart int) int {
	planes := 1
	for _, a := range record.Axes() {
		if checked.Abs(a.Src) >= uint(apart) {
			planes *= a.Count
		}
	}
	return planes
}

// moveRecords is shuffleRecords by plain moves. The record spans span bytes.
func (p pass) moveRecords(dst, src unsafe.Pointer, runs []kernel.Run, long nest.Axis, outer []nest.Axis, span uint) {
	var (
		space [maxRecordMoves]kernel.Move
		table kernel.Table
	)
	if span <= math.MaxInt32 {
		table = newTable(p.Machine, runs, space[:])
	}
	moves := len(runs) * kernel.CountMoves(runs[0].Size)
	most := limit.Steps(moves, int(min(uint(len(runs)), span/page+1)), max(checked.Abs(long.Dst), checked.Abs(long.Src)))
	g := nest.Grid{Items: long.Dim(), Rows: nest.Dim{Count: 1}}
	for o, more := (nest.Odometer{}), true; more; more = o.Next(outer) {
		for i := 0; i < long.Count; i += most {
			g.Items.Count = min(most, long.Count-i)
			dst, src := ptr.Add(dst, o.Dst+i*long.Dst), ptr.Add(src, o.Src+i*long.Src)
			if table.Len() > 0 {
				kernel.Moves(p.Tier, dst, src, &table, false, &g.Items)
				continue
			}
			for _, r := range runs {
				p.copyBlocks(ptr.Add(dst, r.Dst), ptr.Add(src, r.Src), r.Size, &g)
			}
		}
	}
}
