package job

import (
	"cmp"
	"fmt"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// Changing returns the jobs whose index lists, columns or rows are bound anew
// for every message, or could be.
func Changing() []Job {
	jobs := []Job{indexed(8), indexed(1000), indexed(10_000), indexedNumbers(1000), indexedNumbers(10_000), typeForOneUse(30), typeForOneUse(10_000)}
	jobs = append(jobs, zips(4000)...)
	jobs = append(jobs, pickedZips(4000)...)
	return append(jobs, rows(1000)...)
}

func packParticles(out []record, all []particle, list []int) {
	for i, at := range list {
		w, p := &out[i], &all[at]
		w.Pos = p.Pos
		w.Vel = p.Vel
		w.ID = p.ID
	}
}

func read(s *segment.Segment, stream []byte, err error) error {
	if err == nil {
		_, err = s.ReadAt(stream, 0)
	}
	return err
}

func write(s *segment.Segment, stream []byte, err error) error {
	if err == nil {
		_, err = s.WriteAt(stream, 0)
	}
	return err
}

func indexed(n int) Job {
	all, list, out, t, s := filled[particle](4*n), picks(n, 4*n, 1), make([]record, n), travelling(), new(segment.Segment)
	return Job{
		Name: fmt.Sprintf("indexed_%d_particles", n), Output: [][]byte{bytesOf(out)},
		Library: func() error { return read(s, bytesOf(out), segment.ResetIndexed(s, all, list, t)) },
		Hand:    func() { packParticles(out, all, list) },
	}
}

func indexedNumbers(n int) Job {
	all, list, out, s := filled[float64](4*n), picks(n, 4*n, 1), make([]float64, n), new(segment.Segment)
	return Job{
		Name: fmt.Sprintf("indexed_%d_float64", n), Output: [][]byte{bytesOf(out)},
		Library: func() error { return read(s, bytesOf(out), segment.ResetIndexed(s, all, list, datatype.Float64)) },
		Hand:    func() { gather(out, all, list) },
	}
}

func gather(out, all []float64, list []int) {
	for i, at := range list {
		out[i] = all[at]
	}
}

func typeForOneUse(n int) Job {
	all, list, out, t := filled[particle](4*n), picks(n, 4*n, 1), make([]record, n), travelling()
	return Job{
		Name: fmt.Sprintf("new_type_for_%d_particles", n), Output: [][]byte{bytesOf(out)},
		Library: func() error {
			picked, err := datatype.IndexedBlock(1, list, t)
			if err == nil {
				_, err = segment.Pack(bytesOf(out), all, 1, picked)
			}
			return err
		},
		Hand: func() { packParticles(out, all, list) },
	}
}

func (c columns) toRecords(out []record) {
	for i := range out {
		w := &out[i]
		w.Pos = c.pos[i]
		w.Vel = c.vel[i]
		w.ID = c.id[i]
	}
}

func (c columns) fromRecords(in []record) {
	for i := range in {
		w := &in[i]
		c.pos[i] = w.Pos
		c.vel[i] = w.Vel
		c.id[i] = w.ID
	}
}

func zips(n int) []Job {
	from, to, out, in := newColumns(n), newColumns(n), make([]record, n), filled[record](n)
	src, dst := from.zipped(), to.zipped()
	return []Job{{
		Name: "columns_to_records", Output: [][]byte{bytesOf(out)},
		Library: func() error { return read(src, bytesOf(out), nil) },
		Hand:    func() { from.toRecords(out) },
	}, {
		Name: "records_to_columns", Output: to.bytes(),
		Library: func() error { return write(dst, bytesOf(in), nil) },
		Hand:    func() { to.fromRecords(in) },
	}}
}

func (c columns) pickToRecords(out []record, list []int) {
	for i, at := range list {
		w := &out[i]
		w.Pos = c.pos[at]
		w.Vel = c.vel[at]
		w.ID = c.id[at]
	}
}

func (c columns) pickFromRecords(in []record, list []int) {
	for i, at := range list {
		w := &in[i]
		c.pos[at] = w.Pos
		c.vel[at] = w.Vel
		c.id[at] = w.ID
	}
}

// A picker zips the same picks of three columns.
type picker struct{ pos, vel, id, all segment.Segment }

func (p *picker) bind(c columns, list []int) error {
	return cmp.Or(segment.ResetIndexed(&p.pos, c.pos, list, triple), segment.ResetIndexed(&p.vel, c.vel, list, triple),
		segment.ResetIndexed(&p.id, c.id, list, datatype.Int64), segment.ResetZip(&p.all, &p.pos, &p.vel, &p.id))
}

func pickedZips(n int) []Job {
	from, to, out, in, list := newColumns(4*n), newColumns(4*n), make([]record, n), filled[record](n), picks(n, 4*n, 2)
	var src, dst, again picker
	err := cmp.Or(src.bind(from, list), dst.bind(to, list))
	return []Job{{
		Name: "picked_columns_to_records", Output: [][]byte{bytesOf(out)},
		Library: func() error { return read(&src.all, bytesOf(out), err) },
		Hand:    func() { from.pickToRecords(out, list) },
	}, {
		Name: "records_to_picked_columns", Output: to.bytes(),
		Library: func() error { return write(&dst.all, bytesOf(in), err) },
		Hand:    func() { to.pickFromRecords(in, list) },
	}, {
		Name: "picked_columns_rebound", Output: [][]byte{bytesOf(out)},
		Library: func() error { return read(&again.all, bytesOf(out), again.bind(from, list)) },
		Hand:    func() { from.pickToRecords(out, list) },
	}}
}

func columnOf(out []float64, matrix [][]float64, k int) {
	for i, row := range matrix {
		out[i] = row[k]
	}
}

func rows(n int) []Job {
	const column = 17
	matrix, out := make([][]float64, n), make([]float64, n)
	for i := range matrix {
		matrix[i] = filled[float64](100 + i%2)
		matrix[i][column] = float64(i)
	}
	t := must(datatype.IndexedBlock(1, []int{column}, datatype.Float64))
	var kept, rebound segment.Segment
	err := segment.ResetRows(&kept, matrix, 1, t)
	hand := func() { columnOf(out, matrix, column) }
	return []Job{{
		Name: "column_of_kept_rows", Output: [][]byte{bytesOf(out)}, Hand: hand,
		Library: func() error { return read(&kept, bytesOf(out), err) },
	}, {
		Name: "column_of_rebound_rows", Output: [][]byte{bytesOf(out)}, Hand: hand,
		Library: func() error { return read(&rebound, bytesOf(out), segment.ResetRows(&rebound, matrix, 1, t)) },
	}}
}
