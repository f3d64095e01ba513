//go:build (!amd64 && !arm64) || purego || race

package arith

import (
	"unsafe"

	"github.com/ddt/ddt/internal/nest"
)

const assemblyTakesSingles = false

var routines [0]routine

// callAssembly is never called, since no kernel finds a routine.
func callAssembly(function, unsafe.Pointer, unsafe.Pointer, int, *nest.Grid) {}
