package view

import (
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

func TestOnATerminalRowsAreCutToItsWidth(t *testing.T) {
	t.Setenv("COLUMNS", "80")
	g, out := NewWithT(t), &strings.Builder{}
	printer := New(out)
	printer.terminal = true
	shoot := v1alpha1.ShootHealth{Status: v1alpha1.ShootHealthStatus{
		Conditions: []gardencorev1beta1.Condition{{Type: "EveryNodeReady", Status: "False", Reason: "Bad"}},
		Findings:   []v1alpha1.Finding{{Condition: "EveryNodeReady", Status: "False", Reason: "Bad", Name: strings.Repeat("a", 80)}},
	}}
	g.Expect(printer.Shoots(&query.Listing{Shoots: []*query.Shoot{query.NewShoot(shoot, "", "")}})).To(Succeed())
	g.Expect(out.String()).To(And(HaveSuffix("…\n"), Not(MatchRegexp(`.{81}`))))
}
