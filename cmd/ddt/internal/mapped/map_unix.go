//go:build unix

package mapped

import (
	"os"
	"syscall"
)

func mapFile(f *os.File, offset int64, length int, writable bool) ([]byte, error) {
	protection := syscall.PROT_READ
	if writable {
		protection |= syscall.PROT_WRITE
	}
	return syscall.Mmap(int(f.Fd()), offset, length, protection, syscall.MAP_SHARED)
}

func unmap(memory []byte) error { return syscall.Munmap(memory) }
