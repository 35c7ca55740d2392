package gardenlet

import (
	"fmt"
	"path"
	"sync"
	"time"

	"github.com/gardener/gardener/charts"
	gardenletv1alpha1 "github.com/gardener/gardener/pkg/apis/config/gardenlet/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"sigs.k8s.io/yaml"
)

// Thresholds say for how long a failure is Progressing before it is False. A type without one is False at once.
type Thresholds = map[gardencorev1beta1.ConditionType]time.Duration

// chart reads the care controller's settings from the default values of gardenlet's Helm chart.
var chart = sync.OnceValues(func() (gardenletv1alpha1.ShootCareControllerConfiguration, error) {
	var values struct {
		Config struct {
			Controllers struct {
				ShootCare gardenletv1alpha1.ShootCareControllerConfiguration `json:"shootCare"`
			} `json:"controllers"`
		} `json:"config"`
	}
	data, err := charts.ChartGardenlet.ReadFile(path.Join(charts.ChartPathGardenlet, "values.yaml"))
	if err == nil {
		err = yaml.Unmarshal(data, &values)
	}
	if err != nil {
		err = fmt.Errorf("reading the values of gardenlet's chart: %w", err)
	}
	return values.Config.Controllers.ShootCare, err
})

// ShortThresholds gives every type that has a threshold in the chart that duration, for a test that cannot wait minutes.
func ShortThresholds(duration time.Duration) Thresholds {
	return Thresholds{
		gardencorev1beta1.ShootAPIServerAvailable: duration, gardencorev1beta1.ShootControlPlaneHealthy: duration,
		gardencorev1beta1.ShootObservabilityComponentsHealthy: duration, gardencorev1beta1.ShootSystemComponentsHealthy: duration,
		gardencorev1beta1.ShootEveryNodeReady: duration,
	}
}
