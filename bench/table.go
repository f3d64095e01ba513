package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A figure that was not measured is NaN. Tables show it as a dash, and these
// functions pass over it.

func measured(values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), math.IsNaN)
}

func least(values ...float64) float64 {
	if values = measured(values); len(values) == 0 {
		return math.NaN()
	}
	return slices.Min(values)
}

func geomean(values []float64) float64 {
	values = measured(values)
	sum := 0.0
	for _, v := range values {
		sum += math.Log(v)
	}
	return math.Exp(sum / float64(len(values)))
}

// A column is a heading and a figure for each row of a table.
type column struct {
	heading string
	format  func(float64) string
	values  []float64
	mean    bool                    // whether it ends in its geometric mean
	worst   func([]float64) float64 // picks the worst figure, if the column ends in one
	all     []float64               // for the mean and the worst, if the table shows only some rows
}

func integer(v float64) string { return strconv.FormatFloat(v, 'f', 0, 64) }

// decimal keeps three significant digits, or two below 1.
func decimal(v float64) string {
	switch {
	case v >= 100:
		return integer(v)
	case v >= 10:
		return fmt.Sprintf("%.1f", v)
	default:
		return fmt.Sprintf("%.2f", v)
	}
}

func ratio(v float64) string { return decimal(v) + "×" }

func duration(ns float64) string {
	for _, unit := range []string{"ns", "µs", "ms"} {
		if ns < 1000 {
			return decimal(ns) + " " + unit
		}
		ns /= 1000
	}
	return decimal(ns) + " s"
}

// A table is filled row by row. Its first row makes its columns.
type table struct {
	corner  string
	rows    []string
	columns []*column
	next    int // the column that the next cell goes to
}

func (t *table) row(name string) {
	t.rows, t.next = append(t.rows, name), 0
}

func (t *table) cell(heading string, format func(float64) string, v float64) *column {
	if t.next == len(t.columns) {
		t.columns = append(t.columns, &column{heading: heading, format: format})
	}
	c := t.columns[t.next]
	c.values = append(c.values, v)
	t.next++
	return c
}

// ratio adds a ratio of speeds, of which the lowest is the worst.
func (t *table) ratio(heading string, v float64) {
	c := t.cell(heading, ratio, v)
	c.mean, c.worst = true, slices.Min
}

// timeRatio adds a ratio of times, of which the highest is the worst.
func (t *table) timeRatio(heading string, v float64) {
	c := t.cell(heading, ratio, v)
	c.mean, c.worst = true, slices.Max
}

// values returns the figures under a heading, if there is such a column.
func (t *table) values(heading string) []float64 {
	for _, c := range t.columns {
		if c.heading == heading {
			return c.values
		}
	}
	return nil
}

// lowest returns the n rows with the lowest figure under any of the headings. Its
// means are still those of all rows.
func (t *table) lowest(n int, headings ...string) *table {
	order, worst := make([]int, len(t.rows)), make([]float64, len(t.rows))
	for i := range order {
		order[i], worst[i] = i, math.NaN()
		for _, heading := range headings {
			worst[i] = least(worst[i], t.values(heading)[i])
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(worst[a], worst[b]) })
	some := &table{corner: t.corner}
	for _, i := range order[:min(n, len(order))] {
		some.row(t.rows[i])
		for _, c := range t.columns {
			cell := some.cell(c.heading, c.format, c.values[i])
			cell.mean, cell.worst, cell.all = c.mean, c.worst, c.values
		}
	}
	return some
}

// markdown leaves out the columns in which nothing was measured.
func (t *table) markdown() string {
	lines := [][]string{{t.corner}}
	for _, name := range t.rows {
		lines = append(lines, []string{name})
	}
	means, worsts := []string{"geometric mean"}, []string{"worst"}
	for _, c := range t.columns {
		if len(measured(c.values)) == 0 {
			continue
		}
		lines[0] = append(lines[0], c.heading)
		for i, v := range c.values {
			text := "–"
			if !math.IsNaN(v) {
				text = c.format(v)
			}
			lines[1+i] = append(lines[1+i], text)
		}
		all, mean, worst := c.values, "", ""
		if c.all != nil {
			all = c.all
		}
		if c.mean {
			mean = c.format(geomean(all))
		}
		if c.worst != nil {
			worst = c.format(c.worst(measured(all)))
		}
		means, worsts = append(means, mean), append(worsts, worst)
	}
	for _, summary := range [][]string{means, worsts} {
		if len(t.rows) > 1 && strings.Join(summary[1:], "") != "" {
			lines = append(lines, summary)
		}
	}
	return markdown(lines)
}

// markdown aligns the cells, so that the table also reads well as plain text.
// The first line is the heading, and all columns but the first are flush right.
func markdown(lines [][]string) string {
	widths := make([]int, len(lines[0]))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var b strings.Builder
	for n, line := range lines {
		fmt.Fprintf(&b, "| %-*s |", widths[0], line[0])
		for i, cell := range line[1:] {
			fmt.Fprintf(&b, " %*s |", widths[1+i], cell)
		}
		if n == 0 {
			fmt.Fprintf(&b, "\n|%s|", strings.Repeat("-", widths[0]+2))
			for _, width := range widths[1:] {
				fmt.Fprintf(&b, "%s:|", strings.Repeat("-", width+1))
			}
		}
		b.WriteByte('\n')
	}
	return b.String()
}

func (s *suite) print(title, caption string, t *table) {
	if len(t.rows) > 0 {
		s.out.Printf("### %s\n\n%s\n\n%s\n", title, caption, t.markdown())
	}
}
