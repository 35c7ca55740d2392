package snapshot

import (
	"slices"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Leaders renew their Leases every 2 seconds. Kubelets, node agents and API servers do so every 10.
const (
	// inFlight is how long a renewal may take to be stored.
	inFlight = time.Second
	// renewalSpread is how far apart the last renewals lie if everyone is stopped at once.
	renewalSpread = 15 * time.Second
	// silentAfter is when a Lease counts as no longer renewed. If writes stop, that is before the first node's Lease expires.
	silentAfter = 25 * time.Second
	// leaderlessAfter leaves time for a controller to start, and to wait out the Lease of its predecessor.
	leaderlessAfter = time.Minute
	// resumeWithin is how long clients get to renew their Leases after the API server has come back.
	resumeWithin = 30 * time.Second
)

// Renewal is the latest renewal of a Lease, or of any of a group. It is zero if there is no such Lease.
type Renewal struct {
	// Dated is the time in the Lease, and At that time by our own clock.
	Dated, At time.Time
	// Lags is true once a renewal was dated before a read that had not shown it yet. The holder's clock is then behind ours.
	Lags bool
}

// Next returns the renewal for a Lease that was read now. r is from the read before, if there was one.
func (r Renewal) Next(dated, readBefore, now time.Time) Renewal {
	if dated.Equal(r.Dated) {
		return r
	}
	next := Renewal{Dated: dated, At: dated, Lags: r.Lags}
	// A group's date goes back when its newest Lease is deleted, which is no renewal.
	if dated.After(r.Dated) {
		next.Lags = r.Lags || dated.Before(readBefore.Add(-inFlight))
		if next.Lags || dated.After(now) {
			next.At = now
		}
	}
	return next
}

// Renewals say when each kind of client last wrote a Lease in kube-system or kube-node-lease.
type Renewals struct {
	ControllerManager, Scheduler Renewal
	// APIServers have a Lease each. They write it through their own admission chain, webhooks included.
	APIServers Renewal
	// Nodes are the kubelets and node agents.
	Nodes  Renewal
	Others Renewal
}

func (r Renewals) all() []Renewal {
	return []Renewal{r.ControllerManager, r.Scheduler, r.APIServers, r.Nodes, r.Others}
}

func (r Renewal) exists() bool { return !r.Dated.IsZero() }

func (r Renewal) stoppedWith(other Renewal) bool {
	return other.exists() && r.At.Sub(other.At).Abs() <= renewalSpread
}

func (l *Leases) renewedWithin(d time.Duration, renewals ...Renewal) bool {
	return slices.ContainsFunc(renewals, func(r Renewal) bool { return r.exists() && l.ReadAt.Sub(r.At) < d })
}

// A Stall says whose Leases are no longer renewed.
type Stall int

// The stalls, from the narrowest to the widest.
const (
	NoStall Stall = iota
	// LeadersStalled means kube-controller-manager's and kube-scheduler's, while others are renewed. A webhook does that if it
	// matches only some Leases, or if it is slower than these two are patient.
	LeadersStalled
	// AllStalled means all, kube-controller-manager's among them.
	AllStalled
)

// Stall judges by the Leases alone, whose holders may simply not run. Snapshot.Stall rules that out.
func (l *Leases) Stall() Stall {
	switch r := l.Renewals; {
	case !r.ControllerManager.exists():
		return NoStall
	case !l.renewedWithin(silentAfter, r.all()...):
		return AllStalled
	case r.Scheduler.exists() && !l.renewedWithin(leaderlessAfter, r.ControllerManager, r.Scheduler):
		return LeadersStalled
	}
	return NoStall
}

// Faltering reports whether everyone has missed a renewal of late. An early read then shows a stall, or that the clocks lag.
func (l *Leases) Faltering() bool {
	return l.Renewals.ControllerManager.exists() && !l.renewedWithin(renewalSpread, l.Renewals.all()...) &&
		l.renewedWithin(leaderlessAfter, l.Renewals.all()...)
}

// Fresh reports whether any Lease had just been renewed.
func (l *Leases) Fresh() bool {
	return l.renewedWithin(silentAfter, l.Renewals.all()...)
}

// Stall says whose Leases are no longer renewed, although /healthz passes and someone should be renewing them.
func (s *Snapshot) Stall() Stall {
	healthz, leases := s.Inside.Healthz, &s.Inside.Leases.Value
	stall := leases.Stall()
	if stall == NoStall || s.Inside.Leases.Err != nil || healthz.Err != nil || !healthz.Value.Passes() || s.Hibernated() {
		return NoStall
	}
	var (
		r         = leases.Renewals
		manager   = s.shouldLead(v1beta1constants.DeploymentNameKubeControllerManager)
		scheduler = r.Scheduler.exists() && s.shouldLead(v1beta1constants.DeploymentNameKubeScheduler)
	)
	// Failing writes restart the leaders, and make dependency-watchdog scale kube-controller-manager down. So one that does not
	// run still counts if it went silent together with others, which a fault of its own would not explain.
	switch {
	case stall == AllStalled && (manager || scheduler || r.APIServers.exists() || r.ControllerManager.stoppedWith(r.Nodes)):
	case manager && scheduler, (manager || scheduler) && r.ControllerManager.stoppedWith(r.Scheduler):
	default:
		return NoStall
	}
	return stall
}

// WritesFailing reports whether the API server answers, but is known not to take writes. Unlike Stall, it gives the clients of
// an API server that has just come back time to return. It is false for a shoot without workers, whose Leases are not read.
func (s *Snapshot) WritesFailing() bool {
	return s.Stall() != NoStall && (s.WritesFailedBefore() || s.apiServerHasSettled())
}

// TakesWrites reports whether the API server is known to take writes, because someone has just renewed a Lease. If neither this
// nor WritesFailing is true, the Leases do not tell.
func (s *Snapshot) TakesWrites() bool {
	return s.Inside.Leases.Err == nil && s.Inside.Leases.Value.Fresh() && s.Stall() == NoStall
}

// WritesFailedBefore reports whether the previous verdict has the finding WritesFailing.
func (s *Snapshot) WritesFailedBefore() bool {
	return slices.ContainsFunc(s.Previous().Findings, func(f v1alpha1.Finding) bool { return f.Reason == v1alpha1.ReasonWritesFailing })
}

// shouldLead reports whether the controller had run for long enough to take its Lease. A restart does not end a known stall.
func (s *Snapshot) shouldLead(name string) bool {
	deployment := Named(s.Deployments.Value, name)
	if deployment == nil || ptr.Deref(deployment.Spec.Replicas, 1) == 0 {
		return false
	}
	return s.WritesFailedBefore() ||
		deployment.Status.AvailableReplicas > 0 && s.Inside.Leases.Value.ReadAt.Sub(AvailableSince(deployment)) >= leaderlessAfter
}

// apiServerHasSettled reports whether the API server had been up for resumeWithin when the Leases were read.
func (s *Snapshot) apiServerHasSettled() bool {
	latest := s.Inside.Leases.Value.ReadAt.Add(-resumeWithin)
	before := v1beta1helper.GetCondition(s.Previous().Conditions, gardencorev1beta1.ShootAPIServerAvailable)
	if before != nil && (before.Status != gardencorev1beta1.ConditionTrue || before.LastTransitionTime.After(latest)) {
		return false
	}
	deployment := Named(s.Deployments.Value, v1beta1constants.DeploymentNameKubeAPIServer)
	return deployment == nil || !AvailableSince(deployment).After(latest)
}
