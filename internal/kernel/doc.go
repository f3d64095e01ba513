// Package kernel holds the copy loops that move whole steps of a dataloop
// between memory and the packed stream.
//
// There are two layers. A [Plan] is chosen once for each loop, from its shape
// and the current [Tier]; [Move] runs a plan on a range of steps. Beneath them
// lie a few primitives, each defined by a plain Go loop in portable.go, with
// assembly twins that the dispatch files choose by a switch:
//
//	strided          equal blocks at a constant stride
//	gather, scatter  equal blocks at listed offsets
//	ragged           listed blocks of any lengths
//	permute          a 128-byte window of memory to or from 64 stream bytes
//	shuffle          up to 64 bytes to 16, for tiers without masked stores
//	transposeTiles   a matrix of whole tiles
//	swap             the byte order of consecutive words
//
// Nothing here checks a bound: package segment has done that. No primitive
// stores to a byte of memory that its steps do not name.
package kernel
