// Package tiling cuts a copy between two strided arrays into tiles that have long
// runs in both arrays. It is plain geometry, and knows nothing of types or memory.
//
// The order that [Cut] returns is the order of datatype.Tile, which is a format:
// docs/formats.md states the rule, and no change here may alter a result.
package tiling

import (
	"cmp"
	"slices"

	"github.com/ddt/ddt/internal/checked"
)

// The two sides of a copy, as indexes of [Axis.Stride] and [Box.Offset].
const (
	Send = iota
	Recv
)

// An Axis is one loop of a copy. Its steps lie Stride bytes apart on each side.
type Axis struct {
	Count  int
	Stride [2]int
}

// A Box is equal tiles that follow each other along one axis.
type Box struct {
	Offset [2]int // of its first item, from the first item of the copy
	Axes   []Axis // fastest first: those inside a tile, and then the one from tile to tile
}

// A Band is rows of tiles. A row goes along the axis that ends the sender's runs, and
// includes the shorter tile at the edge. So the sender reads each cache line only once.
type Band struct {
	Row  []Box  // of the first row: the whole tiles, and the edge if there is one
	Axes []Axis // from row to row, fastest first
}

// The benchmark's section "tile" set these numbers. They are now part of the format.
const (
	// recvWeight is how many times as long as the sender's runs the receiver's should
	// be. A cache line that is stored in part must be read first, so the ends of a run
	// cost the receiver more.
	recvWeight = 4
	// longRun is the length in bytes from which the receiver's runs gain nothing by
	// tiles. For the sender's it is longRun/recvWeight.
	longRun = 512
	// rowBytes is the length from which a row of a tile unpacks near full speed.
	rowBytes = 512
)

// Cut returns bands that together hold each item of a copy once, in tiles of at most
// limit bytes. The copy has items of itemSize bytes, and its axes come fastest first.
// A second band, if there is one, has the edge of the axis that ends the receiver's runs.
//
// The copy must be larger than limit. Cut returns nil if cutting it in its own order
// already gives runs that are long enough, or nearly as long as those of a tile.
func Cut(axes []Axis, itemSize, limit int) []Band {
	c := grid{axes, [2][]int{byStride(axes, Send), byStride(axes, Recv)}}
	room := limit / itemSize
	if room < 2 {
		return nil
	}
	tile, plain := c.tile(room), c.plainTile(room)
	if c.hasLongRuns(plain, itemSize) || c.shorterRun(plain) > c.shorterRun(tile)/2 {
		return nil
	}
	return c.bands(tile, c.innerOrder(tile, itemSize))
}

// A grid is the axes of a copy. A tile of it is a length for each axis.
type grid struct {
	axes  []Axis
	order [2][]int // the numbers of the axes, by ascending stride on each side
}

func byStride(axes []Axis, side int) []int {
	order := make([]int, len(axes))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Compare(checked.Abs(axes[i].Stride[side]), checked.Abs(axes[j].Stride[side]))
	})
	return order
}

// run returns the length in items of a tile's runs on one side, and the axis that
// ends them: the first in that side's order that the tile does not hold whole. The
// axis is -1 if the tile is the whole copy.
func (c grid) run(tile []int, side int) (length, axis int) {
	length = 1
	for _, i := range c.order[side] {
		if length *= tile[i]; tile[i] < c.axes[i].Count {
			return length, i
		}
	}
	return length, -1
}

func (c grid) hasLongRuns(tile []int, itemSize int) bool {
	send, _ := c.run(tile, Send)
	recv, _ := c.run(tile, Recv)
	return send*itemSize >= longRun/recvWeight && recv*itemSize >= longRun
}

func (c grid) shorterRun(tile []int) int {
	send, _ := c.run(tile, Send)
	recv, _ := c.run(tile, Recv)
	return min(send, recv)
}

// plainTile returns the tile that the first room items make in the copy's own order.
func (c grid) plainTile(room int) []int {
	tile := make([]int, len(c.axes))
	for i, x := range c.axes {
		tile[i] = max(min(x.Count, room), 1)
		room /= x.Count
	}
	return tile
}

// tile returns the tile of at most room items. It starts from one item, and keeps
// lengthening the runs of the side where they are too short.
func (c grid) tile(room int) []int {
	tile := slices.Repeat([]int{1}, len(c.axes))
	for {
		send, first := c.run(tile, Send)
		recv, second := c.run(tile, Recv)
		if recv/recvWeight < send {
			first, second = second, first
		}
		if first < 0 || !c.grow(tile, first, room) && !c.grow(tile, second, room) {
			return tile
		}
	}
}

// grow doubles a tile along one axis, or lengthens it as far as the axis and the room
// allow. It reports whether the tile grew.
func (c grid) grow(tile []int, axis, room int) bool {
	for i, length := range tile {
		if i != axis {
			room /= length
		}
	}
	before := tile[axis]
	tile[axis] += min(before, min(room, c.axes[axis].Count)-before)
	return tile[axis] > before
}

// innerOrder returns the order of the axes inside a tile. The first axes make a row
// that follows the receiver's memory, so that unpacking copies whole rows. The rows
// follow the sender's memory, so that a chunk that ends inside a tile still has long
// runs there.
func (c grid) innerOrder(tile []int, itemSize int) []int {
	var order []int
	row := itemSize
	for _, i := range c.order[Recv] {
		order = append(order, i)
		if row *= tile[i]; row >= rowBytes || tile[i] < c.axes[i].Count {
			break
		}
	}
	for _, i := range c.order[Send] {
		if !slices.Contains(order, i) {
			order = append(order, i)
		}
	}
	return order
}

// A stretch is some indexes of one axis: tiles of one length, from index first on.
type stretch struct{ first, tiles, length int }

// stretches returns the whole tiles along an axis, and then its edge if it has one.
func (c grid) stretches(tile []int, axis int) []stretch {
	count, length := c.axes[axis].Count, tile[axis]
	all := []stretch{{0, count / length, length}}
	if edge := count % length; edge > 0 {
		all = append(all, stretch{count - edge, 1, edge})
	}
	return all
}

// bands cuts the copy into rows of tiles. Only the two axes that end the runs can
// leave an edge: the tile holds any other axis whole, or one step of it.
func (c grid) bands(tile, innerOrder []int) (all []Band) {
	_, along := c.run(tile, Send)
	_, across := c.run(tile, Recv)
	cut := make([]stretch, len(c.axes))
	for i := range cut {
		cut[i] = c.stretches(tile, i)[0]
	}
	for _, cut[across] = range c.stretches(tile, across) {
		var b Band
		for _, cut[along] = range c.stretches(tile, along) {
			b.Row = append(b.Row, c.box(cut, innerOrder, along))
		}
		for _, i := range c.order[Send] {
			if i != along {
				b.Axes = c.appendAxis(b.Axes, i, cut[i].tiles, cut[i].length)
			}
		}
		if all = append(all, b); across == along {
			break // the row has the only edge
		}
	}
	return all
}

// box returns the tiles of the stretch cut[along], in the first tile of every other stretch.
func (c grid) box(cut []stretch, innerOrder []int, along int) (b Box) {
	for i, s := range cut {
		b.Offset[Send] += s.first * c.axes[i].Stride[Send]
		b.Offset[Recv] += s.first * c.axes[i].Stride[Recv]
	}
	for _, i := range innerOrder {
		b.Axes = c.appendAxis(b.Axes, i, cut[i].length, 1)
	}
	b.Axes = c.appendAxis(b.Axes, along, cut[along].tiles, cut[along].length)
	return b
}

// appendAxis appends a loop of count steps, each of which moves on by step indexes of an axis.
func (c grid) appendAxis(axes []Axis, axis, count, step int) []Axis {
	if count == 1 {
		return axes
	}
	stride := c.axes[axis].Stride
	return append(axes, Axis{count, [2]int{step * stride[Send], step * stride[Recv]}})
}
