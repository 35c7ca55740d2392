package cli

import (
	"context"
	"errors"
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	testingclock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/evidence"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

var (
	errNoShootCluster = errors.New("the shoot cluster was left out")
	errFindingsOnly   = errors.New("the dump was taken without this check and without --check-objects")
)

// subject is one shoot and the clusters to read it from, live or saved.
type subject struct {
	namespace string
	// shoot and garden are nil if they are left out.
	seed, shoot, garden client.Reader
	healthz             func(context.Context) snapshot.Part[snapshot.Healthz]
	// now is when the shoot is judged. The seed was read seedLag before that.
	now     time.Time
	seedLag time.Duration
	// verdicts are the saved findings, by the check's key, of the custom checks that cannot be run again on the saved objects.
	verdicts map[string][]v1alpha1.Finding
	// findingsOnly is true for a dump without the custom checks' objects. A check that is not in verdicts then cannot be run.
	findingsOnly bool
	// checkObjects is how much of the checks' objects is saved, if the clusters are being recorded.
	checkObjects dump.Keep
}

// inspection is a subject's snapshot, and the settings and the verdict that follow from it.
type inspection struct {
	subject
	*snapshot.Snapshot
	settings *config.Settings
	health   *v1alpha1.ShootHealth
	// changesUnread is why the history could not be read.
	changesUnread error
}

// inspect reads and evaluates the shoot once, as the care controller does continuously.
func (s subject) inspect(ctx context.Context, configs configs) (*inspection, error) {
	read, err := seed.Collector{Seed: s.seed, Garden: s.garden}.Collect(ctx, s.namespace, seed.ForConditions)
	if err != nil {
		return nil, err
	}
	for i := range read.Reports.Value {
		// The seed was read seedLag before now. Move each heartbeat forward by that much, so that it keeps the age that it had
		// then.
		if beat := &read.Reports.Value[i].Heartbeat; beat.Value != nil && !beat.Value.IsZero() {
			beat.Value = new(beat.Value.Add(s.seedLag))
		}
	}
	resolved, clock := configs.resolve(read), testingclock.NewFakePassiveClock(s.now)
	wants := shoot.WantsOf(read, resolved)
	reader := shoot.Reader{Cluster: s.shoot, Seed: s.seed, Namespace: s.namespace, Clock: clock}
	// A hibernated shoot has no API server to read from.
	if s.shoot != nil && !read.Hibernated() {
		builtIn := wants
		builtIn.Checks = nil
		read.Inside = reader.ReadAll(ctx, builtIn, s.healthz(ctx))
	} else {
		// The shoot cannot be read, but the operator's custom checks of the seed still run.
		reader.Cluster, read.Inside = observe.Failing(errNoShootCluster), snapshot.Unread(errNoShootCluster)
	}
	forChecks := reader
	if s.findingsOnly {
		forChecks.Cluster, forChecks.Seed = observe.Failing(errFindingsOnly), observe.Failing(errFindingsOnly)
	}
	read.Inside.Checks = forChecks.Checks(dump.Keeping(ctx, s.checkObjects), wants)
	maps.Copy(read.Inside.Checks.Value, s.verdicts)

	first := health.Evaluate(read, resolved, clock)
	inSeed, inShoot := evidence.Source(s.seed), evidence.Source(reader.Cluster)
	if !*resolved.Operator.Causes.ReadLogs {
		inSeed, inShoot = evidence.WithoutLogs(inSeed), evidence.WithoutLogs(inShoot)
	}
	evidence.ReadOnce(dump.Keeping(ctx, dump.KeepNothing), read, first.Suspects, inSeed, inShoot, s.now)

	in := &inspection{subject: s, Snapshot: read, settings: resolved}
	if len(first.Status.Causes) > 0 || len(first.Suspects.Seed) > 0 {
		read.Changes, in.changesUnread = s.readChanges(ctx)
	}
	verdict := &v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: v1alpha1.ShootHealthName}}
	if read.Health != nil {
		verdict.Spec = read.Health.Spec
	}
	verdict.Status = health.Evaluate(read, resolved, clock).Status
	in.health = verdict
	return in, nil
}

// readChanges returns those in the shoot's history, if it has one.
func (s subject) readChanges(ctx context.Context) ([]v1alpha1.Change, error) {
	stored := &v1alpha1.ShootHistory{}
	err := s.seed.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: v1alpha1.ShootHealthName}, stored)
	if observe.Absent(err) {
		return nil, nil
	}
	return stored.Status.Changes, err
}
