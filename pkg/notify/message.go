package notify

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	maxTitleBytes = 200
	// summaryFindings is how many failing objects a summary names for each change.
	summaryFindings = 3
	// criticalMark begins a title, which is all that a phone shows.
	criticalMark = "[critical] "
)

// Message is what a channel delivers at once: one change, or a summary of many.
type Message struct {
	// ID is the same in each attempt to deliver the same changes.
	ID      string
	Changes []Change
	// Summarized is how many changes a summary stands for. It is 0 if the message is no summary.
	Summarized int
	// Group is set on a summary of changes that have the same cause.
	Group *Group
	// ofOneRisk is true for a summary of risks that have the same reason and the same type of change.
	ofOneRisk bool
}

// Group is the cause that all changes of a message share. Its JSON form is part of the webhook's documented body.
type Group struct {
	summary.SharedCause
	// Message, Next and NextInShoot are those of the cause in one of the shoots.
	Message     string `json:"message,omitempty"`
	Next        string `json:"next,omitempty"`
	NextInShoot bool   `json:"nextInShoot,omitempty"`
	// Failing counts the shoots that fail for the cause, with those announced before. Recovered counts those in this
	// message that no longer do.
	Failing   int `json:"failing"`
	Recovered int `json:"recovered"`
	// lingering is true if some shoots go on failing without the cause.
	lingering bool
}

// Single returns the message for one change.
func Single(change Change) Message {
	return Message{ID: change.ID, Changes: []Change{change}}
}

// Summary returns one message for changes that are in order for each shoot. It has the latest change of each outage,
// repair and risk, shortened, with the critical and then the other alarming ones first.
func Summary(changes []Change) Message {
	latest, ids := lo.KeyBy(changes, Change.topic), lo.Map(changes, func(c Change, _ int) string { return c.ID })
	slices.Sort(ids)
	first := lo.KeyBy(lo.UniqBy(changes, Change.topic), Change.topic)
	var alarming, others []Change
	for _, topic := range slices.Sorted(maps.Keys(latest)) {
		change := latest[topic]
		if change.Condition != nil && change.Alarming() {
			// The channel knows what came before the first of them.
			change.Type = lo.Ternary(first[topic].Type == ConditionFailed, ConditionFailed, ConditionChanged)
		}
		if change.Condition != nil {
			change.Condition = abridge(*change.Condition)
		}
		if cause := change.Cause; cause != nil {
			change.Cause = new(nameOf(*cause))
			if len(cause.Changes) > 0 {
				change.Cause.Since, change.Cause.Changes = cause.Since, cause.Changes[:1]
			}
		}
		if change.Risk != nil {
			change.Risk = abridgeRisk(*change.Risk)
		}
		if change.Alarming() {
			alarming = append(alarming, change)
		} else {
			others = append(others, change)
		}
	}
	slices.SortStableFunc(alarming, func(a, b Change) int { return lo.Ternary(a.critical(), 0, 1) - lo.Ternary(b.critical(), 0, 1) })
	return Message{ID: digest(ids...), Summarized: len(changes), Changes: slices.Concat(alarming, others)}
}

func abridge(c Condition) *Condition {
	c.OmittedFindings += max(len(c.Findings)-summaryFindings, 0)
	c.Message, c.Findings = "", slices.Clone(c.Findings[:min(len(c.Findings), summaryFindings)])
	for i := range c.Findings {
		c.Findings[i].Message = ""
	}
	return &c
}

// Title is one line that says what happened to which shoot. It holds names and a cause's root, and no message from a shoot.
func (m Message) Title() string {
	var title string
	switch shoots := len(shootsOf(m.Changes)); {
	case m.Summarized == 0:
		title = m.Changes[0].title()
	case m.ofOneRisk:
		title = m.riskTitle()
	case m.Group != nil:
		title = m.groupTitle()
	case shoots == 1:
		title = fmt.Sprintf("Summary of %d changes in shoot %s", m.Summarized, m.Changes[0].Shoot)
	default:
		title = fmt.Sprintf("Summary of %d changes in %d shoots", m.Summarized, shoots)
	}
	return text.Line(lo.Ternary(m.Changes[0].critical(), criticalMark, "")+title, maxTitleBytes)
}

func (m Message) groupTitle() string {
	cause := text.Line(m.Group.Reason+" "+m.Group.Root, maxTitleBytes/2)
	switch {
	case m.Changes[0].SharedCauseGone:
		return fmt.Sprintf("%s no longer explains the failures of %s", cause, text.Count(len(shootsOf(m.Changes)), "shoot"))
	case m.Changes[0].Alarming():
		return fmt.Sprintf("%s affects %s", cause, text.Count(m.Group.Failing, "shoot"))
	case m.Group.Recovered == 0:
		return fmt.Sprintf("%s affects %s again", cause, text.Count(m.Group.Failing, "shoot"))
	case m.Group.Failing > 0:
		return fmt.Sprintf("%s no longer affects %s, but still %d", cause, text.Count(m.Group.Recovered, "shoot"), m.Group.Failing)
	case m.Group.Recovered == 1 || m.Group.lingering || slices.ContainsFunc(m.Changes, func(c Change) bool { return c.Type != ConditionRecovered }):
		return fmt.Sprintf("%s no longer affects %s", cause, text.Count(m.Group.Recovered, "shoot"))
	}
	return fmt.Sprintf("%s: all %d shoots have recovered", cause, m.Group.Recovered)
}

// groupDetails returns the lines about the cause, and one item for each shoot.
func (m Message) groupDetails() (head, items []string) {
	head = labelled("Cause", m.Group.Message, nextLabel(m.Group.NextInShoot), m.Group.Next, "Seed", m.Changes[0].Shoot.Seed)
	if m.Changes[0].Alarming() && !m.Changes[0].SharedCauseGone {
		head = append(head, labelled("Runbook", m.Changes[0].Runbook)...)
	}
	head = append(head, "Changed since the last message:")
	for _, change := range m.Changes {
		what := change.what()
		if change.Alarming() {
			what = fmt.Sprintf("%s is %s", change.Condition.Type, change.Condition.Status)
		}
		if cause := change.Cause; change.Alarming() && cause != nil && cause.Root != m.Group.Root {
			what += " (now " + named(cause) + ")"
		}
		items = append(items, change.item(fmt.Sprintf("Shoot %s: %s", change.Shoot, what)))
	}
	return head, items
}

// Body is the rest of the message, as plain lines of at most limit bytes together. What does not fit is counted.
func (m Message) Body(limit int) string {
	var head, items []string
	omitted := 0
	switch {
	case m.Summarized == 0:
		head, items, omitted = m.Changes[0].details()
	case m.ofOneRisk:
		head, items = m.riskDetails()
	case m.Group != nil:
		head, items = m.groupDetails()
	default:
		head = []string{"The channel's rate limit was reached. This is the latest on each shoot:"}
		items = lo.Map(m.Changes, func(change Change, _ int) string { return change.brief() })
	}

	room := limit - len("\n- and 9999999 more")
	for i := range head {
		head[i] = text.Line(head[i], room)
	}
	body := text.Clip(strings.Join(head, "\n"), room)
	for i, item := range items {
		line := "\n- " + text.Line(item, limit/2)
		if len(body)+len(line) > room {
			omitted += len(items) - i
			break
		}
		body += line
	}
	if omitted > 0 {
		body += fmt.Sprintf("\n- and %d more", omitted)
	}
	return body
}

func named(c *v1alpha1.Cause) string { return strings.TrimSpace(c.Reason + " " + c.Name) }

func (c Change) critical() bool { return c.Alarming() && c.Severity == v1alpha1.SeverityCritical }

// hasDeeperCause reports whether the cause of an outage that goes on says more than the condition's reason and findings do.
func (c Change) hasDeeperCause() bool {
	return c.Cause != nil && c.Condition != nil && !c.Ends() && c.Cause.Reason != c.Condition.Reason
}

func (c Change) title() string {
	if c.APIIsBack {
		return fmt.Sprintf("Shoot %s: the API is usable again, but %s remains (%s is %s)", c.Shoot, named(c.Cause), c.Condition.Type, c.Condition.Status)
	}
	if c.hasDeeperCause() || c.Condition != nil && !c.Ends() && c.Cause != nil && c.Cause.Name != "" {
		now := lo.Ternary(c.Type == ConditionChanged, "now ", "")
		return fmt.Sprintf("Shoot %s: %s%s (%s is %s)", c.Shoot, now, named(c.Cause), c.Condition.Type, c.Condition.Status)
	}
	return fmt.Sprintf("Shoot %s: %s", c.Shoot, c.what())
}

// item makes a summary's line of the text about the change.
func (c Change) item(about string) string {
	return lo.Ternary(c.critical(), criticalMark, "") + about + c.afterLatest()
}

func (c Change) what() (what string) {
	switch c.Type {
	case ConditionFailed:
		what = fmt.Sprintf("%s is %s", c.Condition.Type, c.Condition.Status)
	case ConditionChanged:
		what = fmt.Sprintf("%s is %s, and the causes have changed", c.Condition.Type, c.Condition.Status)
	case ConditionRecovered:
		stillFails := len(c.OtherCauses) > 0 || c.Condition.Status == gardencorev1beta1.ConditionFalse
		what = lo.If(c.Replaced, "another alert takes the place of this one").
			ElseIf(stillFails && c.Severity == v1alpha1.SeverityCritical, "the API is usable again, but something else still fails").
			Else(fmt.Sprintf("%s has recovered", c.Condition.Type))
	case ConditionUnchecked:
		what = fmt.Sprintf("%s is no longer checked", c.Condition.Type)
	case RepairStarted:
		what = fmt.Sprintf("repair of node %s has started", c.Repair.Node)
	case RepairExhausted:
		what = fmt.Sprintf("repair of node %s did not help", c.Repair.Node)
	case RepairEnded:
		what = fmt.Sprintf("repair of node %s has ended (%s)", c.Repair.Node, c.Repair.Phase)
	case RiskFound, RiskGone, RiskUnchecked:
		what = fmt.Sprintf("risk %s %s", namedRisk(c.Risk), riskVerbs[c.Type])
	}
	return what
}

func nextLabel(inShoot bool) string { return lo.Ternary(inShoot, "Next, in the shoot", "Next") }

// labelled takes labels and values in turn, and returns a line for each value that is not empty.
func labelled(pairs ...string) (lines []string) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			lines = append(lines, pair[0]+": "+pair[1])
		}
	}
	return lines
}

// details returns the lines that describe the change, its failing objects, and how many of those it does not hold.
func (c Change) details() (head, items []string, omitted int) {
	if c.hasDeeperCause() || c.critical() && c.Cause != nil {
		head = labelled("Cause", c.Cause.Message)
	}
	if c.Risk != nil {
		head = labelled("Message", c.Risk.Message)
	}
	for _, after := range c.after() {
		head = append(head, labelled("Began", after)...)
	}
	if r := c.Risk; r != nil {
		head = append(head, labelled("Next, in the "+strings.ToLower(string(cmp.Or(r.NextIn, v1alpha1.InSeed))), r.Next)...)
	} else if c.Cause != nil {
		head = append(head, labelled(nextLabel(c.Cause.NextInShoot), c.Cause.Next)...)
	}
	head = append(head, c.triage()...)
	if c.Risk != nil {
		return head, nil, 0
	}
	if r := c.Repair; r != nil {
		trigger := fmt.Sprintf("%s, under policy %q", r.Trigger, r.Policy)
		return append(head, labelled("Trigger", trigger, "Condition's reason", r.ConditionReason, "Provider ID", r.ProviderID,
			"NodeRemediation", c.Shoot.ControlPlaneNamespace+"/"+r.Name, "Message", r.Message)...), nil, 0
	}
	head = append(head, labelled("Reason", c.Condition.Reason)...)
	if len(c.Condition.Findings) == 0 {
		head = append(head, labelled("Message", c.Condition.Message)...)
	}
	for _, finding := range c.Condition.Findings {
		isNamed := finding.Name == "" || strings.Contains(finding.Message, finding.Name+`"`)
		items = append(items, lo.Ternary(isNamed, "", object(finding)+": ")+finding.Message)
	}
	return head, items, c.Condition.OmittedFindings
}

var severityMeanings = map[v1alpha1.Severity]string{
	v1alpha1.SeverityCritical: "critical, the API is unusable", v1alpha1.SeverityWarning: "warning, degraded", v1alpha1.SeverityInfo: "info",
}

// triage returns the lines that say how urgent the change is, for whom, and what it belongs to.
func (c Change) triage() (lines []string) {
	others := strings.Join(lo.Map(c.OtherCauses, func(other v1alpha1.Cause, _ int) string { return named(&other) }), ", ")
	if c.Ends() && c.Cause != nil {
		lines = labelled("Was", named(c.Cause)+", "+string(c.Severity), "Still failing", others)
	} else if !c.Ends() {
		lines = labelled("Severity", severityMeanings[c.Severity], "To mend", lo.Ternary(c.OwnersOwn, "by the owner", ""),
			"Also failing", others, "Runbook", c.Runbook)
	}
	lines = append(lines, labelled("Time", c.Time.UTC().Format(time.RFC3339))...)
	if !c.Since.IsZero() && !c.Since.Equal(&c.Time) {
		lines = append(lines, labelled("Open since", c.Since.UTC().Format(time.RFC3339))...)
	}
	return append(lines, labelled("Seed", c.Shoot.Seed, "Key", c.Key)...)
}

func (c Change) brief() string {
	if c.Condition == nil || !c.Alarming() || c.hasDeeperCause() {
		return c.item(c.title())
	}
	causes := []string{c.Condition.Reason}
	for _, finding := range c.Condition.Findings {
		if finding.Name != "" {
			causes = append(causes, object(finding))
		}
	}
	if c.Condition.OmittedFindings > 0 {
		causes = append(causes, fmt.Sprintf("and %d more", c.Condition.OmittedFindings))
	}
	return c.item(fmt.Sprintf("Shoot %s: %s is %s (%s)", c.Shoot, c.Condition.Type, c.Condition.Status, strings.Join(causes, ", ")))
}

// after says for each of the cause's changes how long after it the cause began.
func (c Change) after() []string {
	if c.Cause == nil || c.Cause.Since == nil {
		return nil
	}
	return lo.Map(c.Cause.Changes, func(before v1alpha1.Change, _ int) string { return change.Before(before, c.Cause.Since.Time) })
}

// afterLatest is the clause that a line of a summary ends with, or empty.
func (c Change) afterLatest() string {
	if after := c.after(); len(after) > 0 {
		return ", " + after[0]
	}
	return ""
}

func object(f v1alpha1.Finding) string {
	return f.Kind + " " + path.Join(f.Namespace, f.Name)
}
