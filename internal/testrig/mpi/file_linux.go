package mpi

import (
	"os"

	"golang.org/x/sys/unix"
)

// anonymousFile returns a file that lives in memory alone, so that no
// write-back disturbs the timing.
func anonymousFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("arena", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), "arena"), nil
}
