package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// The kinds of events. In lower case, each is a class of the style sheet.
const (
	kindOutage     = "Outage"
	kindRepair     = "Repair"
	kindChange     = "Change"
	kindUnobserved = "Unobserved"
)

type timelineView struct {
	query.Timeline
	Headline, Besides string
	Chart             chart
	Days              []eventDay
	Pager             pager
	Spans, Kinds      []choice
}

type eventDay struct {
	Date   string
	Events []event
}

// event is a row of the list.
type event struct {
	Start         time.Time
	Kind          string
	Lasted        present.Span
	Who, To, Seed string
	What, Aside   string
	Details       []block
}

func (s *site) timeline(f *frame) (page, error) {
	f.Title, f.Section = "Timeline", pathTimeline
	s.countForTitle(f)
	filter, err := s.pastFilter(f)
	if err != nil {
		return nil, err
	}
	q := query.HistoryQuestion{Filter: filter, ByShoot: true}
	if q.Since, q.Until, err = s.ParseSpan(f.At.Get("since"), f.At.Get("until")); err != nil {
		return nil, err
	}
	t, notes, err := s.mirror.History(q)
	if f.addNotes(notes); err != nil {
		return nil, err
	}
	f.alertToHistories(t.Gaps)
	f.Title = titleFor(f.Title, t.Namespace)
	v := newTimelineView(f.At, t, rowsPerPage)
	for _, span := range []string{"1h", "12h", "24h", "7d", "30d", "90d"} {
		chosen := cmp.Or(f.At.Get("since"), "24h") == span && !f.At.Has("until")
		v.Spans = append(v.Spans, choice{span, f.At.With("since", span, "until", ""), chosen})
	}
	for _, kind := range []string{"", kindOutage, kindRepair, kindChange} {
		only := strings.ToLower(kind)
		v.Kinds = append(v.Kinds, choice{lo.Ternary(kind == "", "All", kind+"s"), f.At.With("only", only) + "#list", f.At.Get("only") == only})
	}
	return newPage("timeline", f, v), nil
}

func newTimelineView(at address, t query.Timeline, rows int) timelineView {
	events, shoots := lo.Async(func() []eventRef { return newestFirst(&t, at.Get("only")) }), byShoot(t.Entries)
	v := timelineView{Timeline: t, Chart: newChart(at, t, shoots)}
	v.Headline, v.Besides = sumUp(t, shoots)
	var refs []eventRef
	refs, v.Pager = paged(at, <-events, rows)
	for _, ref := range refs {
		e := ref.word(at, &t)
		if date := e.Start.Format("Monday, 2 January 2006"); len(v.Days) == 0 || v.Days[len(v.Days)-1].Date != date {
			v.Days = append(v.Days, eventDay{Date: date})
		}
		today := &v.Days[len(v.Days)-1]
		today.Events = append(today.Events, e)
	}
	return v
}

// byShoot returns each shoot's entries, oldest first. That takes no copy if they were asked for ByShoot.
func byShoot(entries []history.Entry) (shoots [][]history.Entry) {
	byNamespace := func(a, b history.Entry) int { return strings.Compare(a.Namespace, b.Namespace) }
	if !slices.IsSortedFunc(entries, byNamespace) {
		entries = slices.SortedStableFunc(slices.Values(entries), byNamespace)
	}
	for start, end := 0, 1; start < len(entries); end++ {
		if end == len(entries) || entries[end].Namespace != entries[start].Namespace {
			shoots, start = append(shoots, entries[start:end]), end
		}
	}
	return shoots
}

func sumUp(t query.Timeline, shoots [][]history.Entry) (headline, besides string) {
	var outages, ongoing, repairs, affected int
	for _, entries := range shoots {
		before := outages
		for i := range entries {
			e := &entries[i]
			if repairs += len(e.Repairs); e.Incident != nil {
				outages, ongoing = outages+1, ongoing+lo.Ternary(e.Incident.End == nil, 1, 0)
			}
		}
		affected += min(outages-before, 1)
	}
	switch headline = text.Count(outages, "outage"); {
	case outages == 0:
		headline = "No outage is on record"
	case t.Namespace == "":
		headline += " in " + text.Count(affected, "shoot")
	}
	if ongoing > 0 {
		headline += fmt.Sprint(", ", ongoing, " ongoing")
	}
	besides = text.Count(repairs, "repair") + " and " + text.Count(len(t.Waves), "change") + "."
	if gaps := len(t.Unobserved); gaps > 0 {
		besides += " In " + text.Count(gaps, "gap") + ", " + present.NotRunning + "."
	}
	return headline, besides
}

// eventRef is where an event is in a Timeline. Only those of one page are put in words, since there may be a hundred thousand.
type eventRef struct {
	start         int64
	kind          string
	index, repair int32
}

// newestFirst has only one kind, if that is given.
func newestFirst(t *query.Timeline, only string) []eventRef {
	refs := make([]eventRef, 0, len(t.Entries)*4/3+len(t.Waves)+len(t.Unobserved))
	add := func(kind string, start time.Time, index, repair int) {
		if only == "" || strings.EqualFold(only, kind) {
			refs = append(refs, eventRef{start.Unix(), kind, int32(index), int32(repair)})
		}
	}
	for i := range t.Waves {
		add(kindChange, t.Waves[i].At.Time, i, 0)
	}
	for i := range t.Entries {
		if e := &t.Entries[i]; e.Incident != nil {
			add(kindOutage, e.Start(), i, 0)
		}
		for j := range t.Entries[i].Repairs {
			add(kindRepair, t.Entries[i].Repairs[j].Start.Time, i, j)
		}
	}
	for i, gap := range t.Unobserved {
		add(kindUnobserved, gap.From, i, 0)
	}
	refs = history.InOrderOfTime(refs, func(r *eventRef) time.Time { return time.Unix(r.start, 0) })
	slices.Reverse(refs)
	return refs
}

func (r eventRef) word(at address, t *query.Timeline) (row event) {
	switch r.kind {
	case kindChange:
		row = waveEvent(at, t.Waves[r.index])
	case kindUnobserved:
		gap := t.Unobserved[r.index]
		row = event{Lasted: present.Span{Text: present.Age(gap.From, gap.To)}, Who: "all shoots", Seed: gap.Seed, What: present.NotRunning}
	default:
		e := t.Entries[r.index]
		if r.kind == kindOutage {
			row = outageEvent(e, t)
		} else {
			row = repairEvent(e.Repairs[r.repair])
		}
		row.Who, row.To, row.Seed = summary.ShortName(e.Namespace), at.Shoot(e.Seed, e.Namespace), e.Seed
	}
	row.Kind, row.Start, row.Seed = r.kind, time.Unix(r.start, 0).UTC(), lo.Ternary(t.Scope == query.ManySeeds, row.Seed, "")
	return row
}

func lasted(start metav1.Time, end *metav1.Time, ongoing present.Tone) present.Span {
	if end == nil {
		return ongoing.Span("ongoing")
	}
	return present.Span{Text: present.Age(start.Time, end.Time)}
}

// outageEvent names the leading cause or, for one shoot, has them all.
func outageEvent(e history.Entry, t *query.Timeline) event {
	row := event{Lasted: lasted(e.Incident.Start, e.Incident.End, present.Bad)}
	if t.Namespace == "" {
		conditions := lo.Map(e.Conditions, func(c gardencorev1beta1.ConditionType, _ int) string { return present.ShortCondition(c) })
		row.What, row.Aside = present.LeadingCause(e, t.Now), strings.Join(conditions, ", ")
		return row
	}
	// Its repairs have rows of their own.
	e.Repairs = nil
	b := present.Entry(e, t.Now)
	row.What, row.Details = b.Heading[1].Text, blocks(b.Children, nil)
	row.Aside = strings.Join(lo.Map(b.Heading[2:], func(s present.Span, _ int) string { return s.Text }), ", ")
	return row
}

func repairEvent(r v1alpha1.RepairRecord) event {
	steps := lo.Map(r.Steps, func(step v1alpha1.StepKind, _ int) string { return string(step) })
	return event{
		Lasted: lasted(r.Start, r.End, present.Pending), What: cmp.Or(r.Node, r.Name) + " " + present.RepairOutcome(r),
		Aside: strings.Join(steps, ", "),
	}
}

func waveEvent(at address, w history.Wave) event {
	row := event{What: present.WaveWords(w), Who: summary.ShortName(w.Namespaces[0]), To: at.Shoot("", w.Namespaces[0])}
	if len(w.Namespaces) > 1 {
		row.Who, row.To, row.Lasted.Text = text.Count(len(w.Namespaces), "shoot"), "", present.Age(w.At.Time, w.Last)
	} else if w.FoundLate {
		row.Aside = "found late"
	}
	return row
}
