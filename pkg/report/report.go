// Package report is what a shoot's owner, who cannot see the seed, finds in a ConfigMap in their shoot. It does no I/O.
package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// Where the report is.
const (
	Namespace = metav1.NamespaceSystem
	Name      = "shoot-care"
	Key       = "status.yaml"
)

const recentRepairs = 20

// ConfigPending is the notice for an edit that has not reached the seed.
const ConfigPending = "An edit of the CareConfig waits for the Shoot's next reconciliation. Until then, only what makes repairs more cautious applies."

// Report is the owner's view of their shoot's care.
type Report struct {
	// Notice says that an edit of the CareConfig is not in force yet.
	Notice      string                      `json:"notice,omitempty"`
	Remediation *v1alpha1.RemediationStatus `json:"remediation,omitempty"`
	// Repairs are the most recent ones, the newest first.
	Repairs []v1alpha1.NodeRemediation `json:"repairs,omitempty"`
	// Incidents are the most recent ones, the newest first, with their causes in the words meant for the owner.
	Incidents []v1alpha1.Incident `json:"incidents,omitempty"`
	// Availability is absent from the report of an earlier release.
	Availability *Availability `json:"availability,omitempty"`
	// Findings are those of the owner's own checks.
	Findings []v1alpha1.Finding `json:"findings,omitempty"`
	// Risks are those that the owner can mend. Some of the OmittedRisks may be theirs too.
	Risks        []v1alpha1.Risk `json:"risks,omitempty"`
	OmittedRisks int32           `json:"omittedRisks,omitempty"`
	// UncheckedRisks are the kinds of risk that could be theirs, and cannot be checked.
	UncheckedRisks []v1alpha1.UncheckedRisk `json:"uncheckedRisks,omitempty"`
}

// New builds the report from what the owner may see.
func New(status v1alpha1.ShootHealthStatus, repairs []*v1alpha1.NodeRemediation) Report {
	status = summary.ForOwner(status)
	report := Report{
		Remediation: status.Remediation, Risks: status.Risks, OmittedRisks: status.OmittedRisks, UncheckedRisks: status.UncheckedRisks,
	}
	if status.ConfigPending {
		report.Notice = ConfigPending
	}
	report.Findings = lo.Filter(status.Findings, func(f v1alpha1.Finding, _ int) bool { return f.Check != "" })
	repairs = slices.SortedStableFunc(slices.Values(repairs), func(a, b *v1alpha1.NodeRemediation) int {
		return b.Spec.StartedAt.Compare(a.Spec.StartedAt.Time)
	})
	for _, repair := range repairs[:min(len(repairs), recentRepairs)] {
		report.Repairs = append(report.Repairs, v1alpha1.NodeRemediation{ObjectMeta: metav1.ObjectMeta{Name: repair.Name}, Spec: repair.Spec, Status: repair.Status})
	}
	return report
}

// Encode returns the text for Key.
func (r Report) Encode() (string, error) {
	data, err := yaml.Marshal(r)
	return string(data), err
}

// Read returns the report in the ConfigMap.
func Read(configMap *corev1.ConfigMap) (*Report, error) {
	data, written := configMap.Data[Key]
	if !written {
		return nil, fmt.Errorf("ConfigMap %s/%s has no %s yet", Namespace, Name, Key)
	}
	report := &Report{}
	if err := yaml.Unmarshal([]byte(data), report); err != nil {
		return nil, fmt.Errorf("%s in ConfigMap %s/%s: %w", Key, Namespace, Name, err)
	}
	return report, nil
}

// Details returns what a ticket at the cloud provider needs to know about a repair, as far as the record has it. For example:
// `Its condition says Xid79: "GPU has fallen off the bus". Its machine: provider ID aws:///eu-west-1a/i-0a1b, pool gpu, zone eu-west-1a.`
func Details(spec v1alpha1.NodeRemediationSpec) string {
	var sentences, where []string
	switch {
	case spec.ConditionReason != "" && spec.ConditionMessage != "":
		sentences = append(sentences, fmt.Sprintf("Its condition says %s: %q.", spec.ConditionReason, spec.ConditionMessage))
	case spec.ConditionReason != "" || spec.ConditionMessage != "":
		sentences = append(sentences, fmt.Sprintf("Its condition says %q.", spec.ConditionReason+spec.ConditionMessage))
	}
	for _, fact := range [][2]string{{"provider ID", spec.ProviderID}, {"pool", spec.Pool}, {"zone", spec.Zone}} {
		if fact[1] != "" {
			where = append(where, fact[0]+" "+fact[1])
		}
	}
	if len(where) > 0 {
		sentences = append(sentences, "Its machine: "+strings.Join(where, ", ")+".")
	}
	return strings.Join(sentences, " ")
}
