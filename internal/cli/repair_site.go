package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/utils/clock"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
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
	now     time.Time
	inside  *cluster
	// latest reads what the controller says now about nodes and repairs.
	latest func(context.Context) (*report.Report, error)
}

func (c *repairCommand) openSite(cmd *cobra.Command, args []string) (*repairSite, error) {
	configs, err := loadConfigs(cmd, c.configs)
	if err != nil {
		return nil, err
	} else if configs.owner != nil {
		return nil, fmt.Errorf("--config must be a %s; the shoot's own %s applies", config.KindOperator, config.KindOwner)
	}
	site := &repairSite{assumed: configs.operatorFile == nil}
	if site.inside, err = c.connect(c.shoot); err != nil {
		return nil, err
	}
	from, err := c.connectSeedOrGarden()
	if err != nil {
		return nil, err
	}
	read := c.readSeed
	if from.isGarden {
		read = c.readGarden
	}
	if err := read(cmd, site, from, args); err != nil {
		return nil, err
	}
	if site.Hibernated() {
		return nil, fmt.Errorf("%s is hibernated, so it has no nodes", displayName(site.Shoot))
	}

	ctx := cmd.Context()
	if err := checkIdentity(ctx, site.inside, site.Shoot); err != nil {
		return nil, err
	}
	site.settings = configs.resolve(site.Snapshot)
	wants := shoot.WantsOf(site.Snapshot, site.settings)
	wants.Checks, wants.OSConfigSecrets = nil, nil
	site.Inside = shoot.Reader{Cluster: site.inside, Clock: clock.RealClock{}}.ReadAll(ctx, wants, snapshot.Part[snapshot.Healthz]{})
	if err := site.Inside.Nodes.Err; err != nil {
		return nil, fmt.Errorf("reading the nodes: %w", site.inside.advise(err))
	}
	site.now = time.Now()
	if from.isGarden {
		assumeHealthySeed(site.Snapshot)
		note(cmd, "The garden does not show the Machines. A rollout or another replacement may hold the repair too.")
	}
	if site.assumed {
		note(cmd, "This assumes that the operator has configured no policies of their own.")
	}
	return site, nil
}

// connectSeedOrGarden returns the seed or the garden. If the flags name both, it returns the seed, which shows more.
func (c *repairCommand) connectSeedOrGarden() (clusterView, error) {
	if c.main.given() && c.garden.given() {
		live, err := c.connect(c.main)
		return live.view(), err
	}
	return c.connectEither(healthKind)
}

func (c *repairCommand) readSeed(cmd *cobra.Command, site *repairSite, from clusterView, args []string) error {
	health, err := c.getHealth(cmd.Context(), from, args)
	if err != nil {
		return err
	}
	noteStaleOperator(cmd, from)
	collector := seed.Collector{Seed: from.live}
	site.latest = func(ctx context.Context) (*report.Report, error) {
		from.live.hung = nil
		s, err := seed.Collector{Seed: from.live}.Collect(ctx, health.Namespace, seed.ForAccess)
		if err != nil {
			return nil, from.live.advise(err)
		}
		return &report.Report{Remediation: s.Previous().Remediation, Repairs: values(s.Repairs.Value)}, from.live.advise(s.Repairs.Err)
	}
	if c.garden.given() {
		if collector.Garden, err = c.connect(c.garden); err != nil {
			return err
		}
	}
	if site.Snapshot, err = collector.Collect(cmd.Context(), health.Namespace, seed.ForRepair); err != nil {
		return from.live.advise(err)
	}
	return from.live.advise(cmp.Or(site.Repairs.Err, site.Machines.Err))
}

func (c *repairCommand) readGarden(cmd *cobra.Command, site *repairSite, garden clusterView, args []string) error {
	object, err := c.getShoot(cmd.Context(), garden.live, args)
	if err != nil {
		return err
	}
	site.latest = func(ctx context.Context) (*report.Report, error) { return readReport(ctx, site.inside) }
	if site.Snapshot = ownersSnapshot(object, &report.Report{}); site.Hibernated() {
		return nil
	}
	reported, err := site.latest(cmd.Context())
	if err == nil {
		site.Snapshot = ownersSnapshot(object, reported)
	}
	return err
}
