// Package access guards the internals that dataloop, datatype and segment export to the
// rest of this module. Each does so in its export.go and nowhere else.
package access

// Key opens those exports. Only this module can import it.
var Key NotForPublicUse

// NotForPublicUse is the type of [Key]. It has a size, so that no other variable
// has the address of Key.
type NotForPublicUse struct{ _ byte }

// Check panics unless key is the address of [Key].
func Check(key *NotForPublicUse) {
	if key != &Key {
		panic("ddt: Internal is not for use outside this module")
	}
}
