package remediation_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/retain"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

func (s *stage) retained() (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	if err := land.Seed.Client.Get(s.ctx, client.ObjectKey{Namespace: s.Namespace, Name: retain.SecretName}, secret); err != nil {
		return nil, err
	}
	return secret, nil
}

func (s *stage) deleteHealth() {
	s.THelper()
	s.Expect(land.Seed.Client.Delete(s.ctx, &v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: v1alpha1.ShootHealthName}})).To(Succeed())
}

func (s *stage) switchOff() {
	s.THelper()
	s.Expect(s.DeleteExtension(s.ctx)).To(Succeed())
	s.Eventually(func() error { _, err := s.Extension(s.ctx); return err }).Should(gone())
	_, err := s.Health(s.ctx)
	s.Expect(err).To(gone())
}

func TestAPauseAndTheHourlyCountOutliveTheirObjects(t *testing.T) {
	t.Parallel()
	const first, second = "web-1", "web-2"
	s := newStage(t, landscape.ShootOptions{
		Pools:          []landscape.Pool{{Name: "web", Nodes: 5}},
		ProviderConfig: careConfig("{maxPerHour: 1, maxConcurrent: 2, steps: [" + restart + "]}"),
	})
	s.breakNode(first)
	s.awaitCourse(first, "Running: restartServices=Running")
	s.Expect(s.retained()).Error().To(gone(), "there is nothing to keep yet")

	health, err := s.Health(s.ctx)
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(land.Seed.Client.Patch(s.ctx, health, client.RawPatch(types.MergePatchType,
		[]byte(`{"metadata":{"annotations":{"`+v1alpha1.AnnotationPauseRemediation+`-1":"annotated"}},"spec":{"pauseRequests":["listed"]}}`)))).To(Succeed())
	s.breakNode(second)
	isPaused := func(after string) {
		s.THelper()
		s.Eventually(s.listed(second)).Should(held(v1alpha1.ReasonPaused), after)
		s.Expect(s.Health(s.ctx)).To(WithTransform(config.PauseRequests, ConsistOf("listed", "annotated")), after)
	}
	isPaused("the request")

	s.deleteHealth()
	isPaused("the deletion of the ShootHealth")

	s.switchOff()
	s.Expect(s.repairsOf(first)).To(BeEmpty())
	s.Expect(s.retained()).To(And(HaveField("Finalizers", BeEmpty()), HaveField("Labels", HaveKeyWithValue("persist", "true"))))
	s.Expect(s.CreateExtension(s.ctx)).To(Succeed())
	isPaused("switching off and on")
	s.Expect(s.course(first)).To(Equal("Aborted: restartServices=Cancelled"))

	// A pause that was taken back stays so.
	s.Expect(land.Seed.Client.Patch(s.ctx, health, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"annotations":null},"spec":null}`)))).To(Succeed())
	s.Eventually(s.listed(second)).Should(held(v1alpha1.ReasonRateLimited))
	s.Expect(s.retained()).Error().To(gone())
	s.deleteHealth()
	s.Eventually(s.listed(second)).Should(held(v1alpha1.ReasonRateLimited))
	s.awaitRepairPass()
	s.Expect(s.course(second)).To(BeEmpty())
}
