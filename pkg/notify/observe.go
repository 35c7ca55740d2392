package notify

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// Observation is a shoot as it is now.
type Observation struct {
	// Shoot is nil for Close if even the Cluster resource has gone.
	Shoot *gardencorev1beta1.Shoot
	// GardenUnread is true if the Shoot is the Cluster resource's copy, which is as old as its last reconciliation.
	GardenUnread bool
	// Health has only its namespace if the shoot has left.
	Health  *v1alpha1.ShootHealth
	Repairs []v1alpha1.NodeRemediation
	Now     time.Time
	// RoutesIncomplete is true if the configuration has a mistake, so that a channel without a route may not have been removed.
	RoutesIncomplete bool
}

// Observe puts what is new in the outbox, for the channels that want it. It returns what a full outbox had to drop, and when to
// observe the shoot again if nothing changes; that is zero if nothing is held back.
func (l *Ledger) Observe(o Observation, routes []Route) (dropped []Entry, again time.Time) {
	s := l.begin(o, routes)
	l.Owner = o.Health.UID
	if !o.GardenUnread {
		l.IgnoresAlerts = new(v1beta1helper.ShootIgnoresAlerts(o.Shoot))
	}
	s.silenced = ptr.Deref(l.IgnoresAlerts, v1beta1helper.ShootIgnoresAlerts(o.Shoot)) ||
		slices.ContainsFunc(o.Health.Status.Mutes, func(mute v1alpha1.Pause) bool { return !s.reached(lo.FromPtr(mute.Until).Time) })
	s.outages()
	s.repairs()
	s.risks()
	return l.trim(routes), s.again
}

// Close is for a shoot that has left our care, as the sentence why says. It announces that the open outages and risks are
// no longer checked, and that the open repairs have ended. It returns what a full outbox had to drop. The ledger can observe the
// shoot again if it comes back.
func (l *Ledger) Close(o Observation, why string, routes []Route) (dropped []Entry) {
	s := l.begin(o, routes)
	for _, channel := range slices.Sorted(maps.Keys(l.Outages)) {
		for i := range l.Outages[channel].Opened {
			// Without its shared cause, this end waits for no other shoot, and is not counted among those that have recovered.
			change := l.Outages[channel].ending(ConditionUnchecked, i)
			change.Condition.Message = why
			s.enqueue(change, channel)
		}
	}
	l.Outages = nil
	for _, key := range slices.Sorted(maps.Keys(l.Risks)) {
		s.endRisk(RiskUnchecked, key, why)
	}
	for _, name := range slices.Sorted(maps.Keys(l.OpenRepairs)) {
		s.abort(name, why)
	}
	if len(l.Repairs) > 0 {
		// These repairs come back with the extension, and are no news then.
		l.Repairs, l.Since = nil, metav1.NewTime(o.Now.Add(time.Second)).Rfc3339Copy()
	}
	return l.trim(routes)
}

// An observer compares one observation with the ledger, and adds the differences to the outbox.
type observer struct {
	*Ledger
	Observation
	routes     []Route
	meaning    summary.Summary
	conditions []gardencorev1beta1.Condition
	// silenced is true for a shoot that is muted or ignores alerts. Its channels hear only the end of what they have been told.
	silenced bool
	// earlier counts the entries that the outbox had before.
	earlier int
	// again is the first time that was asked about and has not been reached.
	again time.Time
}

func (l *Ledger) begin(o Observation, routes []Route) *observer {
	if !o.RoutesIncomplete {
		l.dropRemovedChannels(routes)
	}
	l.Shoot.ControlPlaneNamespace = o.Health.Namespace
	if o.Shoot != nil && (l.Shoot.Name == "" || !l.owesAnEnd()) {
		l.Shoot.Namespace, l.Shoot.Name, l.Shoot.UID = o.Shoot.Namespace, o.Shoot.Name, o.Shoot.UID
		l.Shoot.Seed = cmp.Or(l.Shoot.Seed, lo.FromPtr(o.Shoot.Spec.SeedName))
	}
	s := &observer{
		Ledger: l, Observation: o, routes: routes, earlier: len(l.Outbox),
		meaning: summary.Of(o.Health.Status), conditions: o.Health.Status.Unpardoned(),
	}
	s.upgrade()
	return s
}

// reached reports whether it is that late. If not, the shoot is observed again then.
func (s *observer) reached(deadline time.Time) bool {
	if s.Now.Before(deadline) && (s.again.IsZero() || deadline.Before(s.again)) {
		s.again = deadline
	}
	return !s.Now.Before(deadline)
}

// stamp returns the present as a ledger stores it.
func (s *observer) stamp() metav1.Time { return metav1.NewTime(s.Now).Rfc3339Copy() }

// routesAndLostChannels adds a route for each channel that a mistake in the configuration has cost its own. It takes no news.
func (s *observer) routesAndLostChannels() []Route {
	routes := slices.Clone(s.routes)
	for _, name := range slices.Sorted(maps.Keys(s.Outages)) {
		if !slices.ContainsFunc(routes, func(r Route) bool { return r.channel.Name == name }) {
			outage := s.Outages[name]
			channel := v1alpha1.Notification{Name: name, Conditions: slices.Concat(outage.Opened, outage.Down)}
			routes = append(routes, Route{channel: channel, shoots: labels.Nothing()})
		}
	}
	return routes
}

// channelsFor returns those that take news of a repair or a risk, if it passes their filter.
func (s *observer) channelsFor(wants func(Route) bool) []string {
	return lo.FilterMap(s.routes, func(r Route, _ int) (string, bool) {
		return r.channel.Name, !s.silenced && r.wantsShoot(s.Observation.Shoot) && r.wantsSeverity(v1alpha1.SeverityInfo) && wants(r)
	})
}

// enqueue adds the change for the channels. Those that are told the same share an entry.
func (s *observer) enqueue(change Change, channels ...string) {
	change.Time, change.Shoot = s.stamp(), s.Ledger.Shoot
	for _, name := range channels {
		route, _ := lo.Find(s.routes, func(r Route) bool { return r.channel.Name == name })
		change.Runbook, change.To = runbookFor(change, route.channel), nil
		if route.mailsOwner() {
			if change.To = receiversOf(lo.CoalesceOrEmpty(s.Observation.Shoot, &gardencorev1beta1.Shoot{})); len(change.To) == 0 {
				continue
			}
		}
		if entry := s.shareable(change, name); entry != nil {
			entry.Pending = append(entry.Pending, name)
			continue
		}
		s.Sequence++
		// The ID leaves out the instant of observation, so that a change which is found again after a crash has the same one.
		change.ID = digest(string(s.Owner), strconv.FormatInt(s.Since.Unix(), 10), strconv.FormatInt(s.Sequence, 10),
			string(change.Type), change.topic())
		s.Outbox = append(s.Outbox, Entry{Change: change, Pending: []string{name}})
	}
}

// shareable returns an entry of this observation with the same change, unless the channel would then get its changes out of order.
func (s *observer) shareable(change Change, channel string) *Entry {
	for i := len(s.Outbox) - 1; i >= s.earlier && !slices.Contains(s.Outbox[i].Pending, channel); i-- {
		if change.ID = s.Outbox[i].Change.ID; reflect.DeepEqual(change, s.Outbox[i].Change) {
			return &s.Outbox[i]
		}
	}
	return nil
}
