// Package machine describes processors to the planner.
//
// A [Machine] is a plain value: the instructions that a family of processors
// has, and which of them are worth using. Nothing else in the engine asks what
// it runs on, so a test can make any machine's plans on any host.
package machine

import "slices"

// A Tier is a set of kernels that needs one set of instructions.
type Tier uint8

// The tiers. A processor that runs AVX512 also runs AVX2, and all run Go.
const (
	Go Tier = iota
	NEON
	AVX2   // with F16C
	AVX512 // F, BW, DQ, VL and VBMI, with BMI2
)

var tierNames = [...]string{Go: "go", NEON: "neon", AVX2: "avx2", AVX512: "avx512"}

func (t Tier) String() string { return tierNames[t] }

// A Machine is a family of processors. It is immutable once it is in use.
type Machine struct {
	Name string
	Tier Tier // of the kernels that its plans run

	// A shuffle stores Vector bytes, and fills each Lane bytes of them from
	// loads of that size. Both are 0 where there are no shuffles.
	Vector, Lane int
	// MaskedStores says that a shuffle can leave any bytes of its vector alone.
	MaskedStores bool
	// AlignedLoads says that a load which straddles two cache lines costs more
	// than one more load that does not.
	AlignedLoads bool
	// WideBlocks is the longest block that is better copied with AVX-512's
	// masked and 64-byte moves than with AVX2's.
	WideBlocks int
	// OrderedStores says that stores which go from line to line take much longer
	// than those that finish one line before the next.
	OrderedStores bool
	// Streams is how many runs the hardware prefetches at once. It is 0 unless
	// staying within that number matters more than writing long runs.
	Streams int
	// SlowStrings says that the kernels beat the runtime's copy on long blocks too.
	SlowStrings bool
	// ShuffleCost is the time to load and shuffle one Vector, where one plain
	// load and store take 4.
	ShuffleCost int

	Caches
}

// Caches is the bytes of data that one core can count on in each level.
type Caches struct{ First, Second, Last int }

func (m *Machine) String() string { return m.Name }

const anySize = 1<<31 - 1

// families lists each tier's most general machine first. Their caches are
// common ones, which the host's replace.
var families = []Machine{
	{Name: "go", Tier: Go},
	{Name: "neon", Tier: NEON, Vector: 16, Lane: 16, ShuffleCost: 3},
	{Name: "avx2", Tier: AVX2, Vector: 32, Lane: 16, ShuffleCost: 7},
	// Intel from Haswell to Cascade Lake has one store a cycle,
	// which makes plain moves dearer. Its AVX-512 lowers the clock.
	{Name: "skylake", Tier: AVX2, Vector: 32, Lane: 16, OrderedStores: true, Streams: 32, ShuffleCost: 6},
	// Intel from Alder Lake on, without AVX-512. It has two stores a cycle, but only
	// to the same cache line. These values follow Ice Lake's, and have not been timed.
	{Name: "alderlake", Tier: AVX2, Vector: 32, Lane: 16, OrderedStores: true, Streams: 32, ShuffleCost: 7},
	// Intel with VBMI. On Ice Lake, masked and 64-byte moves took up to 1.8 times
	// as long as AVX2's for blocks above 32 bytes, and so did straddling loads.
	{Name: "icelake", Tier: AVX512, Vector: 64, Lane: 64, MaskedStores: true, AlignedLoads: true, WideBlocks: 32, OrderedStores: true, Streams: 32, ShuffleCost: 5},
	// AMD's first with AVX-512 runs it in two halves, so whole 64-byte moves gain
	// nothing, and straddle more lines. Earlier ones are "avx2".
	{Name: "zen4", Tier: AVX512, Vector: 64, Lane: 64, MaskedStores: true, AlignedLoads: true, WideBlocks: 64, ShuffleCost: 5},
	// AMD from Zen 5 on. There a 6 KiB block took a sixth longer by the runtime's copy.
	{Name: "zen5", Tier: AVX512, Vector: 64, Lane: 64, MaskedStores: true, WideBlocks: anySize, SlowStrings: true, ShuffleCost: 5},
}

var commonCaches = Caches{First: 32 << 10, Second: 1 << 20, Last: 16 << 20}

// All returns every machine, lowest tier first, the same on every host.
func All() []*Machine {
	var all []*Machine
	for _, m := range slices.Clone(families) {
		m.Caches = commonCaches
		all = append(all, &m)
	}
	return all
}

// InGo returns a machine that gets the plans of m, and runs them on the Go
// twins of its kernels. Any host can do that.
func (m *Machine) InGo() *Machine {
	inGo := *m
	inGo.Name, inGo.Tier = m.Name+" in go", Go
	return &inGo
}
