//go:build !linux

package main

import (
	"errors"
	"math"
	"os"
)

// Cold files are not timed on these systems.

func evict(*os.File) error { return errors.ErrUnsupported }

func bytesFromDisk() float64 { return math.NaN() }
