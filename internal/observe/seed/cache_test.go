package seed

import (
	"context"
	"fmt"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
)

func TestAnInformerTrimsEachPageBeforeItAsksForTheNext(t *testing.T) {
	const total = 2*observe.PageSize + 1
	g := NewWithT(t)
	var (
		previous  *appsv1.DeploymentList
		pages     int
		heldWhole bool
		unpaged   bool
		expired   bool
	)
	informer := NewInformer(&toolscache.ListWatch{
		ListWithContextFunc: func(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
			pages++
			unpaged = unpaged || options.ResourceVersion == "0" || options.Limit == 0
			if options.Continue != "" && !expired {
				expired = true
				return nil, apierrors.NewResourceExpired("etcd has been compacted since the first page")
			}
			heldWhole = heldWhole || previous != nil && previous.Items[0].Spec.Paused
			first, _ := strconv.Atoi(options.Continue)
			end := min(first+int(options.Limit), total)
			previous = &appsv1.DeploymentList{ListMeta: metav1.ListMeta{ResourceVersion: "7"}}
			for i := first; i < end; i++ {
				previous.Items = append(previous.Items, appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(i)}, Spec: appsv1.DeploymentSpec{Paused: true}})
			}
			if end < total {
				previous.Continue = fmt.Sprint(end)
			}
			return previous, nil
		},
		WatchFuncWithContext: func(_ context.Context, options metav1.ListOptions) (watch.Interface, error) {
			if options.SendInitialEvents != nil {
				return nil, fmt.Errorf("this server cannot stream %d objects", total)
			}
			return watch.NewFake(), nil
		},
	}, &appsv1.Deployment{}, 0, toolscache.Indexers{})
	go informer.RunWithContext(t.Context())

	g.Eventually(informer.HasSynced, "1m").Should(BeTrue())
	g.Expect(informer.GetStore().List()).To(HaveLen(total))
	g.Eventually(informer.LastSyncResourceVersion, "1m").Should(Equal("7"))
	g.Expect(pages).To(Equal(2+3), "two requests until the list expires, and then all three pages")
	g.Expect(heldWhole).To(BeFalse())
	g.Expect(unpaged).To(BeFalse(), "a server would send all objects at once")
}
