package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/samber/lo"
	"k8s.io/utils/clock"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// repairSite is what the person who requests a repair can see of a shoot: an operator from the seed, or its owner from the
// garden.
type repairSite struct {
	*snapshot.Snapshot
	settings *config.Settings
	// assumed is true if the operator's configuration was not given, so that settings has the defaults in its place.
	assumed bool
	// byOwner is true if the seed cannot be read, so that the snapshot has only what ownersSnapshot says.
	byOwner bool
	now     time.Time
	// from is the seed or the garden.
	from, inside *query.Cluster
	// latest reads what the controller says now about nodes and repairs.
	latest func(context.Context) (*report.Report, error)
}

func (c *repairCommand) openSite(ctx context.Context, name string, notes *query.Notes) (*repairSite, error) {
	configs, err := loadConfigs(c.Stdin, c.configs, notes)
	if err != nil {
		return nil, err
	} else if configs.owner != nil {
		return nil, fmt.Errorf("--config must be a %s; the shoot's own %s applies", config.KindOperator, config.KindOwner)
	}
	site := &repairSite{assumed: configs.operatorFile == nil}
	if site.inside, err = c.Connect(c.Shoot); err != nil {
		return nil, err
	}
	from, err := c.connectSeedOrGarden()
	if err != nil {
		return nil, err
	}
	if site.from, site.byOwner = from, from.IsGarden; site.byOwner {
		err = c.readGarden(ctx, site, from, name)
	} else {
		err = c.readSeed(ctx, site, from, name, notes)
	}
	if err != nil {
		return nil, err
	} else if site.Hibernated() {
		return nil, fmt.Errorf("%s is hibernated, so it has no nodes", query.DisplayName(site.Shoot))
	}

	if err := checkIdentity(ctx, site.inside, site.Shoot); err != nil {
		return nil, err
	}
	site.settings = configs.resolve(site.Snapshot)
	wants := shoot.WantsOf(site.Snapshot, site.settings)
	wants.Checks, wants.OSConfigSecrets = nil, nil
	site.Inside = shoot.Reader{Cluster: site.inside, Clock: clock.RealClock{}}.ReadAll(ctx, wants, snapshot.Part[snapshot.Healthz]{})
	if err := site.Inside.Nodes.Err; err != nil {
		return nil, fmt.Errorf("reading the nodes: %w", site.inside.Advise(err))
	}
	if site.now = time.Now(); site.byOwner {
		notes.Addf("The garden does not show the Machines. A rollout or another replacement may hold the repair too.")
	}
	if site.assumed {
		notes.Addf("This assumes that the operator has configured no policies of their own.")
	}
	return site, nil
}

// connectSeedOrGarden returns the seed or the garden. If the flags name both, it returns the seed, which shows more.
func (c *repairCommand) connectSeedOrGarden() (*query.Cluster, error) {
	if c.Main.Given() && c.Garden.Given() {
		return c.Connect(c.Main)
	}
	return c.ConnectEither(query.HealthKind)
}

func (c *repairCommand) readSeed(ctx context.Context, site *repairSite, from *query.Cluster, name string, notes *query.Notes) error {
	health, err := c.FindHealth(ctx, from, name)
	if err != nil {
		return err
	}
	from.NoteStaleOperator(ctx, notes)
	collector := seed.Collector{Seed: from}
	site.latest = func(ctx context.Context) (*report.Report, error) {
		from.Retry()
		s, err := seed.Collector{Seed: from}.Collect(ctx, health.Namespace, seed.ForAccess)
		if err != nil {
			return nil, from.Advise(err)
		}
		repairs := lo.FromSlicePtr(s.Repairs.Value)
		return &report.Report{Remediation: s.Previous().Remediation, Repairs: repairs}, from.Advise(s.Repairs.Err)
	}
	if c.Garden.Given() {
		if collector.Garden, err = c.Connect(c.Garden); err != nil {
			return err
		}
	}
	if site.Snapshot, err = collector.Collect(ctx, health.Namespace, seed.ForRepair); err != nil {
		return from.Advise(err)
	}
	return from.Advise(cmp.Or(site.Repairs.Err, site.Machines.Err))
}

func (c *repairCommand) readGarden(ctx context.Context, site *repairSite, garden *query.Cluster, name string) error {
	object, err := c.FindShoot(ctx, garden, name)
	if err != nil {
		return err
	}
	site.latest = func(ctx context.Context) (*report.Report, error) { return query.ReadReport(ctx, site.inside) }
	if site.Snapshot = ownersSnapshot(object, &report.Report{}); site.Hibernated() {
		return nil
	}
	reported, err := site.latest(ctx)
	if err == nil {
		site.Snapshot = ownersSnapshot(object, reported)
	}
	return err
}

// ownersSnapshot is what an owner knows of the seed: the Shoot's CareConfig, and the status and repairs in their report.
func ownersSnapshot(shoot *gardencorev1beta1.Shoot, reported *report.Report) *snapshot.Snapshot {
	s := &snapshot.Snapshot{
		Namespace: shoot.Status.TechnicalID, Shoot: shoot, Seed: &gardencorev1beta1.Seed{}, Garden: snapshot.Garden{Shoot: shoot},
		Extension: &extensionsv1alpha1.Extension{},
		Health:    &v1alpha1.ShootHealth{Status: v1alpha1.ShootHealthStatus{Remediation: reported.Remediation}},
	}
	if entry := config.EntryOf(shoot); entry != nil {
		s.Extension.Spec.ProviderConfig = entry.ProviderConfig
	}
	s.Repairs.Value = lo.ToSlicePtr(reported.Repairs)
	return s
}
