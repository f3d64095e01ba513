/* The driver builds, packs and times datatypes with the MPI library it is
 * linked to, on behalf of the Go package one folder up.
 *
 * Requests arrive on standard input and replies leave on a descriptor of their
 * own, because libraries print to standard output. Both are 64-bit words in the
 * host's byte order; a list is its length and then its words. A reply is two
 * lists: a text, and the results. No results means that the text is an error.
 * Data never crosses the pipes: it lies in an arena that both processes map. */
#define _POSIX_C_SOURCE 200809L
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

/* MPI-3 removed the markers. Open MPI still defines their names, as errors. */
#if defined(OPEN_MPI) && !OMPI_ENABLE_MPI1_COMPAT
#undef MPI_LB
#undef MPI_UB
#endif

/* Generated: MPI_Datatype predefined(int id), MPI_DATATYPE_NULL if unknown. */
#include "predefined.h"

enum { REPLY_FD = 3, ARENA_FD = 4 };
enum request { DEFINE, BUILD, PACK, UNPACK, PACK_EXTERNAL, REDUCE, FILE_READ, FILE_WRITE };
enum combiner {
    NAMED, DUP, CONTIGUOUS, VECTOR, HVECTOR, INDEXED, HINDEXED, INDEXED_BLOCK,
    HINDEXED_BLOCK, STRUCT, SUBARRAY, DARRAY, RESIZED
};

/* A step is one constructor call, with its arguments in the order of
 * MPI_Type_get_contents. Its old types are the results of earlier steps. */
struct step {
    enum combiner combiner;
    int *ints, *olds, nolds;
    MPI_Aint *aints;
    MPI_Datatype *types, result;
};

static struct step *steps;
static int nsteps;
static MPI_Datatype current = MPI_DATATYPE_NULL;
static FILE *replies;
static char *arena;

static void *need(void *p) {
    if (p == NULL || p == MAP_FAILED) {
        perror("driver");
        _Exit(1);
    }
    return p;
}

/* The end of the input is the request to leave. */
static int64_t word(void) {
    int64_t w;
    if (fread(&w, sizeof w, 1, stdin) != 1) {
        MPI_Finalize();
        exit(0);
    }
    return w;
}

static int *int_list(int *len) {
    *len = word();
    int *list = need(calloc(*len + 1, sizeof *list));
    for (int i = 0; i < *len; i++) list[i] = word();
    return list;
}

static MPI_Aint *aint_list(void) {
    int len = word();
    MPI_Aint *list = need(calloc(len + 1, sizeof *list));
    for (int i = 0; i < len; i++) list[i] = word();
    return list;
}

static void put(int64_t w) { fwrite(&w, sizeof w, 1, replies); }

static void reply(const char *text, int n, const int64_t *results) {
    put(strlen(text));
    while (*text) put(*text++);
    put(n);
    for (int i = 0; i < n; i++) put(results[i]);
    fflush(replies);
}

static void refuse(int err) {
    char text[MPI_MAX_ERROR_STRING] = "";
    int len;
    MPI_Error_string(err, text, &len);
    reply(text, 0, NULL);
}

static int construct(struct step *s) {
    int *i = s->ints, n = i[0];
    MPI_Aint *a = s->aints;
    MPI_Datatype *out = &s->result;
    for (int k = 0; k < s->nolds; k++) s->types[k] = steps[s->olds[k]].result;
    MPI_Datatype old = s->types[0];

    switch (s->combiner) {
    case NAMED: return *out == MPI_DATATYPE_NULL ? MPI_ERR_TYPE : MPI_SUCCESS;
    case DUP: return MPI_Type_dup(old, out);
    case CONTIGUOUS: return MPI_Type_contiguous(n, old, out);
    case VECTOR: return MPI_Type_vector(n, i[1], i[2], old, out);
    case HVECTOR: return MPI_Type_create_hvector(n, i[1], a[0], old, out);
    case INDEXED: return MPI_Type_indexed(n, i + 1, i + 1 + n, old, out);
    case HINDEXED: return MPI_Type_create_hindexed(n, i + 1, a, old, out);
    case INDEXED_BLOCK: return MPI_Type_create_indexed_block(n, i[1], i + 2, old, out);
    case HINDEXED_BLOCK: return MPI_Type_create_hindexed_block(n, i[1], a, old, out);
    case STRUCT: return MPI_Type_create_struct(n, i + 1, a, s->types, out);
    case SUBARRAY:
        return MPI_Type_create_subarray(n, i + 1, i + 1 + n, i + 1 + 2 * n, i[1 + 3 * n], old, out);
    case DARRAY:
        n = i[2];
        return MPI_Type_create_darray(i[0], i[1], n, i + 3, i + 3 + n, i + 3 + 2 * n, i + 3 + 3 * n,
                                      i[3 + 4 * n], old, out);
    case RESIZED: return MPI_Type_create_resized(old, a[0], a[1], out);
    }
    return MPI_ERR_ARG;
}

static void free_results(int n) {
    for (int k = 0; k < n; k++)
        if (steps[k].combiner != NAMED) MPI_Type_free(&steps[k].result);
}

/* Runs every step and commits the last. On failure it leaves nothing to free. */
static int build(void) {
    for (int k = 0; k < nsteps; k++) {
        int err = construct(&steps[k]);
        if (err != MPI_SUCCESS) {
            free_results(k);
            return err;
        }
    }
    int err = MPI_Type_commit(&steps[nsteps - 1].result);
    if (err != MPI_SUCCESS) free_results(nsteps);
    return err;
}

static void release(void) {
    if (current != MPI_DATATYPE_NULL) free_results(nsteps);
    current = MPI_DATATYPE_NULL;
}

static void read_steps(void) {
    for (struct step *s = steps; s < steps + nsteps; s++) {
        free(s->ints);
        free(s->aints);
        free(s->olds);
        free(s->types);
    }
    free(steps);
    nsteps = word();
    steps = need(calloc(nsteps, sizeof *steps));
    for (struct step *s = steps; s < steps + nsteps; s++) {
        int nints;
        s->combiner = word();
        s->ints = int_list(&nints);
        s->aints = aint_list();
        s->olds = int_list(&s->nolds);
        s->types = need(calloc(s->nolds + 1, sizeof *s->types));
        if (s->combiner == NAMED) s->result = predefined(s->ints[0]);
    }
}

static int define(void) {
    release();
    read_steps();
    int err = build();
    if (err != MPI_SUCCESS) return err;
    current = steps[nsteps - 1].result;

    MPI_Count size, lb, extent, true_lb, true_extent;
    MPI_Type_size_x(current, &size);
    MPI_Type_get_extent_x(current, &lb, &extent);
    MPI_Type_get_true_extent_x(current, &true_lb, &true_extent);
    reply("", 5, (int64_t[]){size, lb, extent, true_lb, true_extent});
    return MPI_SUCCESS;
}

static int64_t now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * INT64_C(1000000000) + t.tv_nsec;
}

static int time_builds(void) {
    int64_t repeats = word();
    release();
    int64_t start = now();
    while (repeats-- > 0) {
        int err = build();
        if (err != MPI_SUCCESS) return err;
        free_results(nsteps);
    }
    reply("", 1, (int64_t[]){now() - start});
    return MPI_SUCCESS;
}

static int time_moves(enum request op) {
    int64_t repeats = word();
    char *origin = arena + word();
    int count = word();
    char *stream = arena + word();
    int size = word();

    int err = MPI_SUCCESS, position = 0;
    int64_t start = now();
    while (repeats-- > 0 && err == MPI_SUCCESS) {
        position = 0;
        if (op == PACK) {
            err = MPI_Pack(origin, count, current, stream, size, &position, MPI_COMM_SELF);
        } else if (op == UNPACK) {
            err = MPI_Unpack(stream, size, &position, origin, count, current, MPI_COMM_SELF);
        } else {
            MPI_Aint external = 0;
            err = MPI_Pack_external("external32", origin, count, current, stream, size, &external);
            position = external;
        }
    }
    if (err == MPI_SUCCESS) reply("", 2, (int64_t[]){now() - start, position});
    return err;
}

static int time_reductions(void) {
    MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, MPI_LAND, MPI_LOR, MPI_LXOR,
                    MPI_BAND, MPI_BOR, MPI_BXOR, MPI_MINLOC, MPI_MAXLOC};
    int64_t repeats = word();
    MPI_Op op = ops[word()];
    char *inout = arena + word();
    int count = word();
    char *in = arena + word();

    int err = MPI_SUCCESS;
    int64_t start = now();
    while (repeats-- > 0 && err == MPI_SUCCESS) err = MPI_Reduce_local(in, inout, count, current, op);
    if (err == MPI_SUCCESS) reply("", 1, (int64_t[]){now() - start});
    return err;
}

/* The current type is the view of the file, and memory is consecutive doubles.
 * Opening the file and setting its view are not timed. */
static int time_file(enum request op) {
    int64_t repeats = word();
    char *data = arena + word();
    int count = word(), len = word();
    char *name = need(calloc(len + 1, 1));
    for (int i = 0; i < len; i++) name[i] = word();

    MPI_File file;
    int err = MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    free(name);
    if (err != MPI_SUCCESS) return err;
    err = MPI_File_set_view(file, 0, MPI_DOUBLE, current, "native", MPI_INFO_NULL);
    int64_t start = now();
    while (repeats-- > 0 && err == MPI_SUCCESS) {
        err = MPI_File_seek(file, 0, MPI_SEEK_SET);
        if (err != MPI_SUCCESS) break;
        err = op == FILE_READ ? MPI_File_read(file, data, count, MPI_DOUBLE, MPI_STATUS_IGNORE)
                              : MPI_File_write(file, data, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
    }
    int64_t elapsed = now() - start;
    MPI_File_close(&file);
    if (err == MPI_SUCCESS) reply("", 1, &elapsed);
    return err;
}

static int serve(enum request op) {
    switch (op) {
    case DEFINE: return define();
    case BUILD: return time_builds();
    case REDUCE: return time_reductions();
    case FILE_READ:
    case FILE_WRITE: return time_file(op);
    default: return time_moves(op);
    }
}

int main(int argc, char **argv) {
    struct stat st;
    if (fstat(ARENA_FD, &st) != 0) need(NULL);
    arena = need(mmap(NULL, st.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, ARENA_FD, 0));
    replies = need(fdopen(REPLY_FD, "w"));

    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);

    /* The greeting names the library and gives its values of the constants that steps hold. */
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int len;
    MPI_Get_library_version(version, &len);
    reply(version, 6, (int64_t[]){MPI_ORDER_C, MPI_ORDER_FORTRAN, MPI_DISTRIBUTE_BLOCK,
                                  MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_DFLT_DARG});

    for (;;) {
        int err = serve(word());
        if (err != MPI_SUCCESS) refuse(err);
    }
}
