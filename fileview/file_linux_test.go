package fileview

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/segment"
)

const childVariable = "DDT_FILEVIEW_CHILD"

// child returns a process that runs the test of t again, where childArguments
// returns the arguments.
func child(t *testing.T, arguments ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), childVariable+"="+strings.Join(arguments, "\n"))
	return cmd
}

func childArguments() ([]string, bool) {
	arguments, isChild := os.LookupEnv(childVariable)
	return strings.Split(arguments, "\n"), isChild
}

// runChildren runs all at once. It skips the test where they cannot be started, as
// under an emulator or without the right to make namespaces.
func runChildren(t *testing.T, children ...*exec.Cmd) {
	outputs := make([]strings.Builder, len(children))
	for i, cmd := range children {
		cmd.Stdout, cmd.Stderr = &outputs[i], &outputs[i]
		if err := cmd.Start(); err != nil {
			t.Skip(err)
		}
	}
	for i, cmd := range children {
		assert.NoError(t, cmd.Wait(), &outputs[i])
		if strings.Contains(outputs[i].String(), "--- SKIP") {
			t.Skip(&outputs[i])
		}
	}
}

func requireMapper(t *testing.T, f *os.File, d direction) {
	if m := newMapper(f, d); m == nil || d == reading && !m.cached([]extent{{window: window{0, 1}}}) {
		t.Skip("temporary files are not mapped here")
	}
}

// Each process writes every fourth copy of a generated type, all starting together on
// an empty file. They keep growing it, and share most of its pages.
func TestProcessesWriteInterleavedViews(t *testing.T) {
	const writers, files = 4, 12
	layout := func(file, rank int) (origin int, tile *datatype.Type, count int, stream []byte) {
		typ := datatype.Byte
		if generated := fuzz.Generate(noise(100 * files)[100*file:]); generated.Size() > 0 {
			if _, overlaps, _ := generated.Overlap(1); !overlaps {
				typ = generated
			}
		}
		count = max(256<<10/typ.TrueExtent(), 2)
		return rank*typ.TrueExtent() - typ.TrueLB(), must(datatype.Resized(typ, 0, writers*typ.TrueExtent())), count, noise(count*typ.Size() + rank)[rank:]
	}
	if arguments, isChild := childArguments(); isChild {
		for file := range files {
			origin, tile, count, stream := layout(file, must(strconv.Atoi(arguments[1])))
			f, view := must(os.OpenFile(filepath.Join(arguments[0], strconv.Itoa(file)), os.O_RDWR|os.O_CREATE, 0o666)), must(New(int64(origin), count, tile))
			view.limits.window, view.limits.mapCost, view.Parallel = 20_000, 0, file%3
			require.NoError(t, errors.Join(view.Write(f, bytesOf(stream)), f.Close()))
		}
		return
	}
	dir := t.TempDir()
	var children []*exec.Cmd
	for rank := range writers {
		children = append(children, child(t, dir, strconv.Itoa(rank)))
	}
	runChildren(t, children...)
	for file := range files {
		var want []byte
		for rank := range writers {
			origin, tile, count, stream := layout(file, rank)
			for i, offset := range must(must(fuzz.Expand(tile)).Repeat(count)).Offsets() {
				want = append(want, make([]byte, max(origin+offset+1-len(want), 0))...)
				want[origin+offset] = stream[i]
			}
		}
		requireSame(t, want, must(os.ReadFile(filepath.Join(dir, strconv.Itoa(file)))), fmt.Sprint("file ", file))
	}
}

func TestAddressSpaceDoesNotGrowWithTheSpan(t *testing.T) {
	arguments, isChild := childArguments()
	if !isChild {
		runChildren(t, child(t, t.TempDir()))
		return
	}
	var pages uint64
	must(fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))), &pages))
	limit := pages*uint64(os.Getpagesize()) + 1<<30
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_AS, &unix.Rlimit{Cur: limit, Max: limit}))

	f := must(os.Create(filepath.Join(arguments[0], "sparse")))
	view := must(New(0, 9, parse("resized(vector(1000, 1, 2, byte), 0, 1073741824)")))
	want, got := noise(9000), make([]byte, 9000)
	require.NoError(t, view.Write(f, bytesOf(want)))
	require.NoError(t, view.Read(bytesOf(got), f))
	requireSame(t, want, got, "the stream")
	assert.Equal(t, int64(8<<30+1999), must(f.Stat()).Size())
}

// The child mounts a small file system that only it can see.
func TestFullDisk(t *testing.T) {
	arguments, isChild := childArguments()
	if !isChild {
		cmd := child(t, t.TempDir())
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		runChildren(t, cmd)
		return
	}
	if err := unix.Mount("tmpfs", arguments[0], "tmpfs", 0, "size=256k"); err != nil {
		t.Skip(err)
	}
	f := must(os.Create(filepath.Join(arguments[0], "full")))
	require.NoError(t, f.Truncate(1<<20))
	view, stream := must(New(0, 1, parse("vector(16384, 8, 64, byte)"))), noise(128<<10)
	require.NoError(t, view.Read(bytesOf(slices.Clone(stream)), f), "reading holes takes no space")
	err := view.Write(f, bytesOf(stream))
	assert.ErrorIs(t, err, syscall.ENOSPC)
	assert.ErrorContains(t, err, "file offset 262144:")
}

// A shrinkingStream cuts the file short at its first call, while a window is mapped.
// The kernels fault when they next move a staged box.
type shrinkingStream struct {
	*segment.Segment
	shrink func()
}

func (s shrinkingStream) ReadAt(p []byte, pos int64) (int, error) {
	s.shrink()
	return s.Segment.ReadAt(p, pos)
}

func (s shrinkingStream) WriteAt(p []byte, pos int64) (int, error) {
	s.shrink()
	return s.Segment.WriteAt(p, pos)
}

func TestFileShrinksUnderAMapping(t *testing.T) {
	const size = 1 << 20
	for _, notation := range []string{
		"vector(65536, 1, 2, float64)", "vector(8192, 100, 128, byte)", "vector(512, 2000, 2048, byte)",
		"hvector(256, 1, 4, vector(512, 1, 512, float32))", "contiguous(16384, resized(struct([3, 5], [0, 20], [int8, int32]), 0, 64))",
	} {
		for _, d := range []direction{reading, writing} {
			typ := parse(notation)
			for _, length := range []int64{5000, int64(typ.TrueExtent()) - 1} {
				f, view := tempFile(t, make([]byte, size)), must(New(0, 1, typ))
				requireMapper(t, f, d)
				view.limits.mapCost, view.limits.staged = -1<<30, 16<<10
				tr := must(view.newTransfer(d, bytesOf(make([]byte, typ.Size()))))
				tr.file, tr.dense = file{reader: f, writer: f, near: true, os: f, length: size}, nil
				tr.stream = shrinkingStream{tr.segment, func() { require.NoError(t, f.Truncate(length)) }}
				err := tr.run()
				require.ErrorIs(t, err, io.ErrUnexpectedEOF, "%v of %s", d, notation)
				require.ErrorContains(t, err, fmt.Sprintf("file offset %d:", length))
			}
		}
	}
}

func TestHolesStayHoles(t *testing.T) {
	const size, rows = 16 << 20, 256
	f := tempFile(t, nil)
	require.NoError(t, f.Truncate(size))
	must(io.Copy(io.Discard, f)) // which caches the holes, in large pieces
	view := must(New(0, rows, must(datatype.Resized(datatype.Float64, 0, size/rows))))
	require.NoError(t, errors.Join(view.Write(f, bytesOf(noise(8*rows))), f.Sync()))
	var stat unix.Stat_t
	require.NoError(t, unix.Stat(f.Name(), &stat))
	assert.LessOrEqual(t, stat.Blocks*512, 2*rows*int64(stat.Blksize)) //nolint:unconvert // It has 32 bits on some platforms.
}
