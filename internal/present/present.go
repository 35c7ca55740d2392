// Package present words the answers of package query for people, so that the terminal and the web pages say the same. It knows
// neither a terminal nor HTML. Its texts may come from a cluster, and it is for an output to make them safe.
package present

import (
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// DateAndTime is the layout of a time that is not today's.
const DateAndTime = "Jan 2 15:04"

// Tone says whether a text is good or bad news. The text never relies on it.
type Tone string

// The tones.
const (
	Plain   Tone = ""
	Bad     Tone = "bad"
	Good    Tone = "good"
	Pending Tone = "pending"
	Unsure  Tone = "unsure"
)

// Span is a piece of text in one tone.
type Span struct {
	Text string
	Tone Tone
}

// Span returns the text in this tone.
func (t Tone) Span(text string) Span { return Span{text, t} }

// Spans returns the texts in the plain tone.
func Spans(texts ...string) []Span {
	return lo.Map(texts, func(text string, _ int) Span { return Span{Text: text} })
}

// Branch is a heading, the paragraphs under it, and further branches, in the order in which they are shown. Empty spans and
// paragraphs take no room.
type Branch struct {
	Heading []Span
	// Evidence is quoted from Events and logs.
	Notes, Evidence, Advice []string
	// Command is never broken into lines, so that it can be copied. RunIn is empty if it runs in the cluster that was read.
	Command  string
	RunIn    v1alpha1.Cluster
	Children []Branch
}

// Branches returns a branch for each item.
func Branches[T any](items []T, render func(T) Branch) []Branch {
	return lo.Map(items, func(item T, _ int) Branch { return render(item) })
}

var healthTones = map[summary.Health]Tone{
	summary.Unhealthy: Bad, summary.Unknown: Unsure, summary.Degraded: Bad, summary.Progressing: Pending, summary.Healthy: Good,
}

// HealthSpan names a health.
func HealthSpan(h summary.Health) Span { return Span{h.String(), healthTones[h]} }

var statusTones = map[gardencorev1beta1.ConditionStatus]Tone{
	gardencorev1beta1.ConditionTrue: Good, gardencorev1beta1.ConditionFalse: Bad, gardencorev1beta1.ConditionProgressing: Pending,
}

func toneOf(status gardencorev1beta1.ConditionStatus) Tone {
	return lo.ValueOr(statusTones, status, Unsure)
}

// Age is the time between the two, roughly, and never less than nothing.
func Age(from, to time.Time) string {
	return duration.HumanDuration(max(to.Sub(from), 0))
}

// Elapsed says how long something took or, if it has no end, how long it has gone on.
func Elapsed(start metav1.Time, end *metav1.Time, now time.Time) Span {
	if end == nil {
		return Span{Text: "for " + Age(start.Time, now)}
	}
	return Span{Text: "after " + Age(start.Time, end.Time)}
}

// Clock returns the time of day in UTC, with the date unless that is today's.
func Clock(t, now time.Time) string {
	today := t.UTC().Format(time.DateOnly) == now.UTC().Format(time.DateOnly)
	return t.UTC().Format(lo.Ternary(today, "15:04", DateAndTime))
}
