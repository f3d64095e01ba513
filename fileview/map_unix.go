//go:build linux || darwin || freebsd

package fileview

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// A mapper maps parts of a regular file on a local file system.
type mapper struct {
	conn      syscall.RawConn
	direction direction
	sparse    bool // the file has holes
}

// newMapper returns nil if f must not be mapped, or cannot be.
func newMapper(f *os.File, d direction) *mapper {
	conn, err := f.SyscallConn()
	if err != nil {
		return nil
	}
	m := &mapper{conn: conn, direction: d}
	suits := false
	err = m.control(func(fd int) error {
		var stat unix.Stat_t
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
		err = errors.Join(err, unix.Fstat(fd, &stat))
		m.sparse = stat.Blocks*512 < stat.Size
		// A mapping needs the right to read, and does not wait for the disk.
		usable := d == reading || flags&unix.O_ACCMODE == unix.O_RDWR && flags&(unix.O_APPEND|unix.O_SYNC) == 0
		suits = usable && m.suits(fd, flags)
		return err
	})
	if err != nil || !suits {
		return nil
	}
	return m
}

// control calls do while the file cannot be closed.
func (m *mapper) control(do func(fd int) error) error {
	var err error
	controlErr := m.conn.Control(func(fd uintptr) { err = do(int(fd)) })
	return errors.Join(controlErr, err)
}

// mapRange maps length bytes from offset on. Unless readAhead is set, a fault
// fetches only its own page from the disk.
func (m *mapper) mapRange(offset int64, length int, readAhead bool) (image []byte, err error) {
	protection := unix.PROT_READ
	if m.direction == writing {
		protection |= unix.PROT_WRITE
	}
	err = m.control(func(fd int) (err error) {
		image, err = unix.Mmap(fd, offset, length, protection, unix.MAP_SHARED)
		return err
	})
	if err == nil && !readAhead {
		_ = unix.Madvise(image, unix.MADV_RANDOM) // only advice
	}
	return image, err
}

// unmap first queues the changed pages for writing. POSIX lets a file's Sync wait
// for queued writes only, and some systems take it at its word.
func (m *mapper) unmap(image []byte) error {
	var err error
	if m.direction == writing {
		err = unix.Msync(image, unix.MS_ASYNC)
	}
	return errors.Join(err, unix.Munmap(image))
}
