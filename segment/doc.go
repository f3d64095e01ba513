// Package segment moves data between memory and a packed stream of bytes. A
// [datatype.Type] says where in memory the data lies.
//
// A [Segment] binds a type to a slice. It then acts like a file that holds the data
// with no gaps: reading from it packs the data, and writing to it unpacks. It is an
// [io.ReadWriteSeeker], an [io.ReaderAt] and an [io.WriterAt], and a call may begin and
// end at any byte, even inside a number.
//
// # Making a segment
//
//   - [Of] binds all of a slice, and [New] binds some copies of a type.
//   - [Reset] binds an existing segment to another slice, without allocating.
//   - [ResetIndexed] and [ResetBlocks] bind the elements that a list picks.
//   - [ResetRows] and [ResetRagged] bind a slice of slices.
//   - [Join] puts segments one after the other, and [Zip] interleaves them.
//   - [Segment.Section] cuts a range out of a segment.
//
// Every kind of segment can be read, written, copied, converted and reduced. Binding a
// segment anew never changes a clone, join, section, converter, accumulator or iterator
// that was made from it before.
//
// # Moving data
//
//   - [Segment.WriteTo] and [Segment.Fill] send and receive a whole message.
//   - [Segment.Read] and [Segment.Write] move it in chunks.
//   - [Copy] moves one segment into another.
//   - [Pack] and [Unpack] move a whole message with no segment.
//   - [Segment.As] converts the stream, for instance to big-endian or to bfloat16.
//   - [Segment.Accumulator] and [Reduce] combine data instead of overwriting it.
//
// # Safety
//
// Binding checks once that the data lies inside the slice, on Go numbers of the right
// kind, and away from any pointer. No later call touches memory outside the slice, and
// unpacking never stores into the gaps between the data. If the two sides of a call share
// memory, the result is as if the source had been read first.
//
// A stream is only bytes. ddt cannot see the types or the memory behind an [io.Reader]
// or an [io.Writer]. So between two segments call [Copy], which checks both, and across
// a connection compare signatures. docs/promises.md has the full rules and limits.
package segment
