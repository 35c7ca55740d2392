package care_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

func TestAPauseThatEndsInTheYear10000HidesNoFailure(t *testing.T) {
	g, _ := newGomega(t), operate(t, noThresholds)
	t.Cleanup(func() {
		g.Expect(web.Proxy.Pass()).To(Succeed())
		g.Expect(web.Update(context.Background(), func(s *gardencorev1beta1.Shoot) { delete(s.Annotations, v1alpha1.AnnotationPauseRemediation) })).To(Succeed())
	})
	g.Expect(web.Update(t.Context(), func(s *gardencorev1beta1.Shoot) {
		metav1.SetMetaDataAnnotation(&s.ObjectMeta, v1alpha1.AnnotationPauseRemediation, "debugging [until 9999-12-31T23:59:59-05:00]")
	})).To(Succeed())
	web.Proxy.Refuse()
	g.Eventually(web.Health).WithContext(t.Context()).Should(HaveField("Status", And(
		HaveField("Pauses", HaveLen(1)), HaveField("Conditions", ContainElement(And(HaveField("Type", apiServer), HaveField("Status", gardencorev1beta1.ConditionFalse)))))))
}

func TestAVerdictThatCannotBeStoredShowsAsStale(t *testing.T) {
	g, ctx := newGomega(t), t.Context()
	seed, kubeconfig, err := httpfault.ForCluster(land, land.Seed)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(seed.Close)
	operateWith(t, landscape.OperatorOptions{Config: noThresholds, SeedKubeconfig: kubeconfig})
	g.Eventually(onShoot(t, db)).Should(beHealthy())
	named := func() (string, error) {
		lease := &coordinationv1.Lease{}
		err := land.Seed.Client.Get(ctx, client.ObjectKey{Namespace: landscape.OperatorNamespace, Name: "gardener-extension-heartbeat"}, lease)
		return lease.Annotations[v1alpha1.AnnotationStaleVerdicts], err
	}

	// The seed refuses one shoot's status for what it says, and takes none at all of the other.
	faults := []*httpfault.Fault{
		seed.Add(httpfault.Rule{Status: http.StatusUnprocessableEntity, Match: httpfault.Writes(web.Namespace + "/shoothealths").And(func(r httpfault.Request) bool {
			return strings.Contains(string(r.Body), "EtcdUnhealthy")
		})}),
		seed.Add(httpfault.Rule{Status: http.StatusServiceUnavailable, Match: httpfault.Writes(db.Namespace + "/shoothealths")}),
	}
	setBackups := func(healthy bool) {
		for _, shoot := range []*landscape.Shoot{web, db} {
			g.Expect(shoot.SetBackupHealthy(context.Background(), healthy)).To(Succeed())
		}
	}
	setBackups(false)
	defer setBackups(true)
	g.Eventually(inHealth(t, web)).Should(And(say(controlPlane, "Unknown VerdictStale"), say(apiServer, "Unknown VerdictStale")))
	g.Eventually(named).Should(ContainSubstring(db.Namespace))
	g.Eventually(onShoot(t, db)).Should(And(say(controlPlane, "Unknown VerdictStale"), say(v1alpha1.NodeRemediationHealthy, "Unknown VerdictStale")))

	for _, fault := range faults {
		fault.Release()
	}
	for _, shoot := range []*landscape.Shoot{web, db} {
		g.Eventually(onShoot(t, shoot)).Should(And(say(controlPlane, "False EtcdUnhealthy"), say(apiServer, "True HealthzRequestSucceeded")))
	}
	g.Eventually(named).Should(BeEmpty())
}
