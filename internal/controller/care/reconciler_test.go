package care

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/retain"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/metrics"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/evidence"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootcache"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/watchguard"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

const period = 30 * time.Second

// rig is the reconciler on a fake seed, in a bubble whose clock moves only while the test sleeps. The seed has no token
// for the shoot, so the shoot itself is never reached.
type rig struct {
	*WithT
	*reconciler
	ctx context.Context
}

// noHistory is a history that has not been read yet.
type noHistory struct{}

func (noHistory) NoteState(string, change.State, time.Time) []v1alpha1.Change { return nil }

func run(t *testing.T, shoot *fixture.Shoot, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(fixture.Now))
		operator, err := config.DecodeOperator(nil)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		cluster := fake.NewClientBuilder().WithScheme(observe.Scheme).WithObjects(shoot.SeedWithCluster(t)...).WithStatusSubresource(&v1alpha1.ShootHealth{}).
			WithIndex(&corev1.Node{}, metav1.ObjectNameField, func(node client.Object) []string { return []string{node.GetName()} }).Build()
		shoots := &shootcache.Cache{Clusters: cluster, Seed: cluster, Period: period}
		r := &reconciler{
			Scope: &scope.Scope{
				Cache: cluster, Seed: cluster, Watches: &watchguard.Guard{Period: period}, Shoots: shoots,
				Config: operator, Resolver: config.NewResolver(operator), Clock: clock.RealClock{},
			},
			cached: seed.Collector{Seed: cluster}, observed: &metrics.Shoots{},
			evidence: evidence.NewCache(cluster, nil, cluster, shoots.Reader, period, func(string) {}),
		}
		r.history = noHistory{}
		defer r.Forget(fixture.Namespace)
		test(&rig{WithT: NewWithT(t), reconciler: r, ctx: t.Context()})
	})
}

// step reconciles, lets the background reads finish, and returns when the reconciler wants to come back.
func (r *rig) step() time.Duration {
	wait, err := r.Reconcile(r.ctx, fixture.Namespace)
	r.Expect(err).NotTo(HaveOccurred())
	synctest.Wait()
	return wait
}

// settle reconciles whenever the reconciler asks for it, until the first verdict has long been written.
func (r *rig) settle() {
	for start := time.Now(); time.Since(start) < 10*period; {
		time.Sleep(r.step())
	}
}

func (r *rig) health() *v1alpha1.ShootHealth {
	health := &v1alpha1.ShootHealth{}
	r.Expect(client.IgnoreNotFound(r.Seed.Get(r.ctx, client.ObjectKey{Namespace: fixture.Namespace, Name: v1alpha1.ShootHealthName}, health))).To(Succeed())
	return health
}

func (r *rig) controlPlane() gardencorev1beta1.ConditionStatus {
	return v1beta1helper.GetCondition(r.health().Status.Conditions, gardencorev1beta1.ShootControlPlaneHealthy).Status
}

func (r *rig) setScheduler(available corev1.ConditionStatus) {
	deployment := &appsv1.Deployment{}
	r.Expect(r.Seed.Get(r.ctx, client.ObjectKey{Namespace: fixture.Namespace, Name: "kube-scheduler"}, deployment)).To(Succeed())
	deployment.Status.Conditions[0].Status = available
	r.Expect(r.Seed.Status().Update(r.ctx, deployment)).To(Succeed())
}

func TestTheFirstVerdictWaitsForTheShootButNotForEver(t *testing.T) {
	run(t, fixture.HealthyShoot(), func(r *rig) {
		r.Expect(r.step()).To(BeNumerically("~", period/2, period/2))
		r.Expect(r.health().Status.Conditions).To(BeEmpty())
		r.settle()
		r.Expect(v1beta1helper.GetCondition(r.health().Status.Conditions, gardencorev1beta1.ShootAPIServerAvailable)).To(And(
			HaveField("Status", gardencorev1beta1.ConditionUnknown), HaveField("Message", ContainSubstring("has not issued our token"))))
	})
}

func TestAQuietShootIsEvaluatedEachPeriodAndNeverWritten(t *testing.T) {
	run(t, fixture.HealthyShoot(), func(r *rig) {
		r.settle()
		before := r.health().ResourceVersion
		for range 20 {
			wait := r.step()
			r.Expect(wait).To(BeNumerically("~", period, period/20))
			time.Sleep(wait)
		}
		r.Expect(r.health().ResourceVersion).To(Equal(before))
	})
}

func TestAThresholdEndsOnTimeWithoutAnEvent(t *testing.T) {
	run(t, fixture.HealthyShoot(), func(r *rig) {
		r.settle()
		r.setScheduler(corev1.ConditionFalse)
		began, wait := time.Now(), r.step()
		r.Expect(r.controlPlane()).To(Equal(gardencorev1beta1.ConditionProgressing))
		for r.controlPlane() == gardencorev1beta1.ConditionProgressing && time.Since(began) < time.Hour {
			time.Sleep(wait)
			wait = r.step()
		}
		r.Expect(r.controlPlane()).To(Equal(gardencorev1beta1.ConditionFalse))
		r.Expect(time.Since(began)).To(BeNumerically("~", time.Minute, time.Second))

		time.Sleep(maxRest)
		r.setScheduler(corev1.ConditionTrue)
		r.step()
		r.Expect(r.controlPlane()).To(Equal(gardencorev1beta1.ConditionTrue))
	})
}

func TestAFailureAndItsCauseAreWrittenTogether(t *testing.T) {
	run(t, fixture.HealthyShoot().WithFailingDeployment("kube-scheduler", fixture.Crashing("OOMKilled", 137)), func(r *rig) {
		r.setScheduler(corev1.ConditionTrue)
		r.settle()
		r.setScheduler(corev1.ConditionFalse)
		r.step()
		r.Expect(r.health().Status.Causes).To(ContainElement(HaveField("Reason", v1alpha1.CauseOutOfMemory)))
	})
}

func TestANewLeaderComparesPausesAtOnceOnlyIfThereIsOneToSave(t *testing.T) {
	run(t, fixture.HealthyShoot(), func(r *rig) {
		takeOver := func(requests ...string) {
			health := r.health()
			health.Spec.PauseRequests = requests
			r.Expect(r.Seed.Update(r.ctx, health)).To(Succeed())
			r.Forget(fixture.Namespace)
			r.step()
		}
		copied := func() error {
			return r.Seed.Get(r.ctx, client.ObjectKey{Namespace: fixture.Namespace, Name: retain.SecretName}, &corev1.Secret{})
		}
		r.Expect(r.Seed.Create(r.ctx, &v1alpha1.ShootHealth{
			ObjectMeta: metav1.ObjectMeta{Namespace: fixture.Namespace, Name: v1alpha1.ShootHealthName, UID: "1"},
		})).To(Succeed())
		r.settle()

		takeOver("zone outage")
		r.Expect(copied()).To(Succeed())

		takeOver()
		r.Expect(copied()).To(Succeed(), "the first evaluation makes no request")
		r.step()
		r.Expect(copied()).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
	})
}

func TestAShootThatFlapsGetsABudgetOfWritesAndSaysSo(t *testing.T) {
	const flapping, every = 30 * time.Second, 100 * time.Millisecond
	run(t, fixture.HealthyShoot(), func(r *rig) {
		r.settle()
		versions := map[string]bool{}
		for i := range flapping / every {
			r.setScheduler([]corev1.ConditionStatus{corev1.ConditionFalse, corev1.ConditionTrue}[i%2])
			r.step()
			versions[r.health().ResourceVersion] = true
			time.Sleep(every)
		}
		r.Expect(len(versions)).To(And(BeNumerically(">", writeBurst), BeNumerically("<=", writeBurst+int(flapping/writeEvery))))
		r.Expect(r.health().Status.Findings).To(ContainElement(HaveField("Reason", "TooManyChanges")))

		r.settle()
		r.Expect(r.controlPlane()).To(Equal(gardencorev1beta1.ConditionTrue))
		r.Expect(r.health().Status.Findings).NotTo(ContainElement(HaveField("Reason", "TooManyChanges")))
	})
}

func TestAHibernatedShootIsNotRead(t *testing.T) {
	run(t, fixture.HealthyShoot().WithHibernation(), func(r *rig) {
		r.settle()
		r.Expect(r.Shoots.Get(fixture.Namespace)).To(BeNil())
		r.Expect(r.health().Status.Conditions).To(HaveEach(HaveField("Reason", "ConditionNotChecked")))
	})
}

func TestAVerdictFromAnOutdatedCacheIsNotStored(t *testing.T) {
	run(t, fixture.HealthyShoot(), func(r *rig) {
		r.settle()
		outdated, err := r.cached.Collect(r.ctx, fixture.Namespace, seed.ForConditions)
		r.Expect(err).NotTo(HaveOccurred())
		r.setScheduler(corev1.ConditionFalse)
		r.step()
		r.Expect(r.store(r.ctx, outdated, outdated.Previous())).To(MatchError(apierrors.IsConflict, "IsConflict"))
		r.Expect(r.controlPlane()).To(Equal(gardencorev1beta1.ConditionProgressing))
	})
}
