package mapped

import (
	"errors"
	"slices"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
)

// itemTypes turns loops back into types, each once. The first byte of such a
// type lies at displacement 0.
type itemTypes map[item]*datatype.Type

// ofTile returns the types of a tile in the file and in the stream, where its
// item takes itemSize bytes.
func (c itemTypes) ofTile(t tile, itemSize int64) (inFile, inStream *datatype.Type, err error) {
	inFile, fileErr := c.of(t.item)
	inStream, streamErr := datatype.Contiguous(int(itemSize), datatype.Byte)
	for _, d := range slices.Backward(t.dims) {
		if fileErr != nil || streamErr != nil {
			break
		}
		inFile, fileErr = datatype.HVector(d.count, 1, d.fileStride, inFile)
		inStream, streamErr = datatype.HVector(d.count, 1, int(d.streamStride), inStream)
	}
	return inFile, inStream, errors.Join(fileErr, streamErr)
}

func (c itemTypes) of(it item) (t *datatype.Type, err error) {
	if t = c[it]; t == nil {
		t, err = c.build(it.loop, it.size)
		c[it] = t
	}
	return t, err
}

func (c itemTypes) build(l *dataloop.Loop, size int) (*datatype.Type, error) {
	if element, ok := l.Element().(*datatype.Type); ok {
		return datatype.HVector(size/element.Size(), 1, element.Size(), element)
	}
	if l.Kind() == dataloop.KindContig {
		return datatype.Contiguous(size, datatype.Byte)
	}
	var fields []datatype.Field
	for i := 0; size > 0; {
		offset, each, child := l.Step(i)
		each = min(each, size)
		steps := 1
		t, err := c.of(item{child, each})
		if err == nil && l.Kind() == dataloop.KindVector {
			steps = size / each
			t, err = datatype.HVector(steps, 1, l.Stride(), t)
		}
		if err != nil {
			return nil, err
		}
		fields = append(fields, datatype.Field{Count: 1, Offset: offset, Type: t})
		i, size = i+steps, size-steps*each
	}
	return datatype.Struct(fields...)
}
