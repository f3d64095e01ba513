// Package mpi runs datatypes on real MPI libraries, for the benchmark and for
// the differential test.
//
// The libraries' ABIs differ and ddt uses no cgo, so each library is linked to
// its own copy of a small C program, driver/driver.c, which runs as a child
// process and does the timing itself. The data lies in an [Arena] that parent
// and children all map: every contestant works on the very same pages. A
// library that crashes takes only its driver with it.
package mpi
