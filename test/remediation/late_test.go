package remediation_test

import (
	"net/http"
	"testing"
	"time"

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
	// waitsForCluster makes the request while the Clusters' watch is silent, and then ends the silence.
	waitsForCluster := func(shoot *landscape.Shoot, silence *httpfault.Fault, request func() error) {
		t.Helper()
		// Gardener's library reads the namespace just before it looks for the Cluster.
		lookups := func() int {
			return len(seed.Requests(httpfault.Reads("/namespaces/" + shoot.Namespace + "$").And(func(r httpfault.Request) bool { return r.Status == http.StatusOK })))
		}
		before := lookups()
		s.Expect(request()).To(Succeed())
		s.Eventually(lookups).Should(BeNumerically(">", before))
		s.Consistently(reconciled).WithArguments(shoot).WithTimeout(300*time.Millisecond).Should(BeFalse(), shoot.Name)
		silence.Release()
		s.Eventually(reconciled).WithArguments(shoot).Should(BeTrue(), shoot.Name)
	}

	// This Cluster is written first. So once the operator has seen the new shoot's, it has also seen that this one has failed.
	failed := addShoot(landscape.ShootOptions{Name: "failed", Customize: func(obj client.Object) {
		if shoot, ok := obj.(*gardencorev1beta1.Shoot); ok {
			shoot.Status.LastOperation.State = gardencorev1beta1.LastOperationStateFailed
		}
	}})

	silence := seed.Silence(httpfault.Watches("/clusters$"))
	defer silence.Release()
	created := addShoot(landscape.ShootOptions{Name: "new", ShareWith: failed, NoExtension: true})
	waitsForCluster(created, silence, func() error { return created.CreateExtension(s.ctx) })

	silence = seed.Silence(httpfault.Watches("/clusters$"))
	defer silence.Release()
	s.Expect(failed.Update(s.ctx, func(shoot *gardencorev1beta1.Shoot) {
		shoot.Status.LastOperation.State = gardencorev1beta1.LastOperationStateProcessing
	})).To(Succeed())
	waitsForCluster(failed, silence, func() error { return failed.RequestOperation(s.ctx, "reconcile") })
}
