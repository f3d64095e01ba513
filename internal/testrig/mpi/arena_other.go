//go:build !unix

package mpi

// NewArena returns size bytes of zeros. On this system no driver can share them.
func NewArena(size int) (*Arena, error) {
	return &Arena{Bytes: make([]byte, size)}, nil
}

// Close releases the arena. Bytes must not be used afterwards.
func (a *Arena) Close() error {
	a.Bytes = nil
	return nil
}
