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
// docs/promises.md has the rules that all calls share: for ranges that cut an
// element, gaps, overlapping memory and types from a peer.
package segment
