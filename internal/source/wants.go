package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/customcheck"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/settings"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Wants is what a shoot's configuration makes us read and do inside it. Both the poller and our RBAC follow it.
type Wants struct {
	// Nodes is false for a shoot without workers.
	Nodes           bool
	OSConfigSecrets []string
	// Remediation is true while nodes are judged by a policy, if only in a dry run.
	Remediation bool
	// Restarts and Remediators are true if a step of that kind may run, or needs to be cleaned up after.
	Restarts, Remediators bool
	// Templates are those that policies and open repairs name.
	Templates []v1alpha1.TemplateReference
	Checks    []*customcheck.Check
	// Announce is true if the owner gets Events and a ConfigMap.
	Announce bool
}

// WantsOf works out the wants from what CollectForAccess has read.
func WantsOf(s *snapshot.Snapshot, settings *settings.Settings) Wants {
	w := Wants{Nodes: !s.Workerless(), Checks: settings.Checks, Announce: settings.Operator.Conditions.Target != v1alpha1.TargetNone}
	if !w.Nodes {
		return w
	}
	w.OSConfigSecrets = slices.Compact(slices.Sorted(maps.Values(s.OSConfigSecrets.Value)))
	w.Remediation, w.Templates = settings.Mode != v1alpha1.ModeDisabled, settings.Templates()
	for _, policy := range settings.Policies {
		if policy.Mode == v1alpha1.ModeEnabled {
			w.allow(policy.Steps)
		}
	}
	for _, repair := range s.Repairs.Value {
		if !repair.Finished() {
			w.allow(repair.Spec.Steps)
		}
	}
	return w
}

func (w *Wants) allow(steps []v1alpha1.Step) {
	for _, step := range steps {
		w.Restarts = w.Restarts || step.RestartServices != nil
		w.Remediators = w.Remediators || step.Template != nil
		if step.Template != nil && !slices.Contains(w.Templates, *step.Template) {
			w.Templates = append(w.Templates, *step.Template)
		}
	}
}

// Key is the same for equal wants.
func (w Wants) Key() string {
	checks := make([]string, len(w.Checks))
	for i, check := range w.Checks {
		checks[i] = check.Key()
	}
	return fmt.Sprint(w.Nodes, w.OSConfigSecrets, w.Remediation, w.Restarts, w.Remediators, w.Templates, checks, w.Announce)
}

// TemplateKind returns the kind of the template itself.
func TemplateKind(template v1alpha1.TemplateReference) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(template.APIVersion, template.Kind)
}

// RequestKind returns the kind that is created from the template.
func RequestKind(template v1alpha1.TemplateReference) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(template.APIVersion, strings.TrimSuffix(template.Kind, "Template"))
}

// CheckKind returns the kind that the check reads.
func CheckKind(check *customcheck.Check) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(check.Spec.Resources.APIVersion, check.Spec.Resources.Kind)
}
