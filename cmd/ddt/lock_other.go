//go:build !unix && !windows

package main

import "os"

// markAsRead has nothing to do where there are no locks.
func markAsRead(*os.File) {}

// mayBeRead reports true, since without locks nothing shows that a file is not being read.
func mayBeRead(*os.File) bool { return true }
