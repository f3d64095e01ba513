// Adjoint differentiates a computation that spans two ranks, in reverse mode.
//
// One rank sends structs that mix passive fields with active values. Only the
// values travel. The other rank gives each a place on its own tape, and computes
// an energy. Then the adjoints travel back and are summed. The program compares
// the gradient with finite differences, and fails if they disagree.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"unsafe"

	"github.com/ddt/ddt/datatype"
)

type particle struct {
	id       int32
	mass     float64
	position [2]active
}

var particleType = datatype.Must(datatype.Struct(
	datatype.Field{Count: 1, Offset: int(unsafe.Offsetof(particle{}.id)), Type: datatype.Int32},
	datatype.Field{Count: 1, Offset: int(unsafe.Offsetof(particle{}.mass)), Type: datatype.Float64},
	datatype.Field{Count: 2, Offset: int(unsafe.Offsetof(particle{}.position)), Type: activeType},
))

// A result is an energy, its derivatives, and the size of the message behind it.
type result struct {
	energy   float64
	gradient [2]float64
	sent     int
}

// simulate computes the sum of mass·x·y over three particles that the first rank
// places by the two inputs.
func simulate(inputs [2]float64) (res result, err error) {
	wire, err := valuesOnly()
	if err != nil {
		return res, err
	}
	var link bytes.Buffer // the ranks take turns
	sender, receiver := &rank{peer: &link, wire: wire}, &rank{peer: &link, wire: wire}

	a, b := sender.variable(inputs[0]), sender.variable(inputs[1])
	particles := []particle{
		{1, 2, [2]active{a, b}},
		{2, 3, [2]active{sender.mul(a, b), a}},
		{3, 0.5, [2]active{b, b}},
	}
	if err := send(sender, particles, len(particles), particleType); err != nil {
		return res, err
	}
	res.sent = link.Len()
	clear(particles)

	energy := receiver.variable(0)
	arrived := make([]particle, len(particles))
	if err := receive(receiver, arrived, len(arrived), particleType); err != nil {
		return res, err
	}
	for _, p := range arrived {
		energy = receiver.addScaled(energy, p.mass, receiver.mul(p.position[0], p.position[1]))
	}

	receiver.adjoints[energy.index] = 1
	err = errors.Join(receiver.reverse(), sender.reverse())
	res.energy, res.gradient = energy.value, [2]float64{sender.adjoints[a.index], sender.adjoints[b.index]}
	return res, err
}

// check compares a gradient at inputs with central differences.
func check(out io.Writer, inputs, gradient [2]float64) error {
	const step, tolerance = 1e-5, 1e-6
	for i, got := range gradient {
		above, below := inputs, inputs
		above[i] += step
		below[i] -= step
		high, errHigh := simulate(above)
		low, errLow := simulate(below)
		if err := errors.Join(errHigh, errLow); err != nil {
			return err
		}
		want := (high.energy - low.energy) / (2 * step)
		if _, err := fmt.Fprintf(out, "derivative %d: %g by adjoints, %.4f by differences\n", i, got, want); err != nil {
			return err
		}
		if agrees := math.Abs(got-want) <= tolerance; !agrees {
			return fmt.Errorf("derivative %d is %g, but differences give %g", i, got, want)
		}
	}
	return nil
}

func run(out io.Writer) error {
	inputs := [2]float64{1.5, -2}
	res, err := simulate(inputs)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(out, "energy %g from a message of %d bytes\n", res.energy, res.sent); err != nil {
		return err
	}
	return check(out, inputs, res.gradient)
}

func main() {
	if err := run(os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "adjoint:", err)
		os.Exit(1)
	}
}
