// Package risk finds what has not failed yet in a shoot. It does no I/O, and changes no condition.
//
// A risk must be worth a person's time. So it opens only when it has lasted, and goes only when it is clearly over. In between,
// and while its input cannot be read, it stays as the previous status has it.
package risk

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	// SettlePeriods is for how many sync periods something must last to be a risk, if it could be passing.
	SettlePeriods = 10
	// briefPeriods is enough where more than time speaks for it.
	briefPeriods = 2

	maxRisks = 20
	// reservedRisks are listed of each kind before any kind gets more, so that many of one hide no other.
	reservedRisks   = 2
	maxMessageBytes = 1024
)

// ofGardener stands for the reasons of Gardener's constraints, where a kind of risk needs a name.
const ofGardener = "Constraints"

// A rule finds the risks of one kind, or says what it could not read.
type rule struct {
	kind string
	find func(*assessment) ([]v1alpha1.Risk, error)
	// whileRunning marks a rule that does not apply to a shoot that is hibernated, or is being created or deleted.
	whileRunning bool
}

// The most urgent come first.
var rules = []rule{
	{reason.EtcdNearlyFull, etcdNearlyFull, true},
	{reason.RedundancyLost, redundancyLost, true},
	{reason.WebhookUnavailable, webhookUnavailable, true},
	{reason.RolloutFailing, rolloutFailing, true},
	{reason.OperationFailing, operationFailing, false},
	{ofGardener, constraints, false},
	{reason.DrainWillBlock, drainWillBlock, true},
	{reason.RemovedAPIInUse, removedAPIInUse, true},
}

type assessment struct {
	*snapshot.Snapshot
	time          *deadline.Tracker
	settle, brief time.Duration
	causes        []v1alpha1.Cause
	// previous are the risks of the kind at hand that the previous status has.
	previous []v1alpha1.Risk
	// stalled are the rollouts that make no progress.
	stalled []snapshot.Workload
}

// Assess adds the shoot's risks to a status that has its causes. It returns the workloads whose evidence it needs.
func Assess(s *snapshot.Snapshot, status *v1alpha1.ShootHealthStatus, period time.Duration, time *deadline.Tracker) []snapshot.Workload {
	a := &assessment{Snapshot: s, time: time, causes: status.Causes, settle: SettlePeriods * period, brief: briefPeriods * period}
	running, before := !s.Hibernated() && !checker.BeingCreatedOrDeleted(s.Shoot), s.Previous()
	var byKind [][]v1alpha1.Risk
	for _, rule := range rules {
		if s.SelfHosted() || rule.whileRunning && !running {
			continue
		}
		a.previous = lo.Filter(before.Risks, func(r v1alpha1.Risk, _ int) bool { return KindOf(r) == rule.kind })
		risks, err := rule.find(a)
		switch {
		case snapshot.Pending(err):
			// After a start, the rare inputs take minutes to be read. Until then nothing changes.
			risks, status.OmittedRisks = a.previous, before.OmittedRisks
			status.UncheckedRisks = append(status.UncheckedRisks,
				lo.Filter(before.UncheckedRisks, func(u v1alpha1.UncheckedRisk, _ int) bool { return u.Reason == rule.kind })...)
		case err != nil:
			risks = a.previous
			status.UncheckedRisks = append(status.UncheckedRisks, v1alpha1.UncheckedRisk{Reason: rule.kind, Message: err.Error() + "."})
		}
		byKind = append(byKind, lo.Map(risks, func(r v1alpha1.Risk, _ int) v1alpha1.Risk { return a.completed(r) }))
	}
	listed, omitted := checker.Fit(byKind, maxRisks, reservedRisks)
	status.Risks, status.OmittedRisks = listed, max(status.OmittedRisks, omitted)
	return a.stalled
}

// completed makes the risk's texts safe, and gives it the time at which it began.
func (a *assessment) completed(r v1alpha1.Risk) v1alpha1.Risk {
	r.Message, r.Summary = text.Line(r.Message, maxMessageBytes), text.Line(r.Summary, maxMessageBytes)
	if before, open := a.open(r); open {
		r.Since = before.Since
	} else if r.Since.IsZero() || r.Since.After(a.time.Now()) {
		r.Since = metav1.NewTime(a.time.Now().Truncate(time.Second))
	}
	if r.Next == "" {
		r.NextIn = ""
	}
	return r
}

// open returns the previous status's version of the risk, if it has one.
func (a *assessment) open(r v1alpha1.Risk) (v1alpha1.Risk, bool) {
	return lo.Find(a.previous, func(before v1alpha1.Risk) bool { return same(before, r) })
}

// hasLasted reports whether the risk is open already, or has been there since long enough ago.
func (a *assessment) hasLasted(r v1alpha1.Risk, atLeast time.Duration) bool {
	_, open := a.open(r)
	return open || a.time.Reached(r.Since.Add(atLeast))
}

func same(a, b v1alpha1.Risk) bool {
	return a.Reason == b.Reason && a.Kind == b.Kind && a.Namespace == b.Namespace && a.Name == b.Name
}

func byName(a, b v1alpha1.Risk) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
}

// unread names what could not be read. It returns nil if that was read.
func unread(what string, errs ...error) error {
	if err := cmp.Or(errs...); err != nil {
		return fmt.Errorf("Could not read %s: %w", what, err) //nolint:staticcheck // It is a sentence in the status.
	}
	return nil
}

// sampled returns the risks that two reads in a row have found, and those that were open and that either has found.
func sampled[T any](a *assessment, reads snapshot.Sampled[T], risksIn func([]T) []v1alpha1.Risk) []v1alpha1.Risk {
	now, before := risksIn(reads.Now), risksIn(reads.Before)
	among := func(risks []v1alpha1.Risk, r v1alpha1.Risk) bool {
		return slices.ContainsFunc(risks, func(other v1alpha1.Risk) bool { return same(r, other) })
	}
	var risks []v1alpha1.Risk
	for _, r := range now {
		if among(a.previous, r) || among(before, r) && a.hasLasted(r, a.settle) {
			// The objects say only that it began no earlier.
			r.Since = metav1.Time{}
			risks = append(risks, r)
		}
	}
	lingering := lo.Filter(a.previous, func(r v1alpha1.Risk, _ int) bool { return !among(now, r) && (reads.First || among(before, r)) })
	return slices.SortedFunc(slices.Values(append(risks, lingering...)), byName)
}
