package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fileview/arrayfile"
)

const packHelp = `Write the bytes of FILE that a TYPE or a SLICE names to standard output, in its
order and in the host's byte order. FILE may be larger than memory.

Examples:
  ddt pack '[:, :, 100]' volume.npy > plane.raw
  ddt pack -npy -axes 1,0 'layer.0.weight[:, 512:1024]' model.safetensors > shard.npy
  ddt pack 'subarray([4096, 4096], [100, 100], [0, 50], c, float32)' matrix.raw > block.raw
` + sliceHelp

const sliceHelp = `
A SLICE names cells of an array in a .npy, .npz or .safetensors file: NAME,
NAME[SUBSCRIPTS], or [SUBSCRIPTS] if the file has one array. The subscripts are NumPy's.
`

func pack(c console, args []string) (err error) {
	var o options
	flags := flag.NewFlagSet("pack", flag.ContinueOnError)
	asNpy := flags.Bool("npy", false, "write SLICE as a .npy file")
	if err := o.parse(c, flags, packHelp, args); err != nil {
		return err
	}
	if *asNpy && o.external32 {
		return usagef("-npy and -external32 exclude each other")
	}
	if out, ok := c.out.(*os.File); ok && isFile(out, o.fileName) {
		return fmt.Errorf("the output is %s itself, which a shell's > has already emptied: write to another file", o.fileName)
	}
	f, err := openData(o.fileName, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	sel, err := selectData(f, &o)
	if err != nil {
		return err
	}
	var p packer
	representation := o.representation()
	if *asNpy {
		if p.header, representation, err = c.npyOutput(sel.slice); err != nil {
			return err
		}
	}
	s, err := newStream(f, sel, representation)
	if err != nil {
		return err
	}
	if p.transfer, err = newTransfer(c, s, &o); err != nil {
		return err
	}
	markAsRead(f.File) // before the first byte of output
	return p.run(c.catchSignals(), p.pack)
}

// npyOutput returns the .npy header for a slice, and the form of the data after it.
func (c console) npyOutput(s *slice) (header []byte, r *datatype.Representation, err error) {
	element := s.element
	if element == datatype.BFloat16 {
		c.warnf("pack", "NumPy has no bfloat16, so the output holds the same values as float32")
		element = datatype.Float32
		if r, err = datatype.Native.Cast(datatype.BFloat16, element); err != nil {
			return nil, nil, err
		}
	}
	var w headerWriter
	_, err = arrayfile.Create(&w, s.view.Shape(), datatype.RowMajor, element)
	return w, r, err
}

// A headerWriter keeps the header that arrayfile.Create writes at offset 0. It
// drops a record's last byte of padding, which comes with the stream.
type headerWriter []byte

func (w *headerWriter) WriteAt(p []byte, offset int64) (int, error) {
	if offset == 0 {
		*w = append(*w, p...)
	}
	return len(p), nil
}

type packer struct {
	*transfer
	header []byte // comes before stream offset 0
}

func (p *packer) pack(ctx context.Context) error {
	if p.first == 0 && len(p.header) > 0 && (p.last > 0 || p.stream.size == 0) {
		if _, _, err := pump(ctx, p.out.Write, p.header); err != nil {
			return fmt.Errorf("%w\nthe output stops in its header; %s", err, p.resume())
		}
	}
	for p.done < p.last {
		chunk, offset := p.nextChunk(), p.done
		if err := unlessStopped(ctx, func() error { return p.stream.read(chunk, offset) }); err != nil {
			return p.stopped(err, ctx.Err() != nil)
		}
		n, pending, err := pump(ctx, p.progress.counting(p.out.Write), chunk)
		p.done += int64(n)
		switch {
		case pending > 0:
			return fmt.Errorf("%w\nthe output is stalled, and stops between stream offsets %d and %d%s; cut it at the first, and %s",
				err, p.done, p.done+int64(pending), p.afterHeader(), p.resume())
		case err != nil:
			return p.stopped(err, true)
		}
	}
	return nil
}

// stopped adds to an error how far the output came.
func (p *packer) stopped(err error, canResume bool) error {
	err = fmt.Errorf("%w\nthe output stops at stream offset %d%s", err, p.done, p.afterHeader())
	if canResume {
		return fmt.Errorf("%w; %s", err, p.resume())
	}
	return err
}

// resume is [transfer.resume], except where resuming would repeat the header.
func (p *packer) resume() string {
	if p.done == 0 && len(p.header) > 0 {
		return "start again with an empty output"
	}
	return p.transfer.resume()
}

func (p *packer) afterHeader() string {
	if len(p.header) == 0 {
		return ""
	}
	return fmt.Sprintf(", not counting the header of %d bytes", len(p.header))
}
