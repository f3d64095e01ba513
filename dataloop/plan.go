package dataloop

import "github.com/ddt/ddt/internal/kernel"

// A child of a few short blocks is flattened into a record, for which the
// kernels have tables. A plain strided row has kernels of its own, and gains
// from a table only when it is very short.
const (
	maxRecordBlocks = 128
	maxRowBlocks    = 4
	maxRecordSize   = 4096
)

// choosePlan picks the kernel for whole steps of l, if there is one.
func (l *Loop) choosePlan() {
	child := l.child
	switch {
	case l.kind == KindStruct:
	case child.kind == KindContig && l.kind == KindVector:
		kernel.Strided(&l.plan, l.count, l.stride, child.size)
	case child.kind == KindContig && l.kind == KindBlockIndexed:
		l.plan = kernel.Listed(l.list.offsets, child.size)
	case child.kind == KindContig:
		l.plan = kernel.Ragged(l.list.offsets, l.list.starts)
	case l.kind == KindVector:
		l.planNest()
	case l.kind == KindBlockIndexed && child.isRecord():
		l.plan = kernel.ListedRecords(l.list.offsets, child.flatten())
	}
}

// planNest picks the kernel for a vector of more than a contig.
func (l *Loop) planNest() {
	child := l.child
	if kernel.Transposed(&l.plan, l.stride, &child.plan) {
		return
	}
	row := child.kind == KindVector && child.child.kind == KindContig
	if child.isRecord() && (!row || child.count <= maxRowBlocks) {
		l.plan = kernel.Records(l.count, l.stride, child.flatten())
		return
	}
	kernel.Nested(&l.plan, l.stride, &child.plan)
}

func (l *Loop) isRecord() bool { return l.blocks <= maxRecordBlocks && l.size <= maxRecordSize }

// flatten returns the runs of l.
func (l *Loop) flatten() []kernel.Block {
	return l.appendRuns(make([]kernel.Block, 0, l.runs), 0, l.size)
}

// appendRuns appends the runs of the first size bytes of l, placed at offset.
func (l *Loop) appendRuns(runs []kernel.Block, offset, size int) []kernel.Block {
	if l.kind == KindContig {
		if n := len(runs); n > 0 && runs[n-1].Offset+runs[n-1].Size == offset {
			runs[n-1].Size += size
			return runs
		}
		return append(runs, kernel.Block{Offset: offset, Size: size})
	}
	for i := 0; size > 0; i++ {
		at, n, child := l.Step(i)
		runs = child.appendRuns(runs, offset+at, min(n, size))
		size -= n
	}
	return runs
}
