package machine

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"
)

var (
	runnable = runnableOn(hostTier())
	current  atomic.Pointer[Machine]
)

func init() {
	// A library has nobody to complain to: a name that this host cannot run
	// leaves the best machine in place.
	m, err := Parse(os.Getenv("DDT_KERNELS"))
	if err != nil {
		m = bestOf(hostTier())
	}
	current.Store(m)
}

// hostTier returns the highest tier that the build, the processor and the
// system allow. Package cpu obeys GODEBUG's cpu options, and knows the versions
// of macOS whose signals corrupt mask registers.
func hostTier() Tier {
	x := &cpu.X86
	switch {
	case !hasAssembly:
		return Go
	case runtime.GOARCH == "arm64" && cpu.ARM64.HasASIMD:
		return NEON
	case runtime.GOARCH != "amd64" || !x.HasAVX || !x.HasAVX2 || !cpuid.CPU.Has(cpuid.F16C):
		return Go
	case runtime.GOOS == "netbsd": // its signals corrupt vector registers: golang/go#80285
		return Go
	case x.HasAVX512 && x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512VBMI && x.HasBMI2:
		return AVX512
	}
	return AVX2
}

func runnableOn(host Tier) []*Machine {
	machines := slices.DeleteFunc(All(), func(m *Machine) bool {
		return m.Tier != Go && m.Tier != host && (m.Tier != AVX2 || host != AVX512)
	})
	known := &cpuid.CPU.Cache // -1 where it cannot tell
	for _, m := range machines {
		m.Caches = Caches{cmp.Or(max(known.L1D, 0), m.First), cmp.Or(max(known.L2, 0), m.Second), cmp.Or(max(known.L3, 0), m.Last)}
	}
	return machines
}

// bestOf returns the machine of that tier which is most like the host, or nil
// if the host cannot run it.
func bestOf(t Tier) (best *Machine) {
	own := map[cpuid.Vendor]string{cpuid.AMD: "zen4", cpuid.Intel: "skylake"}[cpuid.CPU.VendorID]
	if own == "zen4" && cpuid.CPU.Family > 0x19 {
		own = "zen5"
	}
	for _, m := range runnable {
		if m.Tier == t && (best == nil || m.Name == own) {
			best = m
		}
	}
	return best
}

// Runnable returns the machines whose instructions the host has, with the
// host's caches, lowest tier first.
func Runnable() []*Machine { return slices.Clone(runnable) }

// Parse returns the one of [Runnable] with that name, or else the best of the
// tier with that name.
func Parse(name string) (*Machine, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	for _, m := range runnable {
		if name == m.Name {
			return m, nil
		}
	}
	if t := slices.Index(tierNames[:], name); t >= 0 && bestOf(Tier(t)) != nil {
		return bestOf(Tier(t)), nil
	}
	return nil, fmt.Errorf("machine %q is not one that this host runs: %v", name, runnable)
}

// Current returns the machine that new plans are made for.
func Current() *Machine { return current.Load() }

// Force makes m current until restore is called. Plans that exist already keep
// their machine. Only the plans of a machine that the host runs may be used.
func Force(m *Machine) (restore func()) {
	old := current.Swap(m)
	return func() { current.Store(old) }
}

// Variants returns machines whose plans this host can run, and which between them
// lead the planner down every path with little data: each runnable one, also with
// tiny caches, and the Go twin of each other one. It is for tests.
func Variants() []*Machine {
	all := Runnable()
	for _, m := range runnable {
		tiny := *m
		tiny.Name, tiny.Caches = m.Name+" with tiny caches", Caches{First: 1 << 10, Second: 256, Last: 2 << 10}
		all = append(all, &tiny)
	}
	for _, m := range All() {
		if _, err := Parse(m.Name); err != nil {
			all = append(all, m.InGo())
		}
	}
	return all
}
