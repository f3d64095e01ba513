package mpi_test

import (
	"crypto/sha256"
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/internal/testrig/mpi"
	"github.com/ddt/ddt/internal/testrig/sweep"
)

var (
	cases = flag.Int("cases", sweep.Cases(300, 2000), "generated types to send to each library")
	seed  = flag.String("seed", "", "seed of the generated types")
)

// The arena holds displacements of ±reach, and then the stream.
const (
	reach     = 8 << 20
	arenaSize = 3 * reach
)

// TestAgainstLibraries compares ddt with the libraries on PATH, and on those whose
// wrappers or prefixes DDT_MPI lists as PATH does.
func TestAgainstLibraries(t *testing.T) {
	wrappers, err := mpi.Find(filepath.SplitList(os.Getenv("DDT_MPI"))...)
	require.NoError(t, err)
	switch required := os.Getenv("DDT_REQUIRE_MPI") == "1"; {
	case required:
		require.NotEmpty(t, wrappers, "DDT_REQUIRE_MPI is set, but there is no mpicc on PATH or in DDT_MPI")
	case len(wrappers) == 0:
		t.Skip("no mpicc on PATH or in DDT_MPI: install MPICH or Open MPI to compare with it")
	case testing.Short():
		t.Skip("-short leaves out the comparison with MPI libraries")
	}
	for _, wrapper := range wrappers {
		t.Run(strings.ReplaceAll(wrapper[1:], "/", "_"), func(t *testing.T) {
			t.Parallel()
			arena, err := mpi.NewArena(arenaSize)
			require.NoError(t, err)
			t.Cleanup(func() { assert.NoError(t, arena.Close()) })
			l, err := mpi.Open(wrapper, arena)
			require.NoError(t, err)
			t.Cleanup(func() { assert.NoError(t, l.Close()) })
			run := func(name string, test func(*testing.T, *peer)) {
				t.Run(name, func(t *testing.T) {
					test(t, &peer{
						Library: l, t: t, arena: arena.Bytes, departures: departuresOf(l.String()),
						verdicts: map[*datatype.Type]aspect{}, excused: map[string]int{},
					})
				})
			}
			run("predefined", testPredefinedTypes)
			run("generated", testGeneratedTypes)
			run("examples", testExamplesOfDepartures)
			run("planted", testOtherBytesAreADifference)
			run("killed", testALibraryOutlivesItsDriver)
		})
	}
}

// disputes returns the aspects in which the library differs from ddt on t or
// on a part of it. Parts come first, and a type is not compared in what a
// dispute about a part would spoil. So each difference is met at the very
// constructor that causes it, and there a known departure must explain it.
func (p *peer) disputes(t *datatype.Type) aspect {
	found, ok := p.verdicts[t]
	if ok {
		return found
	}
	for _, part := range parts(t) {
		found |= p.disputes(part)
	}
	if found&^anyExternal == 0 {
		// A new driver after each known crash would take most of the test's time.
		if p.explain(t, externalCrash) != "" {
			found |= externalCrash
		}
		for _, d := range p.differences(t, found == 0) {
			found |= d.aspect
			if rule := p.explain(t, d.aspect); rule != "" {
				p.excused[rule]++
			} else {
				p.t.Errorf("%v on %v: %s", p.Library, t, d.detail)
			}
		}
	}
	p.verdicts[t] = found
	return found
}

func testPredefinedTypes(t *testing.T, p *peer) {
	var others []string
	for typ := range datatype.AllPredefined() {
		if p.disputes(typ)&^anyExternal != 0 {
			others = append(others, typ.Name())
		}
	}
	t.Logf("%v lacks or departs on %v", p.Library, others)
	assert.Less(t, len(others), 20, "the departures excuse too much")
}

func testGeneratedTypes(t *testing.T, p *peer) {
	random, input := rand.NewChaCha8(sha256.Sum256([]byte(*seed))), make([]byte, 400)
	native, all := 0, 0
	for range *cases {
		_, _ = random.Read(input) // never fails
		found := p.disputes(fuzz.Generate(input))
		if found&^anyExternal == 0 {
			native++
		}
		if found == 0 {
			all++
		}
	}
	t.Logf("%v agrees on %d of %d types, and on %d in external32 too", p.Library, native, *cases, all)
	for _, rule := range slices.Sorted(maps.Keys(p.excused)) {
		t.Logf("%5d × %s", p.excused[rule], rule)
	}
	assert.Greater(t, native, *cases*2/3, "the departures excuse too much")
	assert.Greater(t, all, *cases/3, "the departures excuse too much in external32")
}

// A library may mend a departure, so an example that no longer shows it is only logged.
func testExamplesOfDepartures(t *testing.T, p *peer) {
	for _, d := range p.departures {
		typ := datatype.Must(datatype.Parse(d.example))
		found := p.differences(typ, d.aspects&^anyExternal == 0)
		for _, f := range found {
			assert.NotEmpty(t, p.explain(typ, f.aspect), "%v on %v: %s", p.Library, typ, f.detail)
		}
		t.Logf("%v, %s: %v: %v", p.Library, d.name, typ, found)
	}
}

func testOtherBytesAreADifference(t *testing.T, p *peer) {
	_, err := p.Define(datatype.Must(datatype.Indexed([]int{1, 1}, []int{2, 0}, datatype.Int32)))
	require.NoError(t, err)
	m := p.message(datatype.Must(datatype.Vector(2, 1, 2, datatype.Int32)), 1)
	assert.ErrorContains(t, m.compareData(), "packs")
	assert.ErrorContains(t, m.compareExternal(), "packs")
}

func testALibraryOutlivesItsDriver(t *testing.T, p *peer) {
	driver, err := os.FindProcess(p.PID())
	require.NoError(t, err)
	require.NoError(t, driver.Kill())
	_, err = p.Define(datatype.Int32)
	require.ErrorIs(t, err, mpi.ErrCrashed)

	got, err := p.Define(datatype.Must(datatype.Vector(3, 1, -2, datatype.Int32)))
	require.NoError(t, err)
	assert.Equal(t, mpi.Bounds{Size: 12, LB: -16, Extent: 20, TrueLB: -16, TrueExtent: 20}, got)
}

func TestDeparturesAreNarrow(t *testing.T) {
	for _, d := range departures {
		assert.True(t, d.applies(datatype.Must(datatype.Parse(d.example))), d.name)
		for _, ordinary := range []string{
			"MPI_INT", "vector(3, 2, -4, float64)", "indexed([2, 1], [5, 0], complex64)", "resized(int32, -4, 12)",
			"struct([1, 1], [0, 8], [float64, byte])", "subarray([4, 6], [2, 3], [1, 1], c, int16)",
			"darray(4, 3, [8, 8], [block, cyclic], [default, 2], [2, 2], fortran, float32)",
		} {
			if d.aspects != externalCrash {
				assert.False(t, d.applies(datatype.Must(datatype.Parse(ordinary))), "%s: %s", d.name, ordinary)
			}
		}
	}
}
