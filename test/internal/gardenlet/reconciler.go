package gardenlet

import (
	"context"
	"slices"
	"sync"

	"github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardenletv1alpha1 "github.com/gardener/gardener/pkg/apis/config/gardenlet/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/gardener/gardener/pkg/client/kubernetes"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health/checker"
	corev1 "k8s.io/api/core/v1"
	clientgo "k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type reconciler struct {
	Options
	chart        gardenletv1alpha1.ShootCareControllerConfiguration
	garden, seed client.Client
	// shootClients keeps one connection for each control-plane namespace.
	shootClients sync.Map
}

var realClock = clock.RealClock{}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	shoot := &gardencorev1beta1.Shoot{}
	if err := r.garden.Get(ctx, request.NamespacedName, shoot); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	again := reconcile.Result{RequeueAfter: r.Period}
	if shoot.Status.SeedName == nil {
		return again, nil
	}

	types := gardenerutils.GetShootConditionTypes(helper.IsWorkerless(shoot))
	var before []gardencorev1beta1.Condition
	for _, kind := range types {
		before = append(before, helper.GetOrInitConditionWithClock(realClock, shoot.Status.Conditions, kind))
	}
	after, err := r.judge(ctx, shoot, before)
	if err != nil {
		return reconcile.Result{}, err
	}
	if !helper.ConditionsNeedUpdate(before, after) {
		return again, nil
	}
	patch := client.StrategicMergeFrom(shoot.DeepCopy())
	shoot.Status.Conditions = helper.BuildConditions(shoot.Status.Conditions, after, types)
	if err := r.garden.Status().Patch(ctx, shoot, patch); err != nil {
		return reconcile.Result{}, err
	}
	return again, nil
}

func (r *reconciler) judge(ctx context.Context, shoot *gardencorev1beta1.Shoot, before []gardencorev1beta1.Condition) ([]gardencorev1beta1.Condition, error) {
	after := slices.Clone(before)
	if helper.HibernationIsEnabled(shoot) || shoot.Status.IsHibernated {
		for i := range after {
			after[i] = helper.UpdatedConditionWithClock(realClock, after[i], gardencorev1beta1.ConditionTrue, "ConditionNotChecked", "The shoot is hibernated.")
		}
		return after, nil
	}

	// gardenlet gives a round one period. A test's short period is not enough for that on a busy machine.
	ctx, cancel := context.WithTimeout(ctx, max(r.Period, minRoundTimeout))
	defer cancel()
	round := &round{
		reconciler: r, shoot: shoot, namespace: shoot.Status.TechnicalID,
		checker: checker.NewHealthChecker(logf.FromContext(ctx), r.seed, realClock,
			checker.WithConditionThresholds(r.Thresholds), checker.WithLastOperation(shoot.Status.LastOperation)),
	}
	if err := round.read(ctx); err != nil {
		return nil, err
	}
	var all sync.WaitGroup
	for i := range after {
		all.Go(func() { after[i] = pardon(shoot, round.check(ctx, before[i])) })
	}
	all.Wait()
	return after, nil
}

func pardon(shoot *gardencorev1beta1.Shoot, c gardencorev1beta1.Condition) gardencorev1beta1.Condition {
	if c.Status != gardencorev1beta1.ConditionFalse {
		return c
	}
	if op := shoot.Status.LastOperation; op != nil {
		comingOrGoing := (op.Type == gardencorev1beta1.LastOperationTypeCreate || op.Type == gardencorev1beta1.LastOperationTypeDelete) &&
			op.State != gardencorev1beta1.LastOperationStateSucceeded
		reconciling := op.State == gardencorev1beta1.LastOperationStateProcessing && len(shoot.Status.LastErrors) == 0
		if !comingOrGoing && !reconciling {
			return c
		}
	}
	return helper.UpdatedConditionWithClock(realClock, c, gardencorev1beta1.ConditionProgressing, c.Reason, c.Message, c.Codes...)
}

func (r *reconciler) shootClient(ctx context.Context, namespace string) (clientgo.Interface, error) {
	if known, ok := r.shootClients.Load(namespace); ok {
		return known.(clientgo.Interface), nil
	}
	secret := &corev1.Secret{}
	if err := r.seed.Get(ctx, client.ObjectKey{Namespace: namespace, Name: v1beta1constants.SecretNameGardenerInternal}, secret); err != nil {
		return nil, err
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(secret.Data[kubernetes.KubeConfig])
	if err != nil {
		return nil, err
	}
	config.QPS, config.Burst = 100, 130
	config.Wrap(r.WrapShoots)
	shoot, err := clientgo.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	r.shootClients.Store(namespace, shoot)
	return shoot, nil
}
