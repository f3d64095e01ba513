// Particles migrates particles between two ranks that store them differently.
//
// The particles drift around a ring, of which each rank owns half. One rank
// keeps a slice of structs, the other a slice for each field, and records travel
// between them. Other particles leave in every step, so each rank binds a
// segment to a fresh list of indexes. That builds no type and allocates nothing.
//
// The program checks every field of every particle after each step.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/ddt/ddt/segment"
)

// The ring's length is a power of two and all speeds are eighths, so that
// positions are exact.
const ring, total, steps = 64, 10000, 200

// expected returns the state that a particle must have after the given number of steps.
func expected(id int32, step int) particle {
	eighths := 1 + int(id)%23
	return particle{
		Name:  nameOf(id),
		ID:    id,
		Pos:   [3]float64{float64((37*int(id)+step*eighths)%(8*ring)) / 8, float64(id), -float64(id)},
		Speed: float32(eighths) / 8,
	}
}

// A world is both ranks, and the messages between them.
type world struct {
	west       structs
	east       columns
	eastward   []byte
	westward   []byte
	step, sent int
	seen       [total]bool
}

// newWorld gives all particles to the western rank. The first step sorts them out.
func newWorld() *world {
	w := new(world)
	for id := range int32(total) {
		w.west.all = append(w.west.all, expected(id, 0))
	}
	return w
}

// pack returns the stream of s, in buf if that has room. Any transport can carry it.
func pack(buf []byte, s *segment.Segment) ([]byte, error) {
	buf = grow(buf[:0], int(s.Size()))
	_, err := io.ReadFull(s, buf)
	return buf, err
}

func (w *world) advance() error {
	var errWest, errEast error
	w.eastward, errWest = w.west.drift(w.eastward)
	w.westward, errEast = w.east.drift(w.westward)
	w.step++
	w.sent += (len(w.eastward) + len(w.westward)) / record.Size()
	return errors.Join(errWest, errEast, w.west.receive(w.westward), w.east.receive(w.eastward))
}

// check finds each particle once, on the rank that owns it, with every field right.
func (w *world) check() error {
	inWest := len(w.west.all)
	if n := inWest + len(w.east.id); n != total {
		return fmt.Errorf("step %d: %d particles of %d", w.step, n, total)
	}
	clear(w.seen[:])
	for i := range total {
		var p particle
		if i < inWest {
			p = w.west.all[i]
		} else {
			p = w.east.at(i - inWest)
		}
		if p.ID < 0 || p.ID >= total || w.seen[p.ID] || p != expected(p.ID, w.step) || isWest(p.Pos) != (i < inWest) {
			return fmt.Errorf("step %d: particle %+v is wrong, repeated or on the wrong rank", w.step, p)
		}
		w.seen[p.ID] = true
	}
	return nil
}

func run(out io.Writer) error {
	w := newWorld()
	for range steps {
		if err := errors.Join(w.advance(), w.check()); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintf(out, "%d migrations in %d steps, in records of %d bytes; every field is right\n", w.sent, steps, record.Size())
	return err
}

func main() {
	if err := run(os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "particles:", err)
		os.Exit(1)
	}
}
