package notify

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/text"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	maxTitleBytes = 200
	// summaryFindings is how many failing objects a summary names for each change.
	summaryFindings = 3
)

// Message is what a channel delivers at once: one change, or a summary of many.
type Message struct {
	// ID is the same in each attempt to deliver the same news.
	ID      string
	Changes []Change
	// Summarized is how many changes a summary stands for. It is 0 if the message is no summary.
	Summarized int
}

// Single returns the message for one change.
func Single(change Change) Message {
	return Message{ID: change.ID, Changes: []Change{change}}
}

// Summary returns one message for changes that are in order for each shoot. It has the last word on each condition and
// repair, in brief, with the alarming ones first.
func Summary(changes []Change) Message {
	latest := map[string]Change{}
	var ids []string
	for _, change := range changes {
		latest[change.subject()] = change
		ids = append(ids, change.ID)
	}
	slices.Sort(ids)
	summary := Message{ID: digest(ids...), Summarized: len(changes)}
	for _, change := range latest {
		if change.Condition != nil {
			change.Condition = abridge(*change.Condition)
		}
		summary.Changes = append(summary.Changes, change)
	}
	slices.SortFunc(summary.Changes, func(a, b Change) int {
		switch {
		case a.Alarming() == b.Alarming():
			return cmp.Compare(a.subject(), b.subject())
		case a.Alarming():
			return -1
		}
		return 1
	})
	return summary
}

func abridge(c Condition) *Condition {
	c.OmittedFindings += max(len(c.Findings)-summaryFindings, 0)
	c.Message, c.Findings = "", slices.Clone(c.Findings[:min(len(c.Findings), summaryFindings)])
	for i := range c.Findings {
		c.Findings[i].Message = ""
	}
	return &c
}

// Title is one line that says what happened to which shoot. It holds names only, and no free text from a shoot.
func (m Message) Title() string {
	if m.Summarized == 0 {
		return text.Line(m.Changes[0].title(), maxTitleBytes)
	}
	shoots := sets.New[string]()
	for _, change := range m.Changes {
		shoots.Insert(change.Shoot.String())
	}
	where := fmt.Sprintf("%d shoots", len(shoots))
	if len(shoots) == 1 {
		where = "shoot " + m.Changes[0].Shoot.String()
	}
	return text.Line(fmt.Sprintf("Summary of %d changes in %s", m.Summarized, where), maxTitleBytes)
}

// Body is the rest of the message, as plain lines of at most limit bytes together. What does not fit is counted.
func (m Message) Body(limit int) string {
	var head, items []string
	omitted := 0
	if m.Summarized == 0 {
		head, items, omitted = m.Changes[0].details()
	} else {
		head = []string{"The channel's rate limit was reached. This is the latest on each condition and repair:"}
		for _, change := range m.Changes {
			items = append(items, change.brief())
		}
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

func (c Change) title() string {
	var what string
	switch c.Type {
	case ConditionFailed:
		what = fmt.Sprintf("%s is %s", c.Condition.Type, c.Condition.Status)
	case ConditionChanged:
		what = fmt.Sprintf("%s is %s, and the causes have changed", c.Condition.Type, c.Condition.Status)
	case ConditionRecovered:
		what = fmt.Sprintf("%s has recovered", c.Condition.Type)
	case ConditionUnchecked:
		what = fmt.Sprintf("%s is no longer checked", c.Condition.Type)
	case RepairStarted:
		what = fmt.Sprintf("repair of node %s has started", c.Repair.Node)
	case RepairExhausted:
		what = fmt.Sprintf("repair of node %s did not help", c.Repair.Node)
	case RepairEnded:
		what = fmt.Sprintf("repair of node %s has ended (%s)", c.Repair.Node, c.Repair.Phase)
	}
	return fmt.Sprintf("Shoot %s: %s", c.Shoot, what)
}

// details returns the lines that describe the change, its failing objects, and how many of those it does not hold.
func (c Change) details() (head, items []string, omitted int) {
	add := func(label, value string) {
		if value != "" {
			head = append(head, label+": "+value)
		}
	}
	add("Time", c.Time.UTC().Format(time.RFC3339))
	add("Seed", c.Shoot.Seed)
	if r := c.Repair; r != nil {
		add("Trigger", fmt.Sprintf("%s, under policy %q", r.Trigger, r.Policy))
		add("NodeRemediation", c.Shoot.ControlPlaneNamespace+"/"+r.Name)
		add("Message", r.Message)
		return head, nil, 0
	}
	add("Reason", c.Condition.Reason)
	if len(c.Condition.Findings) == 0 {
		add("Message", c.Condition.Message)
	}
	for _, finding := range c.Condition.Findings {
		if finding.Name == "" || strings.Contains(finding.Message, finding.Name+`"`) {
			items = append(items, finding.Message)
		} else {
			items = append(items, object(finding)+": "+finding.Message)
		}
	}
	return head, items, c.Condition.OmittedFindings
}

func (c Change) brief() string {
	if c.Condition == nil || !c.Alarming() {
		return c.title()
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
	return fmt.Sprintf("Shoot %s: %s is %s (%s)", c.Shoot, c.Condition.Type, c.Condition.Status, strings.Join(causes, ", "))
}

func object(f v1alpha1.Finding) string {
	return f.Kind + " " + path.Join(f.Namespace, f.Name)
}
