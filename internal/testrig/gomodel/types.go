package gomodel

import "time"

// Go types to try layouts on. Between them they have every kind of number, padding,
// and pointers that are dense, rare and in arrays.
type (
	// Numbers has no pointers.
	Numbers struct {
		On     bool
		Level  int8
		Code   uint8
		Half   uint16
		Short  int16
		Value  float32
		Rank   int32
		Z      [2]complex64
		Re, Im float64
		W      complex128
		Count  uint
		Long   int
		Flags  [3]bool
		Bits   uint32
	}
	// Framed begins and ends with Go bytes, and has neighbouring floats in different fields.
	Framed struct {
		Head  [12]byte
		Inner struct {
			Tail [2][2]byte
			X    float32
		}
		Y    float32
		_    [5]byte
		More [19]uint8
	}
	// Tagged has dense pointers.
	Tagged struct {
		ID   int64
		Name string
		Mass float64
		Tags [2]struct {
			Weight int64
			Values []float32
		}
		Born time.Time
	}
	// Sparse has one pointer.
	Sparse struct {
		A [40]int32
		P *int
		B [9]int64
	}
	// Nested has pointers in arrays of arrays.
	Nested struct {
		Head [700]byte
		Rows [5][2]Sparse
		None [0]*int
		M    map[int]int
		Tail [3000]int16
		Seen [64]bool
	}
	// Page has one pointer among many Go bytes.
	Page struct {
		F    func()
		Data [1 << 15]byte
	}
)
