package notify

import "github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"

// ForOwner returns the change with only what the shoot's owner may read.
func (c Change) ForOwner() Change {
	c.SharedCause, c.SharedCauseGone, c.Runbook = summary.SharedCause{}, false, ""
	if c.Cause != nil {
		c.Cause = new(summary.CauseForOwner(*c.Cause))
	}
	if c.Risk != nil {
		c.Risk = new(summary.RiskForOwner(*c.Risk))
	}
	if c.Condition != nil {
		c.Condition = new(*c.Condition)
		c.Condition.Findings = summary.FindingsForOwner(c.Condition.Findings)
	}
	return c
}
