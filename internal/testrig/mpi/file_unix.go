//go:build unix && !linux

package mpi

import "os"

// anonymousFile returns a temporary file that no longer has a name.
func anonymousFile() (*os.File, error) {
	f, err := os.CreateTemp("", "ddt-arena")
	if err != nil {
		return nil, err
	}
	return f, os.Remove(f.Name())
}
