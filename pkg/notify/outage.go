package notify

import (
	"cmp"
	"slices"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

const (
	// EvidenceWait is how long a failure is held back at most while its real cause may be about to show.
	EvidenceWait = 20 * time.Second
	// SettleTime is how long news must last that no threshold has tested: an Unknown, another cause, or an API that is back.
	SettleTime = time.Minute
	// longWait takes its place for a cause that was announced before, so that causes which take turns send nothing, and for a
	// wake-up, whose errors often pass.
	longWait = 15 * time.Minute
	// A shoot flaps if maxFlaps outages have ended within flapWindow. The next one ends only after calmTime without a failure.
	maxFlaps   = 3
	flapWindow = 15 * time.Minute
	calmTime   = 5 * time.Minute
	// maxMove is how long an operation that creates, moves or deletes a shoot may go without progress, and still excuse it.
	maxMove = 30 * time.Minute
	// maxLinger is how long an outage stays in the group of a shared cause that has gone. Pods take a while to start again,
	// and their shoots' recoveries should still make one message.
	maxLinger = 5 * time.Minute
)

// Outage is what one channel knows of a shoot that fails. However many conditions and causes that takes, it is opened once and ended
// once. With the default thresholds:
//
//	03:00:00  etcd's disk breaks
//	03:00:05  /healthz fails, and the nodes are Unknown    nothing: that follows from a failure within its threshold
//	03:01:00  ControlPlaneHealthy is False                 nothing: the API's threshold is about to end too
//	03:01:05  APIServerAvailable is False                  ConditionFailed, critical
//	03:20:00  the API is back, its clients back off        nothing
//	03:22:00  all conditions are True                      ConditionRecovered
//
// If a backup were still failing at 03:21:00, that would be a ConditionChanged to the severity warning.
type Outage struct {
	// Told is the latest change. It is nil while the first one is held back.
	Told *Change `json:"told,omitempty"`
	// UntoldSince is when the shoot began to differ from that: it began to fail, or the cause or the severity that was told went.
	UntoldSince *metav1.Time `json:"untoldSince,omitempty"`
	// Opened is the condition that ConditionFailed named, and that the end names again. A ledger that was upgraded may have several.
	Opened []gardencorev1beta1.ConditionType `json:"opened,omitempty"`
	// Down are the conditions that have failed, and have not been True since.
	Down []gardencorev1beta1.ConditionType `json:"down,omitempty"`
	// Causes are digests of the causes that have been announced, with that of Told last.
	Causes []string `json:"causes,omitempty"`
	// Ends are when the shoot's outages have ended within flapWindow, and CalmSince is when this one would have.
	Ends      []metav1.Time `json:"ends,omitempty"`
	CalmSince *metav1.Time  `json:"calmSince,omitempty"`
	// SharedCause is the last announced cause that other shoots can have too.
	SharedCause summary.SharedCause `json:"sharedCause,omitzero"`
	// SharedCauseGoneAt is set if the shoot has gone on failing without that cause.
	SharedCauseGoneAt *metav1.Time `json:"sharedCauseGoneAt,omitempty"`
}

// A listener is one channel's part of an observation.
type listener struct {
	*observer
	Route
	Outage
	// failures are those that fail a condition which the channel wants, with only these conditions. What lingers is left out.
	failures []summary.Failure
}

func (s *observer) outages() {
	if len(s.conditions) == 0 {
		// The status has not been written yet.
		return
	}
	s.noteAPI()
	failures := s.meaning.Failures()
	for _, route := range s.routesAndLostChannels() {
		l := listener{observer: s, Route: route, Outage: s.Outages[route.channel.Name]}
		l.follow(failures)
		if delete(s.Outages, route.channel.Name); l.Told != nil || l.UntoldSince != nil || len(l.Ends) > 0 {
			set(&s.Outages, route.channel.Name, l.Outage)
		}
	}
}

func (s *observer) noteAPI() {
	switch {
	case s.meaning.APIUnusable():
		s.APIDown, s.APIBackAt = true, nil
	case s.APIDown && s.meaning.API().Status != gardencorev1beta1.ConditionUnknown:
		s.APIDown, s.APIBackAt = false, new(s.stamp())
	}
}

func (l *listener) follow(all []summary.Failure) {
	l.Down = lo.Reject(l.Down, func(of gardencorev1beta1.ConditionType, _ int) bool {
		c := v1beta1helper.GetCondition(l.conditions, of)
		return c == nil || c.Status == gardencorev1beta1.ConditionTrue
	})
	backingOff := false
	for _, f := range all {
		f.Conditions = lo.Filter(f.Conditions, func(c gardencorev1beta1.Condition, _ int) bool { return l.wantsCondition(c.Type) })
		switch {
		case len(f.Conditions) == 0:
		case f.Reason == reason.BackingOff && (!f.StopsAPI || l.toldCritical()):
			backingOff = true
		default:
			l.failures = append(l.failures, f)
		}
		l.Down = lo.Union(l.Down, typesOf(f.Conditions))
	}
	if len(l.failures) > 0 && l.failures[0].StopsAPI {
		// Nothing else matters now, and much of the rest follows from it in ways that the causes do not show.
		l.failures = l.failures[:1]
	}
	if l.Told != nil {
		l.followSharedCause()
	} else {
		l.Ends = lo.Reject(l.Ends, func(end metav1.Time, _ int) bool { return l.Now.Sub(end.Time) > flapWindow })
	}
	if len(l.Down) > 0 {
		l.CalmSince = nil
	}

	switch {
	case l.toldCritical() && l.APIDown && !lo.FirstOrEmpty(l.failures).StopsAPI:
		// The API fails anew within its threshold, waits for its restart, or cannot be seen.
		l.UntoldSince = nil
	case l.Told != nil && len(l.Down) == 0:
		l.recover()
	case len(l.failures) == 0 && l.toldCritical() && !backingOff && !l.apiJustReturned():
		l.end(false)
	case len(l.failures) == 0:
		// Progressing is no recovery: Gardener reports failures so during an operation.
		l.UntoldSince = nil
	case !l.toldCritical() && l.apiMayReturn():
	case l.Told == nil:
		l.open()
	case l.failures[0].StopsAPI && !l.toldCritical():
		l.worsen()
	default:
		l.update()
	}
}

func (l *listener) recover() {
	l.UntoldSince, l.CalmSince = nil, cmp.Or(l.CalmSince, new(l.stamp()))
	if len(l.Ends) < maxFlaps || l.reached(l.CalmSince.Add(calmTime)) {
		l.Ends = append(l.Ends, l.stamp())
		l.end(false)
	}
}

func (l *listener) toldCritical() bool {
	return l.Told != nil && l.Told.Severity == v1alpha1.SeverityCritical
}

// mayTell reports whether the channel takes news of the failure. The end of what it knows is always told.
func (l *listener) mayTell(f summary.Failure) bool {
	return !l.silenced && l.wantsShoot(l.Observation.Shoot) && l.wantsSeverity(f.Severity())
}

// apiMayReturn reports whether the API's failure is within its threshold, and has not lasted long enough to tell its severity.
func (l *listener) apiMayReturn() bool {
	api := l.meaning.API()
	return l.APIDown && api.Status == gardencorev1beta1.ConditionProgressing && !l.reached(api.LastTransitionTime.Add(SettleTime))
}

func (l *listener) apiJustReturned() bool {
	return l.APIBackAt != nil && !l.reached(l.APIBackAt.Add(SettleTime))
}

// onTheMove reports whether the shoot is being created, migrated or deleted, and that goes well. Parts of it are then meant to be away.
func (l *listener) onTheMove() bool {
	status := l.Observation.Shoot.Status
	last := lo.FromPtr(status.LastOperation)
	return !l.GardenUnread && last.Type != gardencorev1beta1.LastOperationTypeReconcile && len(status.LastErrors) == 0 &&
		last.State == gardencorev1beta1.LastOperationStateProcessing && !l.reached(last.LastUpdateTime.Add(maxMove))
}

// untoldSince starts the clock of UntoldSince, if that is not running.
func (l *listener) untoldSince() time.Time {
	if l.UntoldSince == nil {
		l.UntoldSince = new(l.stamp())
	}
	return l.UntoldSince.Time
}

// hasWaited reports whether the failure, or whatever has been untold without a break, has lasted that long.
func (l *listener) hasWaited(f summary.Failure, wait time.Duration) bool {
	return l.reached(lo.Earliest(lo.FromPtr(f.Since).Time, l.untoldSince()).Add(wait))
}

func (l *listener) open() {
	lead := l.failures[0]
	if !l.mayTell(lead) || l.onTheMove() || l.endOfUnwantedOutage(lead) {
		l.UntoldSince = nil
		return
	}
	var wait time.Duration
	switch {
	case lead.Retrying:
		wait = longWait
	case lead.Blind, !lead.StopsAPI && l.apiJustReturned():
		// A condition that was Unknown turns False without a threshold, so the first moments after an outage mislead.
		wait = SettleTime
	case mayDeepen(lead):
		wait = EvidenceWait
	}
	if l.hasWaited(lead, wait) {
		l.tell(lead)
	}
}

// endOfUnwantedOutage reports whether the failure may be a crash loop that took the API down and is over, for a channel that takes
// nothing critical. Such a workload stays a finding until it has run for some minutes.
func (l *listener) endOfUnwantedOutage(f summary.Failure) bool {
	return !l.wantsSeverity(v1alpha1.SeverityCritical) && reason.Of(f.Reason).StartsAndFails() && f.Since.Before(l.APIBackAt) &&
		!l.reached(l.APIBackAt.Add(longWait))
}

// mayDeepen reports whether the failure may soon get a deeper cause, or take the API down.
func mayDeepen(f summary.Failure) bool {
	ofEtcd := f.Kind == "Etcd"
	if f.StopsAPI {
		return f.Pending || f.IsFinding() && !ofEtcd
	}
	return f.Pending || ofEtcd || f.Name == v1beta1constants.DeploymentNameKubeAPIServer || reason.Of(f.Reason).Group == reason.WriteFault
}

func (l *listener) worsen() {
	if lead := l.failures[0]; l.mayTell(lead) && (!mayDeepen(lead) || l.hasWaited(lead, EvidenceWait)) {
		l.tell(lead)
	}
}

// update tells of an API that is back while something else still fails, of a new cause, of what is left when a cause has gone, and
// of a change in who can mend it.
func (l *listener) update() {
	lead := l.failures[0]
	settled := func(f summary.Failure) bool { return l.reached(lo.FromPtr(f.Since).Add(SettleTime)) }
	if l.toldCritical() && !lead.StopsAPI {
		// A workload that kept crashing stays a finding until it has run for some minutes. That is no new, milder outage.
		row := reason.Of(lead.Reason)
		onProbation := row.StartsAndFails() && (l.isTold(lead) || row.MayFollow && l.Told.Since.Before(lead.Since))
		switch {
		case !l.reached(l.untoldSince().Add(lo.Ternary(onProbation, longWait, SettleTime))):
		case l.mayTell(lead):
			l.tell(lead)
		default:
			l.end(false)
		}
		return
	}

	news, found := lo.Find(l.failures, func(f summary.Failure) bool {
		return !slices.Contains(l.Causes, idOf(f.Cause)) && !l.isTold(f) && settled(f)
	})
	switch {
	case found:
	case l.Told.OwnersOwn && !l.ownersOwn():
		news, found = lead, l.reached(l.untoldSince().Add(SettleTime))
	case !slices.ContainsFunc(l.failures, l.isTold):
		outlasted := lo.EveryBy(l.failures, func(f summary.Failure) bool { return !lo.FromPtr(f.Since).After(l.Told.Time.Time) })
		news, found = lead, l.reached(l.untoldSince().Add(lo.Ternary(outlasted, SettleTime, longWait)))
		if found && l.mayTell(news) {
			// The cause that has gone is news if it comes back.
			l.Causes = nil
		}
	case l.Told.OwnersOwn != l.ownersOwn(), l.Told.Key != l.keyFor(lead):
		news, found = lead, l.reached(l.untoldSince().Add(longWait))
	default:
		l.UntoldSince = nil
	}
	if found && l.mayTell(news) {
		l.tell(lo.Ternary(l.channel.IsPager(), lead, news))
	}
}

// isTold reports whether the failure is the one that was told last, or a less telling name for it: the evidence of a workload that
// keeps crashing comes and goes.
func (l *listener) isTold(f summary.Failure) bool {
	told, id := lo.FromPtr(l.Told.Cause), idOf(f.Cause)
	sameThing := told.Root == "" && (f.StopsAPI || f.Name != "" && f.Kind == told.Kind && f.Name == told.Name)
	return id == lo.LastOrEmpty(l.Causes) || sameThing && (f.IsFinding() || slices.Contains(l.Causes, id))
}

// idOf is the same for causes that are no news to one another, such as nodes that fail alike.
func idOf(c v1alpha1.Cause) string {
	if c.Kind == "Node" || c.Check != "" || c.Root != "" {
		return digest(c.Reason, c.Check, c.Root)
	}
	return digest(c.Reason, c.Name)
}

// followSharedCause notes whether the shoot still fails for the cause by which it is grouped.
func (l *listener) followSharedCause() {
	switch present := slices.ContainsFunc(l.Health.Status.Causes, func(c v1alpha1.Cause) bool { return sharedCauseOf(c) == l.SharedCause }); {
	case l.SharedCause == summary.SharedCause{}, len(l.Down) == 0:
	case l.silenced, !present && l.SharedCauseGoneAt != nil && l.reached(l.SharedCauseGoneAt.Add(maxLinger)):
		// No other shoot waits for this one any more.
		l.SharedCause, l.SharedCauseGoneAt = summary.SharedCause{}, nil
	case present:
		l.SharedCauseGoneAt = nil
	case l.SharedCauseGoneAt == nil:
		l.SharedCauseGoneAt = new(l.stamp())
	}
}

func typesOf(conditions []gardencorev1beta1.Condition) []gardencorev1beta1.ConditionType {
	return lo.Map(conditions, func(c gardencorev1beta1.Condition, _ int) gardencorev1beta1.ConditionType { return c.Type })
}
