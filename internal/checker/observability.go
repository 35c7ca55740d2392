package checker

import (
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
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
	statefulSets := withRole(h.StatefulSets.Value, v1beta1constants.GardenRoleMonitoring)
	missing(v, "StatefulSet", statefulSets, config.RequiredStatefulSets...)
	for _, statefulSet := range statefulSets {
		if err := health.CheckStatefulSet(statefulSet); err != nil {
			v.Add(failure("StatefulSetUnhealthy", "StatefulSet", statefulSet.Name, "is unhealthy: "+err.Error()))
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
