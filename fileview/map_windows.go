package fileview

import (
	"errors"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A mapper maps parts of a regular file on a local file system, for writing.
type mapper struct {
	conn   syscall.RawConn
	sparse bool // never set: a file has holes only if its owner has asked for them
}

// newMapper returns nil unless f is to be written, on a local file system. On a
// shared one, a mapping sends whole pages back, and so undoes the writes of other hosts.
func newMapper(f *os.File, d direction) *mapper {
	conn, err := f.SyscallConn()
	if err != nil || d == reading {
		return nil
	}
	m := &mapper{conn: conn}
	err = m.control(func(h windows.Handle) error {
		var info [32]uint64 // room for a FILE_REMOTE_PROTOCOL_INFO, which a local file lacks
		return windows.GetFileInformationByHandleEx(h, windows.FileRemoteProtocolInfo, (*byte)(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)))
	})
	if !errors.Is(err, windows.ERROR_INVALID_PARAMETER) {
		return nil
	}
	return m
}

// control calls do while the file cannot be closed.
func (m *mapper) control(do func(windows.Handle) error) error {
	var err error
	controlErr := m.conn.Control(func(fd uintptr) { err = do(windows.Handle(fd)) })
	return errors.Join(controlErr, err)
}

// cached reports false, since Windows has no cheap way to tell.
func (*mapper) cached([]extent) bool { return false }

// mapRange maps length bytes from offset on.
func (m *mapper) mapRange(offset int64, length int, _ bool) (image []byte, err error) {
	err = m.control(func(h windows.Handle) error {
		// With no size given, the mapping cannot make the file grow.
		mapping, err := windows.CreateFileMapping(h, nil, windows.PAGE_READWRITE, 0, 0, nil)
		if err != nil {
			return err
		}
		address, err := windows.MapViewOfFile(mapping, windows.FILE_MAP_WRITE, uint32(offset>>32), uint32(offset), uintptr(length))
		_ = windows.CloseHandle(mapping) // the view keeps the mapping alive
		if err == nil {
			image = unsafe.Slice((*byte)(unsafe.Add(nil, address)), length)
		}
		return err
	})
	return image, err
}

// unmap first queues the changed pages for writing, so that the file's Sync waits for them.
func (*mapper) unmap(image []byte) error {
	address := uintptr(unsafe.Pointer(unsafe.SliceData(image)))
	return errors.Join(windows.FlushViewOfFile(address, 0), windows.UnmapViewOfFile(address))
}
