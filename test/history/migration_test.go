package history_test

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/gardener/gardener/pkg/extensions"
	"github.com/gardener/gardener/pkg/utils/gardener/shootstate"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/retain"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// A move is a test with a shoot that has a pause and one incident that has ended.
type move struct {
	*test
	shoot *landscape.Shoot
}

func TestPausesAndIncidentsAreNeitherLostNorBroughtBack(t *testing.T) {
	g := begin(t, "syncPeriod: 1s\nconditions: {thresholds: {ControlPlaneHealthy: 0s, ObservabilityComponentsHealthy: 0s}}")
	host := must(land.AddShoot(g.ctx, landscape.ShootOptions{Name: "host", Workerless: true, NoExtension: true}))(g)
	t.Cleanup(host.Stop)
	run := func(title, name string, steps func(move)) {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			sub := *g
			sub.WithT, sub.t = NewWithT(t), t
			sub.DurationBundle = g.DurationBundle
			m := move{&sub, must(land.AddShoot(g.ctx, landscape.ShootOptions{Name: name, ShareWith: host, Workerless: true}))(sub)}
			m.Eventually(m.history(m.shoot)).Should(HaveField("Status.Conditions", Not(BeEmpty())))
			m.setPauses(`["kernel debugging"]`)
			m.Eventually(m.retained).Should(HaveField("Data", HaveKeyWithValue("state.json", ContainSubstring("kernel debugging"))))
			m.failOnce("kube-controller-manager")
			steps(m)
		})
	}

	run("a deleted copy of the pauses is written again", "copied", func(m move) {
		deleted := must(m.retained())(m)
		m.Expect(land.Seed.Client.Delete(m.ctx, deleted)).To(Succeed())
		m.Eventually(m.retained).Should(And(HaveField("Data", deleted.Data), HaveField("Labels", deleted.Labels)))
	})

	run("the ShootState has them before the Extension is asked to migrate", "outbound", func(m move) {
		m.Expect(m.shoot.Extension(m.ctx)).To(HaveField("Status.State", BeNil()))
		m.Expect(m.shoot.Update(m.ctx, func(s *gardencorev1beta1.Shoot) {
			s.Status.LastOperation.Type, s.Status.LastOperation.State = gardencorev1beta1.LastOperationTypeMigrate, gardencorev1beta1.LastOperationStateProcessing
		})).To(Succeed())
		holds := func(text string) OmegaMatcher {
			return HaveField("Spec.Extensions", ConsistOf(HaveField("State.Raw", ContainSubstring(text))))
		}
		m.Eventually(m.saveShootState).Should(And(holds("kernel debugging"), holds(`"incidents":[`)))
		m.setPauses(`["zone outage"]`)
		m.Eventually(m.saveShootState).Should(holds("zone outage"))
	})

	run("a restoration that is tried again changes nothing", "departed", func(from move) {
		mute := "moving [until " + time.Now().Add(time.Hour).UTC().Format(time.RFC3339) + ", planned]"
		from.patchHealth(`{"metadata":{"annotations":{"` + v1alpha1.AnnotationMute + `":"` + mute + `"}}}`)
		from.Eventually(from.history(from.shoot)).Should(HaveField("Status.Planned", HaveLen(1)))
		from.Expect(from.shoot.RequestOperation(from.ctx, v1beta1constants.GardenerOperationMigrate)).To(Succeed())
		from.awaitOperation(gardencorev1beta1.LastOperationTypeMigrate)
		saved := must(from.saveShootState())(from)
		to := move{from.test, must(land.AddShoot(g.ctx, landscape.ShootOptions{Name: "arrived", ShareWith: host, Workerless: true, NoExtension: true}))(from)}
		// A new Deployment is unhealthy for a moment, which must not become an incident.
		to.Expect(to.shoot.AddDeployment(to.ctx, "exporter", v1beta1constants.GardenRoleMonitoring)).To(Succeed())
		to.restore(saved)
		to.Expect(to.shoot.Health(to.ctx)).To(HaveField("Spec.PauseRequests", ConsistOf("kernel debugging")))
		to.Expect(to.shoot.Health(to.ctx)).To(And(
			HaveField("Annotations", HaveKeyWithValue(v1alpha1.AnnotationMute, mute)), HaveField("Status.Mutes", HaveLen(1))))

		to.patchHealth(`{"metadata":{"annotations":null},"spec":null}`)
		to.Eventually(func() error { _, err := to.retained(); return err }).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
		to.failOnce("exporter")
		incidents := must(to.history(to.shoot)())(to).Status.Incidents

		to.restore(saved)
		to.Expect(to.shoot.Health(to.ctx)).To(And(HaveField("Spec.PauseRequests", BeEmpty()), HaveField("Annotations", BeEmpty())))
		to.Expect(to.history(to.shoot)()).To(HaveField("Status.Incidents", ContainElements(incidents)))
		to.Eventually(func() error { _, err := to.retained(); return err }).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
	})
}

func (m move) setPauses(requests string) {
	m.patchHealth(`{"spec":{"pauseRequests":` + requests + `}}`)
}

func (m move) patchHealth(patch string) {
	health := &v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: m.shoot.Namespace, Name: v1alpha1.ShootHealthName}}
	m.Expect(land.Seed.Client.Patch(m.ctx, health, client.RawPatch(types.MergePatchType, []byte(patch)))).To(Succeed())
}

func (m move) retained() (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	return secret, land.Seed.Client.Get(m.ctx, client.ObjectKey{Namespace: m.shoot.Namespace, Name: retain.SecretName}, secret)
}

// failOnce lets the Deployment fail and recover, and waits until the history has that incident.
func (m move) failOnce(deployment string) {
	m.Expect(m.shoot.SetDeploymentHealthy(m.ctx, deployment, false)).To(Succeed())
	m.Eventually(m.history(m.shoot)).Should(HaveField("Status.Incidents", ContainElement(HaveField("Causes", ContainElement(HaveField("Name", deployment))))))
	m.Expect(m.shoot.SetDeploymentHealthy(m.ctx, deployment, true)).To(Succeed())
	m.Eventually(m.history(m.shoot)).Should(HaveField("Status.Incidents", HaveEach(HaveField("Recovered", true))))
}

// saveShootState runs gardenlet's own step. The landscape's seed lacks some of the kinds that it lists.
func (m move) saveShootState() (*gardencorev1beta1.ShootState, error) {
	seed := interceptor.NewClient(land.Seed.Client, interceptor.Funcs{
		List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
			if err := c.List(ctx, list, options...); !meta.IsNoMatchError(err) {
				return err
			}
			return nil
		},
	})
	shoot, saved := must(m.shoot.Get(m.ctx))(m), &gardencorev1beta1.ShootState{}
	if err := shootstate.Deploy(m.ctx, clock.RealClock{}, land.Garden.Client, seed, shoot, m.shoot.Namespace, false); err != nil {
		return nil, err
	}
	return saved, land.Garden.Client.Get(m.ctx, client.ObjectKeyFromObject(shoot), saved)
}

// restore does what gardenlet does in each attempt: it creates the Secrets that are missing, and then has the Extension restored.
func (m move) restore(saved *gardencorev1beta1.ShootState) {
	m.Expect(saved.Spec.Gardener).To(ContainElement(HaveField("Name", retain.SecretName)))
	for _, entry := range saved.Spec.Gardener {
		var content shootstate.SecretState
		m.Expect(json.Unmarshal(entry.Data.Raw, &content)).To(Succeed())
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: m.shoot.Namespace, Name: entry.Name, Labels: entry.Labels}, Data: content.Data}
		m.Expect(client.IgnoreAlreadyExists(land.Seed.Client.Create(m.ctx, secret))).To(Succeed())
	}
	m.Expect(extensions.RestoreExtensionWithDeployFunction(m.ctx, land.Seed.Client, saved, extensionsv1alpha1.ExtensionResource,
		func(ctx context.Context, operation string) (extensionsv1alpha1.Object, error) {
			extension := &extensionsv1alpha1.Extension{ObjectMeta: metav1.ObjectMeta{Namespace: m.shoot.Namespace, Name: v1alpha1.ExtensionType}}
			_, err := controllerutil.CreateOrPatch(ctx, land.Seed.Client, extension, func() error {
				metav1.SetMetaDataAnnotation(&extension.ObjectMeta, v1beta1constants.GardenerOperation, operation)
				extension.Spec.Type = v1alpha1.ExtensionType
				return nil
			})
			return extension, err
		})).To(Succeed())
	m.awaitOperation(gardencorev1beta1.LastOperationTypeRestore, gardencorev1beta1.LastOperationTypeReconcile)
}

// awaitOperation waits until the request has been answered. A reconciliation may follow a restoration at once.
func (m move) awaitOperation(oneOf ...gardencorev1beta1.LastOperationType) {
	m.Eventually(m.shoot.Extension).WithContext(m.ctx).Should(And(
		HaveField("Annotations", Not(HaveKey(v1beta1constants.GardenerOperation))),
		HaveField("Status.LastOperation", And(HaveField("Type", BeElementOf(oneOf)), HaveField("State", gardencorev1beta1.LastOperationStateSucceeded)))))
}
