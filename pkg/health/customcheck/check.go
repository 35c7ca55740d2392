// Package customcheck judges objects by the checks that owners and operators write, with CEL expressions or by
// default rules. It reads no cluster: the caller hands in the objects.
package customcheck

import (
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/expression"
)

// Check judges objects by a compiled check. It is immutable and safe for concurrent use.
type Check struct {
	expression.Check
	// kindHasStatus is true if the cluster says that the kind has a status.
	kindHasStatus bool
}

// All returns a Check for each of the compiled ones.
func All(compiled ...*expression.Check) []*Check {
	return lo.Map(compiled, func(check *expression.Check, _ int) *Check { return &Check{Check: *check} })
}
