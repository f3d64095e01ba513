package fileview

import (
	"cmp"
	"slices"

	"github.com/ddt/ddt/datatype"
)

// keptShapes is enough for the inside of a window and the edges of a few axes.
const keptShapes = 16

// shapeTypes is a shape as two types of bytes that pair up, for the kernels to copy
// between. Both follow the order of the stream, and have their lowest byte at 0.
type shapeTypes struct {
	shape            shape
	inFile, inStream *datatype.Type
}

// A typeCache keeps the types of the latest shapes, and of all lists. It is for
// shapes that lie in one window, so that every number fits an int.
type typeCache struct {
	shapes [keptShapes]shapeTypes
	oldest int
	lists  map[*list]*datatype.Type
}

func (c *typeCache) of(s shape) (*shapeTypes, error) {
	for i := range c.shapes {
		if t := &c.shapes[i]; t.shape.item == s.item && t.shape.list == s.list && slices.Equal(t.shape.axes, s.axes) {
			return t, nil
		}
	}
	inFile, err := c.inFile(&s)
	if err != nil {
		return nil, err
	}
	inStream, err := datatype.Contiguous(int(s.item), datatype.Byte)
	for _, a := range inStreamOrder(nil, s.axes) {
		if err == nil {
			inStream, err = datatype.HVector(int(a.count), 1, int(abs(a.pitch)), inStream)
		}
	}
	if err != nil {
		return nil, err
	}
	t := &c.shapes[c.oldest]
	s.axes, c.oldest = slices.Clone(s.axes), (c.oldest+1)%keptShapes
	*t = shapeTypes{s, inFile, inStream}
	return t, nil
}

// inStreamOrder returns axes in room, with the innermost of the stream first.
func inStreamOrder(room, axes []axis) []axis {
	room = append(room, axes...)
	slices.SortFunc(room, func(a, b axis) int { return cmp.Compare(abs(a.pitch), abs(b.pitch)) })
	return room
}

func (c *typeCache) inFile(s *shape) (t *datatype.Type, err error) {
	if s.list == nil {
		t, err = datatype.Contiguous(int(s.item), datatype.Byte)
	} else {
		t, err = c.ofList(s.list)
	}
	start := 0 // of the first item of the stream
	for _, a := range inStreamOrder(nil, s.axes) {
		if a.pitch < 0 {
			start, a.stride = start+int(a.reach()), -a.stride
		}
		if err == nil {
			t, err = datatype.HVector(int(a.count), 1, int(a.stride), t)
		}
	}
	if err != nil || start == 0 {
		return t, err
	}
	return datatype.HIndexedBlock(1, []int{start}, t)
}

func (c *typeCache) ofList(l *list) (t *datatype.Type, err error) {
	if t = c.lists[l]; t != nil {
		return t, nil
	}
	steps := slices.Clone(l.steps)
	slices.SortFunc(steps, func(a, b step) int { return cmp.Compare(a.pos, b.pos) })
	fields := make([]datatype.Field, len(steps))
	for i, st := range steps {
		fields[i] = datatype.Field{Count: int(st.item), Offset: int(st.at - l.steps[0].at), Type: datatype.Byte}
		if !st.isRun() {
			fields[i].Count = 1
			if fields[i].Type, err = c.inFile(st.shape); err != nil {
				return nil, err
			}
		}
	}
	if c.lists == nil {
		c.lists = map[*list]*datatype.Type{}
	}
	c.lists[l], err = datatype.Struct(fields...)
	return c.lists[l], err
}
