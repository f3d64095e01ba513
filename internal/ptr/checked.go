//go:build ddtcheck

package ptr

import (
	"fmt"
	"slices"
	"sync"
	"unsafe"
)

// maxWatched bounds the time of [Add] and the memory that watching keeps alive.
const maxWatched = 16

// watched is the latest buffers of [Watch], oldest first. No two of them overlap.
var watched struct {
	sync.RWMutex
	buffers [][]byte
}

// Add returns p plus offset bytes. It panics if p lies in a watched buffer and the
// result does not.
func Add(p unsafe.Pointer, offset int) unsafe.Pointer {
	watched.RLock()
	defer watched.RUnlock()
	for _, b := range watched.buffers {
		if at, size := uintptr(p)-start(b), uintptr(len(b)); at < size && at+uintptr(offset) >= size {
			panic(fmt.Sprintf("ptr: pointer to byte %d of a buffer of %d bytes", int(at)+offset, len(b)))
		}
	}
	return unsafe.Pointer(uintptr(p) + uintptr(offset)) // the form that checkptr instruments
}

// Watch makes [Add] keep pointers into buf inside buf. It replaces the watched
// buffers that buf overlaps, and the oldest one if there are too many.
func Watch(buf []byte) {
	Forget(buf)
	watched.Lock()
	defer watched.Unlock()
	if len(watched.buffers) == maxWatched {
		watched.buffers = slices.Delete(watched.buffers, 0, 1)
	}
	watched.buffers = append(watched.buffers, buf)
}

// Forget stops watching every buffer that overlaps buf.
func Forget(buf []byte) {
	watched.Lock()
	defer watched.Unlock()
	watched.buffers = slices.DeleteFunc(watched.buffers, func(b []byte) bool {
		return start(b) < start(buf)+uintptr(len(buf)) && start(buf) < start(b)+uintptr(len(b))
	})
}

func start(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }
