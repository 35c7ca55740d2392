package customcheck

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// errMalformed quotes nothing of the object, because a finding's message is shown to everyone who can read the Shoot.
var errMalformed = errors.New("its status is malformed")

// statusSource is how we know that a kind has a status.
type statusSource int

const (
	// noStatus means that nothing shows that the kind has a status.
	noStatus statusSource = iota
	// statusDeclared means that only the API server's discovery shows it. No controller has written to any object of the check.
	statusDeclared
	// statusSeen means that an object of the check has a status, so a controller is running.
	statusSeen
)

// DependsOnKind reports whether judging these objects needs to know if their kind has a status, because none of them shows one. A
// caller that can ask the cluster should then do so, and use ForKindWithStatus.
func (c *Check) DependsOnKind(objects []unstructured.Unstructured) bool {
	return c.usesDefaultRules() && c.Aggregate == nil && len(objects) > 0 && !isBuiltIn(&objects[0]) && c.statusSource(objects) == noStatus
}

// ForKindWithStatus returns a copy of the check that does not treat an object without a status as healthy.
func (c *Check) ForKindWithStatus() *Check {
	informed := *c
	informed.kindHasStatus = true
	return &informed
}

func (c *Check) usesDefaultRules() bool {
	return c.InProgress == nil && c.Failed == nil && c.Current == nil
}

func (c *Check) statusSource(objects []unstructured.Unstructured) statusSource {
	switch {
	case slices.ContainsFunc(objects, func(o unstructured.Unstructured) bool { return o.Object["status"] != nil }):
		return statusSeen
	case c.kindHasStatus:
		return statusDeclared
	}
	return noStatus
}

// judgeByDefault judges an object for a check without expressions.
func judgeByDefault(object *unstructured.Unstructured, source statusSource) (verdict, error) {
	if deleted := object.GetDeletionTimestamp(); deleted != nil {
		return verdict{reason: reason.CheckInProgress, detail: "it is being deleted", since: deleted.Time}, nil
	}
	status, err := readStatus(object)
	if err != nil {
		return verdict{}, err
	}
	var v verdict
	if knownToKstatus(object) {
		v, err = judgeByKstatus(object, status)
	} else {
		v, err = judgeByConventions(object, status, source)
	}
	// Some kinds start with conditions that are dated 1970.
	if created := object.GetCreationTimestamp().Time; !v.since.IsZero() && v.since.Before(created) {
		v.since = created
	}
	return v, err
}
