package notify

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// randomBacklog returns changes of a few shoots, conditions and causes, shoot by shoot. All are too old to be held at the
// returned time.
func randomBacklog(seed uint64) (pending []Change, now time.Time) {
	random, began := rand.New(rand.NewPCG(seed, 0)), time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	for shoot := range 8 {
		at := began
		for range random.IntN(7) {
			at = at.Add(time.Duration(random.IntN(3)) * 20 * time.Second)
			pending = append(pending, Change{
				ID: fmt.Sprint(len(pending)), Time: metav1.NewTime(at), Shoot: Shoot{ControlPlaneNamespace: fmt.Sprint("s", shoot)},
				Type:        []ChangeType{ConditionFailed, ConditionChanged, ConditionRecovered}[random.IntN(3)],
				Condition:   &Condition{Type: []gardencorev1beta1.ConditionType{"A", "B"}[random.IntN(2)]},
				SharedCause: []summary.SharedCause{{}, {Reason: "NodeDown", Root: "n7"}, {Reason: "NodeDown", Root: "n8"}}[random.IntN(3)],
			})
		}
	}
	return pending, began.Add(time.Hour)
}

func TestADrainSendsEachChangeOnceAndInTheOrderOfItsCondition(t *testing.T) {
	bySubject := func(changes []Change) map[string][]string {
		ids := map[string][]string{}
		for _, change := range changes {
			ids[change.subject()] = append(ids[change.subject()], change.ID)
		}
		return ids
	}
	for seed := range uint64(300) {
		g, grouper := NewWithT(t), Grouper{Wait: time.Minute}
		all, now := randomBacklog(seed)
		var sent []Change
		for pending := slices.Clone(all); len(pending) > 0; {
			due, _ := grouper.Due(slices.Clone(pending), nil, now)
			g.Expect(due).NotTo(BeEmpty(), "seed %d", seed)
			// The sender takes some of the messages before it reads the backlog anew.
			for _, delivery := range due[:min(len(due), int(seed%8)+1)] {
				grouper.Sent(delivery.Changes, now)
				sent = append(sent, delivery.Changes...)
			}
			pending = slices.DeleteFunc(pending, func(c Change) bool { return slices.ContainsFunc(sent, func(s Change) bool { return s.ID == c.ID }) })
		}
		g.Expect(bySubject(sent)).To(Equal(bySubject(all)), "seed %d", seed)
	}
}
