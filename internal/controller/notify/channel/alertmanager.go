package channel

import (
	"context"
	"maps"
	"path"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	// RepeatPeriod is how often Repeat is to be called. An Alertmanager forgets its alerts when it restarts.
	RepeatPeriod = time.Minute
	// alertLifetime is how long an alert fires without word from us. It outlasts an outage of the operator or of its seed.
	alertLifetime = 6 * time.Hour
	// resolvedFor is how long Alertmanager expects a resolved alert to be repeated.
	resolvedFor = 5 * time.Minute

	descriptionBytes = 3000
	labelBytes       = 600
)

// An alert is one element of a POST to /api/v2/alerts.
type alert struct {
	Labels      alertLabels      `json:"labels"`
	Annotations alertAnnotations `json:"annotations"`
	StartsAt    time.Time        `json:"startsAt"`
	EndsAt      time.Time        `json:"endsAt"`
	made        time.Time
}

// alertLabels are an alert's identity, so they hold only what stays the same while a change's key does. The key itself is not
// among them, so that a silence made from an alert also covers its relapse.
//
// Gardener's label "cluster" is left out: by it, alertmanager-seed would let "the API server is down" inhibit our alert, which
// says why.
type alertLabels struct {
	Name       string            `json:"alertname"`
	Severity   v1alpha1.Severity `json:"severity"`
	Service    string            `json:"service"`
	Visibility string            `json:"visibility"`
	Seed       string            `json:"seed,omitempty"`
	// Project and ShootName are as on Gardener's alerts. Shoot and MendedBy are as on our metrics.
	Project   string `json:"project"`
	ShootName string `json:"shoot_name"`
	Shoot     string `json:"shoot"`
	MendedBy  string `json:"mended_by"`
	Node      string `json:"node,omitempty"`
	Repair    string `json:"repair,omitempty"`
	Risk      string `json:"risk,omitempty"`
	Object    string `json:"object,omitempty"`
}

type alertAnnotations struct {
	Summary     string `json:"summary"`
	Description string `json:"description"`
	Cause       string `json:"cause,omitempty"`
	Root        string `json:"root,omitempty"`
	Runbook     string `json:"runbook_url,omitempty"`
	Key         string `json:"key,omitempty"`
}

// alerts holds the latest state of each alert.
type alerts map[alertLabels]*alert

func (a alerts) dropOlderThan(age time.Duration) {
	maps.DeleteFunc(a, func(_ alertLabels, alert *alert) bool { return time.Since(alert.made) > age })
}

func newAlert(c notify.Change) *alert {
	message, now := notify.Single(c), time.Now()
	a := &alert{
		Labels: labelsOf(c),
		Annotations: alertAnnotations{
			Summary: message.Title(), Description: message.Body(descriptionBytes), Runbook: c.Runbook, Key: c.Key,
			Root: text.Line(c.SharedCause.Root, labelBytes),
		},
		StartsAt: c.Since.UTC(), EndsAt: now.Add(alertLifetime).UTC(), made: now,
	}
	if c.Cause != nil {
		a.Annotations.Cause = text.Line(c.Cause.Reason+" "+c.Cause.Name, labelBytes)
	}
	if c.Ends() {
		// Alertmanager refuses an end before the start, which the clocks of two leaders can make.
		a.EndsAt = lo.Latest(c.Time.Time, c.Since.Time).UTC()
	}
	return a
}

func labelsOf(c notify.Change) alertLabels {
	labels := alertLabels{
		Severity: c.Severity, Service: "shoot-care", Visibility: "operator", MendedBy: lo.Ternary(c.OwnersOwn, "owner", "operator"),
		Seed: c.Shoot.Seed, Project: project(c.Shoot), ShootName: c.Shoot.Name, Shoot: c.Shoot.ControlPlaneNamespace,
	}
	switch {
	case c.Repair != nil:
		labels.Name, labels.Node, labels.Repair = "ShootNodeRepair", c.Repair.Node, c.Repair.Name
	case c.Risk != nil:
		labels.Name, labels.Risk = "ShootAtRisk", summary.RiskName(*c.Risk)
		labels.Object = text.Line(c.Risk.Kind+" "+path.Join(c.Risk.Namespace, c.Risk.Name), labelBytes)
	case c.Severity == v1alpha1.SeverityCritical:
		labels.Name = "ShootDown"
	default:
		labels.Name = "ShootDegraded"
	}
	return labels
}

// project returns the name of the shoot's project. Its namespace in the garden need not be named after it.
func project(shoot notify.Shoot) string {
	if rest, ok := strings.CutPrefix(shoot.ControlPlaneNamespace, "shoot--"); ok {
		name, _, _ := strings.Cut(rest, "--")
		return name
	}
	return strings.TrimPrefix(shoot.Namespace, "garden-")
}

// alertmanager is what a channel of that type remembers. Only the goroutine that calls Send and Repeat touches it.
type alertmanager struct {
	replicas []*replica
	// resolved are the alerts that have ended within resolvedFor.
	resolved alerts
}

func (a *alertmanager) open(secret credentials) (deliver, error) {
	err := a.findReplicas(secret)
	return func(ctx context.Context, m notify.Message) error { return a.post(ctx, a.note(m.Changes)) }, err
}

// note returns the alerts for the changes, and remembers those that end.
func (a *alertmanager) note(changes []notify.Change) alerts {
	if a.resolved == nil {
		a.resolved = alerts{}
	}
	news := alerts{}
	for _, change := range changes {
		alert := newAlert(change)
		news[alert.Labels] = alert
		// An old end would resolve the alert that fires anew.
		delete(a.resolved, alert.Labels)
		if change.Ends() {
			a.resolved[alert.Labels] = alert
		}
	}
	return news
}

// Repeat tells an Alertmanager again of all that is open, and of what has ended lately. It must not run at the same time as
// Send. Its error is an *Error.
func (c *Channel) Repeat(ctx context.Context, firing []notify.Change) error {
	a := &c.alertmanager
	a.resolved.dropOlderThan(resolvedFor)
	news := a.note(firing)
	maps.Copy(news, a.resolved)
	if len(news) == 0 && !lo.SomeBy(a.replicas, (*replica).isBehind) {
		return nil
	}
	_, secret, err := c.open(ctx)
	if err == nil {
		err = a.post(ctx, news)
	}
	return redacted(err, secret)
}
