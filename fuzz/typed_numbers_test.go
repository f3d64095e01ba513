package fuzz

import (
	"math/big"
	"runtime"
	"slices"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// This file is a model of single elements. It computes everything in math/big,
// and shares no code with ddt.

// bigEndian returns b, which is in the host's order, with its high byte first.
// It is its own inverse.
func bigEndian(b []byte) []byte {
	if isBigEndian {
		return slices.Clone(b)
	}
	return reversed(b)
}

func reversed(b []byte) []byte {
	b = slices.Clone(b)
	slices.Reverse(b)
	return b
}

func power(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

// integerOf reads a big-endian integer.
func integerOf(b []byte, signed bool) *big.Int {
	x := new(big.Int).SetBytes(b)
	if signed && b[0] >= 0x80 {
		x.Sub(x, power(8*len(b)))
	}
	return x
}

// wrapped returns the low bytes of x, big-endian.
func wrapped(x *big.Int, size int) []byte {
	return new(big.Int).Mod(x, power(8*size)).FillBytes(make([]byte, size))
}

// A floatModel is a binary floating-point format. A nil *big.Float is NaN.
type floatModel struct {
	size, expBits, precision int
	x87                      bool
}

// charIsSigned is the signedness of C's char, as which MPI_CHAR is reduced.
var charIsSigned = slices.Contains([]string{"darwin", "ios", "windows"}, runtime.GOOS) ||
	!slices.Contains([]string{"arm", "arm64", "ppc64", "ppc64le", "riscv64", "s390x"}, runtime.GOARCH)

var quadModel = floatModel{16, 15, 113, false}

// floatModelOf returns the format of t or of its parts, if it has one.
func floatModelOf(t *datatype.Type) (f floatModel, ok bool) {
	size := t.Size()
	if t.Group() == datatype.GroupComplex {
		size /= 2
	}
	switch t.Kind() {
	case datatype.KindBFloat:
		return floatModel{2, 8, 8, false}, true
	case datatype.KindX87, datatype.KindX87Complex:
		return floatModel{size, 15, 64, true}, true
	case datatype.KindFloat, datatype.KindComplex:
		return map[int]floatModel{2: {2, 5, 11, false}, 4: {4, 8, 24, false}, 8: {8, 11, 53, false}, 16: quadModel}[size], true
	}
	return f, false
}

func exact() *big.Float { return new(big.Float).SetPrec(1 << 18) }

// quantum returns the exponent of the last bit of the smallest numbers.
func (f floatModel) quantum() int { return 3 - 1<<(f.expBits-1) - f.precision }

func (f floatModel) stored() int {
	if f.x87 {
		return f.precision
	}
	return f.precision - 1
}

func (f floatModel) read(b []byte) *big.Float {
	digits := bigEndian(b)
	if f.x87 {
		digits = reversed(b[:10])
	}
	head, mant := new(big.Int).DivMod(integerOf(digits, false), power(f.stored()), new(big.Int))
	top, x := 1<<f.expBits-1, exact()
	exp := int(head.Int64()) & top
	if exp > 0 && !f.x87 {
		mant.SetBit(mant, f.precision-1, 1)
	}
	switch {
	case exp == top && mant.Cmp(power(f.precision-1)) == 0:
		x.SetInf(false)
	case exp == top, exp > 0 && mant.BitLen() < f.precision:
		return nil
	default:
		x.SetMantExp(x.SetInt(mant), max(exp-1, 0)+f.quantum())
	}
	if digits[0] >= 0x80 {
		x.Neg(x)
	}
	return x
}

// write rounds x. For NaN, whose bits are not promised, it returns nil.
func (f floatModel) write(x *big.Float) []byte {
	if x == nil {
		return nil
	}
	top := 1<<f.expBits - 1
	exp, mant := top, new(big.Int)
	if !x.IsInf() {
		last := max(x.MantExp(nil)-f.precision, f.quantum())
		scaled := exact().SetMantExp(exact().Abs(x), -last)
		scaled.Int(mant)
		if c := scaled.Sub(scaled, exact().SetInt(mant)).Cmp(big.NewFloat(0.5)); c > 0 || c == 0 && mant.Bit(0) == 1 {
			mant.Add(mant, big.NewInt(1))
		}
		if mant.BitLen() > f.precision {
			mant, last = mant.Rsh(mant, 1), last+1
		}
		if exp = last - f.quantum() + 1; mant.BitLen() < f.precision {
			exp = 0
		}
	}
	if exp >= top {
		exp, mant = top, power(f.precision-1)
	}
	if x.Signbit() {
		exp += top + 1
	}
	raw := new(big.Int).Lsh(big.NewInt(int64(exp)), uint(f.stored()))
	digits := wrapped(raw.Add(raw, mant.Mod(mant, power(f.stored()))), f.size)
	if f.x87 {
		return reversed(digits)
	}
	return bigEndian(digits)
}

// computed returns op(x, y), or nil where math/big finds that it is NaN.
func computed(op func(z, x, y *big.Float) *big.Float, x, y *big.Float) (z *big.Float) {
	if x == nil || y == nil {
		return nil
	}
	defer func() {
		if r := recover(); r != nil {
			_ = r.(big.ErrNaN)
		}
	}()
	return op(exact(), x, y)
}

func (f floatModel) rounded(x *big.Float) *big.Float {
	if x == nil {
		return nil
	}
	return f.read(f.write(x))
}

// product multiplies complex numbers, with the roundings that the manual states.
func (f floatModel) product(acc, in []byte) (re, im *big.Float) {
	a, b, c, d := f.read(acc[:f.size]), f.read(acc[f.size:]), f.read(in[:f.size]), f.read(in[f.size:])
	step := func(op func(z, x, y *big.Float) *big.Float, x, y *big.Float) *big.Float {
		if f.size <= 8 {
			return floatModel{8, 11, 53, false}.rounded(computed(op, x, y))
		}
		return computed(op, x, y)
	}
	mul := (*big.Float).Mul
	re, im = step((*big.Float).Sub, step(mul, a, c), step(mul, b, d)), step((*big.Float).Add, step(mul, a, d), step(mul, b, c))
	return re, im
}

func (f floatModel) combine(op segment.Op, acc, in []byte) []byte {
	if len(acc) > f.size {
		re, im := f.combine(segment.Sum, acc[:f.size], in[:f.size]), f.combine(segment.Sum, acc[f.size:], in[f.size:])
		if op == segment.Prod {
			x, y := f.product(acc, in)
			re, im = f.write(x), f.write(y)
		}
		if re == nil || im == nil {
			return nil
		}
		return append(re, im...)
	}
	x, y := f.read(acc), f.read(in)
	switch {
	case op == segment.Sum:
		return f.write(computed((*big.Float).Add, x, y))
	case op == segment.Prod:
		return f.write(computed((*big.Float).Mul, x, y))
	case x == nil || y == nil:
		return nil
	case (y.Cmp(x) < 0 || y.Cmp(x) == 0 && y.Signbit()) == (op == segment.Min):
		return in
	}
	return acc
}

// valueOf returns an integer or a real number.
func valueOf(t *datatype.Type, b []byte) *big.Float {
	if f, ok := floatModelOf(t); ok {
		return f.read(b)
	}
	return exact().SetInt(integerOf(bigEndian(b), t.Kind() == datatype.KindInt))
}

func locate(op segment.Op, pair *datatype.Type, acc, in []byte) []byte {
	fields := pair.Contents().Fields
	n := fields[0].Type.Size()
	x, y := valueOf(fields[0].Type, acc[:n]), valueOf(fields[0].Type, in[:n])
	i, j := valueOf(fields[1].Type, acc[n:]), valueOf(fields[1].Type, in[n:])
	wins := i != nil && j != nil && j.Cmp(i) < 0
	switch {
	case (x == nil) != (y == nil):
		wins = y == nil
	case x != nil && x.Cmp(y) != 0:
		wins = y.Cmp(x) < 0 == (op == segment.MinLoc)
	}
	if wins {
		return in
	}
	return acc
}

// scramble is an operation of a user's, in which the order of turns shows.
func scramble(size int, acc, in []byte) {
	for i := range acc {
		acc[i] = 3*acc[i] + in[i] + byte(i%size)
	}
}

var userOp, _ = segment.NewOp("scramble", func(t *datatype.Type) func(acc, in []byte) {
	return func(acc, in []byte) { scramble(t.Size(), acc, in) }
})

// suitedOps is the table in the MPI standard.
func suitedOps(t *datatype.Type) []segment.Op {
	arithmetic, ordering := []segment.Op{segment.Sum, segment.Prod}, []segment.Op{segment.Min, segment.Max}
	logical := []segment.Op{segment.LogicalAnd, segment.LogicalOr, segment.LogicalXor}
	bitwise := []segment.Op{segment.BitAnd, segment.BitOr, segment.BitXor}
	ops := map[datatype.Group][]segment.Op{
		datatype.GroupCInteger:       slices.Concat(arithmetic, ordering, logical, bitwise),
		datatype.GroupFortranInteger: slices.Concat(arithmetic, ordering, bitwise),
		datatype.GroupMultiLanguage:  slices.Concat(arithmetic, ordering, bitwise),
		datatype.GroupFloat:          slices.Concat(arithmetic, ordering),
		datatype.GroupComplex:        arithmetic,
		datatype.GroupLogical:        logical,
		datatype.GroupByte:           bitwise,
	}[t.Group()]
	if t.Kind() == datatype.KindPair {
		ops = []segment.Op{segment.MinLoc, segment.MaxLoc}
	}
	return append(ops, segment.Replace, segment.NoOp, userOp)
}

// combined returns the new bytes of an element, or nil if they hold a NaN.
func combined(op segment.Op, t *datatype.Type, acc, in []byte) []byte {
	switch op {
	case segment.Replace:
		return in
	case segment.NoOp:
		return acc
	case userOp:
		scramble(len(acc), acc, in)
		return acc
	case segment.MinLoc, segment.MaxLoc:
		return locate(op, t, acc, in)
	}
	if f, ok := floatModelOf(t); ok {
		return f.combine(op, acc, in)
	}
	signed := t.Kind() == datatype.KindInt || t.Kind() == datatype.KindChar && charIsSigned
	x, y := integerOf(bigEndian(acc), signed), integerOf(bigEndian(in), signed)
	if op == segment.LogicalAnd || op == segment.LogicalOr || op == segment.LogicalXor {
		x, y = big.NewInt(int64(x.Sign()&1)), big.NewInt(int64(y.Sign()&1))
	}
	switch op {
	case segment.Sum:
		x.Add(x, y)
	case segment.Prod:
		x.Mul(x, y)
	case segment.BitAnd, segment.LogicalAnd:
		x.And(x, y)
	case segment.BitOr, segment.LogicalOr:
		x.Or(x, y)
	case segment.BitXor, segment.LogicalXor:
		x.Xor(x, y)
	default:
		if y.Cmp(x) < 0 == (op == segment.Min) {
			x = y
		}
	}
	return bigEndian(wrapped(x, len(acc)))
}

// externalSizes holds the names whose size in external32 can differ from the host's.
var externalSizes = map[string]int{
	"MPI_LONG": 4, "MPI_UNSIGNED_LONG": 4, "MPI_WCHAR": 2, "MPI_AINT": 8,
	"MPI_LONG_DOUBLE": 16, "MPI_C_LONG_DOUBLE_COMPLEX": 32, "MPI_CXX_LONG_DOUBLE_COMPLEX": 32,
}

// external converts one element to external32 or back, where it takes size
// bytes. The result is nil if it holds a NaN that changed its format.
func external(t *datatype.Type, b []byte, size int, encode bool) (out []byte, fits bool) {
	from, isFloat := floatModelOf(t)
	if !isFloat {
		if encode {
			b = bigEndian(b)
		}
		if t.Kind() == datatype.KindBool && !encode {
			b = wrapped(big.NewInt(int64(integerOf(b, false).Sign())), len(b))
		}
		signed := t.Kind() == datatype.KindInt
		out = wrapped(integerOf(b, signed), size)
		if fits = integerOf(out, signed).Cmp(integerOf(b, signed)) == 0; !encode {
			out = bigEndian(out)
		}
		return out, fits
	}
	to, vague := from, false
	switch {
	case size == len(b) && !from.x87:
	case encode:
		to = quadModel
	default:
		from = quadModel
	}
	for part := range slices.Chunk(b, from.size) {
		if !encode {
			part = bigEndian(part)
		}
		if from != to {
			x := from.read(part)
			if part = to.write(x); x != nil && !x.IsInf() && to.read(part).IsInf() {
				return nil, false
			}
			vague = vague || x == nil
		}
		if encode {
			part = bigEndian(part)
		}
		out = append(out, part...)
	}
	if vague {
		return nil, true
	}
	return out, true
}

// cast returns a number in another format, or nil if it is NaN or does not fit.
func cast(to, from *datatype.Type, b []byte) ([]byte, error) {
	x := valueOf(from, b)
	if f, isFloat := floatModelOf(to); isFloat {
		return f.write(x), nil
	}
	whole, _ := x.Int(nil)
	if out := bigEndian(wrapped(whole, to.Size())); valueOf(to, out).Cmp(x) == 0 {
		return out, nil
	}
	return nil, datatype.ErrRange
}
