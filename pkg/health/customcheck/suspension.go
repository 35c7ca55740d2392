package customcheck

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// A suspension is the degree to which someone has turned an object off on purpose. A higher one excuses more kinds of "in
// progress".
type suspension int

const (
	notSuspended suspension = iota
	// paused means that the controller leaves the object alone. What the object runs is still meant to work.
	paused
	// stopped means that the object is not meant to run.
	stopped
)

var (
	// failureReasons and harmlessReasons classify the reasons of a condition that is not True.
	failureReasons  = regexp.MustCompile(`(?i)fail|error|invalid|backoff|crash|denied|exceeded`)
	harmlessReasons = regexp.MustCompile(`(?i)suspend|pause|hibernat|stopped|progressing|reconciling`)
)

func suspensionOf(object *unstructured.Unstructured, status objectStatus) suspension {
	inSpec := func(name string) bool {
		set, _, _ := unstructured.NestedBool(object.Object, "spec", name)
		return set
	}
	inPhase := func(word string) bool {
		return slices.ContainsFunc(phaseFields, func(path []string) bool { return status.word(path) == word })
	}
	replicas, hasReplicas, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
	switch {
	case hasReplicas && replicas == 0, status.condition("Suspended").isTrue(), inPhase("suspended"), inPhase("hibernated"):
		return stopped
	case inSpec("suspend"), inSpec("suspended"), inSpec("paused"), status.condition("Paused").isTrue(), inPhase("paused"),
		status.condition("Synced").reason == "ReconcilePaused":
		return paused
	}
	return notSuspended
}

// settle turns a suspended object's verdict of "in progress" into a final one, since such an object makes no progress. The object
// is healthy if the suspension explains the verdict, and has failed if it does not.
func (s suspension) settle(v verdict) verdict {
	switch {
	case s == notSuspended || v.reason != reason.CheckInProgress:
		return v
	case v.failsWhile >= s:
		return failed(v.detail)
	}
	return verdict{}
}

// down is the verdict on an object that does not work now, and may yet recover.
func down(detail string) verdict {
	return verdict{reason: reason.CheckInProgress, detail: detail, failsWhile: paused}
}

// unmet is the verdict on a condition that is not as it should be.
func (c condition) unmet() verdict {
	v := c.verdict(reason.CheckInProgress)
	switch {
	case failureReasons.MatchString(c.reason):
		v.failsWhile = stopped
	case (c.isTrue() || c.isFalse()) && !harmlessReasons.MatchString(c.reason):
		v.failsWhile = paused
	}
	return v
}
