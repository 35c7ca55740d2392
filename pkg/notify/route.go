package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

const (
	defaultRunbook = "https://github.com/shoot-care/gardener-extension-shoot-care/blob/main/docs/runbook.md"
	// maxReceivers and maxAddressBytes bound what an owner can make us store and send.
	maxReceivers    = 20
	maxAddressBytes = 320
)

// Route is a channel's filter, which says what it is told.
type Route struct {
	channel v1alpha1.Notification
	shoots  labels.Selector
}

// NewRoute returns the route to a configured channel.
func NewRoute(config v1alpha1.Notification) (Route, error) {
	shoots, err := metav1.LabelSelectorAsSelector(&config.ShootSelector)
	if err != nil {
		return Route{}, fmt.Errorf("the shootSelector of channel %q: %w", config.Name, err)
	}
	return Route{channel: config, shoots: shoots}, nil
}

func (r Route) wantsShoot(shoot *gardencorev1beta1.Shoot) bool {
	return r.shoots.Matches(labels.Set(shoot.Labels)) && (!r.mailsOwner() || len(receiversOf(shoot)) > 0)
}

func (r Route) wantsCondition(condition gardencorev1beta1.ConditionType) bool {
	return len(r.channel.Conditions) == 0 || slices.Contains(r.channel.Conditions, condition)
}

func (r Route) wantsSeverity(severity v1alpha1.Severity) bool {
	return len(r.channel.Severities) == 0 || slices.Contains(r.channel.Severities, severity)
}

func (r Route) mailsOwner() bool { return r.channel.SMTP != nil && r.channel.SMTP.ToOwner }

func receiversOf(shoot *gardencorev1beta1.Shoot) []string {
	all := lo.FromPtr(lo.FromPtr(shoot.Spec.Monitoring).Alerting).EmailReceivers
	return lo.Subset(lo.Filter(lo.Uniq(all), func(address string, _ int) bool { return len(address) <= maxAddressBytes }), 0, maxReceivers)
}

// runbookFor returns the address of the entry that says what to do about the change.
func runbookFor(c Change, channel v1alpha1.Notification) string {
	if channel.IsForOwner() {
		return ""
	}
	var entry string
	switch {
	case c.Repair != nil:
		entry = lo.Ternary(c.Repair.Phase == v1alpha1.RepairExhausted, reason.RepairExhausted, reason.RepairInProgress)
	case c.Risk != nil:
		entry = cmp.Or(reason.Of(c.Risk.Reason).Name, "risks")
	default:
		name := lo.FromPtr(c.Cause).Reason
		report, _ := lo.Find(reason.In(reason.ExtensionReport), func(row reason.Row) bool { return strings.HasSuffix(name, row.Name) })
		entry = cmp.Or(reason.Of(name).Name, report.Name, "findings")
	}
	return cmp.Or(channel.RunbookURL, defaultRunbook) + "#" + strings.ToLower(entry)
}
