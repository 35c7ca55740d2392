package cli

import (
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	testingclock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/evaluate"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/settings"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

var errNoShootCluster = errors.New("the shoot cluster was left out")

// subject is one shoot and the clusters to read it from, live or saved.
type subject struct {
	namespace string
	// shoot and garden are nil if they are left out.
	seed, shoot, garden client.Reader
	healthz             func(context.Context) snapshot.Part[snapshot.Healthz]
	// now is when the shoot is judged. The seed was read seedLag before that.
	now     time.Time
	seedLag time.Duration
	// verdicts stand in for those custom checks, by key, that saved objects cannot answer.
	verdicts map[string][]v1alpha1.Finding
}

// inspection is what was read and what follows from it.
type inspection struct {
	*snapshot.Snapshot
	settings *settings.Settings
	health   *v1alpha1.ShootHealth
}

// inspect does once what the care controller does all the time.
func (s subject) inspect(ctx context.Context, configs configs) (*inspection, error) {
	read, err := source.Collector{Seed: s.seed, Garden: s.garden}.Collect(ctx, s.namespace)
	if err != nil {
		return nil, err
	}
	for i := range read.Reports.Value {
		// A heartbeat is as old as it was when the seed was read.
		if beat := &read.Reports.Value[i].Heartbeat; beat.Value != nil && !beat.Value.IsZero() {
			beat.Value = new(beat.Value.Add(s.seedLag))
		}
	}
	resolved, clock := configs.resolve(read), testingclock.NewFakePassiveClock(s.now)
	wants := source.WantsOf(read, resolved)
	shoot := source.Shoot{Reader: s.shoot, Seed: s.seed, Namespace: s.namespace, Clock: clock}
	// The API server of a hibernated shoot is not there to be asked.
	if s.shoot != nil && !read.Hibernated() {
		read.Inside = shoot.ReadAll(ctx, wants, s.healthz(ctx))
	} else {
		shoot.Reader = leftOut{}
		read.Inside = snapshot.Unread(errNoShootCluster)
		read.Inside.Checks = shoot.Checks(ctx, wants)
	}
	for key, findings := range s.verdicts {
		read.Inside.Checks.Value[key] = findings
	}

	health := &v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: v1alpha1.ShootHealthName}}
	health.SetGroupVersionKind(healthKind)
	if read.Health != nil {
		health.Spec = read.Health.Spec
	}
	health.Status = evaluate.Evaluate(read, resolved, clock).Status
	return &inspection{Snapshot: read, settings: resolved, health: health}, nil
}

// leftOut is a shoot cluster that the user did not give. The operator's checks of the seed run without it.
type leftOut struct{}

// Get implements client.Reader.
func (leftOut) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	return errNoShootCluster
}

// List implements client.Reader.
func (leftOut) List(context.Context, client.ObjectList, ...client.ListOption) error {
	return errNoShootCluster
}
