package main

import "slices"

// An active is a number whose derivative is wanted: a value and its place on a
// tape. The index means nothing to any other tape, so it never travels.
type active struct {
	value float64
	index int64
}

// A tape records a computation, and plays it backwards to find derivatives.
type tape struct {
	adjoints []float64 // by index
	steps    []func() error
}

// variable gives a value a new index.
func (t *tape) variable(value float64) active {
	t.adjoints = append(t.adjoints, 0)
	return active{value, int64(len(t.adjoints) - 1)}
}

// record returns a result of x and y, given its partial derivatives.
func (t *tape) record(value float64, x active, dx float64, y active, dy float64) active {
	z := t.variable(value)
	t.steps = append(t.steps, func() error {
		t.adjoints[x.index] += dx * t.adjoints[z.index]
		t.adjoints[y.index] += dy * t.adjoints[z.index]
		return nil
	})
	return z
}

// addScaled returns x + k·y.
func (t *tape) addScaled(x active, k float64, y active) active {
	return t.record(x.value+k*y.value, x, 1, y, k)
}

func (t *tape) mul(x, y active) active { return t.record(x.value*y.value, x, y.value, y, x.value) }

func (t *tape) reverse() error {
	for _, step := range slices.Backward(t.steps) {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
