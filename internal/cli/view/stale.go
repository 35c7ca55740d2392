package view

import (
	"fmt"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// AnnotationUnchecked on a listed ShootHealth says why it is not known whether it is current. It is never stored.
const AnnotationUnchecked = v1alpha1.GroupName + "/unchecked"

// Stale returns the status with every condition Unknown, and with why as its first cause. What was last known stays in the
// messages, the findings and the other causes.
func Stale(status v1alpha1.ShootHealthStatus, why v1alpha1.Cause) v1alpha1.ShootHealthStatus {
	status.Causes, status.Conditions = append([]v1alpha1.Cause{why}, status.Causes...), slices.Clone(status.Conditions)
	for i, c := range status.Conditions {
		status.Conditions[i] = gardencorev1beta1.Condition{
			Type: c.Type, Status: gardencorev1beta1.ConditionUnknown, Reason: why.Reason, Message: fmt.Sprintf("It was last %s (%s).", c.Status, c.Reason),
			LastTransitionTime: ptr.Deref(why.Since, metav1.Time{}), LastUpdateTime: c.LastUpdateTime,
		}
	}
	return status
}

// NotChecked is the sentence for a verdict of which it is not known whether it is current.
func NotChecked(why string) string {
	return "This may be out of date. Whether the operator runs could not be checked: " + why + "."
}
