module github.com/ddt/ddt/examples/mpi

go 1.23

require github.com/ddt/ddt v0.0.0

require (
	github.com/klauspost/cpuid/v2 v2.3.0 // indirect
	golang.org/x/sys v0.30.0 // indirect
)

replace github.com/ddt/ddt => ../..
