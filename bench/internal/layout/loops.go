package layout

// This file has the hand-written loops that several layouts share. The compiler
// specialises them for each element type. Those that move part of a message
// return the rest of the stream.

type xyz[E any] struct{ X, Y, Z E }

func gatherStrided[E any](stream, mem []E, n, stride int) []E {
	at := 0
	for i := range stream[:n] {
		stream[i] = mem[at]
		at += stride
	}
	return stream[n:]
}

func scatterStrided[E any](stream, mem []E, n, stride int) []E {
	at := 0
	for i := range stream[:n] {
		mem[at] = stream[i]
		at += stride
	}
	return stream[n:]
}

// strided moves every stride-th element.
func strided[E any](stride int) *Loops {
	return loops(
		func(stream, mem []E) { gatherStrided(stream, mem, len(stream), stride) },
		func(stream, mem []E) { scatterStrided(stream, mem, len(stream), stride) })
}

// heads moves the Head of each record, in which a Gap follows it.
func heads[Head, Gap any]() *Loops {
	type record struct {
		head Head
		_    Gap
	}
	return loops(
		func(stream []Head, records []record) {
			for i := range records[:len(stream)] {
				stream[i] = records[i].head
			}
		},
		func(stream []Head, records []record) {
			for i := range records[:len(stream)] {
				records[i].head = stream[i]
			}
		})
}

func gatherRows[E any](stream, mem []E, n, width, stride int) []E {
	for i := range n {
		copy(stream[i*width:][:width], mem[i*stride:][:width])
	}
	return stream[n*width:]
}

func scatterRows[E any](stream, mem []E, n, width, stride int) []E {
	for i := range n {
		copy(mem[i*stride:][:width], stream[i*width:][:width])
	}
	return stream[n*width:]
}

// rows moves n rows, the first of which begins at element first.
func rows[E any](first, n, width, stride int) *Loops {
	return loops(
		func(stream, mem []E) { gatherRows(stream, mem[first:], n, width, stride) },
		func(stream, mem []E) { scatterRows(stream, mem[first:], n, width, stride) })
}

func gatherList[E any](stream, mem []E, list []int) []E {
	out := stream[:len(list)]
	for i, at := range list {
		out[i] = mem[at]
	}
	return stream[len(list):]
}

func scatterList[E any](stream, mem []E, list []int) []E {
	in := stream[:len(list)]
	for i, at := range list {
		mem[at] = in[i]
	}
	return stream[len(list):]
}

// listed moves the elements that list names.
func listed[E any](list []int) *Loops {
	return loops(
		func(stream, mem []E) { gatherList(stream, mem, list) },
		func(stream, mem []E) { scatterList(stream, mem, list) })
}

// blocks moves blocks of differing lengths.
func blocks[E any](blockLens, displs []int) *Loops {
	return loops(
		func(stream, mem []E) {
			for i, n := range blockLens {
				stream = stream[copy(stream, mem[displs[i]:][:n]):]
			}
		},
		func(stream, mem []E) {
			for i, n := range blockLens {
				stream = stream[copy(mem[displs[i]:][:n], stream):]
			}
		})
}

// transpose stores the columns of src, a height × width matrix, as the rows of
// dst. It works in tiles, so that both sides stay in the cache.
func transpose[E any](dst, src []E, height, width, dstStride, srcStride int) {
	const tile = 32
	for left := 0; left < width; left += tile {
		right := min(left+tile, width)
		for top := 0; top < height; top += tile {
			n := min(tile, height-top)
			for col := left; col < right; col++ {
				gatherStrided(dst[col*dstStride+top:], src[top*srcStride+col:], n, srcStride)
			}
		}
	}
}
