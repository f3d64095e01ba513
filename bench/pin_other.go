//go:build !linux

package main

// confine leaves the choice of CPU to the system. The contestants still take turns.
func confine([]int) (release func() error, err error) {
	return func() error { return nil }, nil
}
