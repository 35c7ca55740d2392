package step

import (
	"reflect"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
)

func TestEveryKindOfStepInTheAPICanStart(t *testing.T) {
	g, inAPI := NewWithT(t), []v1alpha1.StepKind{}
	for i := range reflect.TypeFor[v1alpha1.Step]().NumField() {
		var step v1alpha1.Step
		if field := reflect.ValueOf(&step).Elem().Field(i); field.Kind() == reflect.Pointer {
			field.Set(reflect.New(field.Type().Elem()))
		}
		if step.Kind() != "" {
			inAPI = append(inAPI, step.Kind())
			g.Expect(kinds[step.Kind()].start).NotTo(BeNil(), string(step.Kind()))
		}
	}
	g.Expect(kinds).To(HaveLen(len(inAPI)))
}

// A later release may have written the record, with a kind of step whose field this one drops.
func TestWhatNoKindDeclaresIsAnError(t *testing.T) {
	g := NewWithT(t)
	repair := &v1alpha1.NodeRemediation{
		Spec:   v1alpha1.NodeRemediationSpec{Steps: []v1alpha1.Step{{}}},
		Status: v1alpha1.NodeRemediationStatus{Steps: []v1alpha1.StepStatus{{Kind: "reimage"}}},
	}
	g.Expect(Clusters{}.Start(t.Context(), Attempt{Repair: repair})).To(MatchError("step 1 is of a kind that this version does not know"))
	g.Expect(Clusters{}.CleanUp(t.Context(), remediation.Action{Verb: "reimage"})).To(MatchError(`no kind of step has the clean-up "reimage"`))
}
