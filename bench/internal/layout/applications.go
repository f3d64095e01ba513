package layout

import "github.com/ddt/ddt/datatype"

// applications returns halo and particle exchanges of scientific codes. They follow
// the access patterns of the DDTBench suite (Schneider, Gerstenberger and Hoefler).
func applications() []Layout {
	return []Layout{
		{Name: "nas_lu_x", Count: 1, Hand: rows[float64](0, 1, 810, 0), Type: func() *datatype.Type {
			return must(datatype.Contiguous(810, datatype.Float64))
		}},
		{Name: "nas_lu_y", Count: 1, Hand: strided[struct{ A, B, C, D, E float64 }](164), Type: func() *datatype.Type {
			return must(datatype.Vector(162, 1, 164, must(datatype.Contiguous(5, datatype.Float64))))
		}},
		nasMGX(),
		vectorOfRows[float64]("nas_mg_y", 64, 128, mgPlane, datatype.Float64),
		vectorOfRows[float64]("nas_mg_z", 64, 128, mgRow, datatype.Float64),
		milc(),
		wrf("wrf_x", 20, 3),
		wrf("wrf_y", 3, 14),
		lammps("lammps_full", 3062, 3534, 5),
		lammps("lammps_atomic", 243, 4084, 3),
		specfemOuterCore(),
		specfemCrustMantle(),
		{Name: "specfem_mt", Count: 1, Hand: strided[xyz[float32]](2), Type: func() *datatype.Type {
			return must(datatype.Vector(7600, 1, 2, must(datatype.Contiguous(3, datatype.Float32))))
		}},
		fft2(),
	}
}

// The NAS multigrid benchmark's grid, in elements.
const (
	mgRow   = 130
	mgPlane = 66 * mgRow
)

// nasMGX is the face of the grid in which no two elements are neighbours.
func nasMGX() Layout {
	const n = 64
	return Layout{
		Name: "nas_mg_x", Count: 1,
		Type: func() *datatype.Type {
			return must(datatype.HVector(n, 1, 8*mgPlane, must(datatype.Vector(n, 1, mgRow, datatype.Float64))))
		},
		Hand: loops(
			func(stream, grid []float64) {
				for z := range n {
					stream = gatherStrided(stream, grid[z*mgPlane:], n, mgRow)
				}
			},
			func(stream, grid []float64) {
				for z := range n {
					stream = scatterStrided(stream, grid[z*mgPlane:], n, mgRow)
				}
			}),
	}
}

// milc is a face of a 4-D lattice of SU(3) vectors, for the even and the odd sites.
func milc() Layout {
	const slabs, width, stride = 16, 32, 256
	const parity = slabs * stride
	type su3 [6]float32
	return Layout{
		Name: "milc_zdown", Count: 1,
		Type: func() *datatype.Type {
			site := must(datatype.Contiguous(6, datatype.Float32))
			return must(datatype.HVector(2, 1, parity*site.Extent(), must(datatype.Vector(slabs, width, stride, site))))
		},
		Hand: loops(
			func(stream, lattice []su3) {
				stream = gatherRows(stream, lattice, slabs, width, stride)
				gatherRows(stream, lattice[parity:], slabs, width, stride)
			},
			func(stream, lattice []su3) {
				stream = scatterRows(stream, lattice, slabs, width, stride)
				scatterRows(stream, lattice[parity:], slabs, width, stride)
			}),
	}
}

// wrf is a halo of height × width columns in a weather model: four surface
// fields, three with levels, and the second species of two tracer fields.
func wrf(name string, height, width int) Layout {
	const ny, nz, nx, edge = 30, 65, 22, 4
	type array struct{ sizes, subsizes, starts []int }
	surface := array{[]int{ny, nx}, []int{height, width}, []int{edge, edge}}
	volume := array{[]int{ny, nz, nx}, []int{height, nz, width}, []int{edge, 0, edge}}
	tracer := array{[]int{2, ny, nz, nx}, []int{1, height, nz, width}, []int{1, edge, 0, edge}}

	// A field's halo is n evenly spaced rows, because it takes every level.
	type halo struct{ first, n int }
	var halos []halo
	at := 0
	for _, f := range []struct{ fields, species, levels int }{{4, 1, 1}, {3, 1, nz}, {2, 2, nz}} {
		for range f.fields {
			at += f.species * ny * f.levels * nx
			halos = append(halos, halo{at - (ny-edge)*f.levels*nx + edge, height * f.levels})
		}
	}
	// A call to copy costs more than three assignments.
	gather, scatter := gatherRows[float32], scatterRows[float32]
	if width == 3 {
		gather, scatter = gatherTriples, scatterTriples
	}

	return Layout{
		Name: name, Count: 1,
		Type: func() *datatype.Type {
			var fields []datatype.Field
			offset := 0
			for _, a := range []array{surface, surface, surface, surface, volume, volume, volume, tracer, tracer} {
				t := must(datatype.Subarray(a.sizes, a.subsizes, a.starts, datatype.RowMajor, datatype.Float32))
				fields = append(fields, field(1, offset, t))
				offset += t.Extent()
			}
			return must(datatype.Struct(fields...))
		},
		Hand: loops(
			func(stream, mem []float32) {
				for _, h := range halos {
					stream = gather(stream, mem[h.first:], h.n, width, nx)
				}
			},
			func(stream, mem []float32) {
				for _, h := range halos {
					stream = scatter(stream, mem[h.first:], h.n, width, nx)
				}
			}),
	}
}

func gatherTriples(stream, mem []float32, n, _, stride int) []float32 {
	for i := range n {
		out, row := stream[3*i:3*i+3], mem[i*stride:i*stride+3]
		out[0], out[1], out[2] = row[0], row[1], row[2]
	}
	return stream[3*n:]
}

func scatterTriples(stream, mem []float32, n, _, stride int) []float32 {
	for i := range n {
		in, row := stream[3*i:3*i+3], mem[i*stride:i*stride+3]
		row[0], row[1], row[2] = in[0], in[1], in[2]
	}
	return stream[3*n:]
}

// lammps is n of a process's atoms: their positions, and then each of some
// scalar properties, all kept in arrays of their own.
func lammps(name string, n, atoms, scalars int) Layout {
	list := sample(n, atoms)
	return Layout{
		Name: name, Count: 1,
		Type: func() *datatype.Type {
			fields := []datatype.Field{field(1, 0, must(datatype.IndexedBlock(3, scaled(list, 3), datatype.Float64)))}
			for k := range scalars {
				fields = append(fields, field(1, 8*atoms*(3+k), must(datatype.IndexedBlock(1, list, datatype.Float64))))
			}
			return must(datatype.Struct(fields...))
		},
		Hand: &Loops{
			Pack: func(stream, mem []byte) {
				gatherList(view[xyz[float64]](stream), view[xyz[float64]](mem), list)
				for k := range scalars {
					gatherList(view[float64](stream)[n*(3+k):], view[float64](mem)[atoms*(3+k):], list)
				}
			},
			Unpack: func(stream, mem []byte) {
				scatterList(view[xyz[float64]](stream), view[xyz[float64]](mem), list)
				for k := range scalars {
					scatterList(view[float64](stream)[n*(3+k):], view[float64](mem)[atoms*(3+k):], list)
				}
			},
		},
	}
}

// specfemOuterCore is scattered scalars of an unstructured mesh.
func specfemOuterCore() Layout {
	list := sample(3225, 88881)
	return Layout{Name: "specfem_oc", Count: 1, Hand: listed[float32](list), Type: func() *datatype.Type {
		return must(datatype.IndexedBlock(1, list, datatype.Float32))
	}}
}

// specfemCrustMantle is scattered 3-vectors of two meshes.
func specfemCrustMantle() Layout {
	const mantlePoints = 152001
	mantle, core := sample(3801, mantlePoints), sample(801, 7201)
	return Layout{
		Name: "specfem_cm", Count: 1,
		Type: func() *datatype.Type {
			return must(datatype.Struct(
				field(1, 0, must(datatype.IndexedBlock(3, scaled(mantle, 3), datatype.Float32))),
				field(1, 12*mantlePoints, must(datatype.IndexedBlock(3, scaled(core, 3), datatype.Float32)))))
		},
		Hand: loops(
			func(stream, mem []xyz[float32]) {
				gatherList(gatherList(stream, mem, mantle), mem[mantlePoints:], core)
			},
			func(stream, mem []xyz[float32]) {
				scatterList(scatterList(stream, mem, mantle), mem[mantlePoints:], core)
			}),
	}
}

// fft2 is the transpose between the two passes of a 2-D FFT: the left half of
// a process's rows goes to one peer.
func fft2() Layout {
	return transposed[complex128]("fft2", 128, 128, 256, datatype.Complex128)
}
