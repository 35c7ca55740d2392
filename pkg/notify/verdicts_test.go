package notify_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// A spell is a number of seconds for which the health checks see the same shoot.
type spell struct {
	seconds int
	shoot   *fixture.Shoot
}

func shifted(status v1alpha1.ShootHealthStatus, by time.Duration) v1alpha1.ShootHealthStatus {
	status = *status.DeepCopy()
	shift := func(at *metav1.Time) { at.Time = at.Add(by) }
	for i := range status.Conditions {
		shift(&status.Conditions[i].LastTransitionTime)
	}
	for _, c := range status.Causes {
		shift(c.Since)
	}
	for i := range status.Pardons {
		shift(&status.Pardons[i].Since)
	}
	return status
}

// judge has the real health checks give a verdict every five seconds. A fixture's clock stands still, so the status grows older instead.
func (w *world) judge(t *testing.T, spells []spell) {
	const step = 5 * time.Second
	var status v1alpha1.ShootHealthStatus
	for _, s := range spells {
		seen, settings := s.shoot.Read(t)
		w.Shoot.Status = *seen.Shoot.Status.DeepCopy()
		w.Shoot.Status.LastOperation.LastUpdateTime = metav1.NewTime(w.Now)
		for range time.Duration(s.seconds) * time.Second / step {
			seen.Health = &v1alpha1.ShootHealth{Status: shifted(status, -step)}
			status = health.Evaluate(seen, settings, testingclock.NewFakeClock(fixture.Now)).Status
			w.Health.Status = shifted(status, w.Now.Sub(fixture.Now))
			w.observe()
			w.Now = w.Now.Add(step)
		}
	}
}

func TestWhatAPagerHearsOfRealVerdicts(t *testing.T) {
	healthy, refused := fixture.HealthyShoot, errors.New("refused")
	down := func(s *snapshot.Snapshot) {
		s.Inside.Healthz.Value.StatusCode, s.Inside.Nodes.Err, s.Inside.Leases.Err = 500, refused, refused
	}
	unseen := func(s *snapshot.Snapshot) {
		s.Inside.Healthz.Err, s.Inside.Nodes.Err, s.Inside.Leases.Err = refused, refused, refused
	}
	waking := func(state gardencorev1beta1.LastOperationState) *fixture.Shoot {
		return healthy().WithShoot(func(s *gardencorev1beta1.Shoot) { s.Status.IsHibernated = true }).WithOperation("Reconcile", state, time.Hour)
	}
	report := func(status gardencorev1beta1.ConditionStatus, codes ...gardencorev1beta1.ErrorCode) *fixture.Shoot {
		return healthy().WithWorkerReport("EveryNodeReady", status, codes...)
	}
	const patient = "conditions: {thresholds: {APIServerAvailable: 3m}}"

	for name, c := range map[string]struct {
		spells []spell
		want   []string
	}{
		"what cannot be read waits for the API's threshold": {
			[]spell{{10, healthy()}, {300, healthy().WithOperatorConfig(patient).WithSnapshot(down)}, {10, healthy()}},
			[]string{"195 Failed critical HealthzRequestError", "310 Recovered critical HealthzRequestError"},
		},
		"an API that cannot be seen is not back": {
			[]spell{{10, healthy()}, {200, healthy().WithSnapshot(down)}, {200, healthy().WithSnapshot(unseen)}, {100, healthy().WithSnapshot(down)}},
			[]string{"75 Failed critical HealthzRequestError"},
		},
		"a rollout keeps no page open after the API's return": {
			[]spell{{10, healthy()}, {400, report("False").WithSnapshot(func(s *snapshot.Snapshot) { s.Inside.Healthz.Value.StatusCode = 500 })}, {200, report("Progressing")}},
			[]string{"75 Failed critical HealthzRequestError", "470 Recovered critical HealthzRequestError"},
		},
		"a failure that stops being the owner's": {
			[]spell{{100, report("False", gardencorev1beta1.ErrorInfraQuotaExceeded)}, {100, report("False")}},
			[]string{"0 Failed warning WorkerUnhealthyReport", "160 Recovered warning WorkerUnhealthyReport", "160 Failed warning WorkerUnhealthyReport"},
		},
		"a creation":  {spells: []spell{{300, healthy().WithOperation("Create", "Processing", time.Second).WithSnapshot(unseen)}}},
		"a migration": {spells: []spell{{300, healthy().WithOperation("Restore", "Processing", time.Second).WithSnapshot(down)}}},
		"a migration that is stuck": {
			[]spell{{1900, healthy().WithOperation("Restore", "Processing", time.Second).WithSnapshot(down)}}, []string{"1800 Failed critical HealthzRequestError"},
		},
		"a wake-up that keeps running into errors": {
			[]spell{{1000, waking("Error")}, {5, healthy()}}, []string{"900 Failed warning WakeUpFailed", "1000 Recovered warning WakeUpFailed"},
		},
		"a wake-up that leaves the API server down": {
			[]spell{{100, waking("Failed").WithUnavailable("kube-apiserver")}}, []string{"20 Failed critical DeploymentUnhealthy"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(NewWithT(t))
			w.configure(v1alpha1.Notification{Name: "ops", Type: v1alpha1.ChannelAlertmanager})
			w.judge(t, c.spells)
			w.Expect(strings.Join(told(w.ledger.Pending("ops")), "\n")).To(Equal(strings.Join(c.want, "\n")))
		})
	}
}
