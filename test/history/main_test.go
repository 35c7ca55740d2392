// Package history_test runs the real operator and the command line across many shoots, and over time. Its tests take turns
// on one seed, each with an operator of its own.
package history_test

import (
	"context"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

var (
	land *landscape.Landscape
	web  *landscape.Shoot
)

func TestMain(m *testing.M) {
	landscape.RunSuite(m, func(ctx context.Context, l *landscape.Landscape) (err error) {
		land = l
		web, err = land.AddShoot(ctx, landscape.ShootOptions{Name: "web"})
		return err
	})
}

type test struct {
	*WithT
	t        *testing.T
	ctx      context.Context
	operator *landscape.Operator
}

func newTest(t *testing.T, operator *landscape.Operator) *test {
	g := &test{WithT: NewWithT(t), t: t, ctx: t.Context(), operator: operator}
	g.SetDefaultEventuallyTimeout(2 * time.Minute)
	g.EnforceDefaultTimeoutsWhenUsingContexts()
	g.SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	return g
}

func begin(t *testing.T, config string) *test {
	return beginWith(t, landscape.OperatorOptions{Config: config})
}

func beginWith(t *testing.T, options landscape.OperatorOptions) *test {
	g := newTest(t, nil)
	var err error
	g.operator, err = land.StartOperator(g.ctx, options)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() {
		g.operator.Kill()
		if t.Failed() {
			t.Log(g.operator.Tail())
		}
	})
	return g
}

// shootcare returns a function that runs the command line, in the seed unless the arguments say otherwise.
func (g *test) shootcare(args ...string) func() (string, error) {
	return func() (string, error) {
		var out strings.Builder
		command := cli.NewCommand()
		command.SetArgs(append([]string{args[0], "--kubeconfig", land.Seed.Kubeconfig}, args[1:]...))
		command.SetOut(&out)
		command.SetErr(&out)
		err := command.ExecuteContext(g.ctx)
		return out.String(), err
	}
}

// prints waits until the command's output matches, and logs it.
func (g *test) prints(pattern string, args ...string) {
	g.t.Helper()
	var output string
	g.Eventually(func() (_ string, err error) {
		output, err = g.shootcare(args...)()
		return output, err
	}).WithOffset(1).Should(MatchRegexp(pattern))
	g.t.Logf("shootcare %s\n%s", strings.Join(args, " "), output)
}

func (g *test) history(shoot *landscape.Shoot) func() (*v1alpha1.ShootHistory, error) {
	return func() (*v1alpha1.ShootHistory, error) {
		stored := &v1alpha1.ShootHistory{}
		return stored, land.Seed.Client.Get(g.ctx, client.ObjectKey{Namespace: shoot.Namespace, Name: v1alpha1.ShootHealthName}, stored)
	}
}

func must[T any](value T, err error) func(Gomega) T {
	return func(g Gomega) T {
		g.Expect(err).WithOffset(1).NotTo(HaveOccurred())
		return value
	}
}
