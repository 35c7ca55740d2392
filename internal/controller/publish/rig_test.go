package publish

import (
	"context"
	"fmt"
	"testing"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	gardenerchecker "github.com/gardener/gardener/pkg/utils/kubernetes/health/checker"
	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	testingclock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
)

const (
	apiServer    = gardencorev1beta1.ShootAPIServerAvailable
	controlPlane = gardencorev1beta1.ShootControlPlaneHealthy
	system       = gardencorev1beta1.ShootSystemComponentsHealthy
	everyNode    = gardencorev1beta1.ShootEveryNodeReady
)

// rig runs both controllers, and a stand-in for gardenlet, on the objects of one shoot and a fake clock.
type rig struct {
	*WithT
	ctx       context.Context
	clock     *testingclock.FakeClock
	shoot     *gardencorev1beta1.Shoot
	extension *extensionsv1alpha1.Extension
	health    *v1alpha1.ShootHealth
	client    client.Client

	toExtension *toExtension
	toShoot     *toShoot
	// shootWrites counts our writes of the Shoot. They fail while gardenErr is set.
	shootWrites int
	gardenErr   error

	// thresholds are gardenlet's, and itsFailures the reasons that its own checks find.
	thresholds  map[gardencorev1beta1.ConditionType]time.Duration
	itsFailures map[gardencorev1beta1.ConditionType]string
}

func newRig(t *testing.T, shoot *fixture.Shoot, operatorConfig string) *rig {
	r := &rig{
		WithT: NewWithT(t), ctx: t.Context(), clock: testingclock.NewFakeClock(fixture.Now),
		shoot:       fixture.Find[*gardencorev1beta1.Shoot](shoot, "web"),
		extension:   fixture.Find[*extensionsv1alpha1.Extension](shoot, v1alpha1.ExtensionType),
		health:      fixture.Find[*v1alpha1.ShootHealth](shoot.WithPrevious(), v1alpha1.ShootHealthName),
		thresholds:  map[gardencorev1beta1.ConditionType]time.Duration{controlPlane: time.Minute, system: time.Minute, everyNode: 5 * time.Minute},
		itsFailures: map[gardencorev1beta1.ConditionType]string{},
	}
	for _, of := range checker.StandardTypes {
		r.judge(of, "True", "Fine")
		r.show(of, "True", "Fine")
	}
	store := func(object client.Object) error {
		if written, ok := object.(*gardencorev1beta1.Shoot); !ok {
			*r.extension = *object.(*extensionsv1alpha1.Extension)
		} else if r.gardenErr != nil {
			return r.gardenErr
		} else {
			r.shoot.Status, r.shootWrites = written.Status, r.shootWrites+1
		}
		return nil
	}
	r.client = interceptor.NewClient(nil, interceptor.Funcs{
		Get: func(ctx context.Context, _ client.WithWatch, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
			return shoot.Garden.Get(ctx, key, into)
		},
		Patch: func(_ context.Context, _ client.WithWatch, object client.Object, _ client.Patch, _ ...client.PatchOption) error {
			return store(object)
		},
		SubResourcePatch: func(_ context.Context, _ client.Client, _ string, object client.Object, _ client.Patch, _ ...client.SubResourcePatchOption) error {
			return store(object)
		},
	})
	p := publisher{cached: seed.Collector{Seed: shoot.SeedWithCluster(t), Garden: shoot.Garden}, seed: r.client, garden: r.client, clock: r.clock, presence: &scope.Presence{Period: 30 * time.Second}}
	r.toExtension, r.toShoot = &toExtension{p}, &toShoot{publisher: p}
	r.configure(operatorConfig)
	return r
}

func (r *rig) configure(operatorConfig string) {
	operator, err := config.DecodeOperator([]byte(operatorConfig))
	r.Expect(err).NotTo(HaveOccurred())
	r.toExtension.config, r.toShoot.config = operator, operator
}

// judge sets a condition in ShootHealth, and show one on the Shoot.
func (r *rig) judge(of gardencorev1beta1.ConditionType, status gardencorev1beta1.ConditionStatus, reason string, codes ...gardencorev1beta1.ErrorCode) {
	c := fixture.Condition(of, status, reason, 0)
	c.Codes = codes
	r.health.Status.Conditions = v1beta1helper.MergeConditions(r.health.Status.Conditions, c)
}

func (r *rig) show(of gardencorev1beta1.ConditionType, status gardencorev1beta1.ConditionStatus, reason string) {
	r.shoot.Status.Conditions = v1beta1helper.MergeConditions(r.shoot.Status.Conditions, fixture.Condition(of, status, reason, time.Hour))
}

// publish runs both controllers twice, as their own writes would make them, and returns when they want to come back.
func (r *rig) publish() (wait time.Duration) {
	for range 2 {
		_, err := r.toExtension.Reconcile(r.ctx, fixture.Namespace)
		r.Expect(err).NotTo(HaveOccurred())
		wait, err = r.toShoot.Reconcile(r.ctx, fixture.Namespace)
		r.Expect(err).NotTo(HaveOccurred())
	}
	return wait
}

// says returns a condition of the Shoot as "Status Reason", or "absent".
func (r *rig) says(of gardencorev1beta1.ConditionType) string {
	if c := v1beta1helper.GetCondition(r.shoot.Status.Conditions, of); c != nil {
		return fmt.Sprint(c.Status, " ", c.Reason)
	}
	return "absent"
}

// beginSync computes one condition with Gardener's checker, as gardenlet does. The function that it returns writes the
// result like gardenlet: without a lock, and only if it differs from what was read. It reports whether it wrote.
func (r *rig) beginSync(of gardencorev1beta1.ConditionType) func() bool {
	var (
		operation = r.shoot.Status.LastOperation
		previous  = v1beta1helper.GetOrInitConditionWithClock(r.clock, r.shoot.Status.Conditions, of)
		reports   []gardenerchecker.ExtensionCondition
	)
	if report := v1beta1helper.GetCondition(r.extension.Status.Conditions, of); report != nil {
		reports = append(reports, gardenerchecker.ExtensionCondition{
			Condition: *report, ExtensionType: "Extension", ExtensionNamespace: r.extension.Namespace, ExtensionName: r.extension.Name,
			LastHeartbeatTime: new(metav1.NewMicroTime(r.clock.Now())),
		})
	}
	next := gardenerchecker.NewHealthChecker(logr.Discard(), nil, r.clock, gardenerchecker.WithConditionThresholds(r.thresholds), gardenerchecker.WithLastOperation(operation)).
		CheckExtensionCondition(previous, reports, &metav1.Duration{Duration: 5 * time.Minute})
	if reason := r.itsFailures[of]; next == nil && reason != "" {
		next = new(v1beta1helper.FailedCondition(r.clock, operation, r.thresholds, previous, reason, reason))
	} else if next == nil {
		next = new(v1beta1helper.UpdatedConditionWithClock(r.clock, previous, "True", "Fine", "Fine"))
	}
	if next.Status == "False" && (operation.State == "Processing" || operation.Type == "Create" && operation.State != "Succeeded") {
		next = new(v1beta1helper.UpdatedConditionWithClock(r.clock, *next, "Progressing", next.Reason, next.Message, next.Codes...))
	}
	return func() bool {
		changed := v1beta1helper.ConditionsNeedUpdate(conditions{previous}, conditions{*next})
		if changed {
			r.shoot.Status.Conditions = v1beta1helper.MergeConditions(r.shoot.Status.Conditions, *next)
		}
		return changed
	}
}

func (r *rig) sync(of gardencorev1beta1.ConditionType) bool { return r.beginSync(of)() }
