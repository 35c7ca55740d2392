// Package gate decides whether a rollout may go on. It finds each version that shoots have been given, and compares their
// failures with those of the shoots that have not. It does no I/O.
//
//	shoot.go, failure.go   what one history says: its updates, its failures, and when it was watched
//	rollout.go             which shoots have had the same version, and which versions came together
//	compare.go             who has failed, with the version and without it
//	chance.go, odds.go     how likely each shoot was to fail anyway, and what follows from that
package gate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// The defaults of Rules.
const (
	DefaultSoak      = 30 * time.Minute
	DefaultMinShoots = 20
	DefaultTolerance = 0.01
)

// Rules say which changes are judged, and how much it takes for one to pass.
type Rules struct {
	// Since is when the rollout began.
	Since time.Time
	// Only, if set, chooses the changes whose name contains one of these texts, and what those have brought. Each text must
	// name a change for the rollout to pass.
	Only []string
	// Soak is how long a shoot must be seen healthy with a change to speak for it.
	Soak time.Duration
	// MinShoots is how many such shoots let a change pass, if none has failed.
	MinShoots int
	// Tolerance is the share of shoots that may fail after any change, even if no other shoot does.
	Tolerance float64
}

// Verdict is what the gate says about a rollout, or about one change.
type Verdict string

// The verdicts. Only a change can be Minor: it neither lets the rollout pass, nor holds it back.
const (
	Stop      Verdict = "Stop"
	Undecided Verdict = "Undecided"
	Go        Verdict = "Go"
	Minor     Verdict = "Minor"
)

func (v Verdict) rank() int { return slices.Index([]Verdict{Stop, Undecided, Go, Minor}, v) }

// Decision is the gate's answer.
type Decision struct {
	Verdict Verdict `json:"verdict"`
	// Message gives the verdict in a sentence.
	Message string    `json:"message"`
	Since   time.Time `json:"since"`
	Now     time.Time `json:"now"`
	// Shoots counts the shoots that were read.
	Shoots int `json:"shoots"`
	// Changes are the worst first.
	Changes []Comparison `json:"changes"`
	// Stop is set if the verdict is Stop.
	Stop *EmergencyStop `json:"emergencyStop,omitempty"`
}

// Comparison is how the shoots with one change have fared, and those without it.
type Comparison struct {
	// Name is as in "Gardener v1.156.0" or "Image kube-apiserver:v1.34.1".
	Name    string              `json:"name"`
	Kind    v1alpha1.ChangeKind `json:"kind"`
	Verdict Verdict             `json:"verdict"`
	// Message gives the counts and the most common cause, and Why what the verdict rests on or waits for.
	Message string `json:"message"`
	Why     string `json:"why,omitempty"`
	// First is when the first shoot got the change. Without counts from then, and Before is the day up to then.
	First   time.Time `json:"first"`
	With    Tally     `json:"with"`
	Without Tally     `json:"without"`
	Before  Tally     `json:"before"`
	// Soaked counts the shoots that have been seen healthy with it for long enough, and Replaced those that no longer have it.
	Soaked   int `json:"soaked"`
	Replaced int `json:"replaced,omitempty"`
	// Unclear counts those that have come to waver or be unobserved since, and have no failure on record.
	Unclear int `json:"unclear,omitempty"`
	// Failures has the first failure of each shoot with the change, oldest first.
	Failures []Failure `json:"failures,omitempty"`
	LeftOut  LeftOut   `json:"leftOut,omitzero"`
	// Brings names the changes that came with this one, and say nothing more.
	Brings []string `json:"brings,omitempty"`
}

// Tally counts shoots.
type Tally struct {
	Shoots int `json:"shoots"`
	Failed int `json:"failed"`
}

func (t Tally) plus(failed bool) Tally {
	return Tally{t.Shoots + 1, t.Failed + lo.Ternary(failed, 1, 0)}
}

func (t Tally) share() float64 { return float64(t.Failed) / float64(max(t.Shoots, 1)) }

// Failure is a shoot's failure after a change.
type Failure struct {
	Namespace string    `json:"namespace"`
	Seed      string    `json:"seed,omitempty"`
	Start     time.Time `json:"start"`
	// Cause is the reason and the name of the object at fault.
	Cause string `json:"cause"`
}

// LeftOut counts the shoots with a change that do not count as failed, or do not count at all.
type LeftOut struct {
	BeganBefore int `json:"beganBefore,omitempty"`
	OwnersOwn   int `json:"ownersOwn,omitempty"`
	SeedFault   int `json:"seedFault,omitempty"`
	// Unwatched have been hibernated or unobserved ever since the change.
	Unwatched int `json:"unwatched,omitempty"`
}

// Decide judges every change since r.Since. unread counts the seeds whose shoots are missing or out of date: with any, the
// verdict is not Go.
func (r Rules) Decide(shoots []*Shoot, unread int, now time.Time) Decision {
	l := newLandscape(shoots, now)
	d := Decision{Verdict: Undecided, Since: r.Since, Now: now, Shoots: len(l.shoots), Changes: []Comparison{}}
	trials := r.try(l, r.bundles(l))
	passed := lo.FilterMap(trials, func(together []*trial, _ int) (*trial, bool) { return together[0], together[0].Verdict == Go })
	for _, together := range trials {
		if together[0].earlierWave && together[0].Verdict == Minor {
			continue
		}
		for _, t := range together {
			if slices.ContainsFunc(passed, t.yieldsTo) {
				t.Verdict = Minor
			}
		}
		d.Changes = append(d.Changes, fold(together)...)
	}
	slices.SortStableFunc(d.Changes, func(a, b Comparison) int { return cmp.Compare(a.Verdict.rank(), b.Verdict.rank()) })

	all, since := lo.Flatten(trials), r.Since.UTC().Format(time.RFC3339)
	absent := lo.Filter(r.Only, func(part string, _ int) bool {
		return !slices.ContainsFunc(all, func(t *trial) bool { return t.isNamedBy(part) })
	})
	switch worst := lo.FirstOrEmpty(d.Changes).Verdict; {
	case worst == Stop:
		d.Verdict, d.Message, d.Stop = Stop, "The rollout should stop.", emergencyStop()
	case unread > 0:
		d.Message = fmt.Sprintf("The rollout cannot pass without current histories from %s.", text.Count(unread, "seed"))
	case len(absent) > 0:
		d.Message = fmt.Sprintf("No such new version or image is recorded since %s, in %s: %s.",
			since, text.Count(d.Shoots, "shoot"), text.Enumerate(absent, ", "))
	case worst == "":
		d.Message = fmt.Sprintf("No new version or image is recorded since %s, in %s.", since, text.Count(d.Shoots, "shoot"))
	case worst == Minor:
		d.Message = fmt.Sprintf("Only owners and maintenance have made changes since %s. To judge one, name it with --change.", since)
	case worst == Go:
		names := lo.Map(passed, func(t *trial, _ int) string { return t.Name })
		d.Verdict, d.Message = Go, fmt.Sprintf("The rollout may go on. Passed: %s.", text.Enumerate(names, ", "))
	default:
		d.Message = "It is too early to say whether the rollout may go on."
	}
	return d
}

// try compares each change. The bundles share falseAlarms equally, and within one its leader has two thirds.
func (r Rules) try(l *landscape, bundles [][]*rollout) [][]*trial {
	canStop := func(ro *rollout) bool { return len(ro.exposures) >= minFailures && !ro.ownersOwn }
	each := falseAlarms / float64(max(lo.CountBy(bundles, func(b []*rollout) bool { return slices.ContainsFunc(b, canStop) }), 1))
	return lo.Map(bundles, func(together []*rollout, _ int) []*trial {
		followers := float64(lo.CountBy(together[1:], canStop))
		return lo.Map(together, func(ro *rollout, i int) *trial {
			t, allowed := r.compare(l, ro), each
			if followers > 0 {
				allowed *= lo.Ternary(i == 0, 2./3, 1/(3*followers))
			}
			r.judge(t, allowed, l.now)
			return t
		})
	})
}

// judge sets the verdict. allowed is the chance that it may take of stopping a harmless change.
func (r Rules) judge(t *trial, allowed float64, now time.Time) {
	harm, missing := t.oddsOfHarm(), t.shootsMissing(r.MinShoots)
	suspect := t.With.Failed > 1 && (harm >= suspectOdds || missing > r.MinShoots)
	troubled, mayBeFailing := t.open+t.Unclear > 0, t.Unclear > 1 && missing > r.MinShoots
	awake := lo.CountBy(t.exposures, func(e exposure) bool { return !e.hibernated })
	soaked := fmt.Sprintf("Healthy with it for %s: %s", duration.HumanDuration(r.Soak), text.Count(t.Soaked, "shoot"))
	t.Verdict = Undecided

	switch {
	case t.ownersOwn:
		t.Verdict, t.Why = Minor, "Owners have made this change, so it is judged only if --change names it."
	case t.faults >= minFailures && harm >= 1/allowed:
		t.Verdict = Stop
	case t.earlierWave && !mayBeFailing && (!suspect || t.open == 0):
		t.Verdict = Minor
	case suspect && t.faults < t.With.Failed:
		t.Why = "These failures may be one fault of a seed, which has too few shoots without the change to tell."
	case suspect:
		t.Why = "Too many have failed for it to pass, and too few to rule out chance."
	case mayBeFailing:
		t.Why = "Too many may be failing for it to pass."
	case t.unattended && (missing == 0 || !troubled):
		t.Verdict, t.Why = Minor, "Maintenance spreads this change, so it passes only if --change names it."
	case t.Replaced == t.With.Shoots && t.Replaced > 0:
		t.gone, t.Why = !troubled, "No shoot has it any more."
	case missing == 0:
		t.Verdict, t.Why = Go, soaked+"."
	case !t.toCome && t.soaking == 0 && !troubled && t.Soaked > awake/2 && (t.Soaked > 1 || t.essential()):
		t.Verdict, t.Why = Go, soaked+". No shoot is left to get it."
	default:
		few := now.Sub(t.last) >= r.Soak && len(t.exposures) < r.MinShoots
		t.straggles = t.With.Failed < 2 && !troubled && (few || t.hadBefore >= r.MinShoots)
		t.Why = fmt.Sprintf("%s, of the %d that it needs with --min-shoots %d.", soaked, t.Soaked+missing, r.MinShoots)
	}
	if t.Verdict == Undecided && t.Unclear > 0 {
		t.Why += fmt.Sprintf(" Wavering or unobserved since: %d with it, and %d without.", t.Unclear, t.othersUnclear.Failed)
	}
}

// yieldsTo reports whether the change need not be waited for, once that one has passed.
func (t *trial) yieldsTo(passed *trial) bool {
	if t.essential() {
		return t.gone && passed.kind == t.kind
	}
	return t.gone || t.straggles && len(t.exposures) < len(passed.exposures)
}

// fold returns a bundle's leader and, if it tells more, the worst of the others. The rest are only named.
func fold(together []*trial) []Comparison {
	leader, others := together[0].Comparison, together[1:]
	worst := lo.MinBy(others, func(a, b *trial) bool {
		return cmp.Or(cmp.Compare(a.Verdict.rank(), b.Verdict.rank()), cmp.Compare(b.With.share(), a.With.share())) < 0
	})
	var apart []Comparison
	for _, t := range others {
		if t == worst && (t.Verdict.rank() < leader.Verdict.rank() || t.Verdict == Stop && t.With.share() >= 2*leader.With.share()) {
			apart = append(apart, t.Comparison)
		} else {
			leader.Brings = append(leader.Brings, t.Name)
		}
	}
	return append(apart, leader)
}
