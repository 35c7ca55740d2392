package history

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	// LeaseName is the Lease in the extension's namespace that stores the seed's Coverage.
	LeaseName = "shoot-care-history"
	// AnnotationRuns on that Lease lists the earlier runs, as JSON.
	AnnotationRuns = v1alpha1.GroupName + "/earlier-runs"
	// AnnotationUnrecorded on that Lease maps a control-plane namespace to the time from which its history lacks changes that
	// could not be written yet, as JSON.
	AnnotationUnrecorded = v1alpha1.GroupName + "/unrecorded-since"

	// writeTime is how long a change may wait for a seed that works. The writes of a busy shoot are spaced out.
	writeTime = 5 * time.Second

	maxRuns = 500
	// The latest recentRuns are never dropped. A history sums up older ones before that, runsSummedAtOnce at a time.
	recentRuns       = 300
	runsSummedAtOnce = 100
)

// Span is the time from From up to, but without, To.
type Span struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

func (s Span) seconds() int64 { return max(s.To.Unix()-s.From.Unix(), 0) }

// Contains reports whether the instant lies in the span, or at its end.
func (s Span) Contains(instant time.Time) bool {
	return !instant.Before(s.From) && !instant.After(s.To)
}

func (s Span) within(other Span) Span {
	return Span{From: lo.Latest(s.From, other.From), To: lo.Earliest(s.To, other.To)}
}

// Coverage is the times in which the extension ran in a seed. A history is written only when something changes, so it cannot
// distinguish a week without changes from a week in which the extension was down. The zero value covers nothing.
type Coverage struct {
	// runs are oldest first. The last one ends at the latest renewal.
	runs []Span
	// tolerance is the longest pause between two renewals that does not end a run.
	tolerance time.Duration
	// Unrecorded has, by control-plane namespace, the time from which a shoot's stored history is incomplete.
	Unrecorded map[string]time.Time
}

// CoverageOf reads the Lease. If an annotation is damaged, it returns the last run along with the error.
func CoverageOf(lease *coordinationv1.Lease) (Coverage, error) {
	spec := lease.Spec
	if spec.AcquireTime == nil || spec.RenewTime == nil || spec.LeaseDurationSeconds == nil {
		return Coverage{}, nil
	}
	last := Span{From: spec.AcquireTime.UTC(), To: spec.RenewTime.UTC()}
	c := Coverage{runs: []Span{last}, tolerance: time.Duration(*spec.LeaseDurationSeconds) * time.Second}
	var runs []Span
	if err := cmp.Or(decode(lease, AnnotationUnrecorded, &c.Unrecorded), decode(lease, AnnotationRuns, &runs)); err != nil {
		return c, err
	}
	runs = append(runs, last)
	for i, run := range runs[1:] {
		if runs[i].To.Before(runs[i].From) || run.From.Before(runs[i].To) {
			return c, fmt.Errorf("the runs in annotation %s of Lease %s are out of order", AnnotationRuns, LeaseName)
		}
	}
	c.runs = runs
	return c, nil
}

func decode[T any](lease *coordinationv1.Lease, annotation string, into *T) error {
	if err := json.Unmarshal([]byte(cmp.Or(lease.Annotations[annotation], "null")), into); err != nil {
		return fmt.Errorf("decoding annotation %s of Lease %s: %w", annotation, LeaseName, err)
	}
	return nil
}

// Renewed returns the coverage extended to now. The next renewal is expected within the tolerance.
func (c Coverage) Renewed(now time.Time, tolerance time.Duration) Coverage {
	now = now.UTC().Truncate(time.Second)
	runs := slices.Clone(c.until(now))
	if len(runs) == 0 || runs[len(runs)-1].To.Before(now) {
		runs = append(runs, Span{From: now, To: now})
	}
	runs = slices.DeleteFunc(runs, func(run Span) bool { return run.To.Before(OldestDay(now)) })
	for len(runs) > maxRuns {
		// An extension that keeps crashing may not have summed up any run, so drop the one that holds the least time.
		shortest := slices.MinFunc(runs[:len(runs)-recentRuns], func(a, b Span) int { return cmp.Compare(a.seconds(), b.seconds()) })
		i := slices.Index(runs, shortest)
		runs = slices.Delete(runs, i, i+1)
	}
	return Coverage{runs: runs, tolerance: tolerance, Unrecorded: c.Unrecorded}
}

// Of returns the times for which a shoot's stored history holds: the coverage, up to the first change that was not written.
func (c Coverage) Of(namespace string) Coverage {
	since, incomplete := c.Unrecorded[namespace]
	if !incomplete {
		return c
	}
	var recorded Coverage
	for _, run := range c.runs {
		if run.From.Before(since) {
			recorded.runs = append(recorded.runs, Span{From: run.From, To: lo.Earliest(run.To, since)})
		}
	}
	return recorded
}

// Behind returns the time of a shoot's oldest change that its history lacked at the last renewal, if that had waited for longer
// than a write takes. One that was merely under way has most likely been written since.
func (c Coverage) Behind(namespace string) (since time.Time, behind bool) {
	since, incomplete := c.Unrecorded[namespace]
	return since, incomplete && c.LastRenewal().Sub(since) > writeTime
}

// StoreIn writes the coverage, which must have been renewed, to the Lease.
func (c Coverage) StoreIn(lease *coordinationv1.Lease) error {
	last := len(c.runs) - 1
	earlierRuns, err := json.Marshal(c.runs[:last])
	if err != nil {
		return fmt.Errorf("encoding the earlier runs: %w", err)
	}
	metav1.SetMetaDataAnnotation(&lease.ObjectMeta, AnnotationRuns, string(earlierRuns))
	delete(lease.Annotations, AnnotationUnrecorded)
	if len(c.Unrecorded) > 0 {
		unrecorded, err := json.Marshal(c.Unrecorded)
		if err != nil {
			return fmt.Errorf("encoding the incomplete histories: %w", err)
		}
		lease.Annotations[AnnotationUnrecorded] = string(unrecorded)
	}
	lease.Spec = coordinationv1.LeaseSpec{
		AcquireTime: new(metav1.NewMicroTime(c.runs[last].From)), RenewTime: new(metav1.NewMicroTime(c.runs[last].To)),
		LeaseDurationSeconds: new(int32(c.tolerance.Seconds())),
	}
	return nil
}

// Start is when the first run began, and zero if the extension has never run.
func (c Coverage) Start() time.Time {
	return lo.FirstOrEmpty(c.runs).From
}

// LastRenewal is zero if the extension has never run.
func (c Coverage) LastRenewal() time.Time {
	return lo.LastOrEmpty(c.runs).To
}

// Gaps returns the periods in which the extension did not run, after its first run, that overlap the span.
func (c Coverage) Gaps(span Span) (gaps []Span) {
	runs := c.until(span.To)
	for i, run := range runs {
		gap := Span{From: run.To, To: span.To}
		if i+1 < len(runs) {
			gap.To = runs[i+1].From
		}
		if gap.within(span).seconds() > 0 {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

// At returns the coverage up to now, by a Lease that was read age ago. It is for Of and Gaps, and saves them work for each shoot.
func (c Coverage) At(now time.Time, age time.Duration) Coverage {
	c.tolerance += age
	c.runs, c.tolerance = c.until(now), 0
	return c
}

// until returns the runs, with the last one going on up to now if its next renewal is not overdue.
func (c Coverage) until(now time.Time) []Span {
	if late := now.Sub(c.LastRenewal()); len(c.runs) == 0 || late <= 0 || late > c.tolerance {
		return c.runs
	}
	runs := slices.Clone(c.runs)
	runs[len(runs)-1].To = now
	return runs
}
