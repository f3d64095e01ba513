// Package sweep tells a test how many cases to try. The long sweeps take minutes,
// so they run only when the environment has DDT_LONG=1, as it has in CI.
package sweep

import "os"

// Long reports whether the long sweeps are wanted.
func Long() bool { return os.Getenv("DDT_LONG") == "1" }

// Cases returns long in a long sweep, and otherwise quick.
func Cases(quick, long int) int {
	if Long() {
		return long
	}
	return quick
}
