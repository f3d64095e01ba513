package fileview

import (
	"errors"

	"golang.org/x/sys/unix"
)

const zfsMagic = 0x2fc12fc1

// suits reports whether the file system is known to be local. On a shared
// one, a mapping sends whole pages back, and so undoes the writes of other hosts.
func (m *mapper) suits(fd, flags int) bool {
	var fs unix.Statfs_t
	if flags&(unix.O_DSYNC|unix.O_DIRECT) != 0 || unix.Fstatfs(fd, &fs) != nil {
		return false
	}
	switch uint32(fs.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.BCACHEFS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfsMagic:
		return true
	case unix.TMPFS_MAGIC:
		// Reading a hole through a mapping would give the file a page for good.
		return m.direction == writing || !m.sparse
	}
	return false
}

// probes is how many places of a window must be in the page cache for all of it to
// count as cached. Asking about every page would cost as much as the mapping saves.
const probes = 4

// cached reports whether the extents seem to be in the page cache. Requests serve a
// cold file better than faults do, which fetch either one page or far too many.
func (m *mapper) cached(extents []extent) bool {
	return m.control(func(fd int) error {
		into := [][]byte{make([]byte, 1)}
		for i := probes - 1; i >= 0; i-- {
			e := extents[(len(extents)-1)*i/(probes-1)]
			_, err := unix.Preadv2(fd, into, e.lo+(e.hi-1-e.lo)*int64(i)/(probes-1), unix.RWF_NOWAIT)
			if errors.Is(err, unix.EOPNOTSUPP) && inMemory(fd) {
				return nil
			}
			if err != nil {
				return err
			}
		}
		return nil
	}) == nil
}

func inMemory(fd int) bool {
	var fs unix.Statfs_t
	return unix.Fstatfs(fd, &fs) == nil && fs.Type == unix.TMPFS_MAGIC
}
