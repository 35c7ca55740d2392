// Package notify_test runs the real operator with custom checks and notifications. Its tests take turns, each with an
// operator of its own.
package notify_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

const (
	operatorConfig = "syncPeriod: 1s\nconditions: {thresholds: {CustomChecksHealthy: 1s, APIServerAvailable: 1s, ControlPlaneHealthy: 1s}}\n"
	queueCheck     = `{name: queues, resources: {apiVersion: example.com/v1, kind: Queue}, failed: self.spec.problem != '', message: self.spec.problem}`
)

var (
	land  *landscape.Landscape
	shoot *landscape.Shoot
)

func TestMain(m *testing.M) {
	landscape.RunSuite(m, func(ctx context.Context, l *landscape.Landscape) (err error) {
		land = l
		if shoot, err = land.AddShoot(ctx, landscape.ShootOptions{Name: "web"}); err != nil {
			return err
		}
		return install(ctx, "Queue", "queues")
	})
}

type test struct {
	*WithT
	t        *testing.T
	ctx      context.Context
	operator *landscape.Operator
}

func begin(t *testing.T) *test {
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(2 * time.Minute)
	g.SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	return &test{WithT: g, t: t, ctx: t.Context()}
}

func (g *test) startOperator(config string) {
	var err error
	g.operator, err = land.StartOperator(g.ctx, landscape.OperatorOptions{Config: operatorConfig + config})
	g.Expect(err).NotTo(HaveOccurred())
	g.t.Cleanup(func() {
		g.operator.Kill()
		if g.t.Failed() {
			g.t.Log(g.operator.Tail())
		}
	})
}

func (g *test) setChecks(checks ...string) {
	g.configure("checks: [" + strings.Join(checks, ", ") + "]")
}

func (g *test) configure(careConfig string) {
	g.Expect(shoot.SetProviderConfig(g.ctx, "apiVersion: "+v1alpha1.SchemeGroupVersion.String()+"\nkind: CareConfig\n"+careConfig)).To(Succeed())
}

func install(ctx context.Context, kind, plural string) error {
	return shoot.API.Client.Create(ctx, cluster.Definition(kind, plural))
}

// apply writes the object default/orders of that kind, as soon as the kind is served.
func (g *test) apply(kind, problem string) {
	object := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/v1", "kind": kind,
		"metadata": map[string]any{"namespace": "default", "name": "orders"},
		"spec":     map[string]any{"problem": problem},
	}}
	g.Eventually(func() error {
		return shoot.API.Client.Apply(g.ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("test"))
	}).Should(Succeed())
}

// onShoot returns CustomChecksHealthy as the garden shows it: "Status Reason: message", or nothing.
func (g *test) onShoot() (string, error) {
	current, err := shoot.Get(g.ctx)
	if err != nil {
		return "", err
	}
	if c := v1beta1helper.GetCondition(current.Status.Conditions, v1alpha1.CustomChecksHealthy); c != nil {
		return fmt.Sprintf("%s %s: %s", c.Status, c.Reason, c.Message), nil
	}
	return "", nil
}

// findings returns those of the custom checks, as "check Reason: message".
func (g *test) findings() (lines []string, err error) {
	health, err := shoot.Health(g.ctx)
	if err != nil {
		return nil, err
	}
	for _, f := range health.Status.Findings {
		if f.Condition == v1alpha1.CustomChecksHealthy {
			lines = append(lines, fmt.Sprintf("%s %s: %s", f.Check, f.Reason, f.Message))
		}
	}
	return lines, nil
}
