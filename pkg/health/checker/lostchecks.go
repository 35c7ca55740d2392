package checker

import (
	"fmt"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// lostChecks keeps a failure of an operator's check from passing for a recovery, when a mistake in the ControllerConfiguration has
// taken the check away. Shoots that it had not failed stay as they are, and the alert on the configuration speaks for them.
func lostChecks(h *HealthChecker, v *Verdict) {
	for _, name := range h.lostChecks() {
		v.Add(v1alpha1.Finding{
			Status: gardencorev1beta1.ConditionUnknown, Reason: reason.CheckError, Check: name, Origin: v1alpha1.OriginOperator,
			Message: fmt.Sprintf("Check %q did not pass when it last ran, and cannot run while the ControllerConfiguration is invalid.", name),
		})
	}
}

func (h *HealthChecker) lostChecks() (names []string) {
	if h.settings.Operator.Invalid == nil {
		return nil
	}
	for _, f := range h.Previous().Findings {
		runs := slices.ContainsFunc(h.settings.Operator.Checks, func(check v1alpha1.Check) bool { return check.Name == f.Check })
		if f.Origin == v1alpha1.OriginOperator && f.Check != "" && !runs && !slices.Contains(names, f.Check) {
			names = append(names, f.Check)
		}
	}
	return names
}
