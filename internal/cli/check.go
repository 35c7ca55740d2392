package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/spf13/cobra"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
)

type checkCommand struct {
	access
	paths     paths
	directory string
	configs   []string
	output    format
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
	c.now.addFlag(cmd)
	addConfigFlag(cmd, &c.configs)
	c.output.addFlag(cmd)
	return cmd
}

func (c *checkCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.validate(); err != nil {
		return err
	}
	configs, err := c.loadConfigs(cmd)
	if err != nil {
		return err
	}
	inspect := c.inspectLive
	if len(c.paths.seed) > 0 {
		inspect = c.inspectSaved
	}
	in, err := inspect(cmd, args, configs)
	if err != nil {
		return err
	}
	if c.output != "" {
		err = c.output.print(cmd.OutOrStdout(), in.health)
	} else {
		err = view.New(cmd.OutOrStdout()).Shoot(view.Shoot{
			Name: view.ShortName(in.Namespace), SelfHosted: in.SelfHosted(), Status: in.health.Status,
			Repairs: values(in.Repairs.Value), Pauses: in.health.Status.Pauses, Now: in.now,
		})
	}
	if err == nil && slices.ContainsFunc(in.health.Status.Conditions, func(c gardencorev1beta1.Condition) bool { return c.Status != gardencorev1beta1.ConditionTrue }) {
		return ErrUnhealthy
	}
	return err
}

func (c *checkCommand) validate() error {
	files := slices.Concat(c.paths.seed, c.paths.shoot, c.paths.garden)
	fromFiles := len(files) > 0 || c.directory != ""
	switch stdin := slices.DeleteFunc(slices.Concat(files, c.configs), func(path string) bool { return path != dump.Stdin }); {
	case fromFiles && (c.main.given() || c.shoot.given() || c.garden.given()):
		return errors.New("give either files (--seed, --shoot, --garden, --dump) or kubeconfigs and contexts, not both")
	case len(files) > 0 && c.directory != "":
		return errors.New("give either --dump or --seed, --shoot and --garden, not both")
	case len(files) > 0 && len(c.paths.seed) == 0:
		return errors.New("--shoot and --garden are paths of saved objects and need --seed; for live clusters use --shoot-kubeconfig and --garden-kubeconfig")
	case len(stdin) > 1:
		return errors.New("only one path can be - (standard input)")
	case !fromFiles && !c.now.IsZero():
		return errNowIsForDumps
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

// loadConfigs reads the files of --config. For each kind of configuration that is not given, it uses the one saved in the dump.
func (c *checkCommand) loadConfigs(cmd *cobra.Command) (configs, error) {
	given, err := loadConfigs(cmd, c.configs)
	if err != nil || c.directory == "" {
		return given, err
	}
	for _, path := range existing(c.directory, configFile, ownerFile) {
		if err := given.addSaved(cmd, path); err != nil {
			return given, err
		}
	}
	return given, nil
}

func (c *checkCommand) inspectSaved(cmd *cobra.Command, args []string, configs configs) (*inspection, error) {
	dumps, err := c.paths.load(cmd)
	if err != nil {
		return nil, err
	}
	where := dump.Name(strings.Join(c.paths.seed, ", "))
	namespace, err := c.findNamespace(cmd.Context(), clusterView{Reader: dumps.seed, saved: dumps.seed}, clusterKind, args)
	if errors.Is(err, errNoShoots) {
		return nil, fmt.Errorf("%s: %w; %s", where, err, dumps.adviseOnSeed())
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", where, err)
	}
	c.now.anchor(cmd.Context(), dumps.seed, dumps.shoot)
	s := dumps.subject(namespace, c.now.Time)
	if c.now.IsZero() {
		s.now, s.seedLag = dumps.takenAt(cmd)
	}
	in, err := s.inspect(cmd.Context(), configs)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", where, err)
	}
	noteLeftOut(cmd, s, in, "")
	dumps.noteGaps(cmd, in)
	return in, nil
}

func (c *checkCommand) inspectLive(cmd *cobra.Command, args []string, configs configs) (*inspection, error) {
	clusters, s, err := c.connectAll(cmd.Context(), args)
	if err != nil {
		return nil, err
	}
	in, err := clusters.inspect(cmd, s, configs)
	if err == nil && in.Health != nil && configs.operatorFile == nil {
		note(cmd, "The operator's defaults apply. If this seed's ControllerConfiguration differs, give it with --config.")
	}
	return in, err
}

// noteLeftOut tells the user what is not checked because the shoot or the garden was not given. suffix completes the flags'
// names.
func noteLeftOut(cmd *cobra.Command, s subject, in *inspection, suffix string) {
	if in.SelfHosted() {
		return
	}
	if s.shoot == nil && !in.Hibernated() {
		note(cmd, "Without --shoot%s, the API server and the nodes are not checked.", suffix)
	}
	if s.garden == nil {
		note(cmd, "Without --garden%s, the Shoot is the Cluster resource's copy, which may be old, and extensions' heartbeats are not checked.", suffix)
	}
}

func values[T any](pointers []*T) []T {
	result := make([]T, len(pointers))
	for i, pointer := range pointers {
		result[i] = *pointer
	}
	return result
}
