package main

import (
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// evict takes f out of the page cache.
func evict(f *os.File) error {
	if err := f.Sync(); err != nil {
		return err
	}
	return unix.Fadvise(int(f.Fd()), 0, 0, unix.FADV_DONTNEED)
}

// bytesFromDisk returns how much this process has read from disks so far, or NaN.
func bytesFromDisk() float64 {
	var usage unix.Rusage
	if unix.Getrusage(unix.RUSAGE_SELF, &usage) != nil {
		return math.NaN()
	}
	return 512 * float64(usage.Inblock)
}
