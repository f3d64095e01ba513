package main

import (
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// mark returns the place of a byte beyond the end of any file. A lock on data would
// keep others from writing it.
func mark() *windows.Overlapped {
	return &windows.Overlapped{Offset: math.MaxUint32 - 1, OffsetHigh: math.MaxInt32}
}

// markAsRead takes a shared lock on f, which lasts until f is closed. It may wait
// for the moment in which mayBeRead holds the lock. If it fails, the file system has
// no locks, which mayBeRead reports.
func markAsRead(f *os.File) { _ = windows.LockFileEx(windows.Handle(f.Fd()), 0, 0, 1, 0, mark()) }

// mayBeRead reports whether another process has marked f, or might have. The only
// way to ask is to take the lock and give it back.
func mayBeRead(f *os.File) bool {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	h := windows.Handle(f.Fd())
	return windows.LockFileEx(h, flags, 0, 1, 0, mark()) != nil || windows.UnlockFileEx(h, 0, 1, 0, mark()) != nil
}
