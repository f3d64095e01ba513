package main

import (
	"cmp"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/ddt/ddt/datatype"
)

// parseArgs parses flags that stand anywhere before a "--", and returns the
// other arguments, one for each name. For -h it prints help, and returns
// [flag.ErrHelp].
func parseArgs(c console, flags *flag.FlagSet, help string, args []string, names ...string) ([]string, error) {
	flags.SetOutput(io.Discard)
	var operands []string
	for len(args) > 0 {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, cmp.Or(printHelp(c, flags, help, names), err)
		} else if err != nil {
			return nil, usageError{err}
		}
		n := min(1, flags.NArg())
		if used := len(args) - flags.NArg(); used > 0 && args[used-1] == "--" {
			n = flags.NArg()
		}
		operands, args = append(operands, flags.Args()[:n]...), flags.Args()[n:]
	}
	switch {
	case len(operands) < len(names):
		return nil, usagef("missing %s", strings.Join(names[len(operands):], " and "))
	case len(operands) > 0 && len(names) == 0:
		return nil, usagef("unexpected argument %q", operands[0])
	case len(operands) > len(names):
		return nil, usagef("unexpected argument %q after %s; a type needs quotes around it, and a stream needs < or >",
			operands[len(names)], strings.Join(names, " "))
	}
	return operands, nil
}

// printHelp describes a command whose arguments have the given names.
func printHelp(c console, flags *flag.FlagSet, help string, names []string) error {
	if len(names) == 0 {
		_, err := fmt.Fprintf(c.out, "Usage: ddt %s\n\n%s", flags.Name(), help)
		return err
	}
	var text strings.Builder
	flags.SetOutput(&text)
	flags.PrintDefaults()
	_, err := fmt.Fprintf(c.out, "Usage: ddt %s [flags] %s\n\n%s\nFlags:\n%s%s",
		flags.Name(), strings.Join(names, " "), help, &text, notation)
	return err
}

// numberFlag defines a flag that sets *p to a number no less than least.
func numberFlag[N int | int64](flags *flag.FlagSet, p *N, name string, least N, usage string) {
	flags.Func(name, usage, func(text string) (err error) {
		*p, err = parseNumber(text, least)
		return err
	})
}

// parseNumber reads a decimal number, or a hexadecimal one after 0x. Unlike in
// package flag, a leading zero does not make it octal.
func parseNumber[N int | int64](text string, least N) (N, error) {
	base := 10
	if strings.HasPrefix(strings.ToLower(strings.TrimLeft(text, "+-")), "0x") {
		base = 0
	}
	n, err := strconv.ParseInt(text, base, 64)
	switch {
	case errors.Is(err, strconv.ErrRange) || int64(N(n)) != n:
		return 0, fmt.Errorf("%s is out of range", text)
	case err != nil:
		return 0, fmt.Errorf("%q is not a whole number", text)
	case N(n) < least:
		return 0, fmt.Errorf("%d is less than %d", n, least)
	}
	return N(n), nil
}

// maxTypeFile is the most text that datatype.Parse takes.
const maxTypeFile = 256 << 20

// readType returns the type that the argument called role spells out, or names
// as @file.
func readType(role, arg string) (*datatype.Type, error) {
	if name, ok := strings.CutPrefix(arg, "@"); ok {
		return readTypeFile(name)
	}
	t, err := datatype.Parse(arg)
	if err == nil {
		return t, nil
	}
	start := head(arg)
	if notType := checkTypeFile(arg, start); notType != nil {
		return nil, usagef("%s: %w", role, notType)
	}
	if len(start) > 0 {
		return nil, usagef("%s: %w\n%q is a file: write @ before it to read a type from it", role, err, arg)
	}
	return nil, usagef("%s: %w", role, err)
}

// checkTypeFile refuses a file that holds data. Its first bytes are head.
func checkTypeFile(name string, head []byte) error {
	if _, isArrayFile, _ := listArrays(name); isArrayFile && len(head) > 0 {
		return fmt.Errorf("%s is an array file, not a type\n'ddt inspect %[1]s' lists its arrays, and pack and unpack take it as their last argument", name)
	}
	if !isText(head) {
		return fmt.Errorf("%s holds binary data, not a type, and is no .npy, .npz or safetensors file\nwant a type that describes the data, such as 'contiguous(100, float32)'", name)
	}
	return nil
}

func readTypeFile(name string) (t *datatype.Type, err error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(f, maxTypeFile+1))
	if err := errors.Join(err, f.Close()); err != nil {
		return nil, err
	}
	if len(data) > maxTypeFile {
		err = fmt.Errorf("more than 256 MiB: %w", datatype.ErrTooLarge)
	} else {
		t, err = datatype.Parse(decodeText(data))
	}
	if err != nil {
		return nil, cmp.Or(checkTypeFile(name, data[:min(len(data), headSize)]), fmt.Errorf("%s: %w", name, err))
	}
	return t, nil
}

// decodeText reads UTF-8, or UTF-16 after its byte order mark, which is how
// Windows PowerShell saves text.
func decodeText(data []byte) string {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(data) < 2 || len(data)%2 != 0 || order.Uint16(data) != '\ufeff' {
			continue
		}
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		return string(utf16.Decode(units))
	}
	return string(data)
}
