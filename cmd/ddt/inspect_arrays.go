package main

// This file lists the arrays of a file. Their names are the file's own text, so
// none of their control characters may reach a terminal.

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/ddt/ddt/fileview/arrayfile"
)

// A fileReport is what inspect says of an array file. Scripts rely on its JSON names.
type fileReport struct {
	Arrays []arrayReport `json:"arrays"`
}

type arrayReport struct {
	Name  string `json:"name"`
	Error string `json:"error,omitempty"`
	*arrayLayout
}

// An arrayLayout is the part of a report that only a usable array has.
type arrayLayout struct {
	DType     string `json:"dtype"`
	Shape     []int  `json:"shape"`
	Order     string `json:"order"`
	BigEndian bool   `json:"big_endian"`
	Offset    int64  `json:"offset"`
	Size      int    `json:"size"`
}

func printArrays(out io.Writer, arrays []arrayfile.Array, asJSON bool) error {
	r := fileReport{Arrays: make([]arrayReport, len(arrays))}
	for i, a := range arrays {
		if r.Arrays[i].Name = a.Name; a.Err != nil {
			r.Arrays[i].Error = a.Err.Error()
			continue
		}
		whole, err := a.View().Type()
		if err != nil {
			return err
		}
		r.Arrays[i].arrayLayout = &arrayLayout{a.DType, a.Shape, a.Order.String(), a.BigEndian, a.Origin, whole.Extent()}
	}
	if asJSON {
		return printJSON(out, r)
	}
	var rows strings.Builder
	var reasons []string
	rows.WriteString("name\tdtype\tshape\torder\toffset\tsize\n")
	for _, a := range r.Arrays {
		if a.arrayLayout == nil {
			reasons = append(reasons, a.Error+"\n")
			continue
		}
		if a.BigEndian {
			a.DType += " big-endian"
		}
		fmt.Fprintf(&rows, "%s\t%s\t%s\t%s\t%d\t%d\n", nameText(a.Name), a.DType, shapeText(a.Shape), a.Order, a.Offset, a.Size)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, rows.String()+strings.Join(reasons, "")); err != nil {
		return err
	}
	return table.Flush()
}

// nameText returns a name as it is if that is one printable word, and otherwise in quotes.
func nameText(name string) string {
	if quoted := strconv.Quote(name); name == "" || strings.Contains(name, " ") || quoted[1:len(quoted)-1] != name {
		return quoted
	}
	return name
}

// printJSON prints a report with every unprintable character escaped. Package json
// itself leaves those from U+007F on as they are.
func printJSON[R *report | fileReport](out io.Writer, r R) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(r); err != nil {
		return err
	}
	var escaped []byte
	for _, c := range text.String() {
		if c == '\n' || unicode.IsPrint(c) {
			escaped = utf8.AppendRune(escaped, c)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, c) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	_, err := out.Write(escaped)
	return err
}
