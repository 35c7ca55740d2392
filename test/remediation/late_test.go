package remediation_test

import (
	"context"
	"net/http"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// gardenlet writes the Cluster and then the Extension, but the operator's two watches keep no order between them.
func TestAnExtensionIsSeenBeforeItsCluster(t *testing.T) {
	s := (&stage{}).in(t)
	addShoot := func(options landscape.ShootOptions) *landscape.Shoot {
		options.Workerless = true
		shoot, err := land.AddShoot(s.ctx, options)
		s.Expect(err).NotTo(HaveOccurred())
		t.Cleanup(shoot.Stop)
		return shoot
	}
	reconciled := func(shoot *landscape.Shoot) (bool, error) {
		extension, err := shoot.Extension(s.ctx)
		last := extension.Status.LastOperation
		return extension.Annotations["gardener.cloud/operation"] == "" && last != nil && last.State == gardencorev1beta1.LastOperationStateSucceeded, err
	}
	// isSeen makes a request of the shoot's Extension, and waits until the operator has begun to handle that event. Gardener's
	// library reads the namespace just before it looks for the Cluster.
	isSeen := func(shoot *landscape.Shoot, request func(context.Context) error) {
		t.Helper()
		answered := func(r httpfault.Request) bool { return r.Status == http.StatusOK }
		lookups := func() int {
			return len(seed.Requests(httpfault.Reads("/namespaces/" + shoot.Namespace + "$").And(answered)))
		}
		before := lookups()
		s.Expect(request(s.ctx)).To(Succeed())
		s.Eventually(lookups).Should(BeNumerically(">", before))
	}
	reconcile := func(shoot *landscape.Shoot) func(context.Context) error {
		return func(ctx context.Context) error { return shoot.RequestOperation(ctx, "reconcile") }
	}
	waitsForCluster := func(shoot *landscape.Shoot, silence *httpfault.Fault) {
		t.Helper()
		s.Expect(reconciled(shoot)).To(BeFalse(), shoot.Name)
		silence.Release()
		s.Eventually(reconciled).WithArguments(shoot).Should(BeTrue(), shoot.Name)
	}

	// This Cluster is written first. So once the operator has seen the new shoot's, it has also seen that this one has failed.
	failed := addShoot(landscape.ShootOptions{Name: "failed", Customize: func(obj client.Object) {
		if shoot, ok := obj.(*gardencorev1beta1.Shoot); ok {
			shoot.Status.LastOperation.State = gardencorev1beta1.LastOperationStateFailed
		}
	}})
	// The Extensions' events are handled one by one. So once a later one is seen, the operator is done with the one under test.
	later := addShoot(landscape.ShootOptions{Name: "later", ShareWith: failed, NoExtension: true})

	silence := seed.Silence(httpfault.Watches("/clusters$"))
	defer silence.Release()
	created := addShoot(landscape.ShootOptions{Name: "new", ShareWith: failed, NoExtension: true})
	isSeen(created, created.CreateExtension)
	isSeen(later, later.CreateExtension)
	waitsForCluster(created, silence)

	silence = seed.Silence(httpfault.Watches("/clusters$"))
	defer silence.Release()
	s.Expect(failed.Update(s.ctx, func(shoot *gardencorev1beta1.Shoot) {
		shoot.Status.LastOperation.State = gardencorev1beta1.LastOperationStateProcessing
	})).To(Succeed())
	isSeen(failed, reconcile(failed))
	isSeen(created, reconcile(created))
	waitsForCluster(failed, silence)
}
