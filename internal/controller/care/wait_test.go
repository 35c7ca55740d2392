package care

import (
	"context"
	"errors"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
)

var errDown = errors.New("the seed is down")

// breakWatches makes the Deployments and the Clusters stale for good. As in the operator, Clusters are then read from live.
func (r *rig) breakWatches(live client.Reader) {
	r.cached.Seed = r.Watches.Reader(r.Cache, live, &extensionsv1alpha1.Cluster{})
	for object, list := range map[runtime.Object]runtime.Object{
		&appsv1.Deployment{}: &appsv1.DeploymentList{}, &extensionsv1alpha1.Cluster{}: &extensionsv1alpha1.ClusterList{},
	} {
		informer := r.Watches.Informers(toolscache.NewSharedIndexInformer)(&toolscache.ListWatch{
			ListWithContextFunc:  func(context.Context, metav1.ListOptions) (runtime.Object, error) { return list, nil },
			WatchFuncWithContext: func(context.Context, metav1.ListOptions) (watch.Interface, error) { return nil, errDown },
		}, object, 0, nil)
		go informer.RunWithContext(r.ctx)
	}
	time.Sleep(4 * period)
	r.Expect(r.Watches.Stale()).To(HaveOccurred())
}

func TestAStaleKindIsReportedOnceItsWatchHasHadTimeToResume(t *testing.T) {
	run(t, fixture.HealthyShoot(), func(r *rig) {
		r.settle()
		r.breakWatches(r.Seed)
		r.Expect(r.step()).To(Equal(r.Watches.ResumesWithin()))
		time.Sleep(r.Watches.ResumesWithin() - time.Second)
		r.Expect(r.step()).To(Equal(time.Second))
		r.Expect(r.controlPlane()).To(Equal(gardencorev1beta1.ConditionTrue))

		time.Sleep(time.Second)
		r.step()
		r.Expect(r.controlPlane()).To(Equal(gardencorev1beta1.ConditionUnknown))
	})
}

func TestASeedThatFailsNowAndThenDoesNotKeepAnOldVerdict(t *testing.T) {
	run(t, fixture.HealthyShoot(), func(r *rig) {
		r.settle()
		var outage error
		r.breakWatches(observe.Router(func(runtime.Object) (client.Reader, error) { return r.Seed, outage }))
		r.step()

		outage = errDown
		time.Sleep(r.Watches.ResumesWithin())
		r.Expect(r.Reconcile(r.ctx, fixture.Namespace)).Error().To(MatchError(errDown))

		outage = nil
		r.step()
		r.Expect(r.controlPlane()).To(Equal(gardencorev1beta1.ConditionUnknown))
	})
}
