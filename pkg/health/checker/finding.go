package checker

import (
	"cmp"
	"fmt"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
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

// Readable reports whether a part of the snapshot was read. If not, the verdict says so, and cannot be healthy.
func (v *Verdict) Readable(what string, err error) bool {
	return v.readable("", what, err)
}

// ReadableInShoot is Readable for a part that is read from the shoot's API server. Its finding has the kind Shoot.
func (v *Verdict) ReadableInShoot(what string, err error) bool {
	return v.readable("Shoot", what, err)
}

func (v *Verdict) readable(kind, what string, err error) bool {
	switch {
	case err == nil:
		return true
	case snapshot.Pending(err):
		v.Pending = true
		return false
	}
	message := text.Line(fmt.Sprintf("Could not read %s: %v.", what, err), maxFindingBytes)
	if !slices.ContainsFunc(v.Findings, func(f v1alpha1.Finding) bool { return f.Message == message }) {
		v.Add(v1alpha1.Finding{Status: gardencorev1beta1.ConditionUnknown, Reason: reason.ConditionCheckError, Kind: kind, Message: message})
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
