// Package customcheck judges objects by the checks that owners and operators write, with CEL expressions or by
// default rules. It reads no cluster: the caller hands in the objects.
package customcheck

import "github.com/shoot-care/gardener-extension-shoot-care/pkg/expression"

// Check judges objects by a compiled check. It is immutable and safe for concurrent use.
type Check struct {
	expression.Check
	// kindHasStatus is true if the cluster says that the kind has a status.
	kindHasStatus bool
}

// All returns a Check for each of the compiled ones.
func All(compiled ...*expression.Check) []*Check {
	checks := make([]*Check, len(compiled))
	for i, check := range compiled {
		checks[i] = &Check{Check: *check}
	}
	return checks
}
