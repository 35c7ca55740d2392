package risk_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func budget(expected, ready, desired int32) *fixture.Shoot {
	return healthy().InShoot(fixture.Budget("api", expected, ready, desired))
}

func TestDrainWillBlock(t *testing.T) {
	const blocks = "DrainWillBlock api"
	edit := func(change func(*policyv1.PodDisruptionBudget)) fixture.Change { return fixture.Edit("api", change) }
	evicting := edit(func(b *policyv1.PodDisruptionBudget) {
		b.Status.DisruptionsAllowed, b.Status.DisruptedPods = 0, map[string]metav1.Time{"a": {}}
	})
	api := []snapshot.Budget{{}}
	api[0].Namespace, api[0].Name = "web", "api"
	reads := func(sampled snapshot.Sampled[snapshot.Budget]) *fixture.Shoot {
		return healthy().WithSnapshot(func(s *snapshot.Snapshot) { s.Inside.Budgets.Value = sampled })
	}
	cases{
		"it wants every Pod":       {budget(2, 2, 2), blocks, "no eviction"},
		"also while one is ill":    {budget(2, 1, 2), blocks, ""},
		"it is only used up":       {budget(3, 2, 2), "", ""},
		"by an eviction just now":  {budget(3, 3, 2).With(evicting), "", ""},
		"it has no Pods":           {budget(0, 0, 1), "", ""},
		"it has just been edited":  {budget(2, 2, 2).With(edit(func(b *policyv1.PodDisruptionBudget) { b.Generation = 2 })), "", ""},
		"seen once":                {reads(snapshot.Sampled[snapshot.Budget]{Now: api}), "", ""},
		"seen at the first read":   {reads(snapshot.Sampled[snapshot.Budget]{Now: api, First: true}), "", ""},
		"missed once":              {after(t, budget(2, 2, 2), reads(snapshot.Sampled[snapshot.Budget]{Before: api})), blocks, ""},
		"missed at the first read": {after(t, budget(2, 2, 2), reads(snapshot.Sampled[snapshot.Budget]{First: true})), blocks, ""},
		"seen again":               {after(t, budget(2, 2, 2), reads(snapshot.Sampled[snapshot.Budget]{Now: api})), blocks, ""},
		"missed twice":             {after(t, budget(2, 2, 2), healthy()), "", ""},
	}.run(t)

	g, gardeners := NewWithT(t), edit(func(b *policyv1.PodDisruptionBudget) {
		b.Labels = map[string]string{"resources.gardener.cloud/managed-by": "gardener"}
	})
	g.Expect(statusOf(t, budget(2, 2, 2)).Risks[0].Summary).To(HavePrefix(`PodDisruptionBudget "web/api": It allows`))
	g.Expect(statusOf(t, budget(2, 2, 2).With(gardeners)).Risks[0].Summary).To(BeEmpty())
}

func webhook(edits ...func(*admissionregistrationv1.ValidatingWebhook)) *fixture.Shoot {
	configuration := fixture.WebhookConfiguration("policy", "a.example.com")
	for _, edit := range edits {
		edit(&configuration.Webhooks[0])
	}
	return healthy().InShoot(configuration)
}

// endpoint returns a slice of the Service web/policy that changed so long ago.
func endpoint(name string, ready *bool, age time.Duration) *discoveryv1.EndpointSlice {
	return &discoveryv1.EndpointSlice{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "web", Name: name, Labels: map[string]string{discoveryv1.LabelServiceName: "policy"},
			Annotations: map[string]string{corev1.EndpointsLastChangeTriggerTime: fixture.Ago(age).Format(time.RFC3339)},
		},
		Endpoints: []discoveryv1.Endpoint{{Conditions: discoveryv1.EndpointConditions{Ready: ready}}},
	}
}

func TestWebhookUnavailable(t *testing.T) {
	type hook = admissionregistrationv1.ValidatingWebhook
	const unavailable = "WebhookUnavailable policy"
	installedNow := fixture.Edit("policy", func(c *admissionregistrationv1.ValidatingWebhookConfiguration) {
		c.CreationTimestamp = fixture.Ago(time.Minute)
	})
	mutating := &admissionregistrationv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "policy"}}
	validating := fixture.WebhookConfiguration("", "a").Webhooks[0]
	mutating.Webhooks = []admissionregistrationv1.MutatingWebhook{{Name: "m", ClientConfig: validating.ClientConfig, Rules: validating.Rules}}
	elsewhere := endpoint("a", new(true), time.Hour)
	elsewhere.Namespace = "other"
	cases{
		"no slice":                {webhook(), unavailable, `Service "web/policy"`},
		"not ready":               {webhook().InShoot(endpoint("a", new(false), time.Hour)), unavailable, "a.example.com"},
		"since a moment ago":      {webhook().InShoot(endpoint("a", new(false), time.Minute)), "", ""},
		"or again":                {after(t, webhook(), webhook().InShoot(endpoint("a", new(false), time.Minute))), unavailable, ""},
		"one slice is ready":      {webhook().InShoot(endpoint("a", new(true), time.Hour), endpoint("b", new(false), time.Hour)), "", ""},
		"unknown counts as ready": {webhook().InShoot(endpoint("a", nil, time.Hour)), "", ""},
		"another namespace's":     {webhook().InShoot(elsewhere), unavailable, ""},
		"being installed":         {webhook().With(installedNow), "", ""},
		"it fails open":           {webhook(func(h *hook) { h.FailurePolicy = new(admissionregistrationv1.Ignore) }), "", ""},
		"it matches nothing":      {webhook(func(h *hook) { h.Rules = nil }), "", ""},
		"it has a URL":            {webhook(func(h *hook) { h.ClientConfig.Service = nil }), "", ""},
		"an impossible name":      {webhook(func(h *hook) { h.ClientConfig.Service.Name = "a,b\x1b[0m" }), unavailable, `a,b\x1b`},
		"several are one risk":    {healthy().InShoot(fixture.WebhookConfiguration("policy", "a", "b", "c")), unavailable, "2 more"},
		"a mutating one":          {healthy().InShoot(mutating), unavailable, `"m"`},
	}.run(t)
}

func using(apis ...[3]string) *fixture.Shoot {
	s := filled(1)
	for _, api := range apis {
		s.Metrics += fmt.Sprintf("apiserver_requested_deprecated_apis{group=\"g.k8s.io\",resource=%q,version=%q,removed_release=%q,subresource=\"\"} 1\n",
			api[0], api[1], api[2])
	}
	return s
}

func TestRemovedAPIInUse(t *testing.T) {
	const inUse = "RemovedAPIInUse flows"
	flows := [3]string{"flows", "v1beta3", "1.34"}
	readFor := func(d time.Duration) *fixture.Shoot {
		return healthy().WithSnapshot(func(s *snapshot.Snapshot) { s.Inside.Metrics.Value.Since = fixture.Now.Add(-d) })
	}
	cases{
		"the next version removes it": {using(flows), inUse, "g.k8s.io/v1beta3, which Kubernetes 1.34 removes"},
		"two versions":                {using(flows, [3]string{"flows", "v1beta2", "1.34"}), inUse, "v1beta2 and g.k8s.io/v1beta3"},
		"a later one does":            {using([3]string{"flows", "v1beta3", "1.35"}), "", ""},
		"none does":                   {using([3]string{"endpoints", "v1", ""}), "", ""},
		"after the operator's start":  {after(t, using(flows), readFor(59*time.Minute)), inUse, ""},
		"but not for ever":            {after(t, using(flows), readFor(time.Hour)), "", ""},
	}.run(t)
}
