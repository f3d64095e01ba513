//go:build (amd64 || arm64) && !purego && !race

package kernel

import "github.com/ddt/ddt/internal/nest"

// The assembly finds fields by their symbols in go_asm.h, which has only the
// types that are declared in this package.
type (
	dim  nest.Dim
	grid nest.Grid
)

var _, _ = dim{}, grid{}
