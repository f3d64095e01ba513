package main

import (
	"errors"
	"math"
	"slices"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

type particle struct {
	Name  string // a string cannot travel, so the receiver looks it up
	ID    int32
	Pos   [3]float64
	Speed float32
}

var (
	record = datatype.Must(datatype.FieldsOf[particle]("ID", "Pos", "Speed"))
	vector = datatype.Must(datatype.Of[[3]float64]())
)

func nameOf(id int32) string { return [...]string{"electron", "muon", "tau"}[uint32(id)%3] }

func isWest(pos [3]float64) bool { return pos[0] < ring/2 }

func move(pos *[3]float64, speed float32) { pos[0] = math.Mod(pos[0]+float64(speed), ring) }

// structs is the western rank.
type structs struct {
	all     []particle
	leaving []int
	message segment.Segment
}

// drift moves the particles, and packs those that leave into buf.
func (r *structs) drift(buf []byte) ([]byte, error) {
	r.leaving = r.leaving[:0]
	for i := range r.all {
		if move(&r.all[i].Pos, r.all[i].Speed); !isWest(r.all[i].Pos) {
			r.leaving = append(r.leaving, i)
		}
	}
	if err := segment.ResetIndexed(&r.message, r.all, r.leaving, record); err != nil {
		return nil, err
	}
	buf, err := pack(buf, &r.message)
	r.all = remove(r.all, r.leaving)
	return buf, err
}

func (r *structs) receive(message []byte) error {
	old, n := len(r.all), len(message)/record.Size()
	r.all = grow(r.all, n)
	_, err := segment.Unpack(r.all[old:], n, record, message)
	for i := old; i < len(r.all); i++ {
		r.all[i].Name = nameOf(r.all[i].ID)
	}
	return err
}

// columns is the eastern rank.
type columns struct {
	id    []int32
	pos   [][3]float64
	speed []float32

	leaving                         []int
	ids, positions, speeds, message segment.Segment
}

func (r *columns) at(i int) particle { return particle{nameOf(r.id[i]), r.id[i], r.pos[i], r.speed[i]} }

func (r *columns) drift(buf []byte) ([]byte, error) {
	r.leaving = r.leaving[:0]
	for i := range r.pos {
		if move(&r.pos[i], r.speed[i]); isWest(r.pos[i]) {
			r.leaving = append(r.leaving, i)
		}
	}
	if err := errors.Join(
		segment.ResetIndexed(&r.ids, r.id, r.leaving, datatype.Int32),
		segment.ResetIndexed(&r.positions, r.pos, r.leaving, vector),
		segment.ResetIndexed(&r.speeds, r.speed, r.leaving, datatype.Float32),
		segment.ResetZip(&r.message, &r.ids, &r.positions, &r.speeds),
	); err != nil {
		return nil, err
	}
	buf, err := pack(buf, &r.message)
	r.id, r.pos, r.speed = remove(r.id, r.leaving), remove(r.pos, r.leaving), remove(r.speed, r.leaving)
	return buf, err
}

func (r *columns) receive(message []byte) error {
	old, n := len(r.id), len(message)/record.Size()
	r.id, r.pos, r.speed = grow(r.id, n), grow(r.pos, n), grow(r.speed, n)
	if err := errors.Join(
		segment.Reset(&r.ids, r.id[old:], 0, n, datatype.Int32),
		segment.Reset(&r.positions, r.pos[old:], 0, n, vector),
		segment.Reset(&r.speeds, r.speed[old:], 0, n, datatype.Float32),
		segment.ResetZip(&r.message, &r.ids, &r.positions, &r.speeds),
	); err != nil {
		return err
	}
	_, err := r.message.Write(message)
	return err
}

func grow[E any](s []E, n int) []E { return slices.Grow(s, n)[:len(s)+n] }

// remove fills the holes at the ascending indexes from the end of s.
func remove[E any](s []E, indexes []int) []E {
	for _, i := range slices.Backward(indexes) {
		s[i], s = s[len(s)-1], s[:len(s)-1]
	}
	return s
}
