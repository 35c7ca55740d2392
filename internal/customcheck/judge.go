package customcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Judge returns the check's findings on the objects that it matches, by reason, then by namespace and name. It does
// not change the objects. A check that passes a limit, or whose context ends, has one finding only: CheckError.
func (c *Check) Judge(ctx context.Context, objects []unstructured.Unstructured, now time.Time) []v1alpha1.Finding {
	if len(objects) > MaxObjects {
		return c.stopped(fmt.Errorf("more than %d objects match; narrow the check with a namespace or a selector", MaxObjects))
	}
	ctx, cancel := context.WithTimeoutCause(ctx, maxCheckTime, errCheckTime)
	defer cancel()

	objects = slices.SortedFunc(slices.Values(objects), func(a, b unstructured.Unstructured) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	findings, err := c.judge(ctx, objects, now)
	if err != nil {
		return c.stopped(err)
	}
	slices.SortStableFunc(findings, func(a, b v1alpha1.Finding) int {
		return cmp.Compare(slices.Index(reasons, a.Reason), slices.Index(reasons, b.Reason))
	})
	return c.capped(findings)
}

// judge returns an error only for a limit.
func (c *Check) judge(ctx context.Context, objects []unstructured.Unstructured, now time.Time) ([]v1alpha1.Finding, error) {
	var findings []v1alpha1.Finding
	r := &run{variables: map[string]any{"now": now}}

	if c.aggregate != nil {
		items := make([]any, len(objects))
		for i, object := range objects {
			items[i] = object.Object
		}
		r.variables["items"] = items
		switch passed, err := r.holds(ctx, c.aggregate); {
		case isLimit(err):
			return nil, err
		case err != nil:
			findings = append(findings, c.finding(ReasonError, "could not be evaluated: "+err.Error()))
		case !passed:
			findings = append(findings, c.finding(ReasonFailed, fmt.Sprintf("failed: %s is false for %s", c.Spec.Aggregate, c.count(len(objects)))))
		}
	}

	for i := range objects {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		r.variables["self"] = objects[i].Object
		v, err := c.judgeObject(ctx, r, &objects[i])
		if isLimit(err) {
			return nil, err
		}
		if err != nil {
			v = verdict{ReasonError, err.Error()}
		}
		if v.reason != "" {
			findings = append(findings, c.objectFinding(&objects[i], v))
		}
	}

	if least := int(ptr.Deref(c.Spec.MinCount, 1)); len(objects) < least {
		findings = append(findings, c.finding(ReasonTooFew, fmt.Sprintf("found %s and needs at least %d", c.count(len(objects)), least)))
	}
	return findings, nil
}

// A verdict is what is wrong with one object. A healthy one has no reason.
type verdict struct{ reason, detail string }

func (c *Check) judgeObject(ctx context.Context, r *run, object *unstructured.Unstructured) (v verdict, err error) {
	if c.inProgress == nil && c.failed == nil && c.current == nil {
		v, err = byKstatus(object)
	} else {
		v, err = c.byExpressions(ctx, r)
	}
	if err != nil || v.reason == "" || c.message == nil {
		return v, err
	}
	switch message, err := r.eval(ctx, c.message); {
	case isLimit(err):
		return v, err
	case err != nil:
		// A fault in the wording must not hide the verdict.
		v.detail = fmt.Sprintf("%s (%v)", v.detail, err)
	default:
		v.detail = cmp.Or(fmt.Sprint(message.Value()), v.detail)
	}
	return v, nil
}

func (c *Check) byExpressions(ctx context.Context, r *run) (verdict, error) {
	if inProgress, err := r.holds(ctx, c.inProgress); inProgress || err != nil {
		return verdict{ReasonInProgress, `expression "inProgress" is true`}, err
	}
	if failed, err := r.holds(ctx, c.failed); failed || err != nil {
		return verdict{ReasonFailed, `expression "failed" is true`}, err
	}
	if current, err := r.holds(ctx, c.current); current || c.current == nil || err != nil {
		return verdict{}, err
	}
	return verdict{ReasonInProgress, `expression "current" is false`}, nil
}

func byKstatus(object *unstructured.Unstructured) (v verdict, err error) {
	defer func() {
		// kstatus asserts the types of a Pod's container statuses, and an object from a file can hold anything.
		if problem := recover(); problem != nil {
			err = fmt.Errorf("its status is malformed: %v", problem)
		}
	}()
	result, err := status.Compute(object)
	if err != nil {
		return verdict{}, err
	}
	switch result.Status {
	case status.CurrentStatus:
		return verdict{}, nil
	case status.FailedStatus:
		return verdict{ReasonFailed, cmp.Or(result.Message, "it is stalled")}, nil
	default:
		return verdict{ReasonInProgress, cmp.Or(result.Message, "it is not ready")}, nil
	}
}

func isLimit(err error) bool {
	_, is := errors.AsType[Limit](err)
	return is
}
