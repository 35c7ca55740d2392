package events_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/events"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

func TestTheAdviceFitsInAnEventHoweverLongTheRestIs(t *testing.T) {
	g, long := NewWithT(t), strings.Repeat("long ", 300)
	event := events.Notification(notify.Single(notify.Change{
		Type: notify.ConditionFailed, Shoot: notify.Shoot{Name: long}, Cause: &v1alpha1.Cause{Reason: "MachineNotJoining", Summary: long},
		Condition: &notify.Condition{Type: "EveryNodeReady", Status: "False", Findings: []v1alpha1.Finding{{Message: long + "1"}}},
	}))
	g.Expect(event.Message).To(MatchRegexp(`; What is wrong: long .*; Whose to mend: .*; What to do: .*contact the operator; `))
	g.Expect(len(event.Message)).To(BeNumerically("<=", 1024))
}
