package picture

import (
	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/access"
)

var (
	types = datatype.Internal.Export(&access.Key)
	loops = dataloop.Internal.Export(&access.Key)
)

// typedLoop returns the loop of one copy of t, with each basic type and pair tagged.
func typedLoop(t *datatype.Type) *dataloop.Loop { return types.Compiled(t).TypedLoop() }

// elementOf returns the basic type or pair that l is tagged with, or nil.
func elementOf(l *dataloop.Loop) *datatype.Type {
	if e := loops.Element(l); e != nil {
		return types.ElementType(e)
	}
	return nil
}
