package mpi

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// patience is how long a driver may take over one request before it counts as hung.
const patience = time.Minute

// isolation keeps the libraries off the network, and spares a crashing one its backtrace.
var isolation = []string{
	"UCX_TLS=self,sm", "UCX_HANDLE_ERRORS=none",
	"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self", "OMPI_MCA_osc=^ucx", "OMPI_MCA_ess_singleton_isolated=1",
	"OMPI_MCA_opal_signal=",
}

// A process is one run of a driver. driver.c describes the protocol.
type process struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
	pipe     *os.File     // under replies
	output   bytes.Buffer // what the library printed; complete once cmd has ended
}

func spawn(program string, arena *Arena) (*process, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(program), pipe: r, replies: bufio.NewReader(r)}
	p.cmd.Env = append(os.Environ(), isolation...)
	p.cmd.ExtraFiles = []*os.File{w, arena.file}
	p.cmd.Stdout, p.cmd.Stderr = &p.output, &p.output
	if p.requests, err = p.cmd.StdinPipe(); err == nil {
		err = p.cmd.Start()
	}
	if err = errors.Join(err, w.Close()); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return p, nil
}

// call sends a request and returns the reply. After [ErrCrashed] the process is gone.
func (p *process) call(request []int64) (text string, results []int64, err error) {
	watchdog := time.AfterFunc(patience, p.kill)
	defer watchdog.Stop()

	var chars []int64
	if err = binary.Write(p.requests, binary.NativeEndian, request); err == nil {
		chars, err = p.list()
	}
	if err == nil {
		results, err = p.list()
	}
	if err != nil {
		return "", nil, fmt.Errorf("%w: %w", ErrCrashed, cmp.Or(p.close(), err))
	}
	var b strings.Builder
	for _, c := range chars {
		b.WriteByte(byte(c))
	}
	if len(results) == 0 {
		return "", nil, fmt.Errorf("%w: %s", ErrRefused, oneLine(b.String()))
	}
	return b.String(), results, nil
}

func (p *process) list() ([]int64, error) {
	var n int64
	if err := binary.Read(p.replies, binary.NativeEndian, &n); err != nil {
		return nil, err
	}
	list := make([]int64, n)
	return list, binary.Read(p.replies, binary.NativeEndian, list)
}

// kill fails only if the process has ended already.
func (p *process) kill() { _ = p.cmd.Process.Kill() }

// close ends the input, which asks the driver to leave, and waits for it.
func (p *process) close() error {
	defer time.AfterFunc(patience, p.kill).Stop()
	_ = p.requests.Close() // Wait reports what matters
	err := p.cmd.Wait()
	if err != nil {
		err = fmt.Errorf("%w %.300s", err, oneLine(p.output.String()))
	}
	return errors.Join(err, p.pipe.Close())
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
