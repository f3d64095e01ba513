package kernel

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/klauspost/cpuid/v2"
)

// A Tier is a set of kernels that needs one set of processor features.
type Tier uint8

// The tiers. A machine that runs AVX512 also runs AVX2, and all run Go.
const (
	Go Tier = iota
	NEON
	AVX2
	AVX512
)

var tierNames = [...]string{Go: "go", NEON: "neon", AVX2: "avx2", AVX512: "avx512"}

func (t Tier) String() string { return tierNames[t] }

var (
	tiers   = append([]Tier{Go}, vectorTiers()...)
	current atomic.Uint32
)

func init() {
	// A library has nobody to complain to: a tier that this machine lacks
	// leaves the best one in place.
	t, err := ParseTier(os.Getenv("DDT_KERNELS"))
	if err != nil {
		t = tiers[len(tiers)-1]
	}
	current.Store(uint32(t))
}

// Tiers returns the tiers that this build runs on this machine, lowest first.
func Tiers() []Tier { return slices.Clone(tiers) }

// ParseTier returns the one of [Tiers] with the given name.
func ParseTier(name string) (Tier, error) {
	for _, t := range tiers {
		if strings.EqualFold(name, t.String()) {
			return t, nil
		}
	}
	return Go, fmt.Errorf("kernel tier %q is not one of this machine's: %v", name, tiers)
}

// Current returns the tier that new plans use.
func Current() Tier { return Tier(current.Load()) }

// Force makes t, one of [Tiers], current until restore is called. Plans that
// exist already keep their tier, all but [Contig].
func Force(t Tier) (restore func()) {
	old := current.Swap(uint32(t))
	return func() { current.Store(old) }
}

// The sizes of the caches; common ones where cpuid cannot tell.
var (
	firstCache  = cacheSize(cpuid.CPU.Cache.L1D, 32<<10)
	secondCache = cacheSize(cpuid.CPU.Cache.L2, 1<<20)
	lastCache   = cacheSize(cpuid.CPU.Cache.L3, 16<<20)
)

func cacheSize(reported, common int) int {
	if reported <= 0 {
		return common
	}
	return reported
}
