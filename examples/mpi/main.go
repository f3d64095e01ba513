// Mpi is rank 0 of a halo exchange whose rank 1 is a C program, peer/peer.c.
// This rank describes its faces with ddt and hands MPI plain bytes; that one
// uses MPI's own derived datatypes. Both check every cell afterwards.
//
//	examples/mpi/run mpich
//	examples/mpi/run openmpi
//
// The grid is periodic in x and cut in two across it, so each rank is the
// other's neighbour on both sides, and a face is many short rows.
package main

import (
	"errors"
	"fmt"
	"log"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/examples/mpi/internal/mpi"
	"github.com/ddt/ddt/segment"
)

// A rank owns nz × ny × nx cells, and has halo more at either end of each row.
const (
	nz, ny, nx = 48, 40, 32
	halo       = 2
	row        = halo + nx + halo
)

// What travels is all eight bytes wide, because MPICH 4.0 can fail to receive
// MPI_PACKED bytes as a struct if its transport cuts them inside a field.
type cell struct {
	Material    int64
	Scratch     int32 `ddt:"-"` // stays at home
	Temperature float64
}

// Message tags: the way that a face travels.
const (
	eastward = iota
	westward
)

// slab returns the type of halo layers of cells from x on.
func slab(x int) *datatype.Type {
	return datatype.Must(datatype.Subarray([]int{nz, ny, row}, []int{nz, ny, halo}, []int{0, 0, x},
		datatype.RowMajor, datatype.Must(datatype.Of[cell]())))
}

// shift sends one face of the grid to the peer and receives the opposite halo from it.
func shift(grid []cell, face, ghosts *datatype.Type, tag int) error {
	out, in := make([]byte, face.Size()), make([]byte, ghosts.Size())
	if _, err := segment.Pack(out, grid, 1, face); err != nil {
		return err
	}
	n := mpi.SendrecvPacked(out, in, 1, tag)
	_, err := segment.Unpack(grid, 1, ghosts, in[:n])
	return err
}

// want returns what cell i should hold in the end. This rank's part begins at x = 0.
func want(i int) cell {
	x := (i%row - halo + 2*nx) % (2 * nx)
	global := i/row*2*nx + x
	return cell{Material: int64(global % 7), Scratch: int32(i), Temperature: float64(global) + 0.5}
}

func run(rank, size int) error {
	if rank != 0 || size != 2 {
		return errors.New("this program must be rank 0 of 2: start it with examples/mpi/run")
	}
	grid := make([]cell, nz*ny*row)
	for i := range grid {
		grid[i] = cell{Material: -1, Scratch: int32(i)}
		if x := i % row; x >= halo && x < halo+nx {
			grid[i] = want(i)
		}
	}
	if err := shift(grid, slab(nx), slab(0), eastward); err != nil {
		return err
	}
	if err := shift(grid, slab(halo), slab(halo+nx), westward); err != nil {
		return err
	}
	for i, got := range grid {
		if got != want(i) {
			return fmt.Errorf("cell %d is %+v, not %+v", i, got, want(i))
		}
	}
	fmt.Printf("Go rank: all %d cells are right, with ddt's %s kernels\n", len(grid), segment.KernelTier())
	return nil
}

func main() {
	log.SetFlags(0)
	if err := mpi.Run(run); err != nil {
		log.Fatal("Go rank: ", err)
	}
}
