package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/dump"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

type dumpCommand struct {
	access
	configs   []string
	directory string
}

func newDump() *cobra.Command {
	c := &dumpCommand{}
	cmd := &cobra.Command{
		Use:   "dump [SHOOT]",
		Short: "Save what check reads, without secrets",
		Long: `Save what check reads from the live clusters in a new directory, from which
check --dump gives the same verdict. Secret data, environment values and
credentials are left out. Names, labels and messages are not.`,
		Example: `  shootcare dump demo/web --to incident --shoot-kubeconfig shoot.kubeconfig
  shootcare check --dump incident`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeShoot,
		RunE:              c.run,
	}
	c.addLiveFlags(cmd)
	addConfigFlag(cmd, &c.configs)
	cmd.Flags().StringVar(&c.directory, "to", "", "new `DIR` to write (default NAMESPACE-TIME)")
	return cmd
}

func (c *dumpCommand) run(cmd *cobra.Command, args []string) error {
	if entries, err := os.ReadDir(c.directory); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; choose a new directory with --to", c.directory)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	configs, err := loadConfigs(cmd, c.configs)
	if err != nil {
		return err
	}
	clusters, s, err := c.connectAll(cmd.Context(), args)
	if err != nil {
		return err
	}
	recorders := record(&s)
	in, err := s.inspect(cmd.Context(), configs)
	if err != nil {
		return clusters.seed.advise(err)
	}
	noteLeftOut(cmd, s, in, "-kubeconfig")
	clusters.noteProblems(cmd, in)

	files, err := recorders.faithful(cmd, s, in, configs)
	if err != nil {
		return err
	}
	files[ownerFile] = configs.owner
	if files[configFile], err = withoutChannels(configs); err != nil {
		return err
	}
	directory := cmp.Or(c.directory, s.namespace+"-"+s.now.UTC().Format("20060102T150405Z"))
	if err := writeFiles(directory, files); err != nil {
		return err
	}
	objects := 0
	for _, recorder := range recorders {
		objects += recorder.Len()
	}
	return say(cmd, "Saved %d objects in %s", objects, directory)
}

// recorders are by the name of their file.
type recorders map[string]*dump.Recorder

// record puts a recorder in front of each of the subject's clusters.
func record(s *subject) recorders {
	r := recorders{seedFile: dump.NewRecorder(s.seed, s.now)}
	s.seed = r[seedFile]
	if s.garden != nil {
		r[gardenFile] = dump.NewRecorder(s.garden, s.now)
		s.garden = r[gardenFile]
	}
	if ask := s.healthz; s.shoot != nil {
		r[shootFile] = dump.NewRecorder(s.shoot, s.now)
		s.shoot, s.healthz = r[shootFile], func(ctx context.Context) snapshot.Part[snapshot.Healthz] {
			answer := ask(ctx)
			r[shootFile].Receipt.Healthz = dump.NewHealthz(answer)
			return answer
		}
	}
	return r
}

// faithful returns the files, having tried them. If a custom check needs something that was left out, its findings are
// saved instead of that.
func (r recorders) faithful(cmd *cobra.Command, s subject, original *inspection, configs configs) (map[string][]byte, error) {
	receipt := &r[seedFile].Receipt
	var checked []schema.GroupVersionKind
	for _, check := range original.settings.Checks {
		checked, receipt.Checks = append(checked, source.CheckKind(check)), append(receipt.Checks, check.Key())
	}
	files, again, err := r.try(cmd.Context(), s, checked, configs)
	if err != nil {
		return nil, err
	}
	verdicts := map[string][]v1alpha1.Finding{}
	for _, check := range original.settings.Checks {
		if want := original.Inside.Checks.Value[check.Key()]; !equality.Semantic.DeepEqual(want, again.Inside.Checks.Value[check.Key()]) {
			verdicts[check.Key()] = want
			note(cmd, "Check %q reads something that is not saved, so the dump holds its findings as they are now.", check.Spec.Name)
		}
	}
	if receipt.Verdicts = verdicts; len(verdicts) > 0 {
		if files, again, err = r.try(cmd.Context(), s, checked, configs); err != nil {
			return nil, err
		}
	}
	if !equality.Semantic.DeepEqual(original.health.Status, again.health.Status) {
		note(cmd, "The dump gives a different verdict from the clusters. They may have changed while they were read: try again.")
	}
	return files, nil
}

func (r recorders) try(ctx context.Context, s subject, checked []schema.GroupVersionKind, configs configs) (map[string][]byte, *inspection, error) {
	files, stores := map[string][]byte{}, map[string]*dump.Store{}
	for file, recorder := range r {
		var err error
		if files[file], err = recorder.Encode(checked); err != nil {
			return nil, nil, err
		}
		if stores[file], err = dump.Parse(file, files[file]); err != nil {
			return nil, nil, err
		}
	}
	in, err := saved{seed: stores[seedFile], shoot: stores[shootFile], garden: stores[gardenFile]}.subject(s.namespace, s.now).inspect(ctx, configs)
	return files, in, err
}

// writeFiles leaves out empty files, and overwrites none.
func writeFiles(directory string, files map[string][]byte) error {
	if err := os.MkdirAll(directory, 0o700); err != nil {
		return err
	}
	for name, data := range files {
		if len(data) == 0 {
			continue
		}
		file, err := os.OpenFile(filepath.Join(directory, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}
