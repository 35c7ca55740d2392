package shoot

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/samber/lo"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	maxWebhooks = 500
	// maxServices bounds the requests of one read, which are one for each Service.
	maxServices = 100
	// A configuration has a certificate for each webhook, and a slice up to 1,000 endpoints, so their pages are short.
	shortPage = client.Limit(20)
)

func (r Reader) webhooks(ctx context.Context, _ Wants) snapshot.Part[snapshot.Sampled[snapshot.Webhook]] {
	hooks, err := r.listWebhooks(ctx)
	backends := map[types.NamespacedName]backend{}
	for i := 0; i < len(hooks) && err == nil; i++ {
		hook := &hooks[i]
		behind, known := backends[hook.Service]
		switch {
		case hook.Service.Name == "":
			continue
		case !known && len(backends) == maxServices:
			err = snapshot.Limitf("the webhooks have more than the limit of %d Services", maxServices)
		case !known:
			behind, err = r.backendOf(ctx, hook.Service)
		}
		backends[hook.Service] = behind
		hook.Unavailable, hook.Changed = !behind.ready, lo.Latest(hook.Changed, behind.changed)
	}
	return observe.Part(sampled(r, hooks, func(in *snapshot.Inside) []snapshot.Webhook { return in.Webhooks.Value.Now }), err)
}

// listWebhooks gives a Service only to the webhooks that fail closed, and have a rule.
func (r Reader) listWebhooks(ctx context.Context) (hooks []snapshot.Webhook, _ error) {
	add := func(kind string, configuration client.Object, name string, policy *admissionregistrationv1.FailurePolicyType,
		service *admissionregistrationv1.ServiceReference, rules int,
	) {
		hook := snapshot.Webhook{
			Kind: kind, Configuration: configuration.GetName(), Name: text.Clip(name, observe.MaxTextBytes),
			Gardeners: deployedByGardener(configuration),
			Changed:   configuration.GetCreationTimestamp().Time,
		}
		if service != nil && rules > 0 && ptr.Deref(policy, admissionregistrationv1.Fail) == admissionregistrationv1.Fail {
			hook.Service.Namespace, hook.Service.Name = text.Clip(service.Namespace, observe.MaxTextBytes), text.Clip(service.Name, observe.MaxTextBytes)
		}
		hooks = append(hooks, hook)
	}
	withinLimit := func() error {
		return lo.Ternary(len(hooks) > maxWebhooks, snapshot.Limitf("there are more than the limit of %d webhooks", maxWebhooks), nil)
	}
	_, err := shootclient.EachItem(ctx, shootclient.CustomReads, r.Cluster, &admissionregistrationv1.ValidatingWebhookConfigurationList{},
		func(c *admissionregistrationv1.ValidatingWebhookConfiguration) error {
			for _, hook := range c.Webhooks {
				add("ValidatingWebhookConfiguration", c, hook.Name, hook.FailurePolicy, hook.ClientConfig.Service, len(hook.Rules))
			}
			return withinLimit()
		}, shortPage)
	if err != nil {
		return nil, err
	}
	_, err = shootclient.EachItem(ctx, shootclient.CustomReads, r.Cluster, &admissionregistrationv1.MutatingWebhookConfigurationList{},
		func(c *admissionregistrationv1.MutatingWebhookConfiguration) error {
			for _, hook := range c.Webhooks {
				add("MutatingWebhookConfiguration", c, hook.Name, hook.FailurePolicy, hook.ClientConfig.Service, len(hook.Rules))
			}
			return withinLimit()
		}, shortPage)
	return hooks, err
}

// backend is what a Service's EndpointSlices say.
type backend struct {
	ready   bool
	changed time.Time
}

// backendOf does not read the Service. Gardener's API servers call a webhook's endpoints directly, so a Service without any, such
// as one of the type ExternalName, does not work either.
func (r Reader) backendOf(ctx context.Context, service types.NamespacedName) (b backend, err error) {
	// A configuration may name what no Service can be called.
	if cmp.Or(len(validation.IsDNS1123Label(service.Namespace)), len(validation.IsDNS1123Label(service.Name))) > 0 {
		return b, nil
	}
	_, err = shootclient.EachItem(ctx, shootclient.CustomReads, r.Cluster, &discoveryv1.EndpointSliceList{},
		func(slice *discoveryv1.EndpointSlice) error {
			changed, _ := time.Parse(time.RFC3339, slice.Annotations[corev1.EndpointsLastChangeTriggerTime])
			b.changed = lo.Latest(b.changed, changed)
			b.ready = b.ready || slices.ContainsFunc(slice.Endpoints, func(e discoveryv1.Endpoint) bool { return ptr.Deref(e.Conditions.Ready, true) })
			return nil
		}, shortPage, client.InNamespace(service.Namespace), client.MatchingLabels{discoveryv1.LabelServiceName: service.Name})
	return b, err
}
