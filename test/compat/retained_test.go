package compat_test

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/retain"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

func TestRetainedPausesAndRepairsAreRestoredWhole(t *testing.T) {
	g, ctx, secret := NewWithT(t), t.Context(), &corev1.Secret{}
	g.Expect(yaml.UnmarshalStrict(sample(g, "retained.yaml"), secret)).To(Succeed())
	secret.Data = map[string][]byte{"state.json": []byte(secret.StringData["state.json"])}
	var stored struct {
		Pauses  json.RawMessage
		Repairs []json.RawMessage
	}
	g.Expect(json.Unmarshal(secret.Data["state.json"], &stored)).To(Succeed())

	seed := fake.NewClientBuilder().WithScheme(observe.Scheme).WithObjects(secret).Build()
	g.Expect(new(retain.Copier).Sync(ctx, seed, secret.Namespace, nil)).To(BeTrue())
	health, repairs := &v1alpha1.ShootHealth{}, &v1alpha1.NodeRemediationList{}
	g.Expect(seed.Get(ctx, client.ObjectKey{Namespace: secret.Namespace, Name: v1alpha1.ShootHealthName}, health)).To(Succeed())
	g.Expect(seed.List(ctx, repairs)).To(Succeed())
	g.Expect(retain.PausesOf(health)).To(holdAllOf(g, string(stored.Pauses)))
	g.Expect(repairs.Items).To(ConsistOf(holdAllOf(g, string(stored.Repairs[0]))))
	g.Expect(config.ParsePause(health.Spec.PauseRequests[0], v1alpha1.PauseInShootHealth)).To(
		holdAllOf(g, `{reason: kernel debugging, by: alice, since: "2026-03-02T11:00:00Z", until: "2026-03-02T13:00:00Z"}`))
}
