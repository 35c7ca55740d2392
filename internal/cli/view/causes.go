package view

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// spelledOut is how many consequences of a cause are listed one by one. More are summed up in one line for each reason.
const spelledOut = 3

// namedAtMost is how many objects are named for one reason. It covers a whole control plane, but keeps a thousand nodes to a few
// lines.
const namedAtMost = 20

// cause shows what is wrong, the evidence and the command to run next, and beneath those the cause's consequences.
func (s description) cause(c v1alpha1.Cause) branch {
	b := branch{
		heading: []span{{c.Reason, bad}, {text: c.Kind + " " + objectName(c.Namespace, c.Name)}},
		notes:   append([]string{cmp.Or(c.Message, c.Summary)}, c.Evidence...), command: c.Next,
	}
	if c.NextInShoot {
		b.notes = append(b.notes, "Run this in the shoot:")
	}
	if !c.Since.IsZero() && s.Now.Sub(c.Since.Time) >= time.Second {
		b.heading = append(b.heading, span{text: "for " + age(c.Since.Time, s.Now)})
	}
	consequences := s.Summary.Consequences(c)
	if len(consequences) <= spelledOut {
		b.children = branches(consequences, findingBranch)
		return b
	}
	for _, findings := range lo.PartitionBy(consequences, func(f v1alpha1.Finding) string { return f.Reason }) {
		names := lo.Compact(lo.Uniq(lo.Map(findings, func(f v1alpha1.Finding, _ int) string { return f.Name })))
		named := strings.Join(names[:min(len(names), namedAtMost)], ", ")
		if more := len(names) - namedAtMost; more > 0 {
			named += fmt.Sprintf(" (and %d more)", more)
		}
		b.children = append(b.children, branch{heading: plainCells(findings[0].Reason, named)})
	}
	return b
}

func findingBranch(finding v1alpha1.Finding) branch {
	return branch{heading: []span{{finding.Reason, toneOf(finding.Status)}, {text: objectName(finding.Namespace, finding.Name)}}, notes: []string{finding.Message}}
}

func objectName(namespace, name string) string {
	return strings.TrimPrefix(namespace+"/"+name, "/")
}
