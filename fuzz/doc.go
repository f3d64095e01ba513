// Package fuzz holds the two halves of a differential test of datatype code:
// [Generate] turns any bytes into a type, and [Expand] lists that type's map
// entry by entry, as the MPI standard defines it. ddt is tested with them, and
// [Check] tests a transport built on ddt with them.
//
// The expansion is slow and plain on purpose. It reads a type's constructor
// arguments and the size and alignment of basic types, and shares no other
// number and no logic with the engine.
//
// The package's own fuzz targets run like this. Without the last flag, the
// fuzzer spends most of its time on shortening inputs that have not failed.
//
//	go test ./fuzz -run '^$' -fuzz FuzzSegment -fuzztime 10m -fuzzminimizetime 20x
package fuzz
