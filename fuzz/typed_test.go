package fuzz

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/segment"
)

// FuzzTyped checks conversion, accumulation, Reduce and stretches on a message
// of one or two generated types, against a model that works element by element.
func FuzzTyped(f *testing.F) {
	for input := range inputs(15) {
		f.Add(input[:150], input[300:340], input[400:500])
	}
	f.Fuzz(checkTyped)
}

func TestTypedOperationsFollowTheModel(t *testing.T) {
	for input := range inputs(150) {
		checkTyped(t, input[:200], input[200:300], input[300:])
	}
}

func TestEveryOpOnEveryTypeFollowsTheModel(t *testing.T) {
	types := slices.Concat(slices.Collect(datatype.AllPredefined()), foreignBasics())
	for _, pair := range []string{"float16, MPI_INTEGER16", "bfloat16, float16", "MPI_INTEGER16, uint8", "MPI_REAL16, int64"} {
		types = append(types, datatype.Must(datatype.Parse("value_index("+pair+")")))
	}
	for i, typ := range types {
		if typ.Size() == 0 || !isModelled(typ) {
			continue
		}
		s := &scene{t: t, source: &source{noiseAt(i<<10, 1<<10)}}
		explained(t, typ.String, func() {
			s.add(datatype.Must(datatype.Vector(40, 2, 3, typ)), 1)
			for _, op := range everyOp {
				s.accumulate(op)
			}
			s.convert()
		})
	}
}

// Generated types are seldom large enough to outgrow a table of elements.
func TestLongDescriptionsFollowTheModel(t *testing.T) {
	must, random := datatype.Must, rand.New(rand.NewPCG(1, 1))
	parse := func(notation string) *datatype.Type { return must(datatype.Parse(notation)) }
	ranges := func(n, longest, room int, old *datatype.Type) *datatype.Type {
		lengths, starts := make([]int, n), make([]int, n)
		for i := range n {
			lengths[i], starts[i] = 1+random.IntN(longest), random.IntN(room)
		}
		return must(datatype.Indexed(lengths, starts, old))
	}
	record := parse("struct([1, 1, 1], [0, 2, 6], [int8, int16, int32])")
	wide := make([]datatype.Field, 2500)
	for i := range wide {
		wide[i] = datatype.Field{Count: 1 + random.IntN(2), Offset: 8 * i, Type: []*datatype.Type{datatype.Int8, datatype.Uint16, datatype.Int32}[random.IntN(3)]}
	}
	for i, typ := range []*datatype.Type{
		must(datatype.Struct(wide...)),
		ranges(900, 5, 2000, datatype.Int16),
		ranges(150, 60, 9000, datatype.Int8),
		ranges(400, 3, 900, record),
		ranges(400, 3, 3000, must(datatype.Resized(record, 0, 7))), // neighbours share bytes
		ranges(20, 90, 900, record),
		ranges(900, 5, 2000, parse("resized(int16, 0, 6)")),
		must(datatype.HVector(900, 1, 7, record)),
		must(datatype.HVector(900, 1, 0, record)),
		parse("hvector(700, 1, 4, struct([1, 1, 1], [0, 2000, 6000], [int32, float32, int32]))"), // planes, two of which run into each other
		must(datatype.Vector(3, 1, 2, ranges(900, 5, 2000, datatype.Int8))),
		parse("contiguous(70, resized(vector(90, 1, 70, int16), 0, 2))"), // packed in tiles
		// Shuffles can reverse the bytes of these as they pack.
		must(datatype.Contiguous(3000, record)),
		parse("vector(5000, 1, 2, float32)"),
		parse("vector(2500, 1, -1, complex64)"),
		parse("contiguous(2000, struct([1, 1, 1], [0, 4, 12], [bool, MPI_2INT, int16]))"),
	} {
		s := &scene{t: t, source: &source{noiseAt(i<<10, 1<<10)}}
		explained(t, typ.String, func() {
			s.add(typ, 1)
			for _, op := range []segment.Op{segment.Sum, segment.Replace, userOp} {
				s.accumulate(op)
			}
			for range 4 {
				s.convert()
			}
		})
	}
}

// foreignBasics returns basic types as other platforms have them.
func foreignBasics() (types []*datatype.Type) {
	for _, args := range []string{
		`"MPI_LONG", 8, 8, int`, `"MPI_UNSIGNED_LONG", 8, 8, uint`, `"MPI_AINT", 4, 4, int`, `"MPI_WCHAR", 4, 4, char`,
		`"MPI_LONG_DOUBLE", 12, 4, x87`, `"MPI_LONG_DOUBLE", 8, 8, float`, `"MPI_C_LONG_DOUBLE_COMPLEX", 24, 4, x87_complex`,
	} {
		types = append(types, datatype.Must(datatype.Parse("basic("+args+")")))
	}
	return types
}

// isModelled is false for PowerPC's long double, which has table tests only.
func isModelled(t *datatype.Type) bool {
	for basic := range t.BasicCounts() {
		if basic.Kind() == datatype.KindDoubleDouble || basic.Kind() == datatype.KindDoubleDoubleComplex {
			return false
		}
	}
	return true
}

func checkTyped(t *testing.T, first, second, script []byte) {
	s := &scene{t: t, source: &source{script}}
	tier := pick(s.source, machine.Runnable()...)
	defer machine.Force(tier)()
	explained(t, func() string { return fmt.Sprintf("%s\non tier %v", strings.Join(s.log, "\n"), tier) }, func() {
		s.zipped = s.oneIn(2)
		s.add(generateAny(first, s.source), s.between(1, 9))
		switch s.intn(6) {
		case 3: // other picks of the same memory, which may name the same bytes
			s.placeAgain()
		case 4:
			s.add(generateAny(second, s.source), s.intn(3))
		case 5:
			basics := foreignBasics()
			s.add(datatype.Must(datatype.Struct(
				datatype.Field{Count: s.between(1, 3), Type: pick(s.source, basics...)},
				datatype.Field{Count: 1, Offset: 73, Type: datatype.Float32},
				datatype.Field{Count: pick(s.source, 1, 2, 40), Offset: 80, Type: pick(s.source, basics...)},
			)), s.between(1, 9))
		}
		for range pick(s.source, 0, 0, 1, 1, 2) {
			s.cut()
		}
		s.stretches()
		s.convert()
		for i := 0; i < 8 && !s.accumulate(pick(s.source, everyOp...)); {
			i++
		}
	})
}
