package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// historyPageSize keeps an answer small even if every history is full.
const historyPageSize = 20

var historyKind = v1alpha1.SchemeGroupVersion.WithKind("ShootHistory")

// Timeline is what happened in a span of time, oldest first.
type Timeline struct {
	history.Span
	Entries []history.Entry `json:"entries"`
	// Changes are what was done to the shoots.
	Changes []history.ShootChange `json:"changes,omitempty"`
	// Unobserved are the times in which the extension did not run.
	Unobserved []history.Span `json:"unobserved,omitempty"`
	// Namespace is empty for a whole seed.
	Namespace string `json:"-"`
}

// History returns the incidents, repairs and changes of one shoot or, without a name, of a whole seed. since counts from now.
func (s Source) History(ctx context.Context, name string, since When) (t Timeline, notes Notes, err error) {
	seed, err := s.openHistories(ctx, "history", name, &notes)
	if err != nil {
		return t, notes, err
	}
	t.Span, t.Namespace = history.Span{From: since(seed.now).UTC(), To: seed.now}, seed.namespace
	if !t.From.Before(t.To) {
		return t, notes, fmt.Errorf("--since must be before %s, and it is %s", Timestamp(t.To), Timestamp(t.From))
	}
	t.From = withinRetention(t.From, t.To, &notes)
	t.Entries, t.Unobserved = []history.Entry{}, seed.coverage.Gaps(t.Span)
	var overfull []string
	err = seed.each(ctx, func(stored *v1alpha1.ShootHistory) {
		shoot := summary.ShortName(stored.Namespace)
		for _, e := range history.Entries(stored.Namespace, stored.Status.Incidents, stored.Status.Repairs) {
			if e.Overlaps(t.Span) {
				t.Entries = append(t.Entries, e)
			}
		}
		t.Changes = append(t.Changes, history.ChangesIn(stored, t.Span)...)
		if dropped := stored.Status.ChangesDroppedBefore; dropped != nil && dropped.After(t.From) {
			overfull = append(overfull, shoot)
		}
		if since, behind := seed.coverage.Behind(stored.Namespace); behind {
			notes.Addf("Changes of %s since %s may not have been written yet.", shoot, Timestamp(since))
		}
		if dropped := stored.Status.DroppedBefore; dropped != nil && dropped.After(t.From) {
			notes.Addf("The history of %s is full, so entries before %s may be missing.", shoot, Timestamp(dropped.Time))
		}
	})
	if len(overfull) > 0 {
		notes.Addf("More changes were made to %s than are kept, so the oldest are missing.", text.Enumerate(overfull, ", "))
	}
	history.SortChanges(t.Changes)
	slices.SortStableFunc(t.Entries, func(a, b history.Entry) int {
		return cmp.Or(a.Start().Compare(b.Start()), strings.Compare(a.Namespace, b.Namespace))
	})
	return t, notes, err
}

// withinRetention returns since or, with a note, the later time from which histories are kept.
func withinRetention(since, now time.Time, notes *Notes) time.Time {
	if oldest := history.OldestDay(now); since.Before(oldest) {
		notes.Addf("Only the last %d days are kept.", history.RetentionDays)
		return oldest
	}
	return since
}

// histories reads the ShootHistories of a seed, or of one of its shoots.
type histories struct {
	origin
	// namespace is empty for the whole seed.
	namespace string
	coverage  history.Coverage
}

// openHistories reads the histories as of now, or saved ones as of the Lease's last renewal.
func (s Source) openHistories(ctx context.Context, question, name string, notes *Notes) (h histories, err error) {
	if len(s.Main.Contexts) > 1 {
		// Taking the last, as Describe does, would pass one seed's report off as that of them all.
		return h, fmt.Errorf("%s reads one seed, so give --context once; only status reads many", question)
	}
	switch h.origin, err = s.open(historyKind, notes); {
	case err != nil:
		return h, err
	case h.isGarden():
		return h, errors.New("this is a garden, and histories are kept in the seeds; " +
			"an owner sees the last incidents with shootcare describe --shoot-kubeconfig")
	case h.saved != nil && !h.saved.Has(historyKind.GroupKind(), ""):
		return h, errors.New("the saved objects have no ShootHistory; save them with kubectl get shoothistories -A -o yaml")
	case name != "" || s.Namespace != "":
		if h.namespace, err = s.FindNamespace(ctx, h.Reader, historyKind, name); err != nil {
			return h, err
		}
	}
	if h.coverage, err = readCoverage(ctx, h); err != nil {
		notes.Addf("It is not known when the extension ran, so some time counts as unobserved: %v", h.live.Advise(err))
	}
	if s.Now != nil {
		h.now, _ = s.JudgedAt(ctx, h.saved, nil, notes)
	}
	h.now = cmp.Or(h.now, h.coverage.LastRenewal(), time.Now()).UTC().Truncate(time.Second)
	return h, nil
}

// each visits the histories one page at a time. It fails if there is none.
func (h histories) each(ctx context.Context, visit func(*v1alpha1.ShootHistory)) error {
	noHistory := fmt.Errorf("there is no ShootHistory; check that a Shoot enables %s", v1alpha1.ExtensionType)
	if _, err := observe.EachItem(ctx, h, &v1alpha1.ShootHistoryList{}, historyPageSize, func(stored *v1alpha1.ShootHistory) error {
		visit(stored)
		noHistory = nil
		return nil
	}, client.InNamespace(h.namespace)); err != nil {
		return h.live.Advise(fmt.Errorf("listing ShootHistories: %w", err))
	}
	return noHistory
}

// readCoverage takes the Lease that was renewed last: an earlier installation may have left one in another namespace. If that
// Lease is damaged, it returns what could be read along with the error.
func readCoverage(ctx context.Context, seed client.Reader) (newest history.Coverage, problem error) {
	leases := &coordinationv1.LeaseList{}
	if err := seed.List(ctx, leases, client.MatchingFields{metav1.ObjectNameField: history.LeaseName}); err != nil {
		return newest, fmt.Errorf("listing Leases: %w", err)
	}
	problem = fmt.Errorf("there is no Lease %s", history.LeaseName)
	for i := range leases.Items {
		if coverage, err := history.CoverageOf(&leases.Items[i]); coverage.LastRenewal().After(newest.LastRenewal()) {
			newest, problem = coverage, err
		}
	}
	return newest, problem
}
