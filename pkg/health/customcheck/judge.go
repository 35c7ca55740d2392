// Package customcheck judges objects by the checks that owners and operators write, with CEL expressions or by
// default rules. It reads no cluster: the caller hands in the objects.
package customcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/expression"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// Judge returns the check's findings on the objects that it matches, by reason, then by namespace and name. It does not change
// the objects. If the check exceeds a limit or its context ends, the error is a LimitError, and Unreadable gives the finding for it.
func (c *Check) Judge(ctx context.Context, objects []unstructured.Unstructured, now time.Time) ([]v1alpha1.Finding, error) {
	if c.Invalid != nil {
		return c.CompileError(), nil
	}
	if len(objects) > expression.MaxObjects {
		return nil, snapshot.Limitf("more than %d objects match; narrow the check with a namespace or a selector", expression.MaxObjects)
	}
	ctx, cancel := expression.WithTimeLimit(ctx)
	defer cancel()

	objects = slices.SortedFunc(slices.Values(objects), func(a, b unstructured.Unstructured) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	byReason := map[string][]v1alpha1.Finding{}
	add := func(f v1alpha1.Finding) { byReason[f.Reason] = append(byReason[f.Reason], f) }
	r := &expression.Run{Variables: map[string]any{"now": now}}

	if c.Aggregate != nil {
		r.Variables["items"] = lo.Map(objects, func(object unstructured.Unstructured, _ int) any { return object.Object })
		switch passed, err := r.Holds(ctx, c.Aggregate); {
		case snapshot.IsLimit(err):
			return nil, err
		case err != nil:
			add(c.finding(reason.CheckError, "could not be evaluated: "+err.Error()))
		case !passed:
			// Owners read the findings of the operator's checks, but not the operator's configuration.
			quoted := lo.Ternary(c.Origin == v1alpha1.OriginOwner, c.Spec.Aggregate, `expression "aggregate"`)
			add(c.finding(reason.CheckFailed, fmt.Sprintf("failed: %s is false for %s", quoted, c.count(len(objects)))))
		}
	}

	source := c.statusSource(objects)
	for i := range objects {
		if ctx.Err() != nil {
			return nil, snapshot.Limitf("%v", context.Cause(ctx))
		}
		r.Variables["self"] = objects[i].Object
		v, err := c.judgeObject(ctx, r, &objects[i], source)
		if snapshot.IsLimit(err) {
			return nil, err
		}
		if err != nil {
			v = verdict{reason: reason.CheckError, detail: err.Error()}
		}
		if v.reason != "" {
			add(c.objectFinding(&objects[i], v))
		}
	}

	if least := int(ptr.Deref(c.Spec.MinCount, 1)); len(objects) < least {
		add(c.finding(reason.TooFewResources, fmt.Sprintf("found %s and needs at least %d", c.count(len(objects)), least)))
	}
	return c.capped(byReason), nil
}

// A verdict is what is wrong with one object. A healthy one has no reason.
type verdict struct {
	reason, detail string
	// since is when the problem began, according to the object's own status. It is zero if the status does not say.
	since time.Time
	// failsWhile is the highest level of suspension at which an "in progress" verdict becomes a failure. At higher levels the
	// object counts as healthy.
	failsWhile suspension
}

func failed(detail string) verdict { return verdict{reason: reason.CheckFailed, detail: detail} }
func inProgress(detail string) verdict {
	return verdict{reason: reason.CheckInProgress, detail: detail}
}

func (c *Check) judgeObject(
	ctx context.Context, r *expression.Run, object *unstructured.Unstructured, source statusSource,
) (v verdict, err error) {
	if c.usesDefaultRules() {
		v, err = judgeByDefault(object, source)
		if c.Aggregate != nil && errors.Is(err, errNoSign) {
			// The check has an aggregate expression, which defines health for this kind.
			return verdict{}, nil
		}
	} else {
		v, err = c.byExpressions(ctx, r)
	}
	if err != nil || v.reason == "" || c.Message == nil {
		return v, err
	}
	switch message, err := r.Eval(ctx, c.Message); {
	case snapshot.IsLimit(err):
		return v, err
	case err != nil:
		// An error in the message must not hide the verdict.
		v.detail = fmt.Sprintf("%s (%v)", v.detail, err)
	default:
		v.detail = cmp.Or(fmt.Sprint(message.Value()), v.detail)
	}
	return v, nil
}

func (c *Check) byExpressions(ctx context.Context, r *expression.Run) (verdict, error) {
	if holds, err := r.Holds(ctx, c.InProgress); holds || err != nil {
		return inProgress(`expression "inProgress" is true`), err
	}
	if holds, err := r.Holds(ctx, c.Failed); holds || err != nil {
		return failed(`expression "failed" is true`), err
	}
	if current, err := r.Holds(ctx, c.Current); current || c.Current == nil || err != nil {
		return verdict{}, err
	}
	return inProgress(`expression "current" is false`), nil
}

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
