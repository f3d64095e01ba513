// Package ptr is the only place where the engine does arithmetic on pointers.
//
// Go forbids a pointer that lies outside its object, even one byte past the end
// and even if it is never used: the garbage collector may find it and kill the
// process. Guard pages cannot see such a pointer. So the build tag ddtcheck makes
// [Add] compare every pointer that it derives with the buffer that it came from:
//
//	go test -tags ddtcheck -gcflags=all=-d=checkptr ./...
//
// A buffer that a test has passed to [Watch] is checked to the byte. For all other
// memory, the compiler's checkptr option compares the pointer with its allocation.
// Without the tag, Add is unsafe.Add and the other functions do nothing.
package ptr
