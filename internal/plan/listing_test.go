//go:build linux || darwin

package plan

import (
	"maps"
	"regexp"
	"runtime/debug"
	"slices"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/testrig/guard"
	"github.com/ddt/ddt/internal/testrig/sweep"
)

// firstCall moves all of s with a stream that cannot be touched, and returns the
// stack of the fault. So it sees what runs without any help from the engine.
func (r rig) firstCall(s shape, m Mode, forbidden []byte) (stack string) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		require.Implements(r.T, (*interface{ Addr() uintptr })(nil), recover())
		stack = string(debug.Stack())
	}()
	s.Move(m, forbidden[:s.size], unsafe.Pointer(&r.buffer(0, int(s.span()))[-s.lo]), 0)
	return ""
}

// What the stack shows for each name in a listing. The first pattern that matches counts.
var signsOfKernels = []struct {
	function *regexp.Regexp
	names    []string
}{
	{regexp.MustCompile(`\)\.permute\(`), []string{"transpose"}},
	{regexp.MustCompile(`\)\.moveBands\(`), []string{"transpose in bands"}},
	{regexp.MustCompile(`(?s)kernel\.Shuffle\(.*\)\.across\(`), []string{"shuffle in rows"}},
	{regexp.MustCompile(`kernel\.Shuffle\(`), []string{"shuffle"}},
	{regexp.MustCompile(`(?s)kernel\.Moves\(.*\)\.(across|moveRow)\(`), []string{"records"}},
	{regexp.MustCompile(`kernel\.Moves\(`), []string{"table"}},
	{regexp.MustCompile(`pass\.copyRuns\(`), []string{"ragged"}},
	{regexp.MustCompile(`pass\.moveBlock\(`), []string{"copy"}},
	{regexp.MustCompile(`kernel\.(Blocks|FewWords)\(`), []string{"strided", "strided in rows", "gather", "gather in rows"}},
	{regexp.MustCompile(``), []string{"copy"}},
}

func TestTheListedKernelRuns(t *testing.T) {
	forbidden := guard.New(t, 1<<17)
	require.NoError(t, syscall.Mprotect(forbidden, syscall.PROT_NONE))
	seen := make(map[string]bool)
	eachMachine(t, 320, func(r rig) {
		s := r.record(r.oneOf(1, 1, 1, 2, 3, 9, 140), r.oneOf(1, 4, 8, 40, 900), r.oneOf(1, 9, 200))
		for range r.IntN(3) {
			count := 2 + r.IntN(r.oneOf(3, 12, 60))
			switch {
			case s.size*count > 1<<15 || int(s.span())*count > arenaSize/8:
			case r.IntN(4) == 0:
				s = r.list(count, int(s.span()), s)
			case r.IntN(3) == 0 && s.kind == repeat && s.offsets == nil: // neighbouring columns
				s = r.repeat(count, int(s.child.span()), s)
			default:
				s = r.records(count, s, r.oneOf(0, 4, 200))
			}
		}
		for _, m := range []Mode{Pack, Unpack} {
			name := s.kernelName(m)
			if name == leftToChildren {
				continue
			}
			seen[name] = true
			stack := r.firstCall(s, m, forbidden)
			for _, sign := range signsOfKernels {
				if sign.function.MatchString(stack) {
					require.Contains(r.T, sign.names, name, "%s\n%s", s.name, stack)
					break
				}
			}
		}
	})
	if sweep.Long() {
		all := machine.All()
		assert.ElementsMatch(t, Methods(all[len(all)-1]), slices.Collect(maps.Keys(seen)))
	}
}

func TestASmallMatrixIsNotListedAsATranspose(t *testing.T) {
	for _, m := range machine.All() {
		matrix := func(side int) string {
			return new(Node).Repeat(m, side, 8, new(Node).Repeat(m, side, 8*side, Block(8))).kernelName(Pack)
		}
		assert.Equal(t, "strided in rows", matrix(12), m.Name)
		assert.Equal(t, "transpose", matrix(16), m.Name)
	}
}
