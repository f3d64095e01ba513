package job

import (
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// Copies returns copies from one layout to another, with segments that are kept.
func Copies() []Job {
	return []Job{
		listToList(5000), listedParticles(2000), structsToColumns(4000), columnsToStructs(4000), pairsToTriples(6000),
		shortColumn(), faceToFace(64), transposedBlock(200), channelToChannel(60_000), raggedToRagged(2000),
		structsToPlanes(4000, false), structsToPlanes(4000, true),
	}
}

func copying(name string, dst, src *segment.Segment, hand func(), output ...[]byte) Job {
	return Job{Name: name, Hand: hand, Output: output, Library: func() error { _, err := segment.Copy(dst, src); return err }}
}

func one[E any](buf []E, t *datatype.Type, err error) *segment.Segment {
	return valid(segment.New(buf, 1, must(t, err)))
}

func listed[E any](buf []E, list []int, t *datatype.Type) *segment.Segment {
	picked, err := datatype.IndexedBlock(1, list, t)
	return one(buf, picked, err)
}

func strided[E any](buf []E, count, blockLen, stride int, t *datatype.Type) *segment.Segment {
	all, err := datatype.Vector(count, blockLen, stride, t)
	return one(buf, all, err)
}

func listToList(n int) Job {
	dst, src, to, from := make([]float64, 3*n), filled[float64](3*n), picks(n, 3*n, 3), picks(n, 3*n, 4)
	return copying("list_to_list", listed(dst, to, datatype.Float64), listed(src, from, datatype.Float64), func() {
		for i, at := range to {
			dst[at] = src[from[i]]
		}
	}, bytesOf(dst))
}

func listedParticles(n int) Job {
	dst, src, to, from := make([]particle, 2*n), filled[particle](2*n), picks(n, 2*n, 3), picks(n, 2*n, 4)
	return copying("listed_structs_to_listed", listed(dst, to, travelling()), listed(src, from, travelling()), func() {
		for i, at := range to {
			d, s := &dst[at], &src[from[i]]
			d.Pos = s.Pos
			d.Vel = s.Vel
			d.ID = s.ID
		}
	}, bytesOf(dst))
}

func structsToColumns(n int) Job {
	c, all := newColumns(n), filled[particle](n)
	return copying("structs_to_columns", c.zipped(), valid(segment.New(all, n, travelling())), func() {
		for i := range all {
			p := &all[i]
			c.pos[i] = p.Pos
			c.vel[i] = p.Vel
			c.id[i] = p.ID
		}
	}, c.bytes()...)
}

func columnsToStructs(n int) Job {
	c, all := newColumns(n), make([]particle, n)
	return copying("columns_to_structs", valid(segment.New(all, n, travelling())), c.zipped(), func() {
		for i := range all {
			p := &all[i]
			p.Pos = c.pos[i]
			p.Vel = c.vel[i]
			p.ID = c.id[i]
		}
	}, bytesOf(all))
}

// structsToPlanes takes six numbers of each struct to six columns of one array.
// The columns are described by one type, or else as a zip.
func structsToPlanes(n int, zipped bool) Job {
	planes, all := make([]float64, 6*n), filled[particle](n)
	column := func(k int) []float64 { return planes[k*n:][:n] }
	t, err := datatype.Array([]int{6, n}, datatype.RowMajor, datatype.Float64).Permute(1, 0).Type()
	name, dst := "structs_to_six_columns", one(planes, t, err)
	if zipped {
		parts := make([]*segment.Segment, 6)
		for k := range parts {
			parts[k] = valid(segment.New(column(k), n, datatype.Float64))
		}
		name, dst = "structs_to_six_zipped_columns", valid(segment.Zip(parts...))
	}
	return copying(name, dst, valid(segment.New(all, n, must(datatype.FieldsOf[particle]("Pos", "Vel")))), func() {
		x, y, z, vx, vy, vz := column(0), column(1), column(2), column(3), column(4), column(5)
		for i := range all {
			p := &all[i]
			x[i], y[i], z[i] = p.Pos.X, p.Pos.Y, p.Pos.Z
			vx[i], vy[i], vz[i] = p.Vel.X, p.Vel.Y, p.Vel.Z
		}
	}, bytesOf(planes))
}

// pairsToTriples takes two of every three numbers to three of every four.
func pairsToTriples(n int) Job {
	dst, src := make([]float64, n/3*4), filled[float64](n/2*3)
	return copying("pairs_to_triples", strided(dst, n/3, 3, 4, datatype.Float64), strided(src, n/2, 2, 3, datatype.Float64), func() {
		for i := range n / 6 {
			d, s := dst[8*i:][:7], src[9*i:][:8]
			d[0], d[1], d[2], d[4], d[5], d[6] = s[0], s[1], s[3], s[4], s[6], s[7]
		}
	}, bytesOf(dst))
}

func shortColumn() Job {
	n, width := 64, 66
	dst, src := make([]float64, n*width), filled[float64](n*width)
	return copying("column_of_64", strided(dst, n, 1, width, datatype.Float64), strided(src, n, 1, width, datatype.Float64),
		func() { copyColumn(dst, src, n, width) }, bytesOf(dst))
}

//go:noinline
func copyColumn(dst, src []float64, n, width int) {
	for i := range n {
		dst[i*width] = src[i*width]
	}
}

// faceToFace takes two layers of a cube to the opposite side, as a periodic halo does.
func faceToFace(n int) Job {
	side := n + 4
	dst, src := make([]float32, side*side*side), filled[float32](side*side*side)
	face := func(buf []float32, x int) *segment.Segment {
		t, err := datatype.Subarray([]int{side, side, side}, []int{n, n, 2}, []int{2, 2, x}, datatype.RowMajor, datatype.Float32)
		return one(buf, t, err)
	}
	return copying("face_to_face", face(dst, 0), face(src, n), func() {
		for z := 2; z < n+2; z++ {
			for y := 2; y < n+2; y++ {
				row := (z*side + y) * side
				dst[row], dst[row+1] = src[row+n], src[row+n+1]
			}
		}
	}, bytesOf(dst))
}

// transposedBlock takes a block of one matrix, transposed, into another.
func transposedBlock(n int) Job {
	to, from := n+30, n+50
	dst, src := make([]float32, n*to), filled[float32](n*from)
	t, err := datatype.Array([]int{n, from}, datatype.RowMajor, datatype.Float32).Slice(1, 0, n, 1).Permute(1, 0).Type()
	return copying("transposed_block", strided(dst, n, n, to, datatype.Float32), one(src, t, err), func() {
		for i := range n {
			row := dst[i*to:][:n]
			for j := range row {
				row[j] = src[j*from+i]
			}
		}
	}, bytesOf(dst))
}

// channelToChannel takes the red of an RGB image to that of an RGBA one.
func channelToChannel(n int) Job {
	dst, src := make([][4]byte, n), filled[[3]byte](n)
	return copying("channel_to_channel", strided(dst, n, 1, 4, datatype.Uint8), strided(src, n, 1, 3, datatype.Uint8), func() {
		for i := range dst {
			dst[i][0] = src[i][0]
		}
	}, bytesOf(dst))
}

// raggedToRagged moves the rows of a sparse matrix to where they have room to grow.
func raggedToRagged(n int) Job {
	lengths, to, from := picks(n, n, 7), make([]int, n), make([]int, n)
	for i := range lengths {
		lengths[i] = 1 + lengths[i]%12
		to[i], from[i] = 16*i, 13*i
	}
	dst, src := make([]float64, 16*n), filled[float64](13*n)
	side := func(buf []float64, displs []int) *segment.Segment {
		t, err := datatype.Indexed(lengths, displs, datatype.Float64)
		return one(buf, t, err)
	}
	return copying("ragged_to_ragged", side(dst, to), side(src, from), func() {
		for i, length := range lengths {
			copy(dst[to[i]:][:length], src[from[i]:])
		}
	}, bytesOf(dst))
}
