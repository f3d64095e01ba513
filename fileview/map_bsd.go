//go:build darwin || freebsd

package fileview

import "golang.org/x/sys/unix"

// suits reports whether the file is to be written, on a local file system.
// On a shared one, a mapping sends whole pages back, and so undoes the writes of
// other hosts.
func (m *mapper) suits(fd, _ int) bool {
	var fs unix.Statfs_t
	return m.direction == writing && unix.Fstatfs(fd, &fs) == nil && fs.Flags&unix.MNT_LOCAL != 0
}

// cached reports false, since these systems have no cheap way to tell.
func (*mapper) cached([]extent) bool { return false }
