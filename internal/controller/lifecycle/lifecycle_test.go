package lifecycle

import (
	"context"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	testingclock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/history"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/garden"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootcache"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const tokenSecret = "shoot-access-shoot-care"

var log = logr.Discard()

// rig is the actuator and the access controller on a fake seed, a fake garden and a fake clock.
type rig struct {
	*WithT
	*actuator
	ctx   context.Context
	clock *testingclock.FakeClock
}

func newRig(t *testing.T, shoot *fixture.Shoot) *rig {
	cluster := func(objects fixture.Cluster) client.Client {
		return fake.NewClientBuilder().WithScheme(observe.Scheme).WithObjects(objects...).
			WithStatusSubresource(&v1alpha1.ShootHealth{}, &extensionsv1alpha1.Extension{}, &gardencorev1beta1.Shoot{}).Build()
	}
	r := &rig{WithT: NewWithT(t), ctx: t.Context(), clock: testingclock.NewFakeClock(fixture.Now)}
	operator, err := config.DecodeOperator(nil)
	r.Expect(err).NotTo(HaveOccurred())
	inSeed, inGarden := cluster(shoot.SeedWithCluster(t)), cluster(shoot.Garden)
	s := &scope.Scope{
		Cache: inSeed, Seed: inSeed, Garden: &garden.Garden{Live: inGarden}, Shoots: &shootcache.Cache{Clusters: inSeed, Seed: inSeed},
		Config: operator, Resolver: config.NewResolver(operator), Clock: r.clock,
	}
	r.actuator = &actuator{Scope: s, histories: history.New(s, "extension"), granter: &granter{Scope: s, cached: seed.Collector{Seed: inSeed, Garden: inGarden}}}
	return r
}

// get reads an object of the control-plane namespace. One that does not exist stays empty.
func get[T client.Object](r *rig, name string, into T) T {
	r.Expect(client.IgnoreNotFound(r.Seed.Get(r.ctx, client.ObjectKey{Namespace: fixture.Namespace, Name: name}, into))).To(Succeed())
	return into
}

func (r *rig) extension() *extensionsv1alpha1.Extension {
	return get(r, v1alpha1.ExtensionType, &extensionsv1alpha1.Extension{})
}

func (r *rig) rights() *resourcesv1alpha1.ManagedResource {
	return get(r, snapshot.AccessResourceName, &resourcesv1alpha1.ManagedResource{})
}

func (r *rig) health() *v1alpha1.ShootHealth {
	return get(r, v1alpha1.ShootHealthName, &v1alpha1.ShootHealth{})
}

func (r *rig) onShoot() []gardencorev1beta1.Condition {
	shoot := &gardencorev1beta1.Shoot{}
	r.Expect(r.Garden.Live.Get(r.ctx, client.ObjectKey{Namespace: "garden-demo", Name: "web"}, shoot)).To(Succeed())
	return shoot.Status.Conditions
}

func (r *rig) expectNothingOfOursInTheSeed() {
	r.Expect([]string{r.rights().Name, r.health().Name, get(r, tokenSecret, &corev1.Secret{}).Name}).To(HaveEach(BeEmpty()))
}

// judged returns a shoot with a failure in ShootHealth and on the Extension, and a condition of ours on the Shoot.
func judged() *fixture.Shoot {
	failure := fixture.Condition("ControlPlaneHealthy", "False", "EtcdUnhealthy", time.Hour)
	return fixture.HealthyShoot().WithPrevious(failure).With(
		fixture.Edit(v1alpha1.ExtensionType, func(e *extensionsv1alpha1.Extension) { e.Status.Conditions = []gardencorev1beta1.Condition{failure} }),
		fixture.Edit("web", func(s *gardencorev1beta1.Shoot) {
			s.Status.Conditions = []gardencorev1beta1.Condition{failure, fixture.Condition(v1alpha1.NodeRemediationHealthy, "True", "NoRepairNeeded", time.Hour)}
		}))
}

func TestRightsAreWrittenOnlyWhenTheyChange(t *testing.T) {
	r := newRig(t, fixture.HealthyShoot())
	r.Expect(r.Reconcile(r.ctx, log, r.extension())).To(Succeed())
	first := r.rights()
	r.Expect(first.Spec.SecretRefs).To(HaveLen(1))
	r.Expect(get(r, tokenSecret, &corev1.Secret{}).Labels).To(HaveKeyWithValue(resourcesv1alpha1.ResourceManagerPurpose, resourcesv1alpha1.LabelPurposeTokenRequest))

	r.Expect(r.granter.Reconcile(r.ctx, fixture.Namespace)).To(BeZero())
	r.Expect(r.rights()).To(Equal(first))

	extension := r.extension()
	extension.Spec.ProviderConfig = &runtime.RawExtension{Raw: []byte(`{"remediation": {"mode": "Disabled"}}`)}
	r.Expect(r.Seed.Update(r.ctx, extension)).To(Succeed())
	r.Expect(r.granter.Reconcile(r.ctx, fixture.Namespace)).To(BeZero())
	r.Expect(r.rights().Spec.SecretRefs).NotTo(Equal(first.Spec.SecretRefs))
}

func TestALostTokenIsAskedForAgainAfterOnePeriod(t *testing.T) {
	r := newRig(t, fixture.HealthyShoot())
	r.Expect(r.Reconcile(r.ctx, log, r.extension())).To(Succeed())
	r.Expect(r.Seed.Delete(r.ctx, get(r, tokenSecret, &corev1.Secret{}))).To(Succeed())
	r.Expect(r.Shoots.Ensure(fixture.Namespace).Connection(r.ctx)).Error().To(MatchError(shootcache.NoAccess, "NoAccess"))
	defer r.Shoots.Drop(fixture.Namespace)

	r.Expect(r.granter.Reconcile(r.ctx, fixture.Namespace)).To(Equal(30 * time.Second))
	r.clock.Step(29 * time.Second)
	r.Expect(r.granter.Reconcile(r.ctx, fixture.Namespace)).To(Equal(time.Second))
	r.Expect(get(r, tokenSecret, &corev1.Secret{}).Name).To(BeEmpty())
	r.clock.Step(time.Second)
	r.Expect(r.granter.Reconcile(r.ctx, fixture.Namespace)).To(Equal(30 * time.Second))
	r.Expect(get(r, tokenSecret, &corev1.Secret{}).Name).To(Equal(tokenSecret))
}

func TestDeletionLeavesOnlyGardenletsConditions(t *testing.T) {
	for name, remove := range map[string]func(*actuator, context.Context, logr.Logger, *extensionsv1alpha1.Extension) error{
		"as usual": (*actuator).Delete, "by force": (*actuator).ForceDelete,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, judged())
			r.Expect(r.Reconcile(r.ctx, log, r.extension())).To(Succeed())
			r.Expect(remove(r.actuator, r.ctx, log, r.extension())).To(Succeed())
			r.expectNothingOfOursInTheSeed()
			r.Expect(r.onShoot()).To(ConsistOf(HaveField("Type", gardencorev1beta1.ShootControlPlaneHealthy)))
		})
	}
}

func TestAMigrationCarriesTheVerdictAndThePauses(t *testing.T) {
	from := newRig(t, judged().With(fixture.Edit(v1alpha1.ShootHealthName, func(h *v1alpha1.ShootHealth) { h.Spec.PauseRequests = []string{"incident"} })))
	from.Expect(from.Reconcile(from.ctx, log, from.extension())).To(Succeed())
	before := from.health()
	// The second attempt finds no ShootHealth, and must not save that.
	for range 2 {
		from.Expect(from.Migrate(from.ctx, log, from.extension())).To(Succeed())
	}
	from.expectNothingOfOursInTheSeed()
	from.Expect(from.onShoot()).To(HaveLen(2))

	to := newRig(t, withState(from.extension().Status.State.Raw))
	to.Expect(to.Restore(to.ctx, log, to.extension())).To(Succeed())
	to.Expect(to.health()).To(And(HaveField("Spec", before.Spec), HaveField("Status.Conditions", before.Status.Conditions)))
	to.Expect(to.extension().Status.State).To(BeNil())
	to.Expect(to.rights().Name).NotTo(BeEmpty())
}

func withState(raw []byte) *fixture.Shoot {
	return fixture.HealthyShoot().With(fixture.Edit(v1alpha1.ExtensionType, func(e *extensionsv1alpha1.Extension) { e.Status.State = &runtime.RawExtension{Raw: raw} }))
}

func TestAStateOfAnotherVersionIsRefusedAndKept(t *testing.T) {
	r := newRig(t, withState([]byte(`{"apiVersion": "care.extensions.gardener.cloud/v9", "kind": "CareState"}`)))
	r.Expect(r.Restore(r.ctx, log, r.extension())).To(MatchError(ContainSubstring("cannot read")))
	r.Expect(r.extension().Status.State).NotTo(BeNil())
	r.expectNothingOfOursInTheSeed()
}

func TestASelfHostedShootGetsNothingAndLosesAnOldVerdict(t *testing.T) {
	r := newRig(t, judged().WithShoot(func(s *gardencorev1beta1.Shoot) {
		s.Spec.Provider.Workers[0].ControlPlane = &gardencorev1beta1.WorkerControlPlane{}
	}))
	for range 2 {
		r.Expect(r.Reconcile(r.ctx, log, r.extension())).To(Succeed())
		r.expectNothingOfOursInTheSeed()
	}
	r.Expect(r.extension().Status.Conditions).To(BeEmpty())
	r.Expect(r.onShoot()).To(HaveLen(1))
}
