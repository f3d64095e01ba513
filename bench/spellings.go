package main

import (
	"fmt"
	"slices"

	"github.com/ddt/ddt/bench/internal/layout"
	"github.com/ddt/ddt/datatype"
)

// A rectangle is the leftmost columns of a matrix of float64.
type rectangle struct{ rows, width, stride int }

var rectangles = []rectangle{{4096, 1, 2}, {1024, 5, 21}, {64, 128, 130}}

var spellingNames = []string{"vector", "indexed", "struct", "subarray"}

// spellings returns the rectangle as each of spellingNames.
func (r rectangle) spellings() []*datatype.Type {
	var blockLens, displs []int
	var fields []datatype.Field
	for i := range r.rows {
		blockLens, displs = append(blockLens, r.width), append(displs, i*r.stride)
		fields = append(fields, datatype.Field{Count: r.width, Offset: 8 * i * r.stride, Type: datatype.Float64})
	}
	return []*datatype.Type{
		datatype.Must(datatype.Vector(r.rows, r.width, r.stride, datatype.Float64)),
		datatype.Must(datatype.Indexed(blockLens, displs, datatype.Float64)),
		datatype.Must(datatype.Struct(fields...)),
		r.subarray(),
	}
}

func (r rectangle) subarray() *datatype.Type {
	return datatype.Must(datatype.Subarray([]int{r.rows, r.stride}, []int{r.rows, r.width}, []int{0, 0}, datatype.RowMajor, datatype.Float64))
}

// spelledLayouts returns a layout for each of rectangles.
func spelledLayouts() []layout.Layout {
	var layouts []layout.Layout
	for _, r := range rectangles {
		layouts = append(layouts, layout.Layout{Name: fmt.Sprintf("%dx%d_of_%d", r.rows, r.width, r.stride), Count: 1, Type: r.subarray})
	}
	return layouts
}

func (s *suite) spellings() error {
	const spread = "slowest ÷ fastest"
	t := table{corner: "float64 rectangle"}
	layouts := spelledLayouts()
	err := s.eachWorkload("Spellings", layouts, func(w *workload) error {
		var movers []mover
		r := rectangles[slices.IndexFunc(layouts, func(l layout.Layout) bool { return l.Name == w.Name })]
		for i, typ := range r.spellings() {
			movers = append(movers, w.byType(spellingNames[i], typ))
		}
		if err := w.check(movers...); err != nil {
			return err
		}
		times, err := s.raceMovers("Spellings", w, movers...)
		if err != nil {
			return err
		}
		for _, d := range directions {
			t.row(fmt.Sprintf("%s, %v", w.Name, d))
			for i, m := range movers {
				t.cell(m.name, duration, times[d][i])
			}
			t.timeRatio(spread, slices.Max(times[d])/slices.Min(times[d]))
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.print("Spellings", "One layout, built with four constructors.", &t)
	return nil
}
