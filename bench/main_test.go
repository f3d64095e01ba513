package main

import (
	"bytes"
	"encoding/xml"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/internal/machine"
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
	defer func(size int) { viewedFileSize = size }(viewedFileSize)
	viewedFileSize = 4 << 20
	dir := t.TempDir()
	svg, turns := filepath.Join(dir, "chart.svg"), filepath.Join(dir, "turns.txt")

	out, progress, err := command("-sections", "all", "-tiers", "all", "-layouts", "Every_Other, reversed*,",
		"-type", "vector(40, 3, -7, int16)", "-count", "2", "-chunk", "1000", "-svg", svg, "-benchstat", turns)
	require.NoError(t, err)
	assert.Contains(t, progress, "no MPI library found")
	assert.NotContains(t, out, "NaN")
	for _, want := range []string{
		`\| custom +\| +480 \|`, `\| reversed_2 `, `chunks of 1000 bytes`, `fragments of 1471 bytes`,
		`four constructors`, `\| 2000 blocks`, `bytes kept a block`, `### External32`, `### Copying`, `÷ limit`,
		`\| block_cyclic `, `÷ ReadAt`, `\| quarter_of_columns_transposed `, `\| transposed_file `,
		`### Permutations`, `Chunks of ChunkSize`, `32 long planes`, `### Generated types`, `\| column_of_rebound_rows `,
		`\| ragged_to_ragged `, `MPI_DOUBLE_INT minloc`, `\| repeated float64 `, `\| to bfloat16 `, `the worst generated types`,
		`÷ encoding/binary`, `\| unpack_int16_into_int32 `, `\| bind_structs `, `first store ÷ commit`, `within one array ÷`,
		`\| csr_50_picked_rows `, `checked ÷ unchecked`,
	} {
		assert.Regexp(t, want, out)
	}
	assert.Equal(t, len(machine.Runnable()) > 1, strings.Contains(out, "go pack ÷ hand"))
	assert.Equal(t, runtime.NumCPU() > 1, strings.Contains(out, "### Two goroutines"))
	assert.Equal(t, runtime.NumCPU() > 1, strings.Contains(out, "### Split copies"))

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
	assert.Contains(t, out, "÷ fastest MPI")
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

func TestATypeThatNamesAByteTwiceIsNotUnpacked(t *testing.T) {
	out, _, err := command("-type", "vector(3, 2, 1, int32)", "-alone", "-rows", "custom", "-sections", "whole,chunks,external32,elements,copy")
	require.NoError(t, err)
	assert.Regexp(t, `\| layout \| +encode \| +sum \|`, out)
	assert.NotContains(t, out, "unpack, whole")
	assert.NotContains(t, out, "to its like")
}

func TestRowsLimitsEverySection(t *testing.T) {
	t.Setenv("PATH", "")
	_, progress, err := command("-sections", "all", "-layouts", "tiny_column", "-alone", "-rows", "Small_Cube, dense int8")
	require.NoError(t, err)
	assert.Equal(t, []string{"Pipeline small_cube", "Tensors small_cube", "Accumulate dense int8"},
		regexp.MustCompile(`(?m)^[A-Z].*`).FindAllString(progress, -1))

	_, _, err = command("-layouts", "tiny_column", "-rows", "nope")
	assert.ErrorContains(t, err, `no row of these sections matches -rows "nope"`)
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

func TestRaceDoesNotChargeAnEntrantForTheColdCachesThatAnotherLeft(t *testing.T) {
	const warm = 100 * time.Microsecond
	for _, batch := range []time.Duration{warm / 2, 3 * warm, 20 * warm} {
		s := &suite{options: &options{rounds: 1, batch: batch}}
		slowdown := time.Duration(8) // halves with each call
		times, err := s.race("Test", 0,
			entrant{"evicts", func(n int) (time.Duration, error) { slowdown = 8; return time.Duration(n) * warm, nil }},
			entrant{"needs the caches", func(n int) (d time.Duration, _ error) {
				for range n {
					d, slowdown = d+slowdown*warm, max(1, slowdown/2)
				}
				return d, nil
			}})
		require.NoError(t, err)
		assert.Equal(t, float64(warm), times[1], "batch %v", batch)
	}
}

func TestTable(t *testing.T) {
	nan := math.NaN()
	tab := table{corner: "layout"}
	for i, v := range []float64{nan, 0.5, 32} {
		tab.row("abc"[i : i+1])
		tab.cell("never", decimal, nan)
		tab.cell("time", duration, v*1000)
		tab.ratio("÷ x", v)
		tab.timeRatio("cost", v)
	}
	assert.Equal(t, `
| layout         |    time |   ÷ x |  cost |
|----------------|--------:|------:|------:|
| a              |       – |     – |     – |
| b              |  500 ns | 0.50× | 0.50× |
| c              | 32.0 µs | 32.0× | 32.0× |
| geometric mean |         | 4.00× | 4.00× |
| worst          |         | 0.50× | 32.0× |
`, "\n"+tab.markdown())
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
