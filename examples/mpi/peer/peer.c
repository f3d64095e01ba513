/* Rank 1 of the halo exchange in ../main.go. It is an ordinary MPI program, and
 * does not know that its neighbour has no MPI datatypes. */
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { NZ = 48, NY = 40, NX = 32, HALO = 2, ROW = HALO + NX + HALO, CELLS = NZ * NY * ROW };
enum { EASTWARD, WESTWARD };

/* Not laid out as the Go rank's cell: only the order of what travels must agree. */
struct cell {
    double temperature;
    double scratch;
    int64_t material;
};

static struct cell grid[CELLS];

/* HALO layers of cells from x on. */
static MPI_Datatype slab(int x) {
    MPI_Datatype fields, cell, layers;
    MPI_Type_create_struct(2, (int[]){1, 1},
                           (MPI_Aint[]){offsetof(struct cell, material), offsetof(struct cell, temperature)},
                           (MPI_Datatype[]){MPI_INT64_T, MPI_DOUBLE}, &fields);
    MPI_Type_create_resized(fields, 0, sizeof(struct cell), &cell);
    MPI_Type_create_subarray(3, (int[]){NZ, NY, ROW}, (int[]){NZ, NY, HALO}, (int[]){0, 0, x}, MPI_ORDER_C, cell, &layers);
    MPI_Type_commit(&layers);
    MPI_Type_free(&cell);
    MPI_Type_free(&fields);
    return layers;
}

static void shift(MPI_Datatype face, MPI_Datatype ghosts, int tag) {
    MPI_Sendrecv(grid, 1, face, 0, tag, grid, 1, ghosts, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&face);
    MPI_Type_free(&ghosts);
}

/* What cell i should hold in the end. This rank's part begins at x = NX. */
static struct cell want(int i) {
    int x = (i % ROW - HALO + NX) % (2 * NX);
    int global = i / ROW * 2 * NX + x;
    return (struct cell){.material = global % 7, .scratch = i, .temperature = global + 0.5};
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    for (int i = 0; i < CELLS; i++) {
        int x = i % ROW;
        grid[i] = x >= HALO && x < HALO + NX ? want(i) : (struct cell){.material = -1, .scratch = i};
    }
    shift(slab(NX), slab(0), EASTWARD);
    shift(slab(HALO), slab(HALO + NX), WESTWARD);

    for (int i = 0; i < CELLS; i++) {
        struct cell got = grid[i], w = want(i);
        if (got.material != w.material || got.scratch != w.scratch || got.temperature != w.temperature) {
            fprintf(stderr, "C rank: cell %d is {%g %g %g}, not {%g %g %g}\n", i, (double)got.material, got.scratch,
                    got.temperature, (double)w.material, w.scratch, w.temperature);
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
    }
    printf("C rank: all %d cells are right, with MPI's datatypes\n", CELLS);
    MPI_Finalize();
    return 0;
}
