package view

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

func described(status v1alpha1.ShootHealthStatus) *query.Description {
	health := v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: "shoot--demo--web"}, Status: status}
	return query.NewShoot(health, "", "").Description(time.Unix(10_000, 0))
}

// conditionsWith returns Gardener's five, of which the last are as given.
func conditionsWith(last ...gardencorev1beta1.Condition) []gardencorev1beta1.Condition {
	return lo.Map(checker.StandardTypes, func(kind gardencorev1beta1.ConditionType, i int) gardencorev1beta1.Condition {
		c := gardencorev1beta1.Condition{Status: "True"}
		if i -= len(checker.StandardTypes) - len(last); i >= 0 {
			c = last[i]
		}
		c.Type = kind
		return c
	})
}

func printed(g Gomega, shoot *query.Description, notes query.Notes, width, height int) string {
	var out strings.Builder
	p := New(&out)
	p.width, p.height = width, height
	g.Expect(p.Shoot(shoot, notes)).To(Succeed())
	return out.String()
}

func rowsAt(width int, printed string) int {
	return lo.SumBy(strings.Split(strings.TrimSuffix(printed, "\n"), "\n"), func(line string) int {
		return max(1, (utf8.RuneCountInString(line)+width-1)/width)
	})
}

func TestTheFirstCauseStaysOnTheScreen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		upTo := func(most int) int { return rapid.IntRange(0, most).Draw(t, "count") }
		prose := func(most int) string { return strings.Repeat(" word", upTo(most)) }
		status := v1alpha1.ShootHealthStatus{
			Conditions:  conditionsWith(gardencorev1beta1.Condition{Status: "False", Reason: "NodeUnhealthy"}),
			Remediation: &v1alpha1.RemediationStatus{Phase: v1alpha1.PhaseEnabled, Message: prose(50)},
		}
		for i := range 1 + upTo(19) {
			cause := v1alpha1.Cause{
				Reason: fmt.Sprintf("Cause%dX", i), Name: strings.Repeat("n", upTo(253)), Message: fmt.Sprintf("Message%dX", i) + prose(400),
				Next: fmt.Sprintf("kubectl logs pod-%d", i) + prose(60), NextInShoot: upTo(1) == 1, Evidence: []string{prose(60), prose(60)},
			}
			for j := range upTo(5) {
				finding := v1alpha1.Finding{Status: "False", Reason: "Finding", Name: fmt.Sprint(i, "-", j), Message: prose(40)}
				status.Findings, cause.Explains = append(status.Findings, finding), append(cause.Explains, finding.Reference())
			}
			status.Causes = append(status.Causes, cause)
		}
		for range upTo(20) {
			status.Risks = append(status.Risks, v1alpha1.Risk{Reason: "Risk", Message: prose(40)})
			status.Remediation.Nodes = append(status.Remediation.Nodes, v1alpha1.NodeStatus{Name: "node", State: "Held", Message: prose(40)})
		}
		shoot := described(status)
		shoot.Repairs = make([]v1alpha1.NodeRemediation, upTo(12))
		shoot.Outages = slices.Repeat([]history.Entry{{Incident: &v1alpha1.Incident{}}}, upTo(3))
		shoot.Unchecked = strings.TrimSpace(prose(20))
		notes := query.Notes(lo.Times(upTo(8), func(int) string { return "A note." }))
		width, height := 80+upTo(60), 24+upTo(30)

		out := printed(g, shoot, notes, width, height)
		// With the longest name, message and command, three rows are left for notes.
		g.Expect(rowsAt(width, out) + min(len(notes), 3)).To(BeNumerically("<", height))
		g.Expect(out).To(HavePrefix("Shoot demo/web  Unhealthy"))
		g.Expect(out).To(And(ContainSubstring("Cause0X"), ContainSubstring("Message0X"), ContainSubstring("$ "+status.Causes[0].Next+"\n")))
		all := printed(g, shoot, notes, width, 0)
		g.Expect(out).To(Or(Equal(all), HaveSuffix(foldedHint+"\n")))
		if rowsAt(width, all)+len(notes)+promptRows <= height {
			g.Expect(out).To(Equal(all))
		}
	})
}

func TestWithoutARootCauseTheScreenKeepsWhatStatusNames(t *testing.T) {
	long := strings.Repeat("word ", 60)
	suspects := lo.Times(30, func(i int) v1alpha1.NodeStatus {
		return v1alpha1.NodeStatus{Name: fmt.Sprint("node-", i), State: v1alpha1.NodeSuspect, Message: long}
	})
	wavering := gardencorev1beta1.Condition{Status: "Progressing", Reason: "Wavering", Message: long}
	for name, status := range map[string]v1alpha1.ShootHealthStatus{
		"the worst condition": {
			Conditions:  conditionsWith(wavering, wavering, wavering, gardencorev1beta1.Condition{Status: "False", Reason: "Why", Message: "Mend this."}),
			Remediation: &v1alpha1.RemediationStatus{Nodes: suspects},
		},
		"a held node": {
			Conditions: conditionsWith(wavering, wavering, wavering, wavering),
			Remediation: &v1alpha1.RemediationStatus{
				Nodes: append(suspects, v1alpha1.NodeStatus{Name: "stuck", State: v1alpha1.NodeHeld, Message: "Mend this."}),
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			out := printed(g, described(status), nil, 80, 24)
			g.Expect(out).To(ContainSubstring("Mend this."))
			g.Expect(rowsAt(80, out)).To(BeNumerically("<", 24))
		})
	}
}
