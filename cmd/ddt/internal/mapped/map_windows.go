package mapped

import (
	"errors"
	"os"
	"syscall"
	"unsafe"
)

func mapFile(f *os.File, offset int64, length int, writable bool) ([]byte, error) {
	var protection, access uint32 = syscall.PAGE_READONLY, syscall.FILE_MAP_READ
	if writable {
		protection, access = syscall.PAGE_READWRITE, syscall.FILE_MAP_WRITE
	}
	// With no size given, the mapping cannot make the file grow.
	mapping, err := syscall.CreateFileMapping(syscall.Handle(f.Fd()), nil, protection, 0, 0, nil)
	if err != nil {
		return nil, err
	}
	address, err := syscall.MapViewOfFile(mapping, access, uint32(offset>>32), uint32(offset), uintptr(length))
	// The view keeps the mapping alive.
	if err := errors.Join(err, syscall.CloseHandle(mapping)); err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(ptr.Add(nil, address)), length), nil
}

func unmap(memory []byte, writable bool) error {
	address := uintptr(unsafe.Pointer(unsafe.SliceData(memory)))
	var err error
	if writable {
		err = syscall.FlushViewOfFile(address, 0)
	}
	return errors.Join(err, syscall.UnmapViewOfFile(address))
}
