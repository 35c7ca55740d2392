package customcheck

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	maxMessageBytes = 512
	maxNameBytes    = 253
	// maxFindings bounds, for each reason, what a check keeps in memory between two polls.
	maxFindings = 200
)

var predicates = map[string]string{reason.CheckFailed: "failed", reason.CheckInProgress: "in progress", reason.CheckError: "not judged"}

// CompileError returns the finding of a check that did not compile, and nothing for any other check.
func (c *Check) CompileError() []v1alpha1.Finding {
	if c.Invalid == nil {
		return nil
	}
	return []v1alpha1.Finding{c.finding(reason.CheckError, "does not compile: "+c.Invalid.Error())}
}

// NotInstalled returns the finding for a kind that the cluster does not serve. With minCount 0 the finding is an error and not a
// failure. The check must not count as healthy, because a misspelt kind looks the same.
func (c *Check) NotInstalled() []v1alpha1.Finding {
	why := lo.Ternary(ptr.Deref(c.Spec.MinCount, 1) == 0, reason.CheckError, reason.TooFewResources)
	kind := c.Spec.Resources
	return []v1alpha1.Finding{c.finding(why, fmt.Sprintf("found nothing: kind %s of %s is not installed", kind.Kind, kind.APIVersion))}
}

// Unreadable returns the finding for objects that could not be read or judged. It blames the owner only for a LimitError:
// any other error may be an outage of the API server.
func (c *Check) Unreadable(err error) []v1alpha1.Finding {
	if snapshot.IsLimit(err) {
		return []v1alpha1.Finding{c.finding(reason.CheckError, "was stopped: "+err.Error())}
	}
	finding := c.finding(reason.CheckError, fmt.Sprintf("could not read its %s objects: %v", c.Spec.Resources.Kind, err))
	finding.Codes = nil
	return []v1alpha1.Finding{finding}
}

// finding returns a finding about the check as a whole.
func (c *Check) finding(why, what string) v1alpha1.Finding {
	finding := v1alpha1.Finding{
		Condition: v1alpha1.CustomChecksHealthy,
		Status:    cmp.Or(reason.Of(why).Status, gardencorev1beta1.ConditionFalse),
		Reason:    why,
		Kind:      c.Spec.Resources.Kind,
		Check:     c.Spec.Name,
		Origin:    c.Origin,
		Message:   text.Line(fmt.Sprintf("Check %q %s", c.Spec.Name, what), maxMessageBytes),
	}
	if c.Origin == v1alpha1.OriginOwner && why != reason.CheckInProgress {
		finding.Codes = []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorConfigurationProblem}
	}
	return finding
}

func (c *Check) objectFinding(object *unstructured.Unstructured, v verdict) v1alpha1.Finding {
	namespace, name := text.Line(object.GetNamespace(), maxNameBytes), text.Line(object.GetName(), maxNameBytes)
	if c.Spec.Cluster == v1alpha1.CheckClusterSeed {
		namespace = ""
	}
	finding := c.finding(v.reason, fmt.Sprintf("%s for %s %q: %s",
		predicates[v.reason], c.Spec.Resources.Kind, path.Join(namespace, name), text.Clip(v.detail, 4*maxMessageBytes)))
	finding.Namespace, finding.Name = namespace, name
	if v.reason == reason.CheckInProgress && !v.since.IsZero() {
		finding.Since = new(metav1.NewTime(v.since))
	}
	return finding
}

// capped lists the first findings of each reason, and counts the rest in one more.
func (c *Check) capped(byReason map[string][]v1alpha1.Finding) (kept []v1alpha1.Finding) {
	for _, why := range slices.SortedFunc(maps.Keys(byReason), reason.Compare) {
		findings := byReason[why]
		kept = append(kept, findings[:min(len(findings), maxFindings)]...)
		if more := len(findings) - maxFindings; more > 0 {
			kept = append(kept, c.finding(why, fmt.Sprintf("%s for %d more", predicates[why], more)))
		}
	}
	return kept
}

func (c *Check) count(n int) string {
	objects := lo.Ternary(n == 1, "1 "+c.Spec.Resources.Kind, fmt.Sprintf("%d %s objects", n, c.Spec.Resources.Kind))
	if namespace := c.Spec.Resources.Namespace; namespace != "" {
		return fmt.Sprintf("%s in namespace %q", objects, namespace)
	}
	return objects
}
