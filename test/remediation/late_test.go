package remediation_test

import (
	"net/http"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// gardenlet writes the Cluster and then the Extension, but the operator's two watches keep no order between them.
func TestAnExtensionIsSeenBeforeItsCluster(t *testing.T) {
	s := (&stage{}).in(t)
	lastOperation := func(state gardencorev1beta1.LastOperationState) {
		s.Expect(s.Update(s.ctx, func(shoot *gardencorev1beta1.Shoot) { shoot.Status.LastOperation.State = state })).To(Succeed())
	}
	// Gardener's library reads the namespace just before it looks for the Cluster.
	looks := func() int {
		return len(seed.Requests(httpfault.Reads("/namespaces/" + s.Namespace + "$").And(func(r httpfault.Request) bool { return r.Status == http.StatusOK })))
	}
	reconciled := func() (bool, error) {
		extension, err := s.Extension(s.ctx)
		last := extension.Status.LastOperation
		return extension.Annotations["gardener.cloud/operation"] == "" && last != nil && last.State == gardencorev1beta1.LastOperationStateSucceeded, err
	}
	askAheadOfCluster := func(changeCluster func(), ask func() error) {
		silence := seed.Silence(httpfault.Watches("/clusters$"))
		defer silence.Release()
		changeCluster()
		before := looks()
		s.Expect(ask()).To(Succeed())
		s.Eventually(looks).Should(BeNumerically(">", before))
		s.Consistently(reconciled).WithTimeout(300 * time.Millisecond).Should(BeFalse())
	}

	askAheadOfCluster(func() {
		var err error
		s.Shoot, err = land.AddShoot(s.ctx, landscape.ShootOptions{Workerless: true, NoExtension: true})
		s.Expect(err).NotTo(HaveOccurred())
		t.Cleanup(s.Stop)
	}, func() error { return s.CreateExtension(s.ctx) })
	s.Eventually(reconciled).Should(BeTrue(), "a new shoot")

	lastOperation(gardencorev1beta1.LastOperationStateFailed)
	// Nothing shows when the operator has seen the failure, except that it then leaves a request alone.
	s.Eventually(func(g Gomega) {
		g.Expect(s.RequestOperation(s.ctx, "reconcile")).To(Succeed())
		g.Consistently(reconciled).WithTimeout(time.Second).Should(BeFalse())
	}).Should(Succeed())
	askAheadOfCluster(func() { lastOperation(gardencorev1beta1.LastOperationStateProcessing) }, func() error { return s.RequestOperation(s.ctx, "reconcile") })
	s.Eventually(reconciled).Should(BeTrue(), "the retry of a failed shoot")
}
