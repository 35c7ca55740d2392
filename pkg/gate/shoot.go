package gate

import (
	"cmp"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// Shoot is the little that the gate needs of a history, so that a whole landscape fits in memory.
type Shoot struct {
	namespace, seed string
	coverage        history.Coverage
	// from is when it was last woken, or its list of incidents begins to be complete. until is when it was hibernated or last
	// observed, and zero while it is watched.
	from, until time.Time
	hibernated  bool
	// changesFrom is when its list of changes begins to be complete.
	changesFrom time.Time
	// goodSince is zero unless it is healthy now.
	goodSince time.Time
	// wavering is true if a check fails, and that is not on record yet.
	wavering bool
	// unclearSince is zero unless it wavers, or one of Gardener's conditions is not observed.
	unclearSince time.Time
	// updates and failures are oldest first.
	updates  []update
	failures []failure
	// runs is what it has now.
	runs []version
	// gotEarlier says when it got each version of the earlier waves.
	gotEarlier map[version]time.Time
}

// earlierWaves is how long before a rollout a shoot may have got the version, and still be watched for its harm.
const earlierWaves = 7 * history.Day

// never is the until of a shoot that has not been watched at all.
var never = time.Unix(0, 0)

// version is what shoots can have in common. Its text is the same in every worker pool, workload and registry.
type version struct {
	kind v1alpha1.ChangeKind
	text string
}

// slot is a place in a shoot that holds one version at a time.
type slot struct {
	kind            v1alpha1.ChangeKind
	name, container string
}

// setting is a slot's value, as it is recorded and as a version.
type setting struct {
	slot
	value   string
	version version
}

type update struct {
	at       time.Time
	from, to setting
	// unattended is true if the owner or maintenance has made it, as they do all of Kubernetes and the machine images.
	unattended, ownersOwn bool
}

// rolledOut are the kinds of change that reach many shoots alike. An earlier one can bring a later one.
var rolledOut = []v1alpha1.ChangeKind{
	v1alpha1.ChangeGardener, v1alpha1.ChangeKubernetes, v1alpha1.ChangeMachineImage, v1alpha1.ChangeImage,
}

// gardenersConditions must be known for a shoot to count as healthy. Any other may have been switched off.
var gardenersConditions = []gardencorev1beta1.ConditionType{
	gardencorev1beta1.ShootAPIServerAvailable, gardencorev1beta1.ShootControlPlaneHealthy,
	gardencorev1beta1.ShootObservabilityComponentsHealthy, gardencorev1beta1.ShootSystemComponentsHealthy,
	gardencorev1beta1.ShootEveryNodeReady,
}

// Read takes what is needed from a shoot's history, its present risks, and its seed's coverage.
func (r Rules) Read(seed string, stored *v1alpha1.ShootHistory, risks []v1alpha1.Risk, coverage history.Coverage) *Shoot {
	status := &stored.Status
	s := &Shoot{namespace: stored.Namespace, seed: seed, coverage: coverage.Of(stored.Namespace), from: recordedFrom(stored)}
	s.readConditions(status.Conditions)
	if since, behind := coverage.Behind(stored.Namespace); behind {
		s.goodSince, s.unclearSince, s.until = time.Time{}, lo.Latest(s.unclearSince, since), lo.Earliest(cmp.Or(s.until, since), since)
	}
	s.failures = slices.DeleteFunc(failuresOf(status.Incidents, risks, coverage.LastRenewal()), func(f failure) bool {
		return !f.end.IsZero() && f.end.Before(r.Since.Add(-lookBack))
	})
	if status.Baseline == nil {
		// Nothing says whether it has had a change.
		s.goodSince, s.until = time.Time{}, never
		return s
	}
	s.changesFrom = lo.Latest(status.Baseline.Since.Time, lo.FromPtr(status.ChangesDroppedBefore).Time)
	for _, present := range status.Baseline.Values {
		if slices.Contains(rolledOut, present.Kind) {
			s.runs = append(s.runs, slot{present.Kind, present.Name, present.Container}.with(present.Value).version)
		}
	}
	s.gotEarlier = map[version]time.Time{}
	for _, c := range status.Changes {
		switch in := (slot{c.Kind, c.Name, c.Container}); {
		case !slices.Contains(rolledOut, c.Kind) || c.To == "":
		case !c.At.Time.Before(r.Since):
			origin := originOf(c, status.Changes)
			s.updates = append(s.updates, update{
				at: lo.Latest(s.earliest(c), r.Since), from: in.with(c.From), to: in.with(c.To), ownersOwn: origin.OwnersOwn,
				unattended: origin.Kind == v1alpha1.ChangeKubernetes || origin.Kind == v1alpha1.ChangeMachineImage,
			})
		case r.Since.Sub(c.At.Time) <= earlierWaves:
			delete(s.gotEarlier, in.with(c.From).version)
			s.gotEarlier[in.with(c.To).version] = c.At.Time
		}
	}
	slices.SortStableFunc(s.updates, func(a, b update) int { return a.at.Compare(b.at) })
	return s
}

// originOf returns the Kubernetes upgrade that an image has come with, or else the change itself.
func originOf(c v1alpha1.Change, all []v1alpha1.Change) v1alpha1.Change {
	return lo.FindOrElse(all, c, func(other v1alpha1.Change) bool {
		lag := c.At.Sub(other.At.Time)
		return c.Kind == v1alpha1.ChangeImage && other.Kind == v1alpha1.ChangeKubernetes && lag >= -together && lag <= firstWhile
	})
}

// earliest dates a change that was made while the operator was away from the start of that absence. Otherwise the failure that
// it caused meanwhile would seem to have begun before it.
func (s *Shoot) earliest(c v1alpha1.Change) time.Time {
	if c.FoundLate {
		if gaps := s.coverage.Gaps(history.Span{From: c.At.Add(-onset), To: c.At.Time}); len(gaps) > 0 {
			return gaps[0].From
		}
	}
	return c.At.Time
}

// recordedFrom returns when the history began, or the later time of a wake-up, or before which incidents were dropped.
func recordedFrom(stored *v1alpha1.ShootHistory) time.Time {
	from := stored.CreationTimestamp.Time
	for _, c := range stored.Status.Conditions {
		// A history that has migrated is older than its object.
		if from = lo.Earliest(from, c.Since.Time); len(c.Days) > 0 {
			if day, err := time.Parse(time.DateOnly, c.Days[0].Date); err == nil {
				from = lo.Earliest(from, day.Add(history.Day))
			}
		}
	}
	for _, c := range stored.Status.Changes {
		if c.Kind == v1alpha1.ChangeHibernation && c.To == v1alpha1.StateAwake {
			from = lo.Latest(from, c.At.Time)
		}
	}
	return lo.Latest(from, lo.FromPtr(stored.Status.DroppedBefore).Time)
}

func (s *Shoot) readConditions(conditions []v1alpha1.ConditionHistory) {
	good, watched, since := true, false, s.from
	for _, c := range conditions {
		unwatched := c.State == v1alpha1.TimeUnobserved || c.State == v1alpha1.TimeHibernated
		if unwatched && !slices.Contains(gardenersConditions, c.Type) {
			continue
		}
		s.wavering = s.wavering || c.State == v1alpha1.TimeUndecided
		if c.State == v1alpha1.TimeUndecided || c.State == v1alpha1.TimeUnobserved {
			s.unclearSince = lo.Latest(s.unclearSince, c.Since.Time)
		}
		s.hibernated = s.hibernated || c.State == v1alpha1.TimeHibernated
		good, watched, since = good && c.State == v1alpha1.TimeGood, watched || !unwatched, lo.Latest(since, c.Since.Time)
	}
	switch {
	case !watched:
		s.until = lo.Latest(since, never)
	case good:
		s.goodSince = since
	}
}

// watchedUntil returns now, or the earlier time from which nothing is known of the shoot.
func (s *Shoot) watchedUntil(now time.Time) time.Time {
	if s.until.IsZero() || s.until.After(now) {
		return now
	}
	return s.until
}

// unclearAfter reports whether the shoot has come to waver or be unobserved since that time, and still does.
func (s *Shoot) unclearAfter(t time.Time) bool {
	return !s.hibernated && !s.unclearSince.Before(t.Add(-together))
}

// observed returns how much of the span the operator has seen.
func (s *Shoot) observed(from, to time.Time) time.Duration {
	from, to = lo.Latest(from, s.from, s.coverage.Start()), s.watchedUntil(to)
	if s.coverage.Start().IsZero() || !from.Before(to) {
		return 0
	}
	length := to.Sub(from)
	for _, gap := range s.coverage.Gaps(history.Span{From: from, To: to}) {
		length -= lo.Earliest(gap.To, to).Sub(lo.Latest(gap.From, from))
	}
	return length
}

func (in slot) with(value string) setting {
	v := version{in.kind, "Gardener " + value}
	switch in.kind {
	case v1alpha1.ChangeKubernetes:
		v.text = "Kubernetes " + value + lo.Ternary(in.name == "", "", " on nodes")
	case v1alpha1.ChangeMachineImage:
		v.text = "Machine image " + value
	case v1alpha1.ChangeImage:
		// Seeds pull one image from different registries, and not all of them pin its digest.
		v.text = "Image " + change.ShortImage(value)
	}
	return setting{in, value, v}
}

// landscape is the shoots at one time.
type landscape struct {
	shoots []*Shoot
	now    time.Time
	// seedFaults has, by seed, the times at which a fault of that seed struck a shoot.
	seedFaults map[string][]time.Time
}

// newLandscape counts each shoot once. One that has migrated has left a history behind, and two contexts may name one seed.
func newLandscape(shoots []*Shoot, now time.Time) *landscape {
	l, index := &landscape{now: now, seedFaults: map[string][]time.Time{}}, make(map[string]int, len(shoots))
	for _, s := range shoots {
		if i, seen := index[s.namespace]; !seen {
			index[s.namespace], l.shoots = len(l.shoots), append(l.shoots, s)
		} else if s.watchedUntil(now).After(l.shoots[i].watchedUntil(now)) {
			l.shoots[i] = s
		}
	}
	for _, s := range l.shoots {
		for _, f := range s.failures {
			if f.blame == theSeed {
				l.seedFaults[s.seed] = append(l.seedFaults[s.seed], f.start)
			}
		}
	}
	return l
}
