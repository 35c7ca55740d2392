package noderepair

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	testingclock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// rig is the controller on a fake clock, with a fixture's objects in memory. It is the controller's view, too.
type rig struct {
	*WithT
	ctx        context.Context
	controller *reconciler
	clock      *testingclock.FakeClock
	garden     client.Reader
	// inSeed and inShoot are for the test. What the controller writes goes through intercept first.
	inSeed, inShoot client.WithWatch

	// stale, if set, is what the caches hold. Otherwise they are current.
	stale     *snapshot.Snapshot
	liveReads int
	// writes are the controller's attempts, each as "patch Node a1". A hook runs before the write, and may fail it.
	writes []string
	hooks  map[string]func() error
}

func newRig(t *testing.T, given *fixture.Shoot) *rig {
	r := &rig{WithT: NewWithT(t), ctx: t.Context(), clock: testingclock.NewFakeClock(fixture.Now), garden: given.Garden, hooks: map[string]func() error{}}
	objects := given.WithHealth(v1alpha1.ShootHealthStatus{}).SeedWithCluster(t)
	for _, object := range objects {
		switch o := object.(type) {
		case *machinev1alpha1.Machine:
			o.Finalizers = []string{"machine.sapcloud.io/machine-controller-manager"}
		case *extensionsv1alpha1.Extension:
			if o.Spec.ProviderConfig != nil {
				r.Expect(yaml.Unmarshal(o.Spec.ProviderConfig.Raw, o.Spec.ProviderConfig)).To(Succeed(), "an API server stores JSON")
			}
		}
	}
	r.inSeed = fake.NewClientBuilder().WithScheme(observe.Scheme).WithObjects(objects...).Build()
	r.inShoot = fake.NewClientBuilder().WithScheme(observe.Scheme).WithObjects(given.Inside...).Build()
	operator, err := config.DecodeOperator(nil)
	r.Expect(err).NotTo(HaveOccurred())
	r.controller = &reconciler{view: r, seed: r.intercept(r.inSeed), resolver: config.NewResolver(operator), clock: r.clock, syncPeriod: 30 * time.Second}
	return r
}

func (r *rig) intercept(cluster client.WithWatch) client.Client {
	attempt := func(verb string, object client.Object, write func() error) error {
		kind, name := reflect.TypeOf(object).Elem().Name(), object.GetName()
		if repair, ok := object.(*v1alpha1.NodeRemediation); ok {
			name = repair.Spec.NodeName
		} else if kind == "Unstructured" {
			kind = object.GetObjectKind().GroupVersionKind().Kind
		}
		what := verb + " " + kind + " " + name
		r.writes = append(r.writes, what)
		if hook := r.hooks[what]; hook != nil {
			if err := hook(); err != nil {
				return err
			}
		}
		return write()
	}
	return interceptor.NewClient(cluster, interceptor.Funcs{
		Create: func(ctx context.Context, c client.WithWatch, o client.Object, options ...client.CreateOption) error {
			return attempt("create", o, func() error { return c.Create(ctx, o, options...) })
		},
		Patch: func(ctx context.Context, c client.WithWatch, o client.Object, patch client.Patch, options ...client.PatchOption) error {
			return attempt("patch", o, func() error { return c.Patch(ctx, o, patch, options...) })
		},
		Delete: func(ctx context.Context, c client.WithWatch, o client.Object, options ...client.DeleteOption) error {
			return attempt("delete", o, func() error { return c.Delete(ctx, o, options...) })
		},
	})
}

// read keeps the Leases as live or as expired as the fixture has them, however far the clock has moved.
func (r *rig) read() *snapshot.Snapshot {
	s, err := seed.Collector{Seed: r.inSeed, Garden: r.garden}.Collect(r.ctx, fixture.Namespace, seed.ForConditions)
	r.Expect(err).NotTo(HaveOccurred())
	s.Inside = shoot.Reader{Cluster: r.inShoot, Clock: testingclock.NewFakeClock(fixture.Now)}.
		ReadAll(r.ctx, shoot.WantsOf(s, r.controller.resolver.Resolve(s)), snapshot.Part[snapshot.Healthz]{Value: snapshot.Healthz{StatusCode: 200}})
	return s
}

func (r *rig) cached(context.Context, string) (*snapshot.Snapshot, error) {
	if r.stale != nil {
		return r.stale, nil
	}
	return r.read(), nil
}

func (r *rig) outside(context.Context, string, bool) (*snapshot.Snapshot, error) {
	r.liveReads++
	return r.read(), nil
}

func (r *rig) inside(context.Context, *snapshot.Snapshot, sets.Set[string], bool) snapshot.Inside {
	return r.read().Inside
}

func (r *rig) shoot(string) (client.Client, error) { return r.intercept(r.inShoot), nil }

// report writes the ShootHealth, as the care controller would.
func (r *rig) report() {
	s := r.read()
	health := s.Health.DeepCopy()
	health.Status.Remediation = remediation.Decide(s, r.controller.resolver.Resolve(s), deadline.New(r.clock.Now())).Status
	r.Expect(r.inSeed.Update(r.ctx, health)).To(Succeed())
}

func (r *rig) reconcile() (time.Duration, error) {
	r.writes = nil
	return r.controller.Reconcile(r.ctx, fixture.Namespace)
}

func (r *rig) failure() error {
	_, err := r.reconcile()
	return err
}

// pass reports and reconciles once, and returns the controller's writes.
func (r *rig) pass() []string {
	r.THelper()
	r.report()
	r.Expect(r.reconcile()).Error().NotTo(HaveOccurred())
	return r.writes
}

// settle makes passes until one writes nothing, and returns all writes.
func (r *rig) settle() (writes []string) {
	r.THelper()
	for range 10 {
		if len(r.pass()) == 0 {
			return writes
		}
		writes = append(writes, r.writes...)
	}
	r.Expect(r.writes).To(BeEmpty(), "the controller does not come to rest")
	return writes
}

func (r *rig) repair(node string) *v1alpha1.NodeRemediation {
	r.THelper()
	repairs := slices.DeleteFunc(r.read().Repairs.Value, func(repair *v1alpha1.NodeRemediation) bool { return repair.Spec.NodeName != node })
	r.Expect(repairs).To(HaveLen(1))
	return repairs[0]
}

// course sums up the node's one repair as "Phase: step=State step=State".
func (r *rig) course(node string) string {
	r.THelper()
	repair := r.repair(node)
	words := []string{string(repair.Status.Phase) + ":"}
	for _, step := range repair.Status.Steps {
		words = append(words, fmt.Sprintf("%s=%s", step.Kind, step.State))
	}
	return strings.Join(words, " ")
}

func (r *rig) node(name string) *corev1.Node {
	node := &corev1.Node{}
	r.Expect(r.inShoot.Get(r.ctx, client.ObjectKey{Name: name}, node)).To(Succeed())
	return node
}

func (r *rig) machine() *machinev1alpha1.Machine {
	machine := &machinev1alpha1.Machine{}
	r.Expect(r.inSeed.Get(r.ctx, client.ObjectKey{Namespace: fixture.Namespace, Name: "machine-a1"}, machine)).To(Succeed())
	return machine
}

// heal gives the node a healthy one's status, and takes its taints off.
func (r *rig) heal(name string) {
	node := r.node(name)
	node.Spec.Taints = nil
	r.Expect(r.inShoot.Update(r.ctx, node)).To(Succeed())
	node.Status = fixture.Node(name, "", "", node.Status.NodeInfo.KubeletVersion).Status
	r.Expect(r.inShoot.Status().Update(r.ctx, node)).To(Succeed())
}

func (r *rig) pause() {
	health := r.read().Health.DeepCopy()
	health.Spec.PauseRequests = []string{"incident"}
	r.Expect(r.inSeed.Update(r.ctx, health)).To(Succeed())
}
