// Package job holds everyday tasks that are more than one layout. Each is
// written twice: with ddt, and as the plain Go loop that a user would write.
package job

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"unsafe"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// A Job is two ways to fill the same output.
type Job struct {
	Name    string
	Library func() error
	Hand    func()
	Output  [][]byte
}

// Check reports whether both ways give the same output, and not all zeros.
func (j Job) Check() error {
	var outputs [2][]byte
	for i, run := range []func() error{j.Library, func() error { j.Hand(); return nil }} {
		for _, out := range j.Output {
			clear(out)
		}
		if err := run(); err != nil {
			return fmt.Errorf("%s: %w", j.Name, err)
		}
		outputs[i] = bytes.Join(j.Output, nil)
	}
	if !bytes.Equal(outputs[0], outputs[1]) || len(bytes.Trim(outputs[0], "\x00")) == 0 {
		return fmt.Errorf("%s: ddt stores other bytes than the hand loop", j.Name)
	}
	return nil
}

var must = datatype.Must

func bytesOf[E any](s []E) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0])))
}

// filled returns n elements of noise, in which no float is a NaN.
func filled[E any](n int) []E {
	s, r := make([]E, n), rand.New(rand.NewPCG(uint64(n), 5))
	for i, b := 0, bytesOf(s); i < len(b); i++ {
		b[i] = byte(1 + r.IntN(100))
	}
	return s
}

// picks returns n different indexes below limit, in random order.
func picks(n, limit int, seed uint64) []int { return rand.New(rand.NewPCG(seed, 6)).Perm(limit)[:n] }

// valid takes the result of a call whose arguments are fixed here.
func valid(s *segment.Segment, err error) *segment.Segment {
	if err != nil {
		panic(err)
	}
	return s
}

// A particle has fields that stay at home, and a record is those that travel.
type (
	vector   struct{ X, Y, Z float64 }
	particle struct {
		Pos, Vel vector
		Force    vector
		ID       int64
		Mass     float32
		Kind     int32
	}
	record struct {
		Pos, Vel vector
		ID       int64
	}
)

func travelling() *datatype.Type { return must(datatype.FieldsOf[particle]("Pos", "Vel", "ID")) }

// columns is records as a struct of arrays.
type columns struct {
	pos, vel []vector
	id       []int64
}

func newColumns(n int) columns {
	return columns{filled[vector](n), filled[vector](n + 1)[:n], filled[int64](n)}
}

func (c columns) bytes() [][]byte { return [][]byte{bytesOf(c.pos), bytesOf(c.vel), bytesOf(c.id)} }

var triple = must(datatype.Contiguous(3, datatype.Float64))

func (c columns) zipped() *segment.Segment {
	n := len(c.id)
	return valid(segment.Zip(valid(segment.New(c.pos, n, triple)), valid(segment.New(c.vel, n, triple)), valid(segment.New(c.id, n, datatype.Int64))))
}
