package fuzz

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/plan"
)

// If this fails after a new kernel, teach the generator its shape.
func TestGeneratorReachesEveryKernelOfEveryMachine(t *testing.T) {
	for _, m := range machine.All() {
		restore := machine.Force(m)
		missing := make(map[string]bool)
		for _, method := range plan.Methods(m) {
			missing[method] = true
		}
		kinds := make(map[dataloop.Kind]bool)
		for input := range inputs(1500) {
			loop := Generate(input[:300]).Loop()
			kinds[loop.Kind()] = true
			listing := loop.Explain()
			maps.DeleteFunc(missing, func(method string, _ bool) bool {
				return strings.Contains(listing, "<"+method+",") || strings.Contains(listing, "<"+method+";")
			})
			if len(missing) == 0 && len(kinds) == int(dataloop.KindStruct)+1 {
				break
			}
		}
		restore()
		assert.Empty(t, slices.Sorted(maps.Keys(missing)), m.Name)
		assert.Len(t, kinds, int(dataloop.KindStruct)+1)
	}
}
