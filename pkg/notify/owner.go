package notify

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// ForOwner returns the change with only what the shoot's owner may read. A field that is added to Change stays the operator's
// until it is named here.
func (c Change) ForOwner() Change {
	shown := Change{
		ID: c.ID, Type: c.Type, Time: c.Time, Since: c.Since, Severity: c.Severity, OwnersOwn: c.OwnersOwn, Repair: c.Repair,
		APIIsBack: c.APIIsBack,
		Shoot:     Shoot{Namespace: c.Shoot.Namespace, Name: c.Shoot.Name, UID: c.Shoot.UID},
	}
	if c.Cause != nil {
		shown.Cause = new(summary.CauseForOwner(*c.Cause))
	}
	if c.Risk != nil {
		shown.Risk = new(summary.RiskForOwner(*c.Risk))
	}
	if c.Condition != nil {
		shown.Condition = new(*c.Condition)
		shown.Condition.Findings = summary.FindingsForOwner(c.Condition.Findings)
	}
	return shown
}

// Notice is a change in the owner's words, for a mail or an Event. The lines come in the order of their importance, so a reader
// with little room may cut the last ones.
type Notice struct {
	Title string
	Lines []string
}

// Notice returns what is wrong, whose it is to mend and what to do, and then the details. A line takes at most limit bytes.
func (c Change) Notice(limit int) Notice {
	// Only the advice, which has no text from the change, sees more than the owner may read.
	advice := c.advice().Lines()
	c = c.ForOwner()
	lines := slices.Concat(labelled(lo.Ternary(c.Ends() || c.Type == RepairStarted, "Message", "What is wrong"), c.problem()), advice, c.facts())
	return Notice{Title: Single(c).Title(), Lines: lo.Map(lines, func(line string, _ int) string { return text.Line(line, limit) })}
}

func (c Change) problem() string {
	switch {
	case c.Repair != nil:
		return c.Repair.Message
	case c.Risk != nil:
		return c.Risk.Message
	case c.Cause != nil && c.Cause.Message != "" && !c.Ends():
		return c.Cause.Message
	}
	return c.Condition.Message
}

func (c Change) advice() summary.Advice {
	switch {
	case c.Ends(), c.Type == RepairStarted:
		return summary.Advice{}
	case c.Repair != nil:
		return summary.Advise(summary.Fault{Reason: string(c.Type)})
	case c.Risk != nil:
		return summary.AdviseOnRisk(*c.Risk)
	}
	fault, findings := summary.Fault{Reason: c.Condition.Reason, Codes: c.Condition.Codes, OwnersOwn: c.OwnersOwn}, c.Condition.Findings
	if c.Cause != nil {
		fault.Reason, fault.InShoot = c.Cause.Reason, c.Cause.NextInShoot
		findings = lo.Filter(findings, func(f v1alpha1.Finding, _ int) bool { return f.Reason == c.Cause.Reason && f.Name == c.Cause.Name })
	}
	if len(findings) > 0 {
		// A condition loses the codes that blame the owner while anything else needs the operator. A finding keeps them.
		fault.Codes, fault.OwnCheck = findings[0].Codes, findings[0].Origin == v1alpha1.OriginOwner
	}
	return summary.Advise(fault)
}

func (c Change) facts() (lines []string) {
	if c.Severity == v1alpha1.SeverityCritical && !c.Ends() {
		lines = labelled("Effect", "The cluster's API does not answer, or takes no writes.")
	}
	for _, after := range c.after() {
		lines = append(lines, labelled("Began", after)...)
	}
	if r := c.Risk; r != nil {
		lines = append(lines, labelled("Next, in the "+strings.ToLower(string(r.NextIn)), r.Next)...)
	}
	if r := c.Repair; r != nil {
		trigger := fmt.Sprintf("%s, under policy %q", r.Trigger, r.Policy)
		lines = append(lines, labelled("Trigger", trigger, "Reason", r.ConditionReason, "Provider ID", r.ProviderID)...)
	}
	if !c.Since.IsZero() && c.Since.Before(&c.Time) {
		lines = append(lines, labelled("Since", c.Since.UTC().Format(time.RFC3339))...)
	}
	lines = append(lines, labelled("Time", c.Time.UTC().Format(time.RFC3339))...)
	if c.Condition == nil {
		return lines
	}
	for _, finding := range c.Condition.Findings {
		if !strings.Contains(c.problem(), strings.TrimSuffix(finding.Message, ".")) {
			lines = append(lines, "- "+finding.Message)
		}
	}
	if more := c.Condition.OmittedFindings; more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	return lines
}
