package checker

import (
	"cmp"
	"fmt"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/text"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	maxFindingBytes = 512
	maxReasonBytes  = 128
)

// Add records a finding. Its text may come from anywhere: it is made one line of bounded length.
func (v *Verdict) Add(finding v1alpha1.Finding) {
	finding.Condition = v.Type
	finding.Status = cmp.Or(finding.Status, gardencorev1beta1.ConditionFalse)
	finding.Reason = text.Line(finding.Reason, maxReasonBytes)
	finding.Message = text.Line(finding.Message, maxFindingBytes)
	v.Findings = append(v.Findings, finding)
}

// Readable reports whether a part was read. If not, the verdict says so, and cannot be healthy.
func (v *Verdict) Readable(what string, err error) bool {
	switch {
	case err == nil:
		return true
	case snapshot.Pending(err):
		v.Pending = true
		return false
	}
	message := text.Line(fmt.Sprintf("Could not read %s: %v.", what, err), maxFindingBytes)
	if !slices.ContainsFunc(v.Findings, func(f v1alpha1.Finding) bool { return f.Message == message }) {
		v.Add(v1alpha1.Finding{Status: gardencorev1beta1.ConditionUnknown, Reason: gardencorev1beta1.ConditionCheckError, Message: message})
	}
	return false
}

// failure is a finding whose message starts with the object, so that it reads well among others.
func failure(reason, kind, name, problem string, codes ...gardencorev1beta1.ErrorCode) v1alpha1.Finding {
	return v1alpha1.Finding{Reason: reason, Kind: kind, Name: name, Message: fmt.Sprintf("%s %q %s", kind, name, problem), Codes: codes}
}

// addRanked adds groups of findings in order, for checks that find several reasons in one pass.
func (v *Verdict) addRanked(groups ...[]v1alpha1.Finding) {
	for _, finding := range slices.Concat(groups...) {
		v.Add(finding)
	}
}
