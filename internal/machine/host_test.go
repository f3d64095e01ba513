package machine

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/klauspost/cpuid/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRunnableMachines(t *testing.T) {
	for host, want := range map[Tier]string{
		Go:     "[go]",
		NEON:   "[go neon]",
		AVX2:   "[go avx2 skylake alderlake]",
		AVX512: "[go avx2 skylake alderlake icelake zen4 zen5]",
	} {
		assert.Equal(t, want, fmt.Sprint(runnableOn(host)))
	}
}

func TestProcessors(t *testing.T) {
	for name, c := range map[string]struct {
		vendor       cpuid.Vendor
		family       int
		features     []cpuid.FeatureID
		tier         Tier
		l3           int
		machine      string
		lastCacheMiB int
	}{
		"Skylake":         {cpuid.Intel, 6, nil, AVX2, 8 << 20, "skylake", 8},
		"Cascade Lake":    {cpuid.Intel, 6, nil, AVX2, 36 << 20, "skylake", 16},
		"Alder Lake":      {cpuid.Intel, 6, []cpuid.FeatureID{cpuid.GFNI}, AVX2, 12 << 20, "alderlake", 12},
		"Emerald Rapids":  {cpuid.Intel, 6, []cpuid.FeatureID{cpuid.GFNI}, AVX512, 320 << 20, "", 16},
		"Zen 3":           {cpuid.AMD, 0x19, nil, AVX2, 96 << 20, "", 96},
		"Zen 4":           {cpuid.AMD, 0x19, []cpuid.FeatureID{cpuid.GFNI}, AVX512, 32 << 20, "zen4", 32},
		"Zen 5":           {cpuid.AMD, 0x1a, []cpuid.FeatureID{cpuid.GFNI}, AVX512, 32 << 20, "zen5", 32},
		"an unknown make": {cpuid.VendorUnknown, 0, nil, AVX2, -1, "", 16},
	} {
		info := cpuid.CPUInfo{VendorID: c.vendor, Family: c.family}
		info.Cache.L3 = c.l3
		info.Enable(c.features...)
		assert.Equal(t, c.machine, familyOf(&info, c.tier), name)
		assert.Equal(t, c.lastCacheMiB<<20, cachesOf(&info).Last, name)
	}
}

func TestParse(t *testing.T) {
	for _, m := range Runnable() {
		got, err := Parse(" " + strings.ToUpper(m.Name))
		require.NoError(t, err)
		assert.Same(t, m, got)
		got, err = Parse(m.Tier.String())
		require.NoError(t, err)
		assert.Equal(t, m.Tier, got.Tier)
	}
	_, err := Parse("sse")
	assert.ErrorContains(t, err, `"sse"`)
}

func TestEnvironmentLowersTheTier(t *testing.T) {
	const child = "DDT_TEST_PRINT_TIER"
	if os.Getenv(child) != "" {
		fmt.Printf("<%v>", Current().Tier)
		return
	}
	if runtime.GOARCH != "amd64" {
		t.Skip("an emulated binary cannot start itself")
	}
	for setting, want := range map[string]Tier{
		"GODEBUG=cpu.avx2=off":    Go,
		"GODEBUG=cpu.avx=off":     Go,
		"GODEBUG=cpu.all=off":     Go,
		"GODEBUG=cpu.avx512f=off": min(hostTier(), AVX2),
		"GODEBUG=cpu.bmi2=off":    min(hostTier(), AVX2),
		"DDT_KERNELS=go":          Go,
		"DDT_KERNELS=neon":        hostTier(),
	} {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), child+"=1", "DDT_KERNELS=", setting)
		out, err := cmd.Output()
		require.NoError(t, err)
		assert.Contains(t, string(out), fmt.Sprintf("<%v>", want), setting)
	}
}
