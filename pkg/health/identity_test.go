package health_test

import (
	"errors"
	"fmt"
	"testing"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

func TestTheVerdictSaysWhoseItIs(t *testing.T) {
	g, m := NewWithT(t), newMutable(t)
	m.Shoot.Labels = map[string]string{"tier": "gold", v1beta1constants.ShootStatus: "healthy"}
	m.Shoot.CreationTimestamp.Time = fixture.Now.AddDate(-1, 0, 0)
	gold := &v1alpha1.ShootIdentity{UID: "ours", Created: new(m.Shoot.CreationTimestamp), Labels: map[string]string{"tier": "gold"}}
	status := m.judge(0).Status
	g.Expect(status.Shoot).To(Equal(gold))
	g.Expect(health.Stale(status, fixture.Now).Shoot).To(Equal(gold))
	g.Expect(summary.ForOwner(status).Shoot).To(BeNil())

	m.Garden.Shoot, m.Garden.Err, m.Shoot.Labels = nil, errors.New("down"), map[string]string{"tier": "of the Cluster"}
	g.Expect(m.judge(0).Status.Shoot).To(Equal(gold), "without the garden")
	m.Health.Status.Shoot = nil
	g.Expect(m.judge(0).Status.Shoot.Labels).To(Equal(m.Shoot.Labels), "without the garden and an earlier verdict")

	m.Garden.Shoot = m.Shoot
	for i := range 150 {
		m.Shoot.Labels[fmt.Sprintf("label-%03d", i)] = ""
	}
	g.Expect(m.judge(0).Status.Shoot.Labels).To(And(HaveLen(100), HaveKey("label-099")))
}
