package install

import (
	"context"
	"fmt"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

const oneRestartAnHour = `
remediation:
  policies:
  - name: sparing
    unhealthyConditions: [{type: Ready, status: Unknown, duration: 1s}]
    stormCooldown: 0s
    maxPerHour: 1
    healthyDelay: 1s
    steps: [{restartServices: {}, timeout: 5m}]
checks:
- {name: namespaces, resources: {apiVersion: v1, kind: Namespace}}
`

type shoot struct {
	*landscape.Shoot
	seed  *cluster.Cluster
	audit auditLog
}

// addShoots leaves each Extension to the shoot's test.
func (s *suite) addShoots(t *testing.T) {
	g, ctx := newGomega(t), t.Context()
	pools := []landscape.Pool{{Name: "general", Nodes: 3}}
	var all errgroup.Group
	for target, options := range map[**shoot]landscape.ShootOptions{
		&s.repaired:   {Name: "repaired", Pools: pools, Full: true},
		&s.rotated:    {Name: "rotated", Pools: pools},
		&s.workerless: {Name: "workerless", Workerless: true},
		&s.departed:   {Name: "departed", Pools: pools, ProviderConfig: oneRestartAnHour},
	} {
		*target, options.NoExtension = &shoot{seed: s.Seed}, true
		(*target).audit, options.APIServerFlags = newAuditLog(g, s.dir, options.Name)
		all.Go(func() (err error) {
			(*target).Shoot, err = s.AddShoot(ctx, options)
			return err
		})
	}
	g.Expect(all.Wait()).To(Succeed())
	s.arrived = &shoot{seed: s.Seed, audit: s.departed.audit, Shoot: must(s.AddShoot(ctx, landscape.ShootOptions{
		Name: "arrived", ShareWith: s.departed.Shoot, ProviderConfig: oneRestartAnHour, NoExtension: true,
	}))(g)}
}

// enable creates the Extension, and waits until it is reconciled and the Shoot is healthy.
func (s *shoot) enable(ctx context.Context, g Gomega) {
	g.Expect(s.CreateExtension(ctx)).To(Succeed())
	s.awaitOperation(ctx, g, gardencorev1beta1.LastOperationTypeCreate, gardencorev1beta1.LastOperationTypeReconcile)
	s.awaitHealth(ctx, g)
}

func (s *shoot) awaitOperation(ctx context.Context, g Gomega, kinds ...gardencorev1beta1.LastOperationType) {
	g.Eventually(func(g Gomega) {
		extension := must(s.Extension(ctx))(g)
		g.Expect(extension.Status.LastOperation).To(And(HaveField("Type", BeElementOf(kinds)), HaveField("State", gardencorev1beta1.LastOperationStateSucceeded)))
		g.Expect(extension.Annotations).NotTo(HaveKey("gardener.cloud/operation"))
	}).Should(Succeed())
}

func (s *shoot) awaitHealth(ctx context.Context, g Gomega) {
	g.Eventually(s.published(ctx)).WithOffset(1).Should(And(
		ContainElement(HaveField("Reason", "HealthzRequestSucceeded")), HaveEach(HaveField("Status", gardencorev1beta1.ConditionTrue))))
}

// published polls the conditions on the Shoot.
func (s *shoot) published(ctx context.Context) func() ([]gardencorev1beta1.Condition, error) {
	return func() ([]gardencorev1beta1.Condition, error) {
		current, err := s.Get(ctx)
		return current.Status.Conditions, err
	}
}

// verdict polls the conditions in the ShootHealth.
func (s *shoot) verdict(ctx context.Context) func() ([]gardencorev1beta1.Condition, error) {
	return func() ([]gardencorev1beta1.Condition, error) {
		health, err := s.Health(ctx)
		return health.Status.Conditions, err
	}
}

func (s *shoot) repairs(ctx context.Context) func() ([]v1alpha1.NodeRemediation, error) {
	return func() ([]v1alpha1.NodeRemediation, error) {
		list := &v1alpha1.NodeRemediationList{}
		err := s.seed.Client.List(ctx, list, client.InNamespace(s.Namespace))
		return list.Items, err
	}
}

func (s *shoot) accessSecret() *corev1.Secret {
	return gardenerutils.NewShootAccessSecret(v1alpha1.ExtensionType, s.Namespace).Secret
}

func (s *shoot) token(ctx context.Context) (string, error) {
	secret := s.accessSecret()
	err := refresh(ctx, s.seed, secret)()
	return string(secret.Data[resourcesv1alpha1.DataKeyToken]), err
}

// expectInSight proves that the operator reads the shoot now, by something that it cannot have seen before.
func (s *shoot) expectInSight(ctx context.Context, g Gomega) {
	pressure := corev1.NodeCondition{Type: corev1.NodeDiskPressure, Status: corev1.ConditionTrue, Message: fmt.Sprint("At", time.Now().UnixNano())}
	g.Expect(s.Nodes.SetCondition(ctx, "general-1", pressure)).To(Succeed())
	g.Eventually(s.published(ctx)).WithOffset(1).Should(ContainElement(HaveField("Message", ContainSubstring(pressure.Message))))
	pressure.Status = corev1.ConditionFalse
	g.Expect(s.Nodes.SetCondition(ctx, "general-1", pressure)).To(Succeed())
	s.awaitHealth(ctx, g)
}
