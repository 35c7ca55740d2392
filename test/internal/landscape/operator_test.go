package landscape_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// Not parallel, and with its heartbeat elsewhere: the other tests expect a landscape without an operator.
func TestTheOperatorStartsRestartsAndStops(t *testing.T) {
	g, ctx := newGomega(t), t.Context()
	operator, err := land.StartOperator(ctx, landscape.OperatorOptions{Namespace: "default"})
	g.Expect(err).NotTo(HaveOccurred())
	first := operator.Process

	g.Expect(operator.Restart(ctx)).To(Succeed())
	g.Expect(first.Exited()).To(BeClosed())
	g.Expect(operator.Exited()).NotTo(BeClosed())
	g.Expect(operator.Stop(ctx)).To(Succeed())

	operator.Options.Args = []string{"--no-such-flag"}
	g.Expect(operator.Restart(ctx)).To(MatchError(And(ContainSubstring("before it was ready"), ContainSubstring("no-such-flag"))))
}
