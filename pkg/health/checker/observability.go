package checker

import (
	"slices"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

func monitoring(h *HealthChecker, v *Verdict) {
	config := h.settings.Operator.Monitoring
	if h.forTesting() || !*config.Enabled {
		return
	}
	var required []string
	if !h.Workerless() {
		required = append(required, v1beta1constants.DeploymentNameKubeStateMetrics)
	}
	deployments(h, v, v1beta1constants.GardenRoleMonitoring, required...)

	if !v.Readable("the StatefulSets", h.StatefulSets.Err) {
		return
	}
	statefulSets := slices.DeleteFunc(slices.Clone(h.StatefulSets.Value), func(s *appsv1.StatefulSet) bool {
		// Accept either label, because Prometheus has only the first.
		return s.Labels[v1beta1constants.LabelRole] != v1beta1constants.LabelMonitoring && s.Labels[v1beta1constants.GardenRole] != v1beta1constants.GardenRoleMonitoring
	})
	missing(v, reason.StatefulSetMissing, "StatefulSet", statefulSets, config.RequiredStatefulSets...)
	for _, statefulSet := range statefulSets {
		if health.CheckStatefulSet(statefulSet) != nil {
			v.Add(failure(reason.StatefulSetUnhealthy, "StatefulSet", statefulSet.Name, unhealthy(statefulSetProblem(statefulSet))))
		}
	}
}

func logging(h *HealthChecker, v *Verdict) {
	if h.forTesting() {
		return
	}
	var required []string
	if h.settings.Operator.Logging.RequireEventLogger {
		required = append(required, v1beta1constants.DeploymentNameEventLogger)
	}
	deployments(h, v, v1beta1constants.GardenRoleLogging, required...)
}

// forTesting reports whether Gardener deploys no monitoring and logging for the shoot.
func (h *HealthChecker) forTesting() bool {
	return v1beta1helper.GetPurpose(h.Shoot) == gardencorev1beta1.ShootPurposeTesting
}
