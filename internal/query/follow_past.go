package query

import (
	"context"
	"encoding/json"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

const (
	repairPageSize = 200
	// refusedPause is how long it takes to ask again for a kind that was refused.
	refusedPause = time.Minute
)

var repairKind = v1alpha1.SchemeGroupVersion.WithKind("NodeRemediation")

func (f follower) readCoverage(ctx context.Context, from origin) (history.Coverage, error) {
	if !f.mirror.withPast {
		return history.Coverage{}, nil
	}
	coverage, _, err := from.coverage(ctx)
	return coverage, err
}

// updatePast changes what is kept of the seed's past.
func (f follower) updatePast(change func(*keptPast)) {
	f.update(func(seed *mirroredSeed) []string {
		change(&seed.keptPast)
		return nil
	})
}

// followOptional follows a kind without which the verdicts can still be shown. If that is refused, it says so and tries again.
func followOptional(ctx context.Context, live *Cluster, kind schema.GroupVersionKind, follow func(rawKind) error, refused func(error)) error {
	for {
		raw, err := live.raw(kind)
		if err == nil {
			err = follow(raw)
		}
		if !observe.Denied(err) && !meta.IsNoMatchError(err) {
			return err
		}
		refused(live.Advise(err))
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(refusedPause):
		}
	}
}

func (f follower) followHistories(ctx context.Context, live *Cluster, namespace string, chosen func(string) bool) error {
	return followOptional(ctx, live, historyKind, func(raw rawKind) error {
		histories := map[string]*keptHistory{}
		// One history that cannot be decoded makes them all unread, or the figures would leave it out.
		var undecodable error
		apply := func(encoded *json.RawMessage, deleted bool) {
			kept, err := keep(*encoded, f.seed.name)
			f.updatePast(func(p *keptPast) {
				if err != nil {
					undecodable, p.historiesUnread = err, err
				} else if delete(histories, kept.brief.Namespace); !deleted && chosen(kept.brief.Namespace) {
					histories[kept.brief.Namespace] = kept
				}
			})
		}
		version, err := listRaw(ctx, raw, namespace, historyPageSize, func(encoded *json.RawMessage) { apply(encoded, false) })
		if err != nil {
			return err
		}
		f.updatePast(func(p *keptPast) { p.histories, p.historiesUnread = histories, undecodable })
		return watchRaw(ctx, raw, namespace, version, apply)
	}, func(err error) { f.updatePast(func(p *keptPast) { p.histories, p.historiesUnread = nil, err }) })
}

// repairsByShoot are by namespace and name.
type repairsByShoot map[string]map[string]v1alpha1.NodeRemediation

func (all repairsByShoot) apply(repair *v1alpha1.NodeRemediation, deleted bool) {
	if repair.ManagedFields = nil; all[repair.Namespace] == nil {
		all[repair.Namespace] = map[string]v1alpha1.NodeRemediation{}
	}
	if all[repair.Namespace][repair.Name] = *repair; deleted {
		delete(all[repair.Namespace], repair.Name)
	}
}

func (f follower) followRepairs(ctx context.Context, live *Cluster, namespace string) error {
	return followOptional(ctx, live, repairKind, func(raw rawKind) error {
		repairs := repairsByShoot{}
		version, err := listRaw(ctx, raw, namespace, repairPageSize, func(repair *v1alpha1.NodeRemediation) { repairs.apply(repair, false) })
		if err != nil {
			return err
		}
		f.updatePast(func(p *keptPast) { p.repairs, p.repairsUnread = repairs, nil })
		return watchRaw(ctx, raw, namespace, version, func(repair *v1alpha1.NodeRemediation, deleted bool) {
			f.updatePast(func(*keptPast) { repairs.apply(repair, deleted) })
		})
	}, func(err error) { f.updatePast(func(p *keptPast) { p.repairs, p.repairsUnread = nil, err }) })
}

// keepSaved takes in the past that saved objects have. Nobody else has the Mirror yet.
func (f follower) keepSaved(ctx context.Context, from origin, namespace string, chosen func(string) bool) error {
	p := &f.seed.keptPast
	f.mirror.savedAt, p.pastSavedAt = from.now, from.now
	p.histories, p.repairs, p.historiesUnread, p.repairsUnread = map[string]*keptHistory{}, repairsByShoot{}, nil, nil
	if f.mirror.scope == OneSeed {
		p.pastSavedAt, p.historiesUnread = f.historiesSavedAt(ctx, from, &Notes{}), checkOneLease(ctx, from)
		if !from.saved.Has(historyKind.GroupKind(), "") {
			p.historiesUnread = errNoHistorySaved
		}
	}
	repairs, histories := &v1alpha1.NodeRemediationList{}, &v1alpha1.ShootHistoryList{}
	for _, list := range []client.ObjectList{repairs, histories} {
		if err := from.List(ctx, list, client.InNamespace(namespace)); err != nil {
			return err
		}
	}
	for i := range repairs.Items {
		p.repairs.apply(&repairs.Items[i], false)
	}
	for i, stored := range histories.Items {
		encoded, err := json.Marshal(&histories.Items[i])
		if err != nil {
			return err
		}
		kept, err := keep(encoded, f.seed.name)
		if err != nil {
			return err
		} else if chosen(stored.Namespace) {
			p.histories[stored.Namespace] = kept
		}
	}
	return nil
}
