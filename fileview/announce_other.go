//go:build !linux

package fileview

import "os"

// announce does nothing on these systems.
func announce(*os.File, []extent) {}
