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

// A Box is a part of a copy that consists of equal tiles.
type Box struct {
	Offset [2]int // of its first item, from the first item of the copy
	Axes   []Axis // fastest first: those inside a tile, and then those from tile to tile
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

// Cut returns boxes that together hold each item of a copy once, in tiles of at most
// limit bytes. The copy has items of itemSize bytes, and its axes come fastest first.
// The first box has the whole tiles, and up to three more have the edges.
//
// The copy must be larger than limit. Cut returns nil if cutting it in its own order
// already gives runs that are long enough, or nearly as long as those of a tile.
func Cut(axes []Axis, itemSize, limit int) []Box {
	c := grid{axes, [2][]int{byStride(axes, Send), byStride(axes, Recv)}}
	room := limit / itemSize
	if room < 2 {
		return nil
	}
	tile, plain := c.tile(room), c.plainTile(room)
	if c.hasLongRuns(plain, itemSize) || c.shorterRun(plain) > c.shorterRun(tile)/2 {
		return nil
	}
	return c.boxes(tile, c.innerOrder(tile, itemSize))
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

// A stretch is the indexes of one axis that a box has: tiles of one length, from first on.
type stretch struct{ first, tiles, length int }

// boxes cuts the copy into whole tiles and edges. Only the two axes that end the
// runs can leave an edge: the tile holds any other axis whole, or one step of it.
func (c grid) boxes(tile, innerOrder []int) []Box {
	all := [][]stretch{make([]stretch, len(c.axes))}
	for i, x := range c.axes {
		all[0][i] = stretch{0, x.Count / tile[i], tile[i]}
	}
	for i, x := range c.axes {
		if edge := x.Count % tile[i]; edge > 0 {
			for _, stretches := range all {
				stretches = slices.Clone(stretches)
				stretches[i] = stretch{x.Count - edge, 1, edge}
				all = append(all, stretches)
			}
		}
	}
	boxes := make([]Box, len(all))
	for i, stretches := range all {
		boxes[i] = c.box(stretches, innerOrder)
	}
	return boxes
}

// box returns the box with the given stretch of each axis. Its tiles follow the
// sender's memory.
func (c grid) box(stretches []stretch, innerOrder []int) (b Box) {
	for i, s := range stretches {
		b.Offset[Send] += s.first * c.axes[i].Stride[Send]
		b.Offset[Recv] += s.first * c.axes[i].Stride[Recv]
	}
	add := func(axis, count, step int) {
		if stride := c.axes[axis].Stride; count > 1 {
			b.Axes = append(b.Axes, Axis{count, [2]int{step * stride[Send], step * stride[Recv]}})
		}
	}
	for _, i := range innerOrder {
		add(i, stretches[i].length, 1)
	}
	for _, i := range c.order[Send] {
		add(i, stretches[i].tiles, stretches[i].length)
	}
	return b
}
