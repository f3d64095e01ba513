package mpi

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed driver/driver.c
var driverSource []byte

// Find returns the compiler wrappers on PATH, followed by those that extra
// names, each by the wrapper itself or by its installation's prefix. A wrapper
// that goes by several names is listed once.
func Find(extra ...string) ([]string, error) {
	var wrappers []string
	seen := map[string]bool{}
	add := func(name string) error {
		path, err := exec.LookPath(name)
		if err != nil {
			return err
		}
		if path, err = filepath.Abs(path); err != nil {
			return err
		}
		// Open MPI's wrapper reads the name it is called by, so links stay unresolved.
		target, err := filepath.EvalSymlinks(path)
		if err == nil && !seen[target] {
			seen[target] = true
			wrappers = append(wrappers, path)
		}
		return err
	}
	for _, name := range []string{"mpicc.mpich", "mpicc.openmpi", "mpicc"} {
		_ = add(name) // any of them may be missing
	}
	for _, name := range extra {
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			name = filepath.Join(name, "bin", "mpicc")
		}
		if err := add(name); err != nil {
			return nil, fmt.Errorf("no MPI compiler wrapper: %w", err)
		}
	}
	return wrappers, nil
}

// compile builds the driver in dir and returns its path.
func compile(wrapper, dir string) (string, error) {
	source, program := filepath.Join(dir, "driver.c"), filepath.Join(dir, "driver")
	if err := errors.Join(
		os.WriteFile(source, driverSource, 0o600),
		os.WriteFile(filepath.Join(dir, "predefined.h"), predefinedHeader(), 0o600),
	); err != nil {
		return "", err
	}
	// A relocated installation needs the rpath, and its wrapper names the
	// compiler of the machine that built it. The user's settings come last and win.
	lib := filepath.Join(filepath.Dir(wrapper), "..", "lib")
	cc := cmp.Or(os.Getenv("CC"), "cc")
	cmd := exec.Command(wrapper, "-O2", "-o", program, source, "-Wl,-rpath,"+lib)
	cmd.Env = append([]string{"MPICH_CC=" + cc, "OMPI_CC=" + cc}, os.Environ()...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("compiling the driver: %w\n%s", err, bytes.TrimSpace(out))
	}
	return program, nil
}
