package present

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
)

// spelledOut is how many consequences of a cause are listed one by one. More are summed up in one line for each reason.
const spelledOut = 3

// namedAtMost is how many objects are named for one reason. It covers a whole control plane, but keeps a thousand nodes to a few
// lines.
const namedAtMost = 20

// cause shows what is wrong, the evidence and the command to run next, and beneath those the cause's consequences.
func (s Shoot) cause(c v1alpha1.Cause) Branch {
	b := Branch{
		Heading:  []Span{{c.Reason, Bad}, {Text: c.Kind + " " + objectName(c.Namespace, c.Name)}, s.lasted(c.Since)},
		Notes:    slices.Concat([]string{cmp.Or(c.Message, c.Summary)}, ChangesBefore(c.Changes, c.Since)),
		Evidence: c.Evidence, Command: c.Next,
	}
	if advice, given := lo.Find(s.Advice, func(a query.CauseAdvice) bool { return a.Reason == c.Reason }); given {
		b.Advice = advice.Lines()
	}
	if c.NextInShoot {
		b.RunIn = v1alpha1.InShoot
	}
	consequences := s.Summary.Consequences(c)
	if len(consequences) <= spelledOut {
		b.Children = Branches(consequences, findingBranch)
		return b
	}
	for _, findings := range lo.PartitionBy(consequences, func(f v1alpha1.Finding) string { return f.Reason }) {
		names := lo.Compact(lo.Uniq(lo.Map(findings, func(f v1alpha1.Finding, _ int) string { return f.Name })))
		named := strings.Join(names[:min(len(names), namedAtMost)], ", ")
		if more := len(names) - namedAtMost; more > 0 {
			named += fmt.Sprintf(" (and %d more)", more)
		}
		b.Children = append(b.Children, Branch{Heading: Spans(findings[0].Reason, named)})
	}
	return b
}

// ChangesBefore returns a sentence for each change that came before a cause.
func ChangesBefore(changes []v1alpha1.Change, began *metav1.Time) []string {
	if began.IsZero() {
		return nil
	}
	return lo.Map(changes, func(c v1alpha1.Change, _ int) string { return "It began " + change.Before(c, began.Time) + "." })
}

// lasted shows no age under a second. That is the age of a first verdict, and says nothing about when the fault began.
func (s Shoot) lasted(since *metav1.Time) Span {
	if since.IsZero() || s.Now.Sub(since.Time) < time.Second {
		return Span{}
	}
	return Span{Text: "for " + Age(since.Time, s.Now)}
}

func findingBranch(finding v1alpha1.Finding) Branch {
	return Branch{
		Heading: []Span{{finding.Reason, toneOf(finding.Status)}, {Text: objectName(finding.Namespace, finding.Name)}}, Notes: []string{finding.Message},
	}
}

func objectName(namespace, name string) string {
	return strings.TrimPrefix(namespace+"/"+name, "/")
}
