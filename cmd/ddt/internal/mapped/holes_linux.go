package mapped

// On tmpfs, reading a hole through a mapping gives the file a page for good, so
// packing a sparse file would fill the filesystem. Anonymous memory, which reads
// as zeros at no cost, is mapped over the holes instead.

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// holes finds the holes of a file.
type holes struct {
	file             *os.File
	dataFrom, dataTo int64 // the data found last, since finding its end takes a scan
}

// costlyHoles returns the holes of a sparse file on tmpfs, and otherwise nil.
func costlyHoles(f *os.File) *holes {
	var fs unix.Statfs_t
	var stat unix.Stat_t
	if unix.Fstatfs(int(f.Fd()), &fs) != nil || fs.Type != unix.TMPFS_MAGIC ||
		unix.Fstat(int(f.Fd()), &stat) != nil || stat.Blocks*512 >= stat.Size {
		return nil
	}
	return &holes{file: f}
}

// cover maps zeros over the holes in memory[lo:hi], where memory is a mapping of
// the file from start on. Each hole counts towards the system's limit of some
// 65,000 mappings, so the range must be short.
func (h *holes) cover(memory []byte, start int64, lo, hi int) error {
	end := start + int64(hi)
	for at := start + int64(lo-lo%os.Getpagesize()); at < end; at = h.dataTo {
		if at >= h.dataFrom && at < h.dataTo {
			continue
		}
		data, err := h.file.Seek(at, unix.SEEK_DATA)
		if errors.Is(err, unix.ENXIO) { // there is no more
			data, err = end, nil
		}
		if err == nil && data > at {
			_, err = unix.MmapPtr(-1, 0, unsafe.Pointer(&memory[at-start]), uintptr(min(data, end)-at),
				unix.PROT_READ, unix.MAP_FIXED|unix.MAP_ANON|unix.MAP_PRIVATE)
		}
		if err != nil || data >= end {
			return err
		}
		hole, err := h.file.Seek(data, unix.SEEK_HOLE)
		if err != nil {
			return err
		}
		h.dataFrom, h.dataTo = data, hole
	}
	return nil
}
