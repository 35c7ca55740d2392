package gate

import (
	"fmt"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// EmergencyStop is Gardener's way to halt a rollout. Both commands are for the garden.
type EmergencyStop struct {
	Command string `json:"command"`
	Effect  string `json:"effect"`
	Undo    string `json:"undo"`
}

func emergencyStop() *EmergencyStop {
	const annotation = v1beta1constants.AnnotationEmergencyStopShootReconciliations
	return &EmergencyStop{
		Command: text.Command("kubectl", "annotate", "seed", "--all", "--overwrite", annotation+"=true"),
		Effect: "gardenlet then starts no operation on any shoot of those seeds: no reconciliation, and also no creation, deletion, " +
			"hibernation, wake-up or migration. Operations that are running go on, and nothing is rolled back.",
		Undo: text.Command("kubectl", "annotate", "seed", "--all", annotation+"-"),
	}
}

// sentence is as in "Gardener v1.156.0: 7 of 9 shoots failed since, and 2 of 241 without it. Most: CrashLoop kube-apiserver."
func (c Comparison) sentence() string {
	sentence := fmt.Sprintf("%s: %d of %s failed since", c.Name, c.With.Failed, text.Count(c.With.Shoots, "shoot"))
	switch {
	case c.Without.Shoots > 0:
		sentence += fmt.Sprintf(", and %d of %d without it.", c.Without.Failed, c.Without.Shoots)
	case c.Before.Shoots > 0:
		sentence += fmt.Sprintf(", and %d of %d in the day before. None is without it.", c.Before.Failed, c.Before.Shoots)
	default:
		sentence += ". None is without it."
	}
	if len(c.Failures) == 0 {
		return sentence
	}
	counts := lo.CountValuesBy(c.Failures, func(f Failure) string { return f.Cause })
	most := lo.MaxBy(c.Failures, func(a, b Failure) bool { return counts[a.Cause] > counts[b.Cause] })
	return sentence + " Most: " + most.Cause + "."
}
