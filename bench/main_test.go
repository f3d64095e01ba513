package main

import (
	"bytes"
	"encoding/xml"
	"log"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/internal/testrig/mpi"
)

// command runs the benchmark with turns too short to measure anything.
func command(args ...string) (stdout, stderr string, err error) {
	var out, progress bytes.Buffer
	o, err := parseOptions(append([]string{"-rounds", "2", "-batch", "1us"}, args...), &progress)
	if err == nil {
		err = run(o, &out, &progress)
	}
	return out.String(), progress.String(), err
}

func TestEverySectionRunsWithoutMPI(t *testing.T) {
	t.Setenv("PATH", "")
	defer func(blocks, types, tensor int) { manyBlocks, manyTypes, largestTensor = blocks, types, tensor }(manyBlocks, manyTypes, largestTensor)
	manyBlocks, manyTypes, largestTensor = 2000, 12, 300<<10
	dir := t.TempDir()
	svg, turns := filepath.Join(dir, "chart.svg"), filepath.Join(dir, "turns.txt")

	out, progress, err := command("-sections", "all", "-tiers", "all", "-layouts", "Every_Other, reversed*,",
		"-type", "vector(40, 3, -7, int16)", "-count", "2", "-chunk", "1000", "-svg", svg, "-benchstat", turns)
	require.NoError(t, err)
	assert.Contains(t, progress, "no MPI library found")
	assert.NotContains(t, out, "NaN")
	for _, want := range []string{
		`\| custom +\| +480 \|`, `\| reversed_2 `, `go pack ÷ hand, mean of 2 `, `unpack time in 1000-byte chunks`,
		`1471-byte fragments`, `four spellings`, `end of 2000 blocks`, `bytes kept a block, worst`, `external32 ÷ native`, `time of Copy`,
		`pack ÷ limit, mean`, `permutations ÷ copy, mean`, `chunks of ChunkSize`, `32 long planes`, `a loop over runs, worst`,
		`column_of_rebound_rows ÷ hand`, `Copy ÷ hand, mean of 10`,
		`MPI_DOUBLE_INT minloc`, `Sum ÷ Go loop, worst`, `float32 cast`, `sum of generated types`,
	} {
		assert.Regexp(t, want, out)
	}
	assert.Equal(t, runtime.NumCPU() > 1, strings.Contains(out, "two goroutines ÷ one"))

	text, err := os.ReadFile(turns)
	require.NoError(t, err)
	assert.Regexp(t, `(?m)^BenchmarkWhole/layout=reversed/op=unpack/by=hand_loop\t\d+\t[\d.]+ ns/op\t[\d.]+ MB/s$`, string(text))
	text, err = os.ReadFile(svg)
	require.NoError(t, err)
	assert.Contains(t, svgTexts(t, text), "every_other")
}

func TestLibrariesAreTimedOnlyOnTheRightBytes(t *testing.T) {
	if wrappers, _ := mpi.Find(); len(wrappers) == 0 || testing.Short() {
		t.Skip("needs an mpicc on PATH, and no -short")
	}
	// MPI cannot express the second type.
	out, progress, err := command("-layouts", "tiny_column", "-type", `basic("odd", 3, 1)`)
	require.NoError(t, err)
	assert.Contains(t, out, "÷ fastest MPI, worst (tiny_column)")
	assert.Regexp(t, "not timing .* on custom: refused", progress)
}

func TestBadArguments(t *testing.T) {
	for want, args := range map[string][]string{
		`no layout matches "nope"; there are nas_lu_x`: {"-layouts", "fft2,nope"},
		`no section matches "["`:                       {"-sections", "["},
		`no kernel tier matches "sse"`:                 {"-tiers", "sse"},
		"-type: ":                                      {"-type", "vector(1"},
		"must be positive":                             {"-chunk", "0"},
		`unexpected argument "fft2"`:                   {"fft2"},
		"cannot go with -alone":                        {"-alone", "-svg", "x.svg"},
		"custom: it holds no data":                     {"-type", "contiguous(0, int8)"},
		"exceeds the limit":                            {"-type", "contiguous(1000000, int8)", "-count", "2000000"},
		"no MPI compiler wrapper":                      {"-layouts", "fft2", "-mpi", t.TempDir()},
		"no-such-folder":                               {"-layouts", "fft2", "-benchstat", filepath.Join("no-such-folder", "x")},
	} {
		out, _, err := command(args...)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, out, "nothing is measured first")
	}
}

func TestRaceKeepsTheBestTurn(t *testing.T) {
	s := &suite{options: &options{rounds: 3, batch: time.Microsecond}}
	perCall := []time.Duration{300, 100, 200}
	times, err := s.race("Test", 0, entrant{name: "absent"}, entrant{"scripted", func(n int) (time.Duration, error) {
		d := time.Duration(n) * perCall[0]
		if d >= s.batch {
			perCall = perCall[1:]
		}
		return d, nil
	}})
	require.NoError(t, err)
	assert.True(t, math.IsNaN(times[0]))
	assert.Equal(t, 100.0, times[1])
}

func TestTableAndTargets(t *testing.T) {
	nan := math.NaN()
	tab := table{corner: "layout"}
	for i, v := range []float64{nan, 0.5, 32} {
		tab.row("abc"[i : i+1])
		tab.cell("never", decimal, nan)
		tab.cell("time", duration, v*1000)
		tab.ratio("÷ x", v)
	}
	assert.Equal(t, `
| layout         |    time |   ÷ x |
|----------------|--------:|------:|
| a              |       – |     – |
| b              |  500 ns | 0.50× |
| c              | 32.0 µs | 32.0× |
| geometric mean |         | 4.00× |
`, "\n"+tab.markdown())

	var out strings.Builder
	s := &suite{out: log.New(&out, "", 0)}
	s.aimMean("speed", &tab, "÷ x", atLeast(2))
	s.aimWorst("speed", &tab, "÷ x", atLeast(0.9))
	s.aimWorst("speed", &tab, "÷ x", atLeast(0.9), "b")
	s.aimWorst("time", &tab, "÷ x", atMost(2))
	s.aimWorst("unmeasured", &tab, "never", atMost(2))
	s.printTargets()
	assert.True(t, strings.HasSuffix(out.String(), `
| speed, mean of 2 |  4.00× | ≥ 2.00× |    met |
| speed, worst (b) |  0.50× | ≥ 0.90× | MISSED |
| speed, worst (c) |  32.0× | ≥ 0.90× |    met |
| time, worst (c)  |  32.0× | ≤ 2.00× | MISSED |
`), out.String())
}

func svgTexts(t *testing.T, svg []byte) []string {
	var picture struct {
		Texts []string `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal(svg, &picture))
	return picture.Texts
}

func TestChartKeepsTextAsText(t *testing.T) {
	c := chart{title: "<b>&", groups: []barGroup{{"group", []string{"a"}, [2][]float64{{0.25}, {math.NaN()}}}}}
	assert.Subset(t, svgTexts(t, c.svg()), []string{"<b>&", "a", "0.25×"})
	assert.NotContains(t, string(c.svg()), "NaN")
}
