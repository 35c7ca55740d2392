//go:build kubelet

package kubelet_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	"golang.org/x/sys/unix"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/components"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// TestHealthy has the default thresholds.
func TestHealthy(t *testing.T) {
	startCare(t, true)

	t.Run("rolling-update", func(t *testing.T) {
		t.Parallel()
		s := begin(t)
		defer s.save("during")
		roll := func() {
			s.rollAsGardener(func(spec *appsv1.DeploymentSpec) {
				spec.MinReadySeconds, spec.Template.Spec.TerminationGracePeriodSeconds = components.APIServerMinReadySeconds, new(int64(30))
				setFlags(&spec.Template.Spec, "--shutdown-delay-duration=15s", "--shutdown-watch-termination-grace-period=10s")
			})
			s.Eventually(func() ([]corev1.Pod, error) { return s.podsOf(s.ctx, apiServer) }).
				Should(ConsistOf(HaveField("Spec.TerminationGracePeriodSeconds", HaveValue(BeEquivalentTo(30)))))
		}
		s.expectNothingFalseDuring(roll)
		// As for gardenlet, a Deployment is unhealthy until its controller has seen the change.
		for _, v := range s.history() {
			s.Expect(v.text).To(Or(BeEmpty(), ContainSubstring("its controller has not caught up")))
			s.Expect(v.names).To(Or(BeEmpty(), ConsistOf("DeploymentUnhealthy "+apiServer)))
		}
	})

	t.Run("failing-rollout-is-a-risk", func(t *testing.T) {
		t.Parallel()
		s := begin(t)
		defer s.save("during")
		risks := func() ([]v1alpha1.Risk, error) {
			health, err := s.Health(s.ctx)
			return health.Status.Risks, err
		}
		s.expectNothingFalseDuring(func() {
			s.rollAsGardener(func(spec *appsv1.DeploymentSpec) {
				// Gardener leaves the default of 10 minutes.
				spec.ProgressDeadlineSeconds = nil
				setFlags(&spec.Template.Spec, "--max-requests-inflight=many")
			})
			var risk v1alpha1.Risk
			s.Eventually(risks).Should(ContainElement(HaveField("Cause.Reason", reason.ConfigurationRejected), &risk))
			s.Expect(risk.Message).To(MatchRegexp("differ from the old ones: flags (added|changed): --max-requests-inflight"))
			for restarts := s.restarts(apiServer); s.restarts(apiServer) < restarts+2; time.Sleep(200 * time.Millisecond) {
				s.Expect(risks()).To(ConsistOf(risk))
			}
			s.patch(apiServer, func(w workload) {
				removeFlag(&w.Object.(*appsv1.Deployment).Spec.Template.Spec, "--max-requests-inflight")
			})
			s.Eventually(risks).Should(BeEmpty())
		})
	})

	for _, name := range []string{etcdMain, apiServer, controllerManager} {
		t.Run("restart-of-"+name, func(t *testing.T) {
			t.Parallel()
			s := begin(t)
			defer s.save("during")
			killAfter := func(run time.Duration) {
				s.expectNothingFalseDuring(func() {
					time.Sleep(run)
					before := s.restarts(name)
					s.Expect(unix.Kill(s.processOf(name), unix.SIGKILL)).To(Succeed())
					s.Eventually(func() int32 { return s.restarts(name) }).Should(BeNumerically(">", before))
				})
			}
			// The Pods that the faults have left behind have crashed only minutes ago.
			for _, used := range lo.Uniq([]string{name, controllerManager}) {
				s.expectNothingFalseDuring(func() { s.deletePods(used) })
			}
			killAfter(15 * time.Second)
			s.expectNoRootCause()
			// A second exit may be named, but must not be taken for a loop that goes on.
			killAfter(time.Minute)
			s.expectNoRootCause(reason.CrashLoop)
		})
	}
}

// expectNoRootCause always allows the findings themselves, and BackingOff, which only says that an outage is over.
func (s *scene) expectNoRootCause(but ...string) {
	for _, v := range s.history() {
		for _, name := range v.names {
			row := reason.Of(strings.Fields(name)[0])
			s.Expect(row.FromEvidence() && row.Name != reason.BackingOff && !slices.Contains(but, row.Name)).To(BeFalse(), "a root cause was named at %s", v)
		}
	}
}

// expectNothingFalseDuring watches the Shoot from before the change until all is healthy again.
func (s *scene) expectNothingFalseDuring(change func()) {
	watch, err := land.Garden.Client.Watch(s.ctx, &gardencorev1beta1.ShootList{},
		client.InNamespace(landscape.ProjectNamespace), client.MatchingFields{"metadata.name": s.Name})
	s.Expect(err).NotTo(HaveOccurred())
	defer watch.Stop()
	seen := make(chan []gardencorev1beta1.Condition, 1)
	go func() {
		var conditions []gardencorev1beta1.Condition
		for event := range watch.ResultChan() {
			if shoot, ok := event.Object.(*gardencorev1beta1.Shoot); ok {
				conditions = append(conditions, shoot.Status.Conditions...)
			}
		}
		seen <- conditions
	}()
	change()
	s.expectHealthy()
	watch.Stop()
	s.Expect(<-seen).To(HaveEach(HaveField("Status", Not(Equal(gardencorev1beta1.ConditionFalse)))))
}
