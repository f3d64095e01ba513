package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRun(t *testing.T) {
	if testing.Short() {
		t.Skip("the other tests take fewer steps")
	}
	migrations := 0
	for id := range int32(total) {
		for step, west := 1, true; step <= steps; step++ {
			if isWest(expected(id, step).Pos) != west {
				migrations, west = migrations+1, !west
			}
		}
	}
	var out strings.Builder
	require.NoError(t, run(&out))
	assert.Equal(t, fmt.Sprint(migrations, " migrations in 200 steps, in records of 32 bytes; every field is right\n"), out.String())
}

func TestTheSteadyStateAllocatesNothing(t *testing.T) {
	w := newWorld()
	var err error
	// The first round, which does not count, lets the slices grow.
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for i := 0; i < 30 && err == nil; i++ {
			err = w.advance()
		}
	}))
	require.NoError(t, err)
	require.NoError(t, w.check())
}

func TestCheckNoticesEveryField(t *testing.T) {
	for name, damage := range map[string]func(*world){
		"name":     func(w *world) { w.west.all[5].Name = "" },
		"id":       func(w *world) { w.east.id[5] = -1 },
		"position": func(w *world) { w.east.pos[5][2]++ },
		"speed":    func(w *world) { w.west.all[5].Speed++ },
		"repeated": func(w *world) { w.west.all[5] = w.west.all[6] },
		"lost":     func(w *world) { w.west.all = w.west.all[1:] },
	} {
		w := newWorld()
		require.NoError(t, w.advance())
		require.NoError(t, w.check())
		damage(w)
		assert.Error(t, w.check(), name)
	}
}
