package fileview

import (
	"os"

	"golang.org/x/sys/unix"
)

// announce starts fetching the pages of the extents, and no others. It is only advice,
// so it ignores errors.
func announce(f *os.File, extents []extent) {
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) {
			for _, e := range extents {
				_ = unix.Fadvise(int(fd), e.lo, e.hi-e.lo, unix.FADV_WILLNEED)
			}
		})
	}
}
