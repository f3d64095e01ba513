package machine

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRunnableMachines(t *testing.T) {
	for host, want := range map[Tier]string{
		Go:     "[go]",
		NEON:   "[go neon]",
		AVX2:   "[go avx2 skylake]",
		AVX512: "[go avx2 skylake icelake zen4 zen5]",
	} {
		assert.Equal(t, want, fmt.Sprint(runnableOn(host)))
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
