package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/cause"
)

// spelledOut is how many consequences of a cause are listed one by one. More are summed up in one line for each reason.
const spelledOut = 3

// namedAtMost is how many objects are named for one reason. It covers a whole control plane, but keeps a thousand nodes to a few
// lines.
const namedAtMost = 20

// cause shows what is wrong, the evidence and the command to run next, and beneath those the cause's consequences.
func (s Shoot) cause(c v1alpha1.Cause) branch {
	b := branch{
		heading: []span{{c.Reason, bad}, {text: c.Kind + " " + objectName(c.Namespace, c.Name)}},
		notes:   append([]string{c.Message}, c.Evidence...), command: c.Next,
	}
	if c.NextInShoot {
		b.notes = append(b.notes, "Run this in the shoot:")
	}
	if c.Since != nil && s.Now.Sub(c.Since.Time) >= time.Second {
		b.heading = append(b.heading, span{text: "for " + age(c.Since.Time, s.Now)})
	}
	consequences := slices.DeleteFunc(slices.Clone(s.Status.Findings), func(f v1alpha1.Finding) bool {
		return !slices.Contains(c.Explains, f.Reference()) || cause.IsOwn(c, f.Reference()) && strings.HasPrefix(c.Message, strings.TrimSuffix(f.Message, "."))
	})
	if len(consequences) <= spelledOut {
		b.children = branches(consequences, findingBranch)
		return b
	}
	var reasons []string
	names := map[string][]string{}
	for _, finding := range consequences {
		if !slices.Contains(reasons, finding.Reason) {
			reasons = append(reasons, finding.Reason)
		}
		if finding.Name != "" && !slices.Contains(names[finding.Reason], finding.Name) {
			names[finding.Reason] = append(names[finding.Reason], finding.Name)
		}
	}
	for _, reason := range reasons {
		named := strings.Join(names[reason][:min(len(names[reason]), namedAtMost)], ", ")
		if more := len(names[reason]) - namedAtMost; more > 0 {
			named += fmt.Sprintf(" (and %d more)", more)
		}
		b.children = append(b.children, branch{heading: []span{{text: reason}, {text: named}}})
	}
	return b
}

// explained reports whether the finding is shown under a cause.
func (s Shoot) explained(finding v1alpha1.Finding) bool {
	return slices.ContainsFunc(s.Status.Causes, func(c v1alpha1.Cause) bool { return slices.Contains(c.Explains, finding.Reference()) })
}

func findingBranch(finding v1alpha1.Finding) branch {
	return branch{heading: []span{{finding.Reason, toneOf(finding.Status)}, {text: objectName(finding.Namespace, finding.Name)}}, notes: []string{finding.Message}}
}

func objectName(namespace, name string) string {
	return strings.TrimPrefix(namespace+"/"+name, "/")
}
