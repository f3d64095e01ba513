//go:build !amd64 || purego || race

package arith

import "github.com/ddt/ddt/internal/element"

// castVectors takes no integers here, and leaves them all to castScalars.
func castVectors([]byte, element.Format, []byte, element.Format, valueRange) int { return 0 }
