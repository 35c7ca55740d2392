package shoot

import (
	"context"

	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// maxBudgets is how many of the blocking budgets are kept.
const maxBudgets = 200

func (r Reader) budgets(ctx context.Context, _ Wants) snapshot.Part[snapshot.Sampled[snapshot.Budget]] {
	var blocking []snapshot.Budget
	keep := func(budget *policyv1.PodDisruptionBudget) error {
		if len(blocking) < maxBudgets && neverAllowsEviction(budget) {
			blocking = append(blocking, snapshot.Budget{NamespacedName: client.ObjectKeyFromObject(budget), Gardeners: deployedByGardener(budget)})
		}
		return nil
	}
	_, err := shootclient.EachItem(ctx, shootclient.CustomReads, r.Cluster, &policyv1.PodDisruptionBudgetList{}, keep)
	return observe.Part(sampled(r, blocking, func(in *snapshot.Inside) []snapshot.Budget { return in.Budgets.Value.Now }), err)
}

// neverAllowsEviction is true if the budget wants all its Pods healthy. It is also true in the state that
// machine-controller-manager calls misconfigured: all are healthy, none is being evicted, and still none may be.
func neverAllowsEviction(budget *policyv1.PodDisruptionBudget) bool {
	status := budget.Status
	allHealthy := status.CurrentHealthy >= status.ExpectedPods && len(status.DisruptedPods) == 0
	return status.ObservedGeneration == budget.Generation && status.ExpectedPods > 0 && status.DisruptionsAllowed == 0 &&
		(status.DesiredHealthy >= status.ExpectedPods || allHealthy)
}

func deployedByGardener(object client.Object) bool {
	return object.GetLabels()[resourcesv1alpha1.ManagedBy] == resourcesv1alpha1.GardenerManager
}

// sampled puts what a read has found beside what the one before it found.
func sampled[T any](r Reader, now []T, before func(*snapshot.Inside) []T) snapshot.Sampled[T] {
	switch {
	case r.Previous != nil:
		return snapshot.Sampled[T]{Now: now, Before: before(r.Previous)}
	case r.Polling:
		return snapshot.Sampled[T]{Now: now, First: true}
	}
	return snapshot.Sampled[T]{Now: now, Before: now}
}
