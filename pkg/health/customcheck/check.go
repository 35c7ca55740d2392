// Package customcheck judges objects by the checks that owners and operators write, with CEL expressions or by
// default rules. It reads no cluster: the caller hands in the objects.
package customcheck

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// The limits on what one check reads. Readers enforce them while they page through a list.
const (
	// MaxObjects is how many objects a check may match.
	MaxObjects = 10_000
	// MaxBytes is how large those objects may be together, as JSON.
	MaxBytes = 64 << 20
)

// Check is a compiled check. It is immutable and safe for concurrent use.
type Check struct {
	Spec   v1alpha1.Check
	Origin v1alpha1.Origin

	key string
	// compileErr is the first error of Compile. A check that has one judges nothing.
	compileErr error
	// kindHasStatus is true if the cluster says that the kind has a status.
	kindHasStatus bool
	// An expression that is not given is nil.
	inProgress, failed, current, message, aggregate *expression
}

// Compile compiles the expressions of a defaulted, structurally valid check. It returns a check even with errors:
// that check reports them as its only finding, so that an owner's mistake in one check does not affect the others.
func Compile(spec v1alpha1.Check, origin v1alpha1.Origin, path *field.Path) (*Check, field.ErrorList) {
	var errs field.ErrorList
	// Leave the progress deadline out of the key. It is applied after Judge, so findings stay valid when it changes.
	judged := spec
	judged.ProgressDeadline = nil
	encoded, _ := json.Marshal(judged) // This type always encodes.
	compileField := func(name, source string, s signature) *expression {
		if source == "" {
			return nil
		}
		compiled, err := compile(name, source, s)
		if err != nil {
			errs = append(errs, field.Invalid(path.Child(name), field.OmitValueType{}, text.Line(err.Error(), maxMessageBytes)))
		}
		return compiled
	}
	check := &Check{
		Spec:       *spec.DeepCopy(),
		Origin:     origin,
		key:        fmt.Sprintf("%s/%s/%.16x", origin, spec.Name, sha256.Sum256(encoded)),
		inProgress: compileField("inProgress", spec.InProgress, objectTest),
		failed:     compileField("failed", spec.Failed, objectTest),
		current:    compileField("current", spec.Current, objectTest),
		message:    compileField("message", spec.Message, objectText),
		aggregate:  compileField("aggregate", spec.Aggregate, listTest),
	}
	if spec.MinCount != nil && *spec.MinCount > MaxObjects {
		errs = append(errs, field.Invalid(path.Child("minCount"), *spec.MinCount, fmt.Sprintf("a check reads at most %d objects", MaxObjects)))
	}
	if len(errs) > 0 {
		check.compileErr = errs[0]
	}
	return check, errs
}

// Key identifies the check. It changes with the spec, so findings of an older version are never taken for current ones.
func (c *Check) Key() string { return c.key }
