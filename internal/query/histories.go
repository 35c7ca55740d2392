package query

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	fastjson "github.com/goccy/go-json"
	"github.com/samber/lo"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// historyPageSize keeps an answer under 10 MiB even if every history is full.
const historyPageSize = 25

var historyKind = v1alpha1.SchemeGroupVersion.WithKind("ShootHistory")

// openHistories opens one seed as of now, or its saved objects as of the Lease's last renewal.
func (s Source) openHistories(ctx context.Context, notes *Notes) (origin, error) {
	from, err := s.open(historyKind, notes)
	switch {
	case err != nil:
	case from.isGarden():
		err = errGardenHasNoHistory
	case from.saved != nil && !from.saved.Has(historyKind.GroupKind(), ""):
		err = errNoHistorySaved
	case from.saved != nil:
		from.now = s.historiesSavedAt(ctx, from, notes)
	}
	return from, err
}

func (s Source) historiesSavedAt(ctx context.Context, from origin, notes *Notes) (now time.Time) {
	if s.Now != nil {
		now, _ = s.JudgedAt(ctx, from.saved, nil, notes)
	}
	coverage, _ := readCoverage(ctx, from)
	return cmp.Or(now, coverage.LastRenewal(), time.Now())
}

// checkOneLease refuses saved histories of several seeds that were not told apart. One seed's Lease would vouch for them all.
func checkOneLease(ctx context.Context, from origin) error {
	if from.saved == nil {
		return nil
	}
	seeds, err := seedsNamedIn(ctx, from)
	if len(seeds) > 1 {
		return fmt.Errorf("these histories come from the seeds %s; give one --seed for each, with its histories and its Lease %s",
			text.Enumerate(seeds, ", "), history.LeaseName)
	}
	return err
}

// seedsNamedIn returns the Seeds in which the histories say that they were written.
func seedsNamedIn(ctx context.Context, from origin) ([]string, error) {
	seeds := map[string]bool{}
	err := from.each(ctx, "", need{}, func(stored *shootPast) {
		// A shoot that is leaving already names its next seed.
		migrated := slices.ContainsFunc(stored.Status.Changes, func(c v1alpha1.Change) bool { return c.Kind == v1alpha1.ChangeMigration })
		for _, present := range lo.FromPtr(stored.Status.Baseline).Values {
			if present.Kind == v1alpha1.ChangeMigration && !migrated {
				seeds[present.Value] = true
			}
		}
	})
	return slices.Sorted(maps.Keys(seeds)), err
}

// need is what a question needs of a history. A reader may give it more. The zero value is all of it.
type need struct {
	// sums are the conditions and the planned times, and events the incidents, repairs and changes.
	sums, events bool
	// since is the time of the oldest change that is needed.
	since time.Time
	// brief is true if what a Mirror has worked out will do: see keptHistory.
	brief bool
}

// listedMeta is the little that is needed of an object's metadata.
type listedMeta struct {
	Namespace string      `json:"namespace"`
	UID       types.UID   `json:"uid"`
	Created   metav1.Time `json:"creationTimestamp"`
}

func (m listedMeta) history(status v1alpha1.ShootHistoryStatus) *shootPast {
	meta := metav1.ObjectMeta{Namespace: m.Namespace, UID: m.UID, CreationTimestamp: m.Created}
	return &shootPast{ShootHistory: &v1alpha1.ShootHistory{ObjectMeta: meta, Status: status}}
}

// Days and changes each take about half of a history, and passing over one is three times as fast as decoding it.
type (
	listedSums struct {
		Meta   listedMeta `json:"metadata"`
		Status struct {
			Shoot      *v1alpha1.ShootIdentity     `json:"shoot"`
			Conditions []v1alpha1.ConditionHistory `json:"conditions"`
			Planned    []v1alpha1.PlannedTime      `json:"planned"`
		} `json:"status"`
	}
	listedEvents struct {
		Meta   listedMeta `json:"metadata"`
		Status struct {
			v1alpha1.ShootHistoryStatus
			// These hide the embedded fields of the same names.
			Conditions []struct {
				Type  gardencorev1beta1.ConditionType `json:"type"`
				Since metav1.Time                     `json:"since"`
			} `json:"conditions"`
			Baseline *struct{}         `json:"baseline"`
			Changes  []json.RawMessage `json:"changes"`
		} `json:"status"`
	}
)

func (o origin) each(ctx context.Context, namespace string, n need, visit func(*shootPast)) error {
	if o.live == nil || !n.sums && !n.events {
		_, err := observe.EachItem(ctx, o, &v1alpha1.ShootHistoryList{}, historyPageSize, func(stored *v1alpha1.ShootHistory) error {
			visit(&shootPast{ShootHistory: stored})
			return nil
		}, client.InNamespace(namespace))
		return o.live.Advise(observe.Wrap(err, "listing ShootHistories"))
	}
	var undecodable error
	histories, err := o.live.raw(historyKind)
	switch {
	case err != nil:
	case n.sums:
		_, err = listRaw(ctx, histories, namespace, historyPageSize, func(h *listedSums) {
			visit(h.Meta.history(v1alpha1.ShootHistoryStatus{Shoot: h.Status.Shoot, Conditions: h.Status.Conditions, Planned: h.Status.Planned}))
		})
	default:
		_, err = listRaw(ctx, histories, namespace, historyPageSize, func(h *listedEvents) {
			status, err := h.since(n.since)
			undecodable = cmp.Or(undecodable, err)
			visit(h.Meta.history(status))
		})
	}
	return o.live.Advise(cmp.Or(err, undecodable))
}

// since decodes the changes from the newest back to that time.
func (h *listedEvents) since(oldest time.Time) (v1alpha1.ShootHistoryStatus, error) {
	status := h.Status.ShootHistoryStatus
	for _, c := range h.Status.Conditions {
		status.Conditions = append(status.Conditions, v1alpha1.ConditionHistory{Type: c.Type, Since: c.Since})
	}
	for _, encoded := range slices.Backward(h.Status.Changes) {
		var c struct {
			v1alpha1.Change
			// metav1.Time would call the slower decoder.
			At time.Time `json:"at"`
		}
		if err := fastjson.Unmarshal(encoded, &c); err != nil {
			return status, fmt.Errorf("a change of %s cannot be decoded: %w", h.Meta.Namespace, err)
		} else if c.At.Before(oldest) {
			break
		}
		c.Change.At = metav1.NewTime(c.At)
		status.Changes = append(status.Changes, c.Change)
	}
	slices.Reverse(status.Changes)
	return status, nil
}

func (o origin) namespaces(ctx context.Context) ([]string, shootLookup, error) {
	namespaces, err := namespacesWith(ctx, o, historyKind)
	return namespaces, shootsIn(ctx, o), o.live.Advise(err)
}

func (o origin) coverage(ctx context.Context) (history.Coverage, time.Duration, error) {
	coverage, err := readCoverage(ctx, o)
	return coverage, 0, o.live.Advise(err)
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
