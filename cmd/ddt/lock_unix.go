//go:build unix

package main

import (
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// mark returns a lock on a byte beyond the end of any file, which is in the way of
// no program that locks its data.
func mark(kind int16) *unix.Flock_t {
	return &unix.Flock_t{Type: kind, Start: math.MaxInt64 - 1, Len: 1}
}

// markAsRead takes a shared lock on f. It lasts until this process closes any
// descriptor of that file. If it fails, the file system has no locks or another
// program has locked all of f, and mayBeRead reports both.
func markAsRead(f *os.File) { _ = unix.FcntlFlock(f.Fd(), unix.F_SETLK, mark(unix.F_RDLCK)) }

// mayBeRead reports whether another process has marked f, or might have. It takes no lock.
func mayBeRead(f *os.File) bool {
	lock := mark(unix.F_WRLCK)
	return unix.FcntlFlock(f.Fd(), unix.F_GETLK, lock) != nil || lock.Type != unix.F_UNLCK
}
