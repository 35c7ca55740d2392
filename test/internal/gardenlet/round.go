package gardenlet

import (
	"context"
	"time"

	"github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health/checker"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	clientgo "k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	minRoundTimeout = 10 * time.Second
	// meltdownAnnotation is on a Deployment that dependency-watchdog has scaled down.
	meltdownAnnotation = "dependency-watchdog.gardener.cloud/meltdown-protection-active"
)

type condition = gardencorev1beta1.Condition

// round is one look at one shoot.
type round struct {
	*reconciler
	shoot     *gardencorev1beta1.Shoot
	namespace string
	checker   *checker.HealthChecker

	// api is nil if the kube-apiserver is not meant to run.
	api       clientgo.Interface
	reports   map[gardencorev1beta1.ConditionType][]checker.ExtensionCondition
	resources resourcesv1alpha1.ManagedResourceList
}

// subjects has, for each condition that extensions may report on, its reason when True and gardenlet's own check, which
// returns nil if all is well.
var subjects = map[gardencorev1beta1.ConditionType]struct {
	healthy string
	check   func(*round, context.Context, condition) (*condition, error)
}{
	gardencorev1beta1.ShootControlPlaneHealthy:            {"ControlPlaneRunning", (*round).controlPlane},
	gardencorev1beta1.ShootObservabilityComponentsHealthy: {"ObservabilityComponentsRunning", (*round).observability},
	gardencorev1beta1.ShootSystemComponentsHealthy:        {"SystemComponentsRunning", (*round).systemComponents},
	gardencorev1beta1.ShootEveryNodeReady:                 {"EveryNodeReady", (*round).nodes},
}

func (r *round) read(ctx context.Context) (err error) {
	if r.reports, err = r.extensionReports(ctx); err != nil {
		// As in gardenlet, the round goes on without them.
		logf.FromContext(ctx).Error(err, "Could not read the extensions' reports")
	}
	server := &appsv1.Deployment{}
	err = r.seed.Get(ctx, client.ObjectKey{Namespace: r.namespace, Name: v1beta1constants.DeploymentNameKubeAPIServer}, server)
	if err == nil && *server.Spec.Replicas > 0 {
		if r.api, err = r.shootClient(ctx, r.namespace); err != nil {
			return err
		}
	} else if client.IgnoreNotFound(err) != nil {
		return err
	}
	return r.seed.List(ctx, &r.resources, client.InNamespace(r.namespace))
}

func (r *round) check(ctx context.Context, c condition) condition {
	if r.api == nil {
		switch c.Type {
		case gardencorev1beta1.ShootAPIServerAvailable:
			return *r.failed(c, "APIServerDown", "The kube-apiserver has no replicas.")
		case gardencorev1beta1.ShootSystemComponentsHealthy, gardencorev1beta1.ShootEveryNodeReady:
			return helper.UpdatedConditionUnknownErrorMessageWithClock(realClock, c, "The control plane is not running.")
		}
	}
	if c.Type == gardencorev1beta1.ShootAPIServerAvailable {
		return health.CheckAPIServerAvailability(ctx, realClock, logf.FromContext(ctx), c, r.api.Discovery().RESTClient(),
			func(reason, message string) condition { return *r.failed(c, reason, message) })
	}
	if report := r.checker.CheckExtensionCondition(c, r.reports[c.Type], r.chart.StaleExtensionHealthChecks.Threshold); report != nil {
		return *report
	}
	subject := subjects[c.Type]
	failure, err := subject.check(r, ctx, c)
	if failure != nil || err != nil {
		return helper.NewConditionOrError(realClock, c, failure, err)
	}
	return helper.UpdatedConditionWithClock(realClock, c, gardencorev1beta1.ConditionTrue, subject.healthy, "gardenlet found nothing wrong.")
}

func (r *round) failed(c condition, reason, message string) *condition {
	return new(helper.FailedCondition(realClock, r.shoot.Status.LastOperation, r.Thresholds, c, reason, message))
}

func (r *round) controlPlane(ctx context.Context, c condition) (*condition, error) {
	deployments := sets.New("gardener-resource-manager", "kube-apiserver", "kube-controller-manager")
	if !helper.IsWorkerless(r.shoot) {
		deployments.Insert("kube-scheduler", "machine-controller-manager")
		if helper.ShootWantsClusterAutoscaler(r.shoot) {
			deployments.Insert("cluster-autoscaler")
		}
		if helper.ShootWantsVerticalPodAutoscaler(r.shoot) {
			deployments.Insert(v1beta1constants.GetShootVPADeploymentNames()...)
		}
	}
	etcds := sets.New(v1beta1constants.ETCDMain, v1beta1constants.ETCDEvents)
	if failure, err := r.checker.CheckControlPlane(ctx, r.namespace, deployments, etcds, c); failure != nil || err != nil {
		return failure, err
	}
	for _, name := range sets.List(deployments) {
		deployment := &appsv1.Deployment{}
		if err := r.seed.Get(ctx, client.ObjectKey{Namespace: r.namespace, Name: name}, deployment); err != nil {
			return nil, err
		}
		if metav1.HasAnnotation(deployment.ObjectMeta, meltdownAnnotation) {
			return r.failed(c, "ControllersScaledDown", "dependency-watchdog has scaled down "+name+"."), nil
		}
	}
	return r.managedResources(c, func(hasClass bool, label string) bool { return hasClass && label == "" }), nil
}

func (r *round) observability(ctx context.Context, c condition) (*condition, error) {
	if helper.GetPurpose(r.shoot) != gardencorev1beta1.ShootPurposeTesting {
		required := sets.New[string]()
		if !helper.IsWorkerless(r.shoot) {
			required.Insert(v1beta1constants.DeploymentNameKubeStateMetrics)
		}
		monitoring := labels.SelectorFromSet(labels.Set{v1beta1constants.GardenRole: v1beta1constants.GardenRoleMonitoring})
		if failure, err := r.checker.CheckMonitoringControlPlane(ctx, r.namespace, required, monitoring, c); failure != nil || err != nil {
			return failure, err
		}
		if failure, err := r.checker.CheckLoggingControlPlane(ctx, r.namespace, true, c); failure != nil || err != nil {
			return failure, err
		}
	}
	return r.managedResources(c, func(bool, string) bool { return false }), nil
}

func (r *round) systemComponents(ctx context.Context, c condition) (*condition, error) {
	if failure := r.managedResources(c, func(hasClass bool, _ string) bool { return !hasClass }); failure != nil || helper.IsWorkerless(r.shoot) {
		return failure, nil
	}
	return r.tunnel(ctx, c)
}

// managedResources checks those that are labelled for the condition, and those that it also wants.
func (r *round) managedResources(c condition, also func(hasClass bool, label string) bool) *condition {
	return r.checker.CheckManagedResources(c, r.resources.Items, func(resource resourcesv1alpha1.ManagedResource) bool {
		label := resource.Labels[v1beta1constants.LabelCareConditionType]
		return label == string(c.Type) || also(resource.Spec.Class != nil, label)
	}, r.chart.ManagedResourceProgressingThreshold, nil)
}
