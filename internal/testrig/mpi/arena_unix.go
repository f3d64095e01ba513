//go:build unix

package mpi

import (
	"errors"
	"fmt"
	"syscall"
)

// NewArena maps size bytes of zeros. Pages cost memory only once they are used.
func NewArena(size int) (*Arena, error) {
	f, err := anonymousFile()
	if err != nil {
		return nil, fmt.Errorf("creating the arena: %w", err)
	}
	a := &Arena{file: f}
	if err = f.Truncate(int64(size)); err == nil {
		a.Bytes, err = syscall.Mmap(int(f.Fd()), 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("mapping an arena of %d bytes: %w", size, err), f.Close())
	}
	return a, nil
}

// Close unmaps the arena. Bytes must not be used afterwards.
func (a *Arena) Close() error {
	return errors.Join(syscall.Munmap(a.Bytes), a.file.Close())
}
