package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

type checkCommand struct {
	access
	paths     paths
	directory string
	configs   []string
	output    output
}

func newCheck() *cobra.Command {
	c := &checkCommand{}
	cmd := &cobra.Command{
		Use:   "check [SHOOT]",
		Short: "Judge a shoot, live or from a dump, with nothing installed",
		Long: `Print the ShootHealth that the controller would write now. It needs nothing
installed and changes nothing.

With --seed or --dump it reads files, and otherwise live clusters. A PATH is
what kubectl get -o yaml or -o json saves: a file, a directory tree, or - for
standard input. --seed, --shoot and --garden may be repeated.

Exit codes: 0 every condition is True, 1 at least one is not, 2 an error.`,
		Example: `  # A live shoot
  shootcare check demo/web --kubeconfig seed.kubeconfig \
    --shoot-kubeconfig shoot.kubeconfig

  # Objects that kubectl has saved
  shootcare check --seed seed.yaml --shoot shoot.yaml --garden garden.yaml

  # What would this policy have done during the incident?
  shootcare check --dump incident --config careconfig.yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.run,
	}
	c.addLiveFlags(cmd, "seed")
	flags := cmd.Flags()
	flags.StringArrayVar(&c.paths.seed, "seed", nil, "`PATH` of the seed's saved objects")
	flags.StringArrayVar(&c.paths.shoot, "shoot", nil, "`PATH` of the shoot's saved objects")
	flags.StringArrayVar(&c.paths.garden, "garden", nil, "`PATH` of the garden's saved objects")
	flags.StringVar(&c.directory, "dump", "", "`DIR` with seed.yaml, shoot.yaml, garden.yaml")
	addNowFlag(cmd, &c.Now)
	addConfigFlag(cmd, &c.configs)
	c.output.addFlag(cmd)
	return cmd
}

func (c *checkCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.validate(); err != nil {
		return err
	}
	var notes query.Notes
	in, err := c.inspect(cmd.Context(), cmp.Or(args...), &notes)
	if tell(cmd, notes); err != nil {
		return err
	}
	if err := c.print(cmd.OutOrStdout(), in, notes); err != nil {
		return err
	}
	isTrue := func(c gardencorev1beta1.Condition) bool { return c.Status == gardencorev1beta1.ConditionTrue }
	return lo.Ternary(lo.EveryBy(in.health.Status.Conditions, isTrue), nil, ErrUnhealthy)
}

func (c *checkCommand) print(out io.Writer, in *inspection, notes query.Notes) error {
	verdict := query.NewShoot(*in.health, "", "")
	if in.SelfHosted() {
		// Its conditions have the same reason as those of a hibernated shoot.
		verdict.Health = summary.Unknown
	}
	shoot := verdict.Description(in.now)
	shoot.Repairs, shoot.Pauses = lo.FromSlicePtr(in.Repairs.Value), verdict.Status.Pauses
	switch {
	case !c.output.forPeople():
		return c.output.encode(out, verdict)
	case in.SelfHosted():
		return view.New(out).SelfHosted(shoot.Name)
	}
	return c.output.printer(out).Shoot(shoot, notes)
}

func (c *checkCommand) validate() error {
	files := slices.Concat(c.paths.seed, c.paths.shoot, c.paths.garden)
	fromFiles := len(files) > 0 || c.directory != ""
	switch stdin := slices.DeleteFunc(slices.Concat(files, c.configs), func(path string) bool { return path != dump.Stdin }); {
	case fromFiles && c.NamesCluster():
		return errors.New("give either files (--seed, --shoot, --garden, --dump) or kubeconfigs and contexts, not both")
	case len(files) > 0 && c.directory != "":
		return errors.New("give either --dump or --seed, --shoot and --garden, not both")
	case len(files) > 0 && len(c.paths.seed) == 0:
		return errors.New("--shoot and --garden are paths of saved objects and need --seed; for live clusters use --shoot-kubeconfig and --garden-kubeconfig")
	case len(stdin) > 1:
		return errors.New("only one path can be - (standard input)")
	case !fromFiles && c.Now != nil:
		return query.ErrNowIsForDumps
	}
	if c.directory == "" {
		return nil
	}
	if info, err := os.Stat(c.directory); err == nil && !info.IsDir() {
		return errors.New("--dump needs a directory; give a file with --seed")
	}
	c.paths = paths{seed: existing(c.directory, seedFile), shoot: existing(c.directory, shootFile), garden: existing(c.directory, gardenFile)}
	if len(c.paths.seed) == 0 {
		return fmt.Errorf("%s is not a dump: it has no %s", c.directory, seedFile)
	}
	return nil
}

// inspect judges the shoot. For each kind of configuration that --config does not give, it uses the one saved in the dump.
func (c *checkCommand) inspect(ctx context.Context, name string, notes *query.Notes) (*inspection, error) {
	configs, err := loadConfigs(c.Stdin, c.configs, notes)
	if err == nil && c.directory != "" {
		for _, path := range existing(c.directory, configFile, ownerFile) {
			err = cmp.Or(err, configs.addSaved(path, notes))
		}
	}
	if err != nil {
		return nil, err
	} else if len(c.paths.seed) > 0 {
		return c.inspectSaved(ctx, name, configs, notes)
	}
	in, err := c.inspectLive(ctx, name, configs, notes, func(*subject) {})
	if err == nil && in.Health != nil && configs.operatorFile == nil {
		notes.Addf("The operator's defaults apply. If this seed's ControllerConfiguration differs, give it with --config.")
	}
	return in, err
}

func (c *checkCommand) inspectSaved(ctx context.Context, name string, configs configs, notes *query.Notes) (*inspection, error) {
	dumps, err := c.paths.load(c.Source, notes)
	if err != nil {
		return nil, err
	}
	if c.directory != "" {
		for _, store := range lo.Compact([]*dump.Store{dumps.seed, dumps.shoot}) {
			store.Directories = []string{c.directory}
		}
	}
	where := dump.Name(strings.Join(c.paths.seed, ", "))
	namespace, err := c.FindNamespace(ctx, dumps.seed, query.ClusterKind, name)
	if errors.Is(err, query.ErrNoShoots) {
		return nil, fmt.Errorf("%s: %w; %s", where, err, dumps.adviseOnSeed())
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", where, err)
	}
	s := dumps.subject(namespace)
	s.now, s.seedLag = c.JudgedAt(ctx, dumps.seed, dumps.shoot, notes)
	in, err := s.inspect(ctx, configs)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", where, err)
	}
	noteLeftOut(notes, in, "")
	dumps.noteGaps(notes, in)
	return in, nil
}

// noteLeftOut tells the user what is not checked because the shoot or the garden was not given. suffix completes the flags'
// names.
func noteLeftOut(notes *query.Notes, in *inspection, suffix string) {
	if in.SelfHosted() {
		return
	}
	if in.shoot == nil && !in.Hibernated() {
		notes.Addf("Without --shoot%s, the API server and the nodes are not checked.", suffix)
	}
	if in.changesUnread != nil {
		notes.Addf("The causes may lack the changes before them, because the ShootHistory cannot be read: %v", observe.Explain(in.changesUnread))
	}
	if in.garden == nil {
		notes.Addf("Without --garden%s, the Shoot is the Cluster resource's copy, which may be old, "+
			"and extensions' heartbeats are not checked.", suffix)
	}
}
