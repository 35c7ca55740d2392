package health

import (
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/cause"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// webhookFindings are the findings that follow from a failing webhook of the owner's.
type webhookFindings sets.Set[v1alpha1.FindingReference]

// behindWebhooks picks them from all findings, including those for which the status had no room. In a large shoot there is one
// for each node, and a single one without the code would take it from every condition.
func behindWebhooks(s *snapshot.Snapshot, status *v1alpha1.ShootHealthStatus, all []v1alpha1.Finding, time *deadline.Tracker) webhookFindings {
	explained := explainedByWebhooks(status.Causes)
	if explained.Len() == 0 || len(all) == len(status.Findings) {
		return webhookFindings(explained)
	}
	listed := sets.New[v1alpha1.FindingReference]()
	for _, f := range status.Findings {
		listed.Insert(f.Reference())
	}
	// Explaining thousands would take too long, so the first of each kind stands for those that differ only in their names.
	samples, sampleOf, first := slices.Clone(status.Findings), references{}, references{}
	for _, f := range all {
		reference := f.Reference()
		if listed.Has(reference) {
			continue
		}
		kind := reference
		kind.Name = ""
		if _, found := first[kind]; !found {
			first[kind], samples = reference, append(samples, f)
		}
		sampleOf[reference] = first[kind]
	}
	sampled := explainedByWebhooks(cause.Explain(s, samples, nil, time))
	for reference, sample := range sampleOf {
		if sampled.Has(sample) {
			explained.Insert(reference)
		}
	}
	return webhookFindings(explained)
}

type references map[v1alpha1.FindingReference]v1alpha1.FindingReference

func explainedByWebhooks(causes []v1alpha1.Cause) sets.Set[v1alpha1.FindingReference] {
	explained := sets.New[v1alpha1.FindingReference]()
	for _, c := range causes {
		if cause.IsOwnersWebhook(c) {
			explained.Insert(c.Explains...)
		}
	}
	return explained
}

// withCode returns the findings, with Gardener's error code on those that follow from a webhook.
func (w webhookFindings) withCode(findings []v1alpha1.Finding) []v1alpha1.Finding {
	if len(w) == 0 {
		return findings
	}
	findings = slices.Clone(findings)
	for i, f := range findings {
		if _, follows := w[f.Reference()]; follows && !slices.Contains(f.Codes, gardencorev1beta1.ErrorProblematicWebhook) {
			findings[i].Codes = append(slices.Clip(f.Codes), gardencorev1beta1.ErrorProblematicWebhook)
		}
	}
	return findings
}
