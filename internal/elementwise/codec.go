package elementwise

import (
	"github.com/ddt/ddt/internal/arith"
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/number"
)

// A Codec converts the elements of one basic type.
type Codec struct {
	Native, Wire int // sizes of an element

	encode, decode Action
	fallible       bool
	// If word is not 0, encoding only reverses the bytes in each word of word
	// bytes. So does decoding, unless the words are logicals.
	word    int
	logical bool
	swaps   bool // encoding reverses each whole number, or the number is one byte
}

// Verbatim returns the codec that leaves every byte as it is.
func Verbatim(size int) Codec { return reversing(size, 1, arith.Copy()) }

// BigEndian returns the codec that writes each word with its high byte first.
func BigEndian(size, word int) Codec {
	if number.BigEndian {
		return Verbatim(size)
	}
	return Reversed(size, word)
}

// Reversed returns the codec that reverses the bytes of each word.
func Reversed(size, word int) Codec { return reversing(size, word, arith.Reverse(word)) }

func reversing(size, word int, k *arith.Kernel) Codec {
	both := Action{Kernel: k}
	return Codec{Native: size, Wire: size, encode: both, decode: both, word: word, swaps: size == 1 || word > 1}
}

// Logical returns the codec of a big-endian logical. It decodes any nonzero value
// as 1, which is the only true value that Go and C allow.
func Logical(size int) Codec {
	c := BigEndian(size, size)
	c.decode.Kernel, c.logical = arith.Truth(size), true
	return c
}

// Custom returns the codec of the user's own functions.
func Custom(native, wire int, encode, decode func(dst, src []byte) (int, error)) Codec {
	return Codec{Native: native, Wire: wire, encode: Action{Func: encode}, decode: Action{Func: decode}, fallible: true}
}

// fallible returns the codec of two casts that can fail.
func fallible(native, wire int, encode, decode *arith.CheckedCast) Codec {
	return Codec{Native: native, Wire: wire, encode: Action{cast: encode}, decode: Action{cast: decode}, fallible: true}
}

// CastFloats returns the codec that rounds between two formats of up to 64
// bits. It reports false for any others.
func CastFloats(native, wire element.Format) (Codec, bool) {
	if native == wire && arith.CastFloats(wire, native) != nil {
		return Verbatim(native.Size), true
	}
	c := Codec{Native: native.Size, Wire: wire.Size}
	c.encode.Kernel, c.decode.Kernel = arith.CastFloats(wire, native), arith.CastFloats(native, wire)
	return c, c.encode.Kernel != nil
}

// CastIntegers returns the codec between two integer formats.
func CastIntegers(native, wire element.Format) Codec {
	if native == wire {
		return Verbatim(native.Size)
	}
	return fallible(native.Size, wire.Size, arith.CastIntegers(wire, native), arith.CastIntegers(native, wire))
}

// CastLongDoubles returns the codec between two formats of a long double.
func CastLongDoubles(native, wire element.Format) Codec {
	return fallible(native.Size, wire.Size, arith.CastLongDoubles(wire, native), arith.CastLongDoubles(native, wire))
}

func (c *Codec) isVerbatim() bool { return c.word == 1 && !c.logical }

// Then returns the codec that encodes with c, and the result with next.
func (c Codec) Then(next Codec) Codec {
	switch {
	case next.isVerbatim():
		return c
	case c.isVerbatim():
		return next
	}
	return Codec{
		Native: c.Native, Wire: next.Wire, fallible: c.fallible || next.fallible,
		encode: Action{chain: &chain{c.encode, next.encode, c.Wire, next.Wire}},
		decode: Action{chain: &chain{next.decode, c.decode, c.Wire, c.Native}},
	}
}
