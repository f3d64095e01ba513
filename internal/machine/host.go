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
	for _, m := range machines {
		m.Caches = cachesOf(&cpuid.CPU)
	}
	return machines
}

// intelLastCache is the most of an Intel processor's last cache that one core counts on.
// That cache has a slice of about 2 MiB for each core, and all cores share all slices. On
// a server it has hundreds of MiB, which other cores fill, and which one core reads hardly
// faster than main memory. A virtual machine hides how many cores share it. So a core
// counts on eight slices, as many cores as share one of AMD's last caches.
const intelLastCache = 16 << 20

// cachesOf returns the caches of one core of c, with common sizes where c does not tell.
func cachesOf(c *cpuid.CPUInfo) Caches {
	or := func(known, common int) int { return cmp.Or(max(known, 0), common) } // known is -1 or 0 if unknown
	caches := Caches{or(c.Cache.L1D, commonCaches.First), or(c.Cache.L2, commonCaches.Second), or(c.Cache.L3, commonCaches.Last)}
	if c.VendorID == cpuid.Intel {
		caches.Last = min(caches.Last, intelLastCache)
	}
	return caches
}

// familyOf returns the name of the machine of tier t that is most like c, or "" if the
// tier's most general machine is.
func familyOf(c *cpuid.CPUInfo, t Tier) string {
	switch {
	case t == AVX2 && c.VendorID == cpuid.Intel && c.Has(cpuid.GFNI): // it came with the second store port
		return "alderlake"
	case t == AVX2 && c.VendorID == cpuid.Intel:
		return "skylake"
	case t == AVX512 && c.VendorID == cpuid.AMD && c.Family > 0x19:
		return "zen5"
	case t == AVX512 && c.VendorID == cpuid.AMD:
		return "zen4"
	}
	return ""
}

// bestOf returns the machine of tier t that is most like the host, or nil if the host
// cannot run that tier.
func bestOf(t Tier) (best *Machine) {
	own := familyOf(&cpuid.CPU, t)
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
// tiny caches, and each other one as [Machine.InGo] runs it. It is for tests.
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
