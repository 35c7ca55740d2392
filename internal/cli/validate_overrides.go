package cli

import (
	"encoding/json"
	"errors"
	"reflect"

	"github.com/gardener/gardener/pkg/utils"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

// chartOverride is an entry of the chart's value overrides.
type chartOverride struct {
	SeedLabels labels.Set  `json:"seedLabels"`
	Values     chartValues `json:"values"`
}

var errRestrainsByLabel = errors.New("repairs depend on seedLabels, which gardenlet removes, so seeds without them would repair nothing; use seedNames")

// restrainsByLabel reports whether a seed that repairs would repair differently, or not at all, if it had the override's
// labels. The chart stops such a seed's repairs. The seeds tried are one with no override, and one for each other override.
func restrainsByLabel(base map[string]any, overrides []chartOverride, index int) bool {
	selector := overrides[index].SeedLabels.AsSelector()
	repairsWith := func(first, second int) *v1alpha1.Remediation {
		merged := base
		for i, override := range overrides {
			if i == first || i == second {
				merged = utils.MergeMaps(merged, override.Values.Config)
			}
		}
		return repairSettings(merged)
	}
	for other := -1; other < len(overrides) && !selector.Empty(); other++ {
		if other >= 0 && selector.Matches(overrides[other].SeedLabels) {
			continue
		}
		if without := repairsWith(other, other); without != nil && !reflect.DeepEqual(without, repairsWith(other, index)) {
			return true
		}
	}
	return false
}

// repairSettings returns nil unless the configuration is valid and lets nodes be repaired.
func repairSettings(written map[string]any) *v1alpha1.Remediation {
	data, _ := json.Marshal(written)
	operator, err := config.DecodeOperator(data)
	if err != nil || operator.Conditions.Target == v1alpha1.TargetNone || operator.Remediation.Mode != v1alpha1.ModeEnabled {
		return nil
	}
	return &operator.Remediation
}
