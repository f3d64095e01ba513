//go:build (amd64 || arm64) && !purego && !race

package arith

import "github.com/ddt/ddt/internal/nest"

// Declaring these here puts the offsets of their fields into go_asm.h.
type (
	grid nest.Grid //nolint:unused // by the assembly
	dim  nest.Dim  //nolint:unused // likewise
)
