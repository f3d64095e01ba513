// Package segment moves data between memory that a datatype describes and its
// packed stream, any byte range at a time.
//
// A [Segment] binds count copies of a type to a slice. Binding checks once that
// all data lies inside the slice, and no later call touches memory outside it.
// The segment is then an [io.ReadWriteSeeker], [io.ReaderAt] and [io.WriterAt]
// over the stream: reading packs and writing unpacks. [Pack] and [Unpack] move
// whole messages with no segment.
//
// For data that changes from step to step, [Reset] binds a segment anew,
// [ResetIndexed] to the elements that a list picks, and [ResetRows] to separate
// rows. [Join] puts segments one after the other, and [Zip] side by side.
// Rebinding never changes a clone, join, converter, accumulator or iterator that
// was made before.
//
// The slice's elements may hold strings, slices and other pointers, as long as
// the data touches none of them; see [ErrPointers].
//
// A range may begin and end inside a basic element, and the result depends
// neither on the cuts nor on their order. Unpacking stores only the bytes of its
// range, so the gaps of a layout may belong to other goroutines. Packing may
// load gaps, but only on pages that hold data. A stream buffer must not overlap
// the data.
//
// A type that names a byte twice packs normally. Unpacking it leaves one of the
// candidates there, and must not run in parallel.
//
// Bytes are stored as they come, also into a bool, which Go expects to hold 0 or
// 1. A tiny type can have a huge stream, so check the size of a type from a peer.
package segment
