package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/ddt/ddt/cmd/ddt/internal/picture"
	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

const inspectHelp = `Print a type's size, bounds, runs and overlap, the loop that it compiles to with
the kernels that will run it, and a map of its data, gaps and bounds. Given a
.npy, .npz or .safetensors FILE in place of TYPE, list its arrays.

Examples:
  ddt inspect model.safetensors
  ddt inspect 'vector(4, 2, 5, float32)'
  ddt inspect -svg 'subarray([6, 8], [3, 4], [1, 2], c, float64)' > block.svg
`

// A report is what inspect says. Scripts rely on its JSON names.
type report struct {
	Type       string       `json:"type"`
	Size       int          `json:"size"`
	Elements   int          `json:"elements"`
	Basics     []basicCount `json:"basic_types"`
	LB         int          `json:"lb"`
	UB         int          `json:"ub"`
	Extent     int          `json:"extent"`
	StickyLB   bool         `json:"sticky_lb"`
	StickyUB   bool         `json:"sticky_ub"`
	TrueLB     int          `json:"true_lb"`
	TrueExtent int          `json:"true_extent"`
	Align      int          `json:"align"`
	Runs       int          `json:"runs"`
	Contiguous bool         `json:"contiguous"`
	Dense      bool         `json:"dense"`
	Overlap    overlap      `json:"overlap"`
	Signature  string       `json:"signature"`
	Tier       string       `json:"kernel_tier"`
	Loop       []string     `json:"loop"`
	Message    message      `json:"message"`
}

type basicCount struct {
	Type  string `json:"type"`
	Count int    `json:"count"`
}

// A message is the part of a report that depends on the count.
type message struct {
	Count   int      `json:"count"`
	Size    int      `json:"size"`
	Runs    int      `json:"runs"`
	Lo      int      `json:"lo"`
	Hi      int      `json:"hi"`
	Overlap overlap  `json:"overlap"`
	Loop    []string `json:"loop"`
}

func inspect(c console, args []string) error {
	flags := flag.NewFlagSet("inspect", flag.ContinueOnError)
	count, width := 1, 0
	numberFlag(flags, &count, "count", 0, "also describe `N` copies, and draw them all (default 1)")
	numberFlag(flags, &width, "width", 1, "draw rows of so many `BYTES` (default: an array's row, a vector's stride, or what fits)")
	asJSON := flags.Bool("json", false, "print the figures as JSON")
	asSVG := flags.Bool("svg", false, "print a picture as SVG")
	operands, err := parseArgs(c, flags, inspectHelp, args, "TYPE|FILE")
	if err != nil {
		return err
	}
	if *asJSON && *asSVG {
		return usagef("-json and -svg exclude each other")
	}
	t, err := readType("TYPE", operands[0])
	if err != nil {
		arrays, isArrayFile, listErr := listArrays(operands[0])
		switch {
		case !isArrayFile:
			return err
		case count != 1 || width != 0 || *asSVG:
			return usagef("-count, -width and -svg need a TYPE, and %s is an array file", operands[0])
		case listErr != nil:
			return listErr
		}
		return printArrays(c.out, arrays, *asJSON)
	}
	r, err := newReport(t, count)
	if err != nil {
		return err
	}
	if *asJSON {
		return printJSON(c.out, r)
	}

	if count != 1 {
		if t, err = datatype.Contiguous(count, t); err != nil {
			return err
		}
	}
	options := picture.Options{RowBytes: width, Overlap: r.Message.Overlap.Displacement}
	if *asSVG {
		_, err = io.WriteString(c.out, picture.SVG(t, options))
	} else {
		_, err = io.WriteString(c.out, r.String()+"\n"+picture.Text(t, options))
	}
	return err
}

func newReport(t *datatype.Type, count int) (*report, error) {
	lo, hi, err := t.TrueSpan(count)
	if err != nil {
		return nil, err
	}
	many, err := dataloop.Vector(0, count, t.Extent(), t.Loop())
	if err != nil {
		return nil, err
	}
	one, oneErr := findOverlap(t, 1)
	all, allErr := findOverlap(t, count)
	if err := errors.Join(oneErr, allErr); err != nil {
		return nil, err
	}
	r := &report{
		Type: t.String(), Size: t.Size(), Elements: t.Elements(), Basics: []basicCount{},
		LB: t.LB(), UB: t.UB(), Extent: t.Extent(), StickyLB: t.StickyLB(), StickyUB: t.StickyUB(),
		TrueLB: t.TrueLB(), TrueExtent: t.TrueExtent(), Align: t.Align(),
		Runs: t.NumRuns(), Contiguous: t.IsContiguous(), Dense: t.IsDense(), Overlap: one,
		Signature: fmt.Sprintf("%016x", t.Signature()), Tier: segment.KernelTier(), Loop: listing(t.Loop()),
		Message: message{count, many.Size(), many.NumRuns(), lo, hi, all, listing(many)},
	}
	for basic, n := range t.BasicCounts() {
		r.Basics = append(r.Basics, basicCount{basic.String(), n})
	}
	return r, nil
}

func listing(l *dataloop.Loop) []string { return strings.Split(l.Explain(), "\n") }

// maxListedBasics keeps the line of elements short.
const maxListedBasics = 8

func (r *report) String() string {
	var b strings.Builder
	row := func(name, format string, args ...any) {
		fmt.Fprintf(&b, "%-12s %s\n", name, fmt.Sprintf(format, args...))
	}
	var basics []string
	for _, basic := range r.Basics[:min(len(r.Basics), maxListedBasics)] {
		basics = append(basics, fmt.Sprint(basic.Count, " ", basic.Type))
	}
	if more := len(r.Basics) - maxListedBasics; more > 0 {
		basics = append(basics, fmt.Sprintf("and %d more types", more))
	} else if len(basics) == 0 {
		basics = append(basics, "none")
	}
	sticky := map[bool]string{true: " (sticky)"}
	yes := map[bool]string{true: "yes", false: "no"}

	row("type", "%s", r.Type)
	row("size", "%d", r.Size)
	row("elements", "%s", strings.Join(basics, ", "))
	row("bounds", "lb %d%s, ub %d%s, extent %d", r.LB, sticky[r.StickyLB], r.UB, sticky[r.StickyUB], r.Extent)
	row("true bounds", "lb %d, ub %d, extent %d", r.TrueLB, r.TrueLB+r.TrueExtent, r.TrueExtent)
	row("alignment", "%d", r.Align)
	row("runs", "%d", r.Runs)
	row("contiguous", "one copy: %s; any count: %s", yes[r.Contiguous], yes[r.Dense])
	if m := r.Message; m.Count == 1 {
		row("overlap", "%v", r.Overlap)
	} else {
		row("overlap", "one copy: %v; %d copies: %v", r.Overlap, m.Count, m.Overlap)
	}
	row("signature", "%s", r.Signature)
	fmt.Fprintf(&b, "\nloop, with <kernels> of tier %s:\n  %s\n", r.Tier, strings.Join(r.Loop, "\n  "))
	if m := r.Message; m.Count != 1 {
		fmt.Fprintf(&b, "\n%d copies: size %d, runs %d, data in [%d, %d)\n", m.Count, m.Size, m.Runs, m.Lo, m.Hi)
		fmt.Fprintf(&b, "their loop:\n  %s\n", strings.Join(m.Loop, "\n  "))
	}
	return b.String()
}
