// Package customcheck judges objects by the checks that owners and operators write, with CEL expressions or by
// default rules. It reads no cluster: the caller hands in the objects.
package customcheck

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/expression"
)

// Check judges objects by a compiled check. It is immutable and safe for concurrent use.
type Check struct {
	expression.Check
	// kindHasStatus is true if the cluster says that the kind has a status.
	kindHasStatus bool
}

// Compile compiles a check.
func Compile(spec v1alpha1.Check, origin v1alpha1.Origin, path *field.Path) (*Check, field.ErrorList) {
	compiled, errs := expression.Compile(spec, origin, path)
	return &Check{Check: *compiled}, errs
}

// All returns a Check for each of the settings' checks.
func All(checks ...*Check) []*Check { return checks }
