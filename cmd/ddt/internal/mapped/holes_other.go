//go:build !linux

package mapped

import "os"

// holes are left in the mapping on these systems.
type holes struct{}

func costlyHoles(*os.File) *holes { return nil }

func (*holes) cover([]byte, int64, int, int) error { return nil }
