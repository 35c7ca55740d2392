package channel

import (
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

func TestAnEndIsRepeatedForFiveMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The channel has no type, so each attempt to send fails.
		g, c := NewWithT(t), &Channel{}
		c.alertmanager.note([]notify.Change{{Type: notify.ConditionRecovered, Condition: &notify.Condition{}}})
		time.Sleep(5 * time.Minute)
		g.Expect(c.Repeat(t.Context(), nil)).NotTo(Succeed())
		time.Sleep(time.Second)
		g.Expect(c.Repeat(t.Context(), nil)).To(Succeed())
	})
}
