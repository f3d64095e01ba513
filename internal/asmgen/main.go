// Command asmgen writes all the amd64 assembly of the library. It is a module of
// its own so that users do not inherit avo. Run it from the root of the repository:
//
//	go generate ./internal/kernel ./internal/arith
//
// Each run writes one package's functions, every one of which has a plain Go
// version in that package. The files are:
//
//	emit.go     labels, registers and counted loops
//	grid.go     the loop over a nest.Grid
//	arith*.go   the functions of package arith
//	the others  the functions of package kernel, which kernel.go lists
//
// The assembly names the fields of Go structs by their symbols in go_asm.h, so
// the build fails if one is renamed, and follows if one moves.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"strings"

	"github.com/mmcloughlin/avo/build"
)

const constraint = "!purego && !race"

func main() {
	flag.Parse()
	if err := generate(flag.Arg(0), flag.Lookup("out").Value.String()); err != nil {
		log.Fatal(err)
	}
}

// generate writes the assembly of a package to file.
//
// When registers run out, avo takes BP. But the runtime's tracer follows BP as the
// frame pointer, also after a fault in a kernel. And under dynamic linking, the
// assembler takes R15 to reach a constant, which only arith has.
func generate(pkg, file string) error {
	build.ConstraintExpr(strings.ReplaceAll(constraint, " && ", ","))
	switch pkg {
	case "kernel":
		emitKernel()
		return write(file, "BP")
	case "arith":
		routines := emitArith()
		return errors.Join(write(file, "BP|R15"), declare(strings.TrimSuffix(file, ".s")+".go", routines))
	}
	return errors.New("usage: asmgen -out file.s kernel|arith")
}

// write has avo write file, and adds the header that avo does not know. It refuses
// code that uses a register which the pattern reserved matches.
func write(file, reserved string) error {
	build.Generate()
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if line := regexp.MustCompile(`(?m)^.*\b(` + reserved + `)\b.*$`).Find(text); line != nil {
		return fmt.Errorf("%s: a function has run out of registers: %s", file, line)
	}
	return os.WriteFile(file, bytes.Replace(text, []byte("#include"), []byte("#include \"go_asm.h\"\n#include"), 1), 0o666)
}
