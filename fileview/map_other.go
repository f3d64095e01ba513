//go:build !linux && !darwin && !freebsd && !windows

package fileview

import (
	"errors"
	"os"
)

// There is no mapper on these systems, so every transfer makes requests.
type mapper struct{ sparse bool }

func newMapper(*os.File, direction) *mapper { return nil }

func (*mapper) cached([]extent) bool { return false }

func (*mapper) mapRange(int64, int, bool) ([]byte, error) { return nil, errors.ErrUnsupported }

func (*mapper) unmap([]byte) error { return errors.ErrUnsupported }
