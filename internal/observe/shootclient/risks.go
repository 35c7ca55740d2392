package shootclient

import (
	"context"

	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
)

// ReadMetrics implements observe.MetricsReader.
func (c *Connection) ReadMetrics(ctx context.Context) ([]byte, error) {
	stream, err := c.rest.Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").MaxRetries(0).
		Stream(context.WithValue(ctx, streamKey{}, true))
	if err != nil {
		return nil, err
	}
	defer func() { _ = stream.Close() }()
	return observe.OurSeries(stream)
}

// The functions below return a copy of an object with only what risks and causes read.

// TrimBudget leaves out the spec, and the names of the Pods that are being evicted.
func TrimBudget(budget *policyv1.PodDisruptionBudget) *policyv1.PodDisruptionBudget {
	status := budget.Status
	status.Conditions, status.DisruptedPods = nil, nil
	if len(budget.Status.DisruptedPods) > 0 {
		status.DisruptedPods = map[string]metav1.Time{"pod": {}}
	}
	return &policyv1.PodDisruptionBudget{ObjectMeta: identity(&budget.ObjectMeta), Status: status}
}

// TrimValidating leaves out a webhook's URL, path and certificates, and what its rules match.
func TrimValidating(whole *admissionregistrationv1.ValidatingWebhookConfiguration) *admissionregistrationv1.ValidatingWebhookConfiguration {
	trimmed := &admissionregistrationv1.ValidatingWebhookConfiguration{ObjectMeta: identity(&whole.ObjectMeta)}
	for _, hook := range whole.Webhooks {
		trimmed.Webhooks = append(trimmed.Webhooks, admissionregistrationv1.ValidatingWebhook{
			Name: hook.Name, FailurePolicy: hook.FailurePolicy, ClientConfig: serviceOnly(hook.ClientConfig), Rules: anyRule(hook.Rules),
		})
	}
	return trimmed
}

// TrimMutating is like TrimValidating.
func TrimMutating(whole *admissionregistrationv1.MutatingWebhookConfiguration) *admissionregistrationv1.MutatingWebhookConfiguration {
	trimmed := &admissionregistrationv1.MutatingWebhookConfiguration{ObjectMeta: identity(&whole.ObjectMeta)}
	for _, hook := range whole.Webhooks {
		trimmed.Webhooks = append(trimmed.Webhooks, admissionregistrationv1.MutatingWebhook{
			Name: hook.Name, FailurePolicy: hook.FailurePolicy, ClientConfig: serviceOnly(hook.ClientConfig), Rules: anyRule(hook.Rules),
		})
	}
	return trimmed
}

// TrimEndpointSlice leaves out the addresses and the Pods.
func TrimEndpointSlice(whole *discoveryv1.EndpointSlice) *discoveryv1.EndpointSlice {
	trimmed := &discoveryv1.EndpointSlice{ObjectMeta: identity(&whole.ObjectMeta)}
	trimmed.Labels = observe.Only(whole.Labels, discoveryv1.LabelServiceName)
	trimmed.Annotations = observe.Only(whole.Annotations, corev1.EndpointsLastChangeTriggerTime)
	for _, endpoint := range whole.Endpoints {
		trimmed.Endpoints = append(trimmed.Endpoints, discoveryv1.Endpoint{Conditions: endpoint.Conditions})
	}
	return trimmed
}

func identity(meta *metav1.ObjectMeta) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: meta.Namespace, Name: meta.Name, Generation: meta.Generation, CreationTimestamp: meta.CreationTimestamp,
		Labels: observe.Only(meta.Labels, resourcesv1alpha1.ManagedBy),
	}
}

func serviceOnly(config admissionregistrationv1.WebhookClientConfig) (trimmed admissionregistrationv1.WebhookClientConfig) {
	if service := config.Service; service != nil {
		trimmed.Service = &admissionregistrationv1.ServiceReference{Namespace: service.Namespace, Name: service.Name}
	}
	return trimmed
}

func anyRule(rules []admissionregistrationv1.RuleWithOperations) []admissionregistrationv1.RuleWithOperations {
	return make([]admissionregistrationv1.RuleWithOperations, min(len(rules), 1))
}
