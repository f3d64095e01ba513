package layout

import "github.com/ddt/ddt/datatype"

// extra returns layouts of other sizes and element types, which show whether
// the speed on the standard ones is general.
func extra() []Layout {
	point := must(datatype.Contiguous(3, datatype.Float32))
	return []Layout{
		vectorOfBlocks("odd_7_of_13", 9001, 7, 13, datatype.Uint8, heads[[7]uint8, [6]uint8]()),
		vectorOfBlocks("odd_22_of_150", 2003, 11, 75, datatype.Int16, heads[[11]int16, [64]int16]()),
		vectorOfRows[uint8]("odd_173_of_301", 499, 173, 301, datatype.Uint8),
		transposed[uint8]("transpose_1", 270, 480, 480, datatype.Uint8),
		transposed[int16]("transpose_2", 333, 150, 150, datatype.Int16),
		transposed[float64]("transpose_8", 75, 211, 211, datatype.Float64),
		transposed[xyz[float32]]("transpose_12", 130, 70, 70, point),
		reversed[int16]("reversed_2", 30011, datatype.Int16),
		rgbToPlanar(),
		planarToRGB(),
		wideRecord(),
		structWithVector(),
		listedStructs(),
		deepNest(),
		vectorOfElements[float64]("far_column", 6000, 2048, datatype.Float64),
		packetChannels(),
		shortAxes(),
	}
}

const pixels = 320 * 240

func splitChannels(planes []uint8, image []rgb) {
	r, g, b := planes[:pixels], planes[pixels:2*pixels], planes[2*pixels:3*pixels]
	for i, p := range image[:pixels] {
		r[i], g[i], b[i] = p.r, p.g, p.b
	}
}

func mergeChannels(planes []uint8, image []rgb) {
	r, g, b := planes[:pixels], planes[pixels:2*pixels], planes[2*pixels:3*pixels]
	for i := range image[:pixels] {
		image[i] = rgb{r[i], g[i], b[i]}
	}
}

func rgbToPlanar() Layout {
	return Layout{Name: "rgb_to_planar", Count: 3, Type: columns(pixels, 3, datatype.Uint8),
		Hand: loops(splitChannels, mergeChannels)}
}

func planarToRGB() Layout {
	return Layout{Name: "planar_to_rgb", Count: pixels, Type: columns(3, pixels, datatype.Uint8), Hand: loops(
		func(image []rgb, planes []uint8) { mergeChannels(planes, image) },
		func(image []rgb, planes []uint8) { splitChannels(planes, image) })}
}

// wideRecord is some fields of a record that is longer than two vector registers.
func wideRecord() Layout {
	type record struct {
		id     uint32
		_      [4]byte
		time   float64
		_      [24]byte
		name   [21]byte
		_      [43]byte
		x, y   float64
		_      [72]byte
		status uint16
		_      [6]byte
	}
	type wire = [51]byte
	return Layout{
		Name: "wide_record", Count: 1000,
		Type: func() *datatype.Type {
			fields := must(datatype.Struct(field(1, 0, datatype.Uint32), field(1, 8, datatype.Float64),
				field(21, 40, datatype.Byte), field(2, 104, datatype.Float64), field(1, 192, datatype.Uint16)))
			return must(datatype.Resized(fields, 0, 200))
		},
		Hand: loops(
			func(stream []wire, records []record) {
				for i := range stream {
					w, r := &stream[i], &records[i]
					native.PutUint32(w[0:], r.id)
					putFloat64(w[4:], r.time)
					copy(w[12:33], r.name[:])
					putFloat64(w[33:], r.x)
					putFloat64(w[41:], r.y)
					native.PutUint16(w[49:], r.status)
				}
			},
			func(stream []wire, records []record) {
				for i := range stream {
					w, r := &stream[i], &records[i]
					r.id, r.time = native.Uint32(w[0:]), getFloat64(w[4:])
					copy(r.name[:], w[12:33])
					r.x, r.y, r.status = getFloat64(w[33:]), getFloat64(w[41:]), native.Uint16(w[49:])
				}
			}),
	}
}

// structWithVector is each frame's id, the real parts of its samples, and its gain.
func structWithVector() Layout {
	const samples = 24
	type frame struct {
		id      int32
		_       int32
		samples [samples]struct{ re, _ float32 }
		gain    float32
	}
	type wire struct {
		id   int32
		re   [samples]float32
		gain float32
	}
	return Layout{
		Name: "struct_of_vector", Count: 700,
		Type: func() *datatype.Type {
			re := must(datatype.Vector(samples, 1, 2, datatype.Float32))
			return must(datatype.Struct(field(1, 0, datatype.Int32), field(1, 8, re), field(1, 8+8*samples, datatype.Float32)))
		},
		Hand: loops(
			func(stream []wire, frames []frame) {
				for i := range stream {
					w, f := &stream[i], &frames[i]
					w.id, w.gain = f.id, f.gain
					for k := range w.re {
						w.re[k] = f.samples[k].re
					}
				}
			},
			func(stream []wire, frames []frame) {
				for i := range stream {
					w, f := &stream[i], &frames[i]
					f.id, f.gain = w.id, w.gain
					for k := range w.re {
						f.samples[k].re = w.re[k]
					}
				}
			}),
	}
}

// listedStructs is the position and the id of the bodies on a list.
func listedStructs() Layout {
	type body struct {
		position, _ xyz[float32]
		id          int32
	}
	type wire struct {
		position xyz[float32]
		id       int32
	}
	list := sample(3000, 10000)
	return Layout{
		Name: "listed_structs", Count: 1,
		Type: func() *datatype.Type {
			fields := must(datatype.Struct(field(3, 0, datatype.Float32), field(1, 24, datatype.Int32)))
			return must(datatype.IndexedBlock(1, list, fields))
		},
		Hand: loops(
			func(stream []wire, bodies []body) {
				for i, at := range list {
					w, b := &stream[i], &bodies[at]
					w.position, w.id = b.position, b.id
				}
			},
			func(stream []wire, bodies []body) {
				for i, at := range list {
					w, b := &stream[i], &bodies[at]
					b.position, b.id = w.position, w.id
				}
			}),
	}
}

// deepNest is a corner of a 6-D array, in which no loop makes more than seven trips.
func deepNest() Layout {
	type row struct{ head, _ xyz[float32] }
	type part = [5][4][3][3]xyz[float32]
	type whole = [6][5][5][4]row
	return Layout{
		Name: "deep_nest", Count: 1,
		Type: func() *datatype.Type {
			return must(datatype.Subarray([]int{8, 6, 5, 5, 4, 6}, []int{7, 5, 4, 3, 3, 3}, make([]int, 6),
				datatype.RowMajor, datatype.Float32))
		},
		Hand: loops(
			func(stream []part, mem []whole) {
				for i := range stream {
					for j := range 5 {
						for k := range 4 {
							for l := range 3 {
								out, rows := &stream[i][j][k][l], &mem[i][j][k][l]
								for m := range out {
									out[m] = rows[m].head
								}
							}
						}
					}
				}
			},
			func(stream []part, mem []whole) {
				for i := range stream {
					for j := range 5 {
						for k := range 4 {
							for l := range 3 {
								in, rows := &stream[i][j][k][l], &mem[i][j][k][l]
								for m := range in {
									rows[m].head = in[m]
								}
							}
						}
					}
				}
			}),
	}
}

// packetChannels is interleaved samples in packets that lie two pages apart. The
// stream has one channel of all packets, and then the next.
func packetChannels() Layout {
	const channels, packets, samples, pitch = 7, 64, 31, 4096
	return Layout{
		Name: "channels_of_packets", Count: 1,
		Type: func() *datatype.Type {
			return must(datatype.HVector(channels, 1, 2, must(datatype.HVector(packets, 1, 2*pitch,
				must(datatype.Vector(samples, 1, channels, datatype.Int16))))))
		},
		Hand: loops(
			func(stream, mem []int16) {
				for c := range channels {
					for p := range packets {
						stream = gatherStrided(stream, mem[p*pitch+c:], samples, channels)
					}
				}
			},
			func(stream, mem []int16) {
				for c := range channels {
					for p := range packets {
						stream = scatterStrided(stream, mem[p*pitch+c:], samples, channels)
					}
				}
			}),
	}
}

// shortAxes permutes a 6-D array of bytes whose runs are five bytes long.
func shortAxes() Layout {
	type run = [5]uint8
	type array = [7][10][12][6]run
	type permuted = [12][7][6][10]run
	l := tensor{"short_axes_of_bytes", 1, []int{13, 7, 10, 12, 6, 5}, []int{0, 3, 1, 4, 2, 5}}.layout(true)
	l.Hand = loops(
		func(stream []permuted, mem []array) {
			for i := range stream {
				out, in := &stream[i], &mem[i]
				for j := range 12 {
					for k := range 7 {
						for m := range 6 {
							for n := range 10 {
								out[j][k][m][n] = in[k][n][j][m]
							}
						}
					}
				}
			}
		},
		func(stream []permuted, mem []array) {
			for i := range stream {
				in, out := &stream[i], &mem[i]
				for j := range 12 {
					for k := range 7 {
						for m := range 6 {
							for n := range 10 {
								out[k][n][j][m] = in[j][k][m][n]
							}
						}
					}
				}
			}
		})
	return l
}
