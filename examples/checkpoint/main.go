// Checkpoint saves a distributed matrix in one .npy file, and restarts from that
// file with another number of processes.
//
// Six processes each write their block-cyclic share, which lies between ghost
// cells. They need no lock and send no message. Four others then read shares of
// another shape, and check every cell. The file opens with numpy.load.
//
// Without arguments, the program starts copies of itself as the processes. Under
// MPI, each rank would call save or restore.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

// run is the launcher, or else one process with the arguments STEP RANK FILE.
func run(args []string) error {
	if len(args) == 0 {
		return launch()
	}
	if len(args) != 3 || args[0] != "save" && args[0] != "restore" {
		return errors.New("usage: checkpoint [save|restore RANK FILE]")
	}
	rank, err := strconv.Atoi(args[1])
	if err != nil {
		return err
	}
	if args[0] == "save" {
		cells, err := compute(writer(rank))
		if err != nil {
			return err
		}
		return save(args[2], writer(rank), cells)
	}
	want, err := compute(reader(rank))
	if err != nil {
		return err
	}
	cells := make([]float64, len(want))
	if err := restore(args[2], reader(rank), cells); err != nil {
		return err
	}
	if !slices.Equal(cells, want) {
		return fmt.Errorf("rank %d has restored wrong cells", rank)
	}
	return nil
}

func launch() (err error) {
	dir, err := os.MkdirTemp("", "checkpoint")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	// The file gets its name only once it is whole, so a crash leaves the last
	// checkpoint as it was.
	name := filepath.Join(dir, "field.npy")
	if err := runAll("save", writers, name+".part"); err != nil {
		return err
	}
	if err := os.Rename(name+".part", name); err != nil {
		return err
	}
	if err := runAll("restore", readers, name); err != nil {
		return err
	}
	_, err = fmt.Printf("%d processes saved %d × %d cells, and %d restored them; every cell is right\n", writers, rows, columns, readers)
	return err
}

// runAll runs one step in several processes at once, and waits for them.
func runAll(step string, processes int, name string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	results := make(chan error)
	for rank := range processes {
		process := exec.Command(self, step, strconv.Itoa(rank), name)
		process.Stderr = os.Stderr
		go func() { results <- process.Run() }()
	}
	for range processes {
		err = errors.Join(err, <-results)
	}
	return err
}
