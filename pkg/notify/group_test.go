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

// drained returns the IDs of the changes in each message, if the backlog is read anew after so many messages.
func drained(pending []Change, now time.Time, perRead int) (messages [][]string) {
	grouper := Grouper{Wait: time.Minute}
	for len(pending) > 0 {
		left := perRead
		for delivery := range grouper.Drain(slices.Clone(pending), nil, now) {
			var ids []string
			for _, change := range delivery.Changes {
				ids = append(ids, change.ID)
			}
			grouper.Sent(delivery.Changes, now)
			messages = append(messages, ids)
			pending = slices.DeleteFunc(slices.Clone(pending), func(c Change) bool { return slices.Contains(ids, c.ID) })
			if left--; left == 0 {
				break
			}
		}
	}
	return messages
}

func TestOneDrainGivesTheSameMessagesAsADrainForEach(t *testing.T) {
	for seed := range uint64(300) {
		pending, now := randomBacklog(seed)
		NewWithT(t).Expect(drained(pending, now, len(pending))).To(Equal(drained(pending, now, 1)), "seed %d", seed)
	}
}
