package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/gate"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// Each look reads every history. So the pause before the next is gatePauseFactor times as long as it took, within these limits.
const (
	gatePauseFactor            = 10
	minGatePause, maxGatePause = 5 * time.Second, 2 * time.Minute
)

// Gate says whether a rollout may go on.
type Gate struct {
	gate.Decision
	// Unread are the seeds that could not be read, or whose histories are not current. With any, the verdict is not Go.
	Unread []SeedProblem `json:"unread,omitempty"`
	// TimedOut is true if AwaitGate has given up.
	TimedOut bool `json:"-"`
	// refused is true if a seed has answered in a way that waiting will not mend.
	refused bool
}

// gateSeed is what one seed has to say about a rollout. It may have shoots as well as an error.
type gateSeed struct {
	name   string
	shoots []*gate.Shoot
	notes  Notes
	err    error
	// refused is as in Gate.
	refused bool
}

// Gate judges the changes in one seed, many seeds or saved objects. since counts from now, and takes the place of rules.Since. A
// live seed that cannot be read is no error, but is named in the answer.
func (s Source) Gate(ctx context.Context, since When, rules gate.Rules) (g Gate, notes Notes, err error) {
	var saved origin
	now := time.Now()
	if s.readsSaved() {
		if saved, err = s.openHistories(ctx, &notes); err != nil {
			return g, notes, err
		} else if err := s.checkOneSeed(ctx, saved); err != nil {
			return g, notes, err
		}
		now = saved.now
	}
	now = now.UTC().Truncate(time.Second)
	if rules.Since = since(now).UTC(); rules.Since.After(now) {
		return g, notes, fmt.Errorf("--since must not be after %s, and it is %s", Timestamp(now), Timestamp(rules.Since))
	}
	rules.Since = withinRetention(rules.Since, now, &notes)

	var seeds []gateSeed
	switch {
	case s.readsSaved():
		seeds = []gateSeed{readGateSeed(ctx, saved, "", rules)}
	case s.Main.namesMany():
		contexts, err := s.Main.matchingContexts()
		if err != nil {
			return g, notes, err
		}
		seeds = parallel.Map(contexts, func(name string, _ int) gateSeed {
			return s.askGateSeed(ctx, Kubeconfig{Contexts: []string{name}}, name, rules)
		})
	default:
		seeds = []gateSeed{s.askGateSeed(ctx, s.Main, "", rules)}
	}
	var shoots []*gate.Shoot
	for _, seed := range seeds {
		shoots, notes, g.refused = append(shoots, seed.shoots...), append(notes, seed.notes...), g.refused || seed.refused
		if seed.err != nil {
			g.Unread = withProblem(g.Unread, seed.name, seed.err.Error())
		}
	}
	g.Decision = rules.Decide(shoots, len(g.Unread), now)
	return g, notes, ctx.Err()
}

// AwaitGate asks until the verdict is Stop or Go, and reports each answer that it waits after. After the timeout it returns the
// answer of one last look. It outlasts a seed that is away, but not one that refuses the first look.
func (s Source) AwaitGate(
	ctx context.Context, since When, rules gate.Rules, timeout time.Duration, waiting func(Gate, Notes),
) (Gate, Notes, error) {
	if s.readsSaved() {
		return Gate{}, nil, errors.New("--wait needs live seeds, not --seed or --now")
	}
	start := time.Now()
	began, deadline := since(start.Truncate(time.Second)), start.Add(timeout)
	for first := true; ; first, start = false, time.Now() {
		g, notes, err := s.Gate(ctx, func(time.Time) time.Time { return began }, rules)
		if err != nil || g.Verdict != gate.Undecided || first && g.refused {
			return g, notes, err
		}
		if g.TimedOut = !time.Now().Before(deadline); g.TimedOut {
			return g, notes, nil
		}
		waiting(g, notes)
		select {
		case <-ctx.Done():
			return g, nil, ctx.Err()
		case <-time.After(min(lo.Clamp(gatePauseFactor*time.Since(start), minGatePause, maxGatePause), time.Until(deadline))):
		}
	}
}

// checkOneSeed refuses the saved histories of several seeds. One seed's Lease would vouch for them all.
func (s Source) checkOneSeed(ctx context.Context, h origin) error {
	seeds, err := seedsNamedIn(ctx, h)
	paths := lo.Filter(lo.Uniq(s.Saved), func(path string, _ int) bool { return h.saved.HasFrom(historyKind.GroupKind(), path) })
	for _, several := range [][]string{seeds, paths} {
		if len(several) > 1 {
			return fmt.Errorf("--seed reads one seed, and these histories come from %s; run the gate on each, or read them with --context",
				text.Enumerate(several, ", "))
		}
	}
	return err
}

func (s Source) askGateSeed(ctx context.Context, k Kubeconfig, name string, rules gate.Rules) gateSeed {
	live, err := s.Connect(k)
	if err != nil {
		return gateSeed{name: name, err: err, refused: true}
	}
	seed := readGateSeed(ctx, live.present(), name, rules)
	seed.refused, seed.err = lasts(seed.err), live.Advise(seed.err)
	return seed
}

var errNoChanges = errors.New("its histories have no record of changes; upgrade the operator")

// lasts reports whether waiting will not mend the error. client-go tells of a credential plugin's failure only in words.
func lasts(err error) bool {
	return observe.Denied(err) || meta.IsNoMatchError(err) || errors.Is(err, errNoChanges) ||
		err != nil && strings.Contains(err.Error(), "getting credentials: ")
}

func readGateSeed(ctx context.Context, from origin, name string, rules gate.Rules) gateSeed {
	seed, risks := gateSeed{name: name}, map[string][]v1alpha1.Risk{}
	if from.saved != nil && !from.saved.Has(HealthKind.GroupKind(), "") {
		seed.notes.Addf("No ShootHealth was saved, so failing rollouts and operations are not seen.")
	} else if _, err := observe.EachItem(ctx, from, &v1alpha1.ShootHealthList{}, healthPageSize, func(h *v1alpha1.ShootHealth) error {
		risks[h.Namespace] = h.Status.Risks
		return nil
	}); err != nil {
		seed.err = fmt.Errorf("listing ShootHealths: %w", err)
		return seed
	}

	coverage, uncovered := readCoverage(ctx, from)
	var trimmed, unrecorded []string
	_, err := observe.EachItem(ctx, from, &v1alpha1.ShootHistoryList{}, historyPageSize, func(h *v1alpha1.ShootHistory) error {
		seed.shoots = append(seed.shoots, rules.Read(name, h, risks[h.Namespace], coverage))
		if h.Status.Baseline == nil {
			unrecorded = append(unrecorded, summary.ShortName(h.Namespace))
		}
		if lo.Latest(lo.FromPtr(h.Status.DroppedBefore).Time, lo.FromPtr(h.Status.ChangesDroppedBefore).Time).After(rules.Since) {
			trimmed = append(trimmed, summary.ShortName(h.Namespace))
		}
		return nil
	})
	switch {
	case err != nil:
		seed.err = fmt.Errorf("listing ShootHistories: %w", err)
	case uncovered != nil:
		seed.err = fmt.Errorf("it is not known whether the operator runs: %w", uncovered)
	case from.now.Sub(coverage.LastRenewal()) > observe.HeartbeatStaleAfter:
		seed.err = fmt.Errorf("the operator has recorded nothing since %s", Timestamp(coverage.LastRenewal()))
	case len(unrecorded) > 0 && len(unrecorded) == len(seed.shoots):
		seed.err = errNoChanges
	case len(unrecorded) > 0:
		slices.Sort(unrecorded)
		seed.notes.Addf("Not watched, since their histories have no record of changes: %s.", text.Enumerate(unrecorded, ", "))
	}
	if slices.Sort(trimmed); len(trimmed) > 0 {
		seed.notes.Addf("Some of that time is missing from the full histories of %s.", text.Enumerate(trimmed, ", "))
	}
	return seed
}
