package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// HistoryQuestion asks what happened to the shoots that the filter's texts, labels and seeds choose.
type HistoryQuestion struct {
	Filter
	// Since and Until count from now. Without Until the span ends now, and without Since it is a day long.
	Since, Until When
	// EveryChange asks for the changes of many shoots one by one, besides their waves.
	EveryChange bool
	// ByShoot leaves the entries in the order of their shoots, each shoot's oldest first. Sorting 90 days of a landscape takes long.
	ByShoot bool
}

// Timeline is what happened in a span of time, oldest first.
type Timeline struct {
	history.Span
	// Entries are the outages and repairs that reach into the span, each with its whole length.
	Entries []history.Entry `json:"entries"`
	// Changes are what was done to the shoots. For many shoots they are listed only on request.
	Changes []history.ShootChange `json:"changes,omitempty"`
	Waves   []history.Wave        `json:"-"`
	// Unobserved are the times in which the extension did not run.
	Unobserved []Gap `json:"unobserved,omitempty"`
	Gaps
	// Namespace is set if the question named one shoot.
	Namespace string    `json:"-"`
	Scope     Scope     `json:"-"`
	Now       time.Time `json:"-"`
}

// Gap is a time in which the extension did not run in a seed.
type Gap struct {
	history.Span
	Seed string `json:"seed,omitempty"`
}

// Empty reports whether nothing happened.
func (t Timeline) Empty() bool { return len(t.Entries)+len(t.Waves)+len(t.Unobserved) == 0 }

// History returns the outages, repairs and changes of one shoot or of many.
func (s Source) History(ctx context.Context, q HistoryQuestion) (t Timeline, notes Notes, err error) {
	p, err := s.openPast(ctx, q.Filter, &notes)
	if err == nil {
		t, err = p.history(ctx, q, &notes)
	}
	return t, notes, err
}

// shootEvents is one shoot's share of a Timeline.
type shootEvents struct {
	entries   []history.Entry
	changes   []history.ShootChange
	waveParts []*history.WavePart
	// behind is the time from which changes may not have been written, and full that before which entries may be missing.
	behind, full   time.Time
	changesDropped bool
}

func (p past) history(ctx context.Context, q HistoryQuestion, notes *Notes) (t Timeline, err error) {
	t = Timeline{Entries: []history.Entry{}, Scope: p.scope, Now: p.now}
	if t.Span, err = q.span(p.now, notes); err != nil {
		return t, err
	}
	everyChange := q.EveryChange || p.namesOne()
	n := need{events: true, since: t.From.Add(-history.BatchTime), brief: !everyChange}
	all, err := askPast(ctx, p, n, notes, func(stored *shootPast, seed *seedReading) shootEvents {
		return stored.eventsIn(t.Span, seed, everyChange)
	})
	if t.Gaps = all.Gaps; err != nil {
		return t, err
	}
	waves := lo.Async(func() []history.Wave {
		return history.Waves(lo.FlatMap(all.shoots, func(s *shootAnswer[shootEvents], _ int) []*history.WavePart { return s.answer.waveParts }))
	})
	var (
		changes                      []*history.ShootChange
		behind, full, changesDropped []string
		seeds                        = map[string]bool{}
	)
	t.Entries = slices.Grow(t.Entries, lo.SumBy(all.shoots, func(s *shootAnswer[shootEvents]) int { return len(s.answer.entries) }))
	for _, shoot := range all.shoots {
		events, name := shoot.answer, func() string { return summary.ShortName(shoot.namespace) }
		t.Entries = append(t.Entries, events.entries...)
		changes, seeds[shoot.seed] = append(changes, lo.ToSlicePtr(events.changes)...), true
		if p.namesOne() {
			t.Namespace = shoot.namespace
		}
		if !events.behind.IsZero() {
			behind = append(behind, name()+" since "+Timestamp(events.behind))
		}
		if events.full.After(t.From) {
			full = append(full, name()+" before "+Timestamp(events.full))
		}
		if events.changesDropped {
			changesDropped = append(changesDropped, name())
		}
	}
	for _, missing := range []struct {
		format string
		shoots []string
	}{
		{"Changes of %s may not have been written yet.", behind},
		{"A history is full, so entries may be missing: those of %s.", full},
		{"More changes were made to %s than are kept, so the oldest are missing.", changesDropped},
	} {
		if len(missing.shoots) > 0 {
			notes.Addf(missing.format, text.Enumerate(missing.shoots, ", "))
		}
	}
	for _, seed := range all.seeds {
		// After its last answer, nobody knows whether the extension of an unread seed ran.
		if seeds[seed.name] && seed.err == nil {
			gaps := seed.covered.Gaps(t.Span)
			if first := seed.covered.Start(); first.After(t.From) {
				gaps = append(gaps, history.Span{From: t.From, To: lo.Earliest(first, t.To)})
			}
			for _, gap := range gaps {
				t.Unobserved = append(t.Unobserved, Gap{Span: gap, Seed: seed.name})
			}
		}
	}
	slices.SortStableFunc(t.Unobserved, func(a, b Gap) int { return a.From.Compare(b.From) })
	t.Changes = lo.FromSlicePtr(history.InOrderOfTime(changes, func(c **history.ShootChange) time.Time { return (*c).At.Time }))
	if !q.ByShoot {
		t.Entries = history.InOrderOfTime(t.Entries, (*history.Entry).Start)
	}
	t.Waves = <-waves
	return t, nil
}

func (q HistoryQuestion) span(now time.Time, notes *Notes) (history.Span, error) {
	span := history.Span{To: now}
	if q.Until != nil {
		span.To = lo.Earliest(q.Until(now).UTC(), now)
	}
	if span.From = span.To.Add(-history.Day); q.Since != nil {
		span.From = q.Since(now).UTC()
	}
	switch {
	case !span.From.Before(span.To):
		return span, fmt.Errorf("--since must be before %s, and it is %s", Timestamp(span.To), Timestamp(span.From))
	case !span.To.After(history.OldestDay(now)):
		return span, fmt.Errorf("nothing is left of the time until %s: only the last %d days are kept", Timestamp(span.To), history.RetentionDays)
	}
	span.From = withinRetention(span.From, now, notes)
	return span, nil
}

// withinRetention returns since or, with a note, the later time from which histories are kept.
func withinRetention(since, now time.Time, notes *Notes) time.Time {
	if oldest := history.OldestDay(now); since.Before(oldest) {
		notes.Addf("Only the last %d days are kept.", history.RetentionDays)
		return oldest
	}
	return since
}

func (s *shootPast) eventsIn(span history.Span, seed *seedReading, everyChange bool) shootEvents {
	events := shootEvents{
		full: lo.FromPtr(s.Status.DroppedBefore).Time, changesDropped: lo.FromPtr(s.Status.ChangesDroppedBefore).After(span.From),
	}
	if since, behind := seed.stored.Behind(s.Namespace); behind && since.Before(span.To) {
		events.behind = since
	}
	if !s.prepared {
		s.prepare(span, seed.name)
	}
	if n := len(s.entries); n > 0 && span.Contains(s.entries[0].Start()) && span.Contains(s.entries[n-1].Start()) {
		events.entries = s.entries
	} else {
		for i := range s.entries {
			if s.entries[i].Overlaps(span) {
				events.entries = append(events.entries, s.entries[i])
			}
		}
	}
	for i := range s.waveParts {
		if s.waveParts[i].Overlaps(span) {
			events.waveParts = append(events.waveParts, &s.waveParts[i])
		}
	}
	if everyChange {
		events.changes = history.Changes(s.ShootHistory, span)
		for i := range events.changes {
			c := &events.changes[i]
			c.Seed = seed.name
			share((*string)(&c.Kind), &c.Name, &c.Container, &c.From, &c.To)
		}
	}
	return events
}

// prepare works out what may reach into the span.
func (s *shootPast) prepare(span history.Span, seed string) {
	s.entries, s.waveParts = history.Entries(s.Namespace, s.Status.Incidents, s.Status.Repairs), history.WaveParts(s.ShootHistory, span)
	s.entries = history.InOrderOfTime(s.entries, (*history.Entry).Start)
	for i := range s.entries {
		s.entries[i].Seed = seed
	}
	for i := range s.waveParts {
		s.waveParts[i].Seed = seed
	}
	s.prepared = true
}
