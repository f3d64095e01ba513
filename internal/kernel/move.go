package kernel

import "unsafe"

// A Mode is the direction of a move, and whether it bypasses the caches.
type Mode uint8

// The directions.
const (
	Pack   Mode = 0 // from memory to the stream
	Unpack Mode = 1 // from the stream to memory

	streaming Mode = 2
)

// Sized returns the mode for a transfer of n bytes in m's direction. When
// source and destination together outgrow the last cache, stores go past it,
// which saves reading every line that they overwrite.
func (m Mode) Sized(n int) Mode {
	if n > lastCache/2 {
		return m | streaming
	}
	return m
}

func (m Mode) unpacks() bool { return m&Unpack != 0 }

func (m Mode) orient(stream, mem unsafe.Pointer) (dst, src unsafe.Pointer) {
	if m.unpacks() {
		return mem, stream
	}
	return stream, mem
}

// A nest is the two loops around a primitive's move: rows of count items.
// Both numbers are at least 1. The assembly knows its layout.
type nest struct {
	count, dstStep, srcStep int
	rows, dstRow, srcRow    int
}

func (n *nest) setItems(m Mode, count, streamStep, memStep int) {
	n.count, n.dstStep, n.srcStep = count, streamStep, memStep
	if m.unpacks() {
		n.dstStep, n.srcStep = memStep, streamStep
	}
}

func (n *nest) setRows(m Mode, rows, streamStep, memStep int) {
	n.rows, n.dstRow, n.srcRow = rows, streamStep, memStep
	if m.unpacks() {
		n.dstRow, n.srcRow = memStep, streamStep
	}
}

// Move moves n steps of a loop, from step first on. mem is the loop's first
// byte, and stream is where the first of these steps lies in the stream. There
// is at least one step, and their bytes do not exceed the plan's [Burst].
func Move(p *Plan, m Mode, stream, mem unsafe.Pointer, first, n int) {
	if p.shape == shapeContig {
		moveRun(m, stream, unsafe.Add(mem, first), n)
		return
	}
	var loop nest
	loop.rows = 1
	if p.nested {
		mem = unsafe.Add(mem, first*p.rowStride)
		loop.setRows(m, n, p.rowSize(), p.rowStride)
		first, n = 0, p.count
	}
	loop.setItems(m, n, p.size, p.stride)

	switch p.shape {
	case shapeStrided, shapeRecords:
		mem = unsafe.Add(mem, first*p.stride)
		if p.group != nil {
			done := p.moveGroups(m, stream, mem, n, &loop)
			if done == n {
				return
			}
			loop.setItems(m, n-done, p.size, p.stride)
			stream, mem = unsafe.Add(stream, done*p.size), unsafe.Add(mem, done*p.stride)
		}
		if p.shape == shapeRecords {
			p.recordRows(m, stream, mem, 0, loop.count, loop.rows)
			return
		}
		dst, src := m.orient(stream, mem)
		strided(p.tier, m, dst, src, p.size, &loop)
	case shapeListed:
		listed(p.tier, m, stream, mem, p.size, p.table[first:], &loop)
	case shapeRagged:
		dst, src := m.orient(stream, mem)
		ragged(p.tier, m, dst, src, p.size, p.offsets[first:], p.starts[first:], &loop)
	case shapeListedRecords:
		p.recordRows(m, stream, mem, first, n, loop.rows)
	case shapeTransposed:
		p.transposed(m, stream, mem, loop.rows)
	case shapePlanar:
		p.planar(m, stream, mem, loop.rows)
	}
}

// longBlock is the size from which a copy is worth aligning.
const longBlock = 512

// moveRun moves n consecutive bytes.
func moveRun(m Mode, stream, mem unsafe.Pointer, n int) {
	dst, src := m.orient(stream, mem)
	if n < longBlock {
		copyBytes(dst, src, n)
	} else {
		strided(Current(), m, dst, src, n, &once)
	}
}

// once is the nest of a single item.
var once = nest{count: 1, rows: 1}

func (p *Plan) recordRows(m Mode, stream, mem unsafe.Pointer, first, n, rows int) {
	for r := range rows {
		p.records(m, unsafe.Add(stream, r*p.rowSize()), unsafe.Add(mem, r*p.rowStride), first, n)
	}
}

func listed(t Tier, m Mode, stream, mem unsafe.Pointer, size int, offsets []int32, loop *nest) {
	if m.unpacks() {
		scatter(t, mem, stream, size, offsets, loop)
	} else {
		gather(t, stream, mem, size, offsets, loop)
	}
}

// Swap copies src to dst and reverses the bytes of each word of width 2, 4, 8
// or 16. The slices hold the same whole number of words, and are either the
// same or disjoint.
func Swap(dst, src []byte, width int) {
	for t := Current(); len(src) > 0; {
		n := min(len(src), burstBytes)
		swap(t, dst[:n], src[:n], width)
		dst, src = dst[n:], src[n:]
	}
}
