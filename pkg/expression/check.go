// Package expression compiles the CEL expressions of custom checks, and evaluates them within limits. What their results
// mean for a shoot's health is for health/customcheck to say.
package expression

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// MaxObjects is how many objects a check may match.
const MaxObjects = 10_000

const maxErrorBytes = 512

// Check is a custom check with its expressions compiled. It is immutable and safe for concurrent use.
type Check struct {
	Spec   v1alpha1.Check
	Origin v1alpha1.Origin
	// Invalid is the first error of Compile. A check that has one judges nothing.
	Invalid error
	// An expression that is not given is nil.
	InProgress, Failed, Current, Message, Aggregate *Expression

	key string
}

// Compile compiles the expressions of a defaulted, structurally valid check. It returns a check even with errors:
// that check reports them as its only finding, so that an owner's mistake in one check does not affect the others.
func Compile(spec v1alpha1.Check, origin v1alpha1.Origin, path *field.Path) (*Check, field.ErrorList) {
	var errs field.ErrorList
	// Leave the progress deadline out of the key. It is applied to the findings afterwards, so they stay valid when it changes.
	judged := spec
	judged.ProgressDeadline = nil
	encoded, _ := json.Marshal(judged) // This type always encodes.
	compileField := func(name, source string, s signature) *Expression {
		if source == "" {
			return nil
		}
		compiled, err := compile(name, source, s)
		if err != nil {
			errs = append(errs, field.Invalid(path.Child(name), field.OmitValueType{}, text.Line(err.Error(), maxErrorBytes)))
		}
		return compiled
	}
	check := &Check{
		Spec:       *spec.DeepCopy(),
		Origin:     origin,
		key:        fmt.Sprintf("%s/%s/%.16x", origin, spec.Name, sha256.Sum256(encoded)),
		InProgress: compileField("inProgress", spec.InProgress, objectTest),
		Failed:     compileField("failed", spec.Failed, objectTest),
		Current:    compileField("current", spec.Current, objectTest),
		Message:    compileField("message", spec.Message, objectText),
		Aggregate:  compileField("aggregate", spec.Aggregate, listTest),
	}
	if spec.MinCount != nil && *spec.MinCount > MaxObjects {
		errs = append(errs, field.Invalid(path.Child("minCount"), *spec.MinCount, fmt.Sprintf("a check reads at most %d objects", MaxObjects)))
	}
	if len(errs) > 0 {
		check.Invalid = errs[0]
	}
	return check, errs
}

// Key identifies the check. It changes with the spec, so findings of an older version are never taken for current ones.
func (c *Check) Key() string { return c.key }

// Kind returns the kind that the check reads.
func (c *Check) Kind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(c.Spec.Resources.APIVersion, c.Spec.Resources.Kind)
}
