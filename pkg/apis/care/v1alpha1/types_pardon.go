package v1alpha1

import (
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Pardon is a failure that has outlasted its threshold, and whose condition is Progressing only because an operation on the
// Shoot is running or has just ended. The history, the notifications and the report to gardenlet treat the condition as False.
type Pardon struct {
	// Condition is the condition that is Progressing.
	Condition gardencorev1beta1.ConditionType `json:"condition"`
	// Since is when the condition turned False, or would have without the operation.
	Since metav1.Time `json:"since"`
}

// Unpardoned returns the conditions as they go on record: one that has a Pardon is False.
func (s ShootHealthStatus) Unpardoned() []gardencorev1beta1.Condition {
	conditions := slices.Clone(s.Conditions)
	for _, pardon := range s.Pardons {
		for i, c := range conditions {
			if c.Type == pardon.Condition && c.Status == gardencorev1beta1.ConditionProgressing {
				conditions[i].Status, conditions[i].LastTransitionTime = gardencorev1beta1.ConditionFalse, pardon.Since
			}
		}
	}
	return conditions
}
