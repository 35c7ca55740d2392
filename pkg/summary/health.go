package summary

import (
	"fmt"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// Health sums up a shoot's conditions, its nodes and its last operation. A lower value is worse. In JSON it is its name.
type Health int

// The values of Health.
const (
	Unhealthy Health = iota
	Unknown
	// Degraded means that no condition fails, but the last operation does, or a node is stuck.
	Degraded
	Progressing
	Healthy
	Hibernated
)

func (h Health) String() string {
	return []string{"Unhealthy", "Unknown", "Degraded", "Progressing", "Healthy", "Hibernated"}[h]
}

// MarshalText implements encoding.TextMarshaler.
func (h Health) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// Well reports whether the shoot needs no attention.
func (h Health) Well() bool { return h >= Healthy }

func healthOf(c gardencorev1beta1.Condition) Health {
	switch {
	case c.Status == gardencorev1beta1.ConditionFalse:
		return Unhealthy
	case c.Status == gardencorev1beta1.ConditionProgressing:
		return Progressing
	case c.Status != gardencorev1beta1.ConditionTrue:
		return Unknown
	case NotChecked(c):
		return Hibernated
	}
	return Healthy
}

// NotChecked reports whether the condition is True only because the shoot is hibernated, or left to gardenlet.
func NotChecked(c gardencorev1beta1.Condition) bool {
	return c.Status == gardencorev1beta1.ConditionTrue && c.Reason == reason.ConditionNotChecked
}

// Stale returns an outdated status as it may be shown: with every condition Unknown, and with why as its first cause, and with
// no risk checked. What was last known stays in the messages, the findings, the risks and the other causes.
func Stale(status v1alpha1.ShootHealthStatus, why v1alpha1.Cause) v1alpha1.ShootHealthStatus {
	status.Causes, status.Conditions = append([]v1alpha1.Cause{why}, status.Causes...), slices.Clone(status.Conditions)
	for i, c := range status.Conditions {
		status.Conditions[i] = gardencorev1beta1.Condition{
			Type: c.Type, Status: gardencorev1beta1.ConditionUnknown,
			Reason: why.Reason, Message: fmt.Sprintf("It was last %s (%s).", c.Status, c.Reason),
			LastTransitionTime: ptr.Deref(why.Since, metav1.Time{}), LastUpdateTime: c.LastUpdateTime,
		}
	}
	status.UncheckedRisks = lo.Map(reason.In(reason.Risk), func(row reason.Row, _ int) v1alpha1.UncheckedRisk {
		return v1alpha1.UncheckedRisk{Reason: row.Name, Message: "The verdict is out of date."}
	})
	return status
}
