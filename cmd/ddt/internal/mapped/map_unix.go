//go:build unix

package mapped

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func mapFile(f *os.File, offset int64, length int, writable bool) ([]byte, error) {
	protection := unix.PROT_READ
	if writable {
		protection |= unix.PROT_WRITE
	}
	return unix.Mmap(int(f.Fd()), offset, length, protection, unix.MAP_SHARED)
}

// unmap first queues the changed pages for writing. POSIX lets a file's Sync wait
// for queued writes only, and some systems take it at its word.
func unmap(memory []byte, writable bool) error {
	var err error
	if writable {
		err = unix.Msync(memory, unix.MS_ASYNC)
	}
	return errors.Join(err, unix.Munmap(memory))
}
