package snapshot

import (
	"time"

	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// Availability returns the Deployment's condition Available, or the zero value if it has none.
func Availability(deployment *appsv1.Deployment) appsv1.DeploymentCondition {
	condition, _ := lo.Find(deployment.Status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type == appsv1.DeploymentAvailable })
	return condition
}

// AvailableSince returns when the Deployment became available, or the zero time if it is not.
func AvailableSince(deployment *appsv1.Deployment) time.Time {
	condition := Availability(deployment)
	return lo.Ternary(condition.Status == corev1.ConditionTrue, condition.LastTransitionTime.Time, time.Time{})
}
