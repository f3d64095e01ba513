package mpi

import "os"

// An Arena is page-aligned memory that drivers share with this process.
type Arena struct {
	Bytes []byte
	file  *os.File
}
