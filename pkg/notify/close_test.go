package notify_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

func TestAShootThatLeavesEndsWhatIsOpen(t *testing.T) {
	w := newWorld(NewWithT(t))
	w.Repairs = []v1alpha1.NodeRemediation{repair("done", v1alpha1.RepairSucceeded, start), repair("open", v1alpha1.RepairRunning, start)}
	w.Expect(w.nodes("False Bad a").news("all")).To(Equal("Failed RepairStarted RepairEnded RepairStarted"))
	w.Expect(w.ledger.OwesMessages()).To(BeTrue())

	for range 2 {
		w.ledger.Close(w.Observation, "It is off.", w.routes)
	}
	pending := w.ledger.Pending("all")
	w.Expect(pending).To(HaveExactElements(
		And(HaveField("Type", notify.ConditionUnchecked), HaveField("Condition.Message", "It is off."), HaveField("Shoot.ControlPlaneNamespace", "shoot--dev--web")),
		And(HaveField("Type", notify.RepairEnded), HaveField("Repair.Name", "open"), HaveField("Repair.Phase", v1alpha1.RepairAborted))))

	// It comes back, with its repairs, before the channel has answered.
	w.Repairs[1] = repair("open", v1alpha1.RepairAborted, w.Now)
	w.Health.UID, w.Now = "another", w.Now.Add(time.Minute)
	w.Expect(w.nodes("True Fine").news("all")).To(Equal("Unchecked RepairEnded"))
	w.Expect(w.ledger.OwesMessages()).To(BeFalse())
}

func TestARepairWhoseRecordIsDeletedHasEnded(t *testing.T) {
	w := newWorld(NewWithT(t))
	w.Repairs = []v1alpha1.NodeRemediation{repair("r", v1alpha1.RepairExhausted, start)}
	w.Expect(w.news("all")).To(Equal("RepairStarted RepairExhausted"))
	w.Repairs = nil
	w.Expect(w.news("all")).To(Equal("RepairEnded"))
	w.Expect(w.news("all")).To(BeEmpty())
}
