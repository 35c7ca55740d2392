package query

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"
	"unique"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	fastjson "github.com/goccy/go-json"
	"github.com/klauspost/compress/s2"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// keptPast is what a Mirror keeps of a seed's past, by namespace.
type keptPast struct {
	histories                      map[string]*keptHistory
	repairs                        repairsByShoot
	historiesUnread, repairsUnread error
	covered                        history.Coverage
	uncovered                      error
	// pastSavedAt is when saved histories are judged.
	pastSavedAt time.Time
}

// keptHistory is a history in about a fifth of the memory. It never changes.
type keptHistory struct {
	// brief answers the questions about many shoots. It has the days of the API server alone, and no changes but the parts of waves.
	brief shootPast
	// packed is the whole history's JSON, compressed.
	packed []byte
}

func keep(encoded []byte, seed string) (*keptHistory, error) {
	stored := &v1alpha1.ShootHistory{}
	if err := fastjson.Unmarshal(encoded, stored); err != nil {
		return nil, fmt.Errorf("a ShootHistory cannot be decoded: %w", err)
	}
	brief := listedMeta{stored.Namespace, stored.UID, stored.CreationTimestamp}.history(stored.Status)
	brief.prepare(allTime, seed)
	status := &brief.Status
	status.Incidents, status.Repairs, status.Changes, status.Baseline, status.UnhealthyMachines = nil, nil, nil, nil, nil
	for i := range status.Conditions {
		if c := &status.Conditions[i]; c.Type != gardencorev1beta1.ShootAPIServerAvailable {
			c.Days = nil
		} else {
			c.Days = slices.Clone(c.Days)
		}
	}
	brief.shareTexts()
	return &keptHistory{brief: *brief, packed: slices.Clone(s2.Encode(nil, encoded))}, nil
}

// shareTexts keeps one copy of the texts that many shoots have. A landscape's copies would be millions of objects, and pages would
// wait for the garbage collector to look at them.
func (s *shootPast) shareTexts() {
	for _, c := range s.Status.Conditions {
		for i := range c.Days {
			share(&c.Days[i].Date)
		}
	}
	for i := range s.waveParts {
		c := &s.waveParts[i].Change
		share((*string)(&c.Kind), &c.From, &c.To)
	}
	for _, e := range s.entries {
		for i := range e.Conditions {
			share((*string)(&e.Conditions[i]))
		}
		for i := range lo.FromPtr(e.Incident).Causes {
			c := &e.Incident.Causes[i]
			share((*string)(&e.Incident.Condition), &c.Reason, &c.Name, &c.Message, &c.Summary, &c.Root)
		}
	}
}

func share(texts ...*string) {
	for _, text := range texts {
		*text = unique.Make(*text).Value()
	}
}

// whole cannot fail, since keep has decoded the same bytes.
func (k *keptHistory) whole() *v1alpha1.ShootHistory {
	stored := &v1alpha1.ShootHistory{}
	lo.Must0(fastjson.Unmarshal(lo.Must(s2.Decode(nil, k.packed)), stored))
	return stored
}

// keptHistories is a historyReader for what a Mirror had of a seed at one time.
type keptHistories struct {
	histories map[string]*keptHistory
	covered   history.Coverage
	age       time.Duration
	uncovered error
}

func (k keptHistories) coverage(context.Context) (history.Coverage, time.Duration, error) {
	return k.covered, k.age, k.uncovered
}

func (k keptHistories) namespaces(context.Context) ([]string, shootLookup, error) {
	return slices.Collect(maps.Keys(k.histories)), noLookup, nil
}

func (k keptHistories) each(_ context.Context, namespace string, n need, visit func(*shootPast)) error {
	chosen := k.histories
	if namespace != "" {
		chosen = lo.PickByKeys(chosen, []string{namespace})
	}
	for _, kept := range chosen {
		if n.brief {
			visit(&kept.brief)
		} else {
			visit(&shootPast{ShootHistory: kept.whole()})
		}
	}
	return nil
}
