package risk

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// inShoot completes a risk about an object in the shoot. The owner may read the message, and is told it unless Gardener has
// deployed the object.
func inShoot(r v1alpha1.Risk, gardeners bool, command ...string) v1alpha1.Risk {
	r.Next, r.NextIn = text.Command(command...), v1alpha1.InShoot
	if !gardeners {
		r.Summary = fmt.Sprintf("%s %q: %s", r.Kind, path.Join(r.Namespace, r.Name), r.Message)
	}
	return r
}

func drainWillBlock(a *assessment) ([]v1alpha1.Risk, error) {
	if a.Workerless() {
		return nil, nil
	}
	return sampled(a, a.Inside.Budgets.Value, func(budgets []snapshot.Budget) []v1alpha1.Risk {
		return lo.Map(budgets, func(b snapshot.Budget, _ int) v1alpha1.Risk {
			return inShoot(v1alpha1.Risk{
				Reason: reason.DrainWillBlock, Kind: "PodDisruptionBudget", Namespace: b.Namespace, Name: b.Name,
				Message: "It allows no eviction even when all its Pods are healthy. An update of their nodes waits until the drain times out, " +
					"and then deletes them by force.",
			}, b.Gardeners, "kubectl", "-n", b.Namespace, "describe", "poddisruptionbudget/"+b.Name)
		})
	}), unread("the PodDisruptionBudgets", a.Inside.Budgets.Err)
}

func webhookUnavailable(a *assessment) ([]v1alpha1.Risk, error) {
	return sampled(a, a.Inside.Webhooks.Value, func(hooks []snapshot.Webhook) []v1alpha1.Risk {
		unavailable := lo.Filter(hooks, func(hook snapshot.Webhook, _ int) bool { return hook.Unavailable })
		configurations := lo.PartitionBy(unavailable, func(hook snapshot.Webhook) [2]string { return [2]string{hook.Kind, hook.Configuration} })
		return lo.Map(configurations, func(hooks []snapshot.Webhook, _ int) v1alpha1.Risk {
			first, others := hooks[0], ""
			if len(hooks) > 1 {
				others = fmt.Sprintf(" The same goes for %d more of its webhooks.", len(hooks)-1)
			}
			return inShoot(v1alpha1.Risk{
				Reason: reason.WebhookUnavailable, Kind: first.Kind, Name: first.Configuration, Since: metav1.NewTime(first.Changed),
				Message: fmt.Sprintf("Webhook %q fails closed, and its Service %q has no ready endpoint. Every request that it matches is refused.%s",
					first.Name, first.Service, others),
			}, first.Gardeners, "kubectl", "--namespace="+first.Service.Namespace, "describe", "service/"+first.Service.Name)
		})
	}), unread("the webhooks", a.Inside.Webhooks.Err)
}

// relearnFor is how long after the operator's start a use that it knew of still counts. It may be another replica of the API
// server that has served it.
const relearnFor = time.Hour

func removedAPIInUse(a *assessment) (risks []v1alpha1.Risk, _ error) {
	version, err := semver.NewVersion(a.Shoot.Spec.Kubernetes.Version)
	if err != nil {
		return nil, unread("the Shoot's Kubernetes version", err)
	}
	metrics, next := a.Inside.Metrics.Value, fmt.Sprintf("%d.%d", version.Major(), version.Minor()+1)
	versions := map[string][]string{}
	for api := range metrics.DeprecatedAPIs {
		if api.RemovedIn == next {
			versions[api.Resource] = append(versions[api.Resource], path.Join(api.Group, api.Version))
		}
	}
	for resource, used := range versions {
		slices.Sort(used)
		risk := inShoot(v1alpha1.Risk{
			Reason: reason.RemovedAPIInUse, Kind: "Resource", Name: text.Line(resource, maxReasonBytes),
			Message: fmt.Sprintf("Clients ask for it as %s, which Kubernetes %s removes. They fail after that update.", strings.Join(used, " and "), next),
		}, false)
		risk.Next = "kubectl get --raw /metrics | grep ^apiserver_requested_deprecated_apis"
		risks = append(risks, risk)
	}
	for _, before := range a.previous {
		if versions[before.Name] == nil && !a.time.Reached(metrics.Since.Add(relearnFor)) {
			risks = append(risks, before)
		}
	}
	return slices.SortedFunc(slices.Values(risks), byName), unread("the API server's metrics", a.Inside.Metrics.Err)
}
