package scope

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	appsv1client "k8s.io/client-go/kubernetes/typed/apps/v1"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/watchguard"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

const period = 30 * time.Second

// fakeReconciler answers with what it is given.
type fakeReconciler struct {
	during            func()
	after             time.Duration
	err               error
	called, forgotten bool
}

func (r *fakeReconciler) Forget(string) { r.forgotten = true }

func (r *fakeReconciler) Reconcile(context.Context, string) (time.Duration, error) {
	if r.called = true; r.during != nil {
		r.during()
	}
	return r.after, r.err
}

// inCare returns a scope with one shoot in our care, and that shoot's Extension.
func inCare(t *testing.T, changes ...fixture.Change) (*Scope, *extensionsv1alpha1.Extension) {
	cluster := fixture.HealthyShoot().With(changes...).SeedWithCluster(t)
	extension := cluster[slices.IndexFunc(cluster, func(o client.Object) bool {
		e, ok := o.(*extensionsv1alpha1.Extension)
		return ok && e.Spec.Type == v1alpha1.ExtensionType
	})].(*extensionsv1alpha1.Extension)
	extension.Finalizers = []string{Finalizer}
	operator, err := config.DecodeOperator([]byte("syncPeriod: " + period.String()))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return &Scope{Cache: cluster, Watches: &watchguard.Guard{Period: period}, Config: operator}, extension
}

func TestOnlyAShootInOurCareIsWorkedOn(t *testing.T) {
	operation := func(name string) func(*extensionsv1alpha1.Extension) {
		return func(e *extensionsv1alpha1.Extension) {
			e.Annotations = map[string]string{v1beta1constants.GardenerOperation: name}
		}
	}
	for name, leave := range map[string]func(*extensionsv1alpha1.Extension){
		"no finalizer":      func(e *extensionsv1alpha1.Extension) { e.Finalizers = nil },
		"another type":      func(e *extensionsv1alpha1.Extension) { e.Spec.Type = "dns" },
		"deleted":           func(e *extensionsv1alpha1.Extension) { e.DeletionTimestamp = new(metav1.Now()) },
		"to be migrated":    operation(v1beta1constants.GardenerOperationMigrate),
		"to be restored":    operation(v1beta1constants.GardenerOperationRestore),
		"waiting for state": operation(v1beta1constants.GardenerOperationWaitForState),
		"migrated": func(e *extensionsv1alpha1.Extension) {
			e.Status.LastOperation = &gardencorev1beta1.LastOperation{Type: gardencorev1beta1.LastOperationTypeMigrate}
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			s, extension := inCare(t)
			first := &fakeReconciler{after: time.Minute, during: func() {
				leave(extension)
				g.Expect(s.Quiet(t.Context(), fixture.Namespace)).To(BeFalse(), "while a reconciliation is under way")
			}}
			g.Expect(s.gated(first)(t.Context(), Request(fixture.Namespace))).To(HaveField("RequeueAfter", time.Minute))
			g.Expect(s.gate.namespaces()).To(ConsistOf(fixture.Namespace))
			g.Expect(s.Quiet(t.Context(), fixture.Namespace)).To(BeTrue())

			second := &fakeReconciler{}
			g.Expect(s.gated(second)(t.Context(), Request(fixture.Namespace))).To(BeZero())
			g.Expect(second).To(Equal(&fakeReconciler{forgotten: true}))
			g.Expect(s.gate.namespaces()).To(BeEmpty())
		})
	}
}

func TestASelfHostedShootIsLeftAlone(t *testing.T) {
	s, _ := inCare(t, func(s *fixture.Shoot) {
		s.InCluster.Spec.Provider.Workers[0].ControlPlane = &gardencorev1beta1.WorkerControlPlane{}
	})
	g, r := NewWithT(t), &fakeReconciler{}
	g.Expect(s.gated(r)(t.Context(), Request(fixture.Namespace))).To(BeZero())
	g.Expect(r.called).To(BeFalse())
}

func TestAConflictHidesNoOtherError(t *testing.T) {
	var (
		conflict = fmt.Errorf("writing: %w", apierrors.NewConflict(schema.GroupResource{}, "a", io.EOF))
		exists   = apierrors.NewAlreadyExists(schema.GroupResource{}, "b")
		other    = apierrors.NewForbidden(schema.GroupResource{}, "c", io.EOF)
	)
	for name, c := range map[string]struct {
		err    error
		logged bool
	}{
		"a conflict":            {conflict, false},
		"only conflicts":        {errors.Join(conflict, exists), false},
		"another error":         {other, true},
		"one after a conflict":  {errors.Join(conflict, other), true},
		"one before a conflict": {errors.Join(io.EOF, conflict), true},
		"one deep inside":       {errors.Join(exists, fmt.Errorf("node a: %w", errors.Join(conflict, other))), true},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			s, _ := inCare(t)
			result, err := s.gated(&fakeReconciler{err: c.err})(t.Context(), Request(fixture.Namespace))
			if c.logged {
				g.Expect(err).To(BeIdenticalTo(c.err))
			} else {
				g.Expect(result.RequeueAfter, err).To(BeNumerically("~", 375*time.Millisecond, 125*time.Millisecond))
			}
		})
	}
}

func TestAControllerPollsWhileAWatchIsStale(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, server := NewWithT(t), &fixture.APIServer{}
		s, _ := inCare(t)
		apps, err := appsv1client.NewForConfig(&rest.Config{Host: "http://seed.invalid", Transport: server, QPS: -1})
		g.Expect(err).NotTo(HaveOccurred())
		deployments := &toolscache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
				return apps.Deployments("").List(ctx, o)
			},
			WatchFuncWithContext: apps.Deployments("").Watch,
		}
		go s.Watches.Informers(toolscache.NewSharedIndexInformer)(deployments, &appsv1.Deployment{}, 0, nil).RunWithContext(t.Context())
		waitsForAChange := s.gated(&fakeReconciler{})

		time.Sleep(10 * period)
		g.Expect(waitsForAChange(t.Context(), Request(fixture.Namespace))).To(BeZero())
		server.Set(fixture.SilentWatches, "")
		time.Sleep(4 * period)
		g.Expect(waitsForAChange(t.Context(), Request(fixture.Namespace))).To(HaveField("RequeueAfter", And(BeNumerically(">", 0), BeNumerically("<", period))))
	})
}

func TestNoRetryWaitsForAPeriod(t *testing.T) {
	s, _ := inCare(t)
	retries := s.Retries()
	for range 100 {
		NewWithT(t).Expect(retries.When(Request(fixture.Namespace))).To(BeNumerically("<", period))
	}
}

func TestAnObjectWakesItsShoot(t *testing.T) {
	for _, object := range []client.Object{
		&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: fixture.Namespace}},
		&extensionsv1alpha1.Cluster{ObjectMeta: metav1.ObjectMeta{Name: fixture.Namespace}},
		&extensionsv1alpha1.BackupEntry{ObjectMeta: metav1.ObjectMeta{Name: fixture.Namespace + "--1234"}},
		&gardencorev1beta1.Shoot{ObjectMeta: metav1.ObjectMeta{Namespace: "garden-demo"}, Status: gardencorev1beta1.ShootStatus{TechnicalID: fixture.Namespace}},
	} {
		g, newer := NewWithT(t), object.DeepCopyObject().(client.Object)
		g.Expect(ItsShoot(t.Context(), object)).To(ConsistOf(Request(fixture.Namespace)))
		newer.SetResourceVersion("2")
		g.Expect(Changed.Update(event.UpdateEvent{ObjectOld: object, ObjectNew: newer})).To(BeFalse())
		newer.SetGeneration(2)
		g.Expect(Changed.Update(event.UpdateEvent{ObjectOld: object, ObjectNew: newer})).To(BeTrue())
	}
}
