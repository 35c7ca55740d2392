package notify

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// These keep a ledger below the size of a ConfigMap. The ends that a pager waits for count apart, since an incident that misses its
// end stays open for good.
const (
	maxOutbox    = 40
	maxPagerEnds = 200
)

// Ledger is what has been announced about one shoot, and what has yet to be delivered. It is stored as JSON, and is not
// safe for concurrent use.
type Ledger struct {
	// Owner is the UID of the shoot's latest ShootHealth.
	Owner types.UID `json:"owner"`
	// Since is when the ledger was opened. Repairs that had ended by then are not announced.
	Since metav1.Time `json:"since"`
	// Sequence counts the changes so far, so that the same failure has a new ID when it comes again.
	Sequence int64 `json:"sequence,omitempty"`
	// Shoot is named so in each change. It stays the same while anything is open, and its seed also when a migration has begun.
	Shoot Shoot `json:"shoot,omitzero"`
	// Outages says, by channel, what it knows of the shoot's present failure.
	Outages map[string]Outage `json:"outages,omitempty"`
	// Failing is only read. The next observation turns it into Outages.
	Failing map[gardencorev1beta1.ConditionType]FailedCondition `json:"failing,omitempty"`
	// APIDown is true while the API is unusable, also within its threshold. APIBackAt is when that last ended.
	APIDown   bool         `json:"apiDown,omitempty"`
	APIBackAt *metav1.Time `json:"apiBackAt,omitempty"`
	// Repairs has the last seen phase of each NodeRemediation.
	Repairs map[string]v1alpha1.RepairPhase `json:"repairs,omitempty"`
	// OpenRepairs are those of them that have not ended, so that their end can be announced if the NodeRemediation is gone.
	OpenRepairs map[string]OpenRepair `json:"openRepairs,omitempty"`
	// Risks are those that a channel has been told of, until they go.
	Risks map[string]OpenRisk `json:"risks,omitempty"`
	// IgnoresAlerts is whether the Shoot was silenced when it was last read from the garden. It is nil before that.
	IgnoresAlerts *bool `json:"ignoresAlerts,omitempty"`
	// Outbox has the changes that some channel still waits for, oldest first.
	Outbox []Entry `json:"outbox,omitempty"`
	// Errors says, by channel, why the last delivery failed.
	Errors map[string]string `json:"errors,omitempty"`
}

// Entry is a change and the channels that have yet to get it.
type Entry struct {
	Change  Change   `json:"change"`
	Pending []string `json:"pending"`
}

// NewLedger opens the ledger of a ShootHealth.
func NewLedger(owner types.UID, now time.Time) *Ledger {
	return &Ledger{Owner: owner, Since: metav1.NewTime(now).Rfc3339Copy()}
}

// Encode returns the ledger as it is stored.
func (l *Ledger) Encode() (string, error) {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	// A message full of angle brackets would take six times the room.
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(l)
	return strings.TrimSpace(encoded.String()), err
}

// DecodeLedger reads a stored ledger. It fails if a change lacks the part that its type calls for.
func DecodeLedger(data []byte) (*Ledger, error) {
	ledger := &Ledger{}
	if err := json.Unmarshal(data, ledger); err != nil {
		return nil, fmt.Errorf("decoding the ledger: %w", err)
	}
	for _, entry := range ledger.Outbox {
		c := entry.Change
		ofRepair, ofRisk := strings.HasPrefix(string(c.Type), "Repair"), strings.HasPrefix(string(c.Type), "Risk")
		if (c.Repair != nil) != ofRepair || (c.Risk != nil) != ofRisk || (c.Condition != nil) == (ofRepair || ofRisk) {
			return nil, fmt.Errorf("change %q does not fit its type %q", c.ID, c.Type)
		}
	}
	for channel, outage := range ledger.Outages {
		if (outage.Told != nil) != (len(outage.Opened) > 0) || outage.Told != nil && outage.Told.Condition == nil {
			return nil, fmt.Errorf("the outage of channel %q lacks its condition", channel)
		}
	}
	return ledger, nil
}

// Pending returns the changes that the channel has yet to get, oldest first.
func (l *Ledger) Pending(channel string) []Change {
	return lo.FilterMap(l.Outbox, func(e Entry, _ int) (Change, bool) { return e.Change, slices.Contains(e.Pending, channel) })
}

// OwesMessages reports whether a channel waits for a change, or has yet to be told the end of an outage, a repair or a risk.
func (l *Ledger) OwesMessages() bool { return len(l.Outbox) > 0 || l.owesAnEnd() }

func (l *Ledger) owesAnEnd() bool {
	return len(l.OpenRepairs) > 0 || len(l.Risks) > 0 || lo.SomeBy(lo.Values(l.Outages), func(o Outage) bool { return o.Told != nil }) ||
		lo.SomeBy(lo.Values(l.Failing), func(f FailedCondition) bool { return len(f.Told) > 0 })
}

// Firing returns the latest change of each outage, repair and risk that is open for the channel.
func (l *Ledger) Firing(channel v1alpha1.Notification) (firing []Change) {
	if told := l.Outages[channel.Name].Told; told != nil {
		firing = append(firing, *told)
	}
	for _, open := range l.OpenRepairs {
		if slices.Contains(open.Told, channel.Name) {
			firing = append(firing, l.ofRepair(lo.Ternary(open.Repair.Phase == v1alpha1.RepairExhausted, RepairExhausted, RepairStarted), open))
		}
	}
	for _, open := range l.Risks {
		if slices.Contains(open.Told, channel.Name) {
			firing = append(firing, l.ofRisk(RiskFound, open))
		}
	}
	return lo.Map(firing, func(c Change, _ int) Change {
		c.Shoot, c.Time, c.Runbook = l.Shoot, cmp.Or(c.Time, c.Since), runbookFor(c, channel)
		return c
	})
}

// HoldsOpen reports whether the channel has yet to get the end of an outage with the key.
func (l *Ledger) HoldsOpen(channel, key string) bool {
	return lo.FromPtr(l.Outages[channel].Told).Key == key ||
		slices.ContainsFunc(l.Outbox, func(e Entry) bool { return e.Change.Key == key && slices.Contains(e.Pending, channel) })
}

// keyOf returns the key of one of the shoot's outages, repairs or risks. It follows from names alone, so a ledger that is lost and
// begun anew still ends what the old one has opened. It has the seed, so that after a migration the old one ends only its own.
func (l *Ledger) keyOf(what ...string) string {
	return digest(append([]string{l.Shoot.Seed, l.Shoot.ControlPlaneNamespace, string(l.Shoot.UID)}, what...)...)
}

// Settle records that the channel no longer waits for the change.
func (l *Ledger) Settle(channel, id string) {
	l.removePending(func(entry Entry, pending string) bool { return pending == channel && entry.Change.ID == id })
}

// RecordResult records how the channel's last delivery went.
func (l *Ledger) RecordResult(channel string, err error) {
	delete(l.Errors, channel)
	if err != nil {
		set(&l.Errors, channel, err.Error())
	}
}

// dropRemovedChannels removes every trace of the channels that are no longer configured.
func (l *Ledger) dropRemovedChannels(routes []Route) {
	gone := func(channel string) bool {
		return !slices.ContainsFunc(routes, func(r Route) bool { return r.channel.Name == channel })
	}
	l.removePending(func(_ Entry, pending string) bool { return gone(pending) })
	maps.DeleteFunc(l.Errors, func(channel, _ string) bool { return gone(channel) })
	maps.DeleteFunc(l.Outages, func(channel string, _ Outage) bool { return gone(channel) })
	for condition, failure := range l.Failing {
		failure.Told = slices.DeleteFunc(failure.Told, gone)
		l.Failing[condition] = failure
	}
	for name, open := range l.OpenRepairs {
		open.Told = slices.DeleteFunc(open.Told, gone)
		l.OpenRepairs[name] = open
	}
	for key, open := range l.Risks {
		open.Told = slices.DeleteFunc(open.Told, gone)
		l.Risks[key] = open
	}
	maps.DeleteFunc(l.Risks, func(_ string, open OpenRisk) bool { return len(open.Told) == 0 })
}

func (l *Ledger) removePending(done func(entry Entry, channel string) bool) {
	for i, entry := range l.Outbox {
		l.Outbox[i].Pending = slices.DeleteFunc(entry.Pending, func(channel string) bool { return done(entry, channel) })
	}
	l.Outbox = slices.DeleteFunc(l.Outbox, func(entry Entry) bool { return len(entry.Pending) == 0 })
}

// trim shortens the outbox to its limits and returns the removed entries: first those that a later entry supersedes, then the
// oldest of the risks and repairs.
func (l *Ledger) trim(routes []Route) (dropped []Entry) {
	pagers := lo.FilterMap(routes, func(r Route, _ int) (string, bool) { return r.channel.Name, r.channel.IsPager() })
	endsAlert := func(e Entry) bool { return e.Change.Ends() && lo.Some(e.Pending, pagers) }
	for {
		ends := lo.CountBy(l.Outbox, endsAlert)
		if ends <= maxPagerEnds && len(l.Outbox)-ends <= maxOutbox {
			return dropped
		}
		tooMany := func(e Entry) bool { return endsAlert(e) == (ends > maxPagerEnds) }
		drop := l.firstOutdated()
		if drop < 0 {
			drop = slices.IndexFunc(l.Outbox, func(e Entry) bool { return tooMany(e) && e.Change.Condition == nil })
		}
		if drop < 0 {
			drop = slices.IndexFunc(l.Outbox, tooMany)
		}
		dropped = append(dropped, l.Outbox[drop])
		l.Outbox = slices.Delete(l.Outbox, drop, drop+1)
	}
}

// firstOutdated returns the first entry whose channels all wait for a later change on the same topic, or -1.
func (l *Ledger) firstOutdated() int {
	for i, entry := range l.Outbox {
		waiting := entry.Pending
		for _, later := range l.Outbox[i+1:] {
			if later.Change.topic() == entry.Change.topic() {
				waiting = lo.Without(waiting, later.Pending...)
			}
		}
		if len(waiting) == 0 {
			return i
		}
	}
	return -1
}

// set writes to a map that decoding may have left nil.
func set[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
