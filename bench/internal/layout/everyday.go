package layout

import (
	"encoding/binary"
	"math"

	"github.com/ddt/ddt/datatype"
)

// everyday returns layouts of images, records, matrices and tensors.
func everyday() []Layout {
	return []Layout{
		vectorOfElements[float32]("every_other", 16384, 2, datatype.Float32),
		vectorOfElements[uint8]("rgb_channel", 65536, 3, datatype.Uint8),
		vectorOfBlocks("rgba_to_rgb", 16384, 3, 4, datatype.Uint8, heads[rgb, uint8]()),
		paddedStruct(),
		particleFields(),
		transposed[float32]("transpose", 256, 256, 256, datatype.Float32),
		reversed[float64]("reversed", 8192, datatype.Float64),
		upperTriangle(),
		ragged(),
		blockCyclic(),
		tensor5D(),
		vectorOfElements[float64]("tiny_column", 8, 16, datatype.Float64),
		{Name: "large_rows", Count: 1, Hand: rows[float64](1024, 4096, 2048, 4096), Type: func() *datatype.Type {
			return must(datatype.Subarray([]int{4096, 4096}, []int{4096, 2048}, []int{0, 1024}, datatype.RowMajor, datatype.Float64))
		}},
		transposed[float64]("large_transpose", 2048, 2048, 2048, datatype.Float64),
	}
}

func vectorOfBlocks(name string, n, blockLen, stride int, elem *datatype.Type, hand *Loops) Layout {
	return Layout{Name: name, Count: 1, Hand: hand, Type: func() *datatype.Type {
		return must(datatype.Vector(n, blockLen, stride, elem))
	}}
}

func vectorOfElements[E any](name string, n, stride int, elem *datatype.Type) Layout {
	return vectorOfBlocks(name, n, 1, stride, elem, strided[E](stride))
}

func vectorOfRows[E any](name string, n, width, stride int, elem *datatype.Type) Layout {
	return vectorOfBlocks(name, n, width, stride, elem, rows[E](0, n, width, stride))
}

// columns returns a column of a matrix, resized so that the next copy is the next column.
func columns(height, stride int, elem *datatype.Type) func() *datatype.Type {
	return func() *datatype.Type {
		return must(datatype.Resized(must(datatype.Vector(height, 1, stride, elem)), 0, elem.Extent()))
	}
}

// transposed is a height × width matrix, column by column.
func transposed[E any](name string, height, width, stride int, elem *datatype.Type) Layout {
	return Layout{Name: name, Count: width, Type: columns(height, stride, elem), Hand: loops(
		func(stream, mem []E) { transpose(stream, mem, height, width, height, stride) },
		func(stream, mem []E) { transpose(mem, stream, width, height, stride, height) })}
}

func reversed[E any](name string, n int, elem *datatype.Type) Layout {
	reverse := func(dst, src []E) {
		for i, v := range src {
			dst[len(dst)-1-i] = v
		}
	}
	return Layout{
		Name: name, Count: 1,
		Type: func() *datatype.Type { return must(datatype.Vector(n, 1, -1, elem)) },
		Hand: loops(
			func(stream, mem []E) { reverse(stream, mem[:n]) },
			func(stream, mem []E) { reverse(mem[:n], stream) }),
	}
}

type rgb struct{ r, g, b uint8 }

// Records of mixed fields are unaligned in the stream, so their loops go through
// encoding/binary. The structs spell out their padding to be alike on every platform.

var native = binary.NativeEndian

func putFloat32(b []byte, v float32) { native.PutUint32(b, math.Float32bits(v)) }
func putFloat64(b []byte, v float64) { native.PutUint64(b, math.Float64bits(v)) }
func getFloat32(b []byte) float32    { return math.Float32frombits(native.Uint32(b)) }
func getFloat64(b []byte) float64    { return math.Float64frombits(native.Uint64(b)) }

func paddedStruct() Layout {
	type record struct {
		flag    int8
		_       [7]byte
		value   float64
		id      int16
		_       [2]byte
		x, y, z float32
	}
	type wire = [23]byte
	return Layout{
		Name: "padded_struct", Count: 2048,
		Type: func() *datatype.Type {
			return must(datatype.Struct(field(1, 0, datatype.Int8), field(1, 8, datatype.Float64),
				field(1, 16, datatype.Int16), field(3, 20, datatype.Float32)))
		},
		Hand: loops(
			func(stream []wire, records []record) {
				for i := range stream {
					w, r := &stream[i], &records[i]
					w[0] = byte(r.flag)
					putFloat64(w[1:], r.value)
					native.PutUint16(w[9:], uint16(r.id))
					putFloat32(w[11:], r.x)
					putFloat32(w[15:], r.y)
					putFloat32(w[19:], r.z)
				}
			},
			func(stream []wire, records []record) {
				for i := range stream {
					w, r := &stream[i], &records[i]
					r.flag, r.value, r.id = int8(w[0]), getFloat64(w[1:]), int16(native.Uint16(w[9:]))
					r.x, r.y, r.z = getFloat32(w[11:]), getFloat32(w[15:]), getFloat32(w[19:])
				}
			}),
	}
}

// particleFields is the position and the id of each particle.
func particleFields() Layout {
	type particle struct {
		x, y, z float64
		_       [3]float64
		id      int32
		_       [12]byte
	}
	type wire = [28]byte
	return Layout{
		Name: "particle_fields", Count: 2048,
		Type: func() *datatype.Type {
			fields := must(datatype.Struct(field(3, 0, datatype.Float64), field(1, 48, datatype.Int32)))
			return must(datatype.Resized(fields, 0, 64))
		},
		Hand: loops(
			func(stream []wire, particles []particle) {
				for i := range stream {
					w, p := &stream[i], &particles[i]
					putFloat64(w[0:], p.x)
					putFloat64(w[8:], p.y)
					putFloat64(w[16:], p.z)
					native.PutUint32(w[24:], uint32(p.id))
				}
			},
			func(stream []wire, particles []particle) {
				for i := range stream {
					w, p := &stream[i], &particles[i]
					p.x, p.y, p.z = getFloat64(w[0:]), getFloat64(w[8:]), getFloat64(w[16:])
					p.id = int32(native.Uint32(w[24:]))
				}
			}),
	}
}

func indexed[E any](name string, blockLens, displs []int, elem *datatype.Type) Layout {
	return Layout{Name: name, Count: 1, Hand: blocks[E](blockLens, displs), Type: func() *datatype.Type {
		return must(datatype.Indexed(blockLens, displs, elem))
	}}
}

func upperTriangle() Layout {
	const n = 128
	var blockLens, displs []int
	for row := range n {
		blockLens, displs = append(blockLens, n-row), append(displs, row*n+row)
	}
	return indexed[float64]("upper_triangle", blockLens, displs, datatype.Float64)
}

func ragged() Layout {
	blockLens, displs := Ragged(4096)
	return indexed[int32]("ragged", blockLens, displs, datatype.Int32)
}

// blockCyclic is the last of 2 × 2 processes' share of a matrix dealt out in 4 × 4 blocks.
func blockCyclic() Layout {
	const n, block = 256, 4
	type piece struct{ A, B, C, D float64 } // one column of a block
	const perColumn = n / block
	return Layout{
		Name: "block_cyclic", Count: 1,
		Type: func() *datatype.Type {
			dim := datatype.Dim{Size: n, Dist: datatype.Cyclic, BlockLen: block, Procs: 2}
			return must(datatype.Darray(4, 3, []datatype.Dim{dim, dim}, datatype.ColumnMajor, datatype.Float64))
		},
		Hand: loops(
			func(stream, matrix []piece) {
				for left := block; left < n; left += 2 * block {
					for col := left; col < left+block; col++ {
						stream = gatherStrided(stream, matrix[col*perColumn+1:], perColumn/2, 2)
					}
				}
			},
			func(stream, matrix []piece) {
				for left := block; left < n; left += 2 * block {
					for col := left; col < left+block; col++ {
						stream = scatterStrided(stream, matrix[col*perColumn+1:], perColumn/2, 2)
					}
				}
			}),
	}
}

func tensor5D() Layout {
	type row = [4]int16 // a third of the last dimension
	type tensor = [8][12][12][3]row
	return Layout{
		Name: "tensor_5d", Count: 1,
		Type: func() *datatype.Type {
			return must(datatype.Subarray([]int{8, 8, 12, 12, 12}, []int{4, 6, 8, 8, 4}, []int{2, 1, 2, 2, 4},
				datatype.RowMajor, datatype.Int16))
		},
		Hand: loops(
			func(stream [][6][8][8]row, mem []tensor) {
				for i := range stream {
					for j := range 6 {
						for k := range 8 {
							out, plane := &stream[i][j][k], &mem[2+i][1+j][2+k]
							for l := range out {
								out[l] = plane[2+l][1]
							}
						}
					}
				}
			},
			func(stream [][6][8][8]row, mem []tensor) {
				for i := range stream {
					for j := range 6 {
						for k := range 8 {
							in, plane := &stream[i][j][k], &mem[2+i][1+j][2+k]
							for l := range in {
								plane[2+l][1] = in[l]
							}
						}
					}
				}
			}),
	}
}
