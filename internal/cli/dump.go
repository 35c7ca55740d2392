package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/evidence"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/expression"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

type dumpCommand struct {
	access
	configs      []string
	directory    string
	checkObjects bool
}

func newDump() *cobra.Command {
	c := &dumpCommand{}
	cmd := &cobra.Command{
		Use:   "dump [SHOOT]",
		Short: "Save what check reads, without secrets",
		Long: `Save what check reads from the live clusters in a new directory, from which
check --dump gives the same verdict. Only the fields that a verdict needs are
saved, which include names, labels and messages. Termination messages, probes'
output, and the reasons and names in the operator's requests are left out. Of a
log, only what shows a known fault is saved. Of a custom check the findings are
saved, and not the objects.`,
		Example: `  shootcare dump demo/web --to incident --shoot-kubeconfig shoot.kubeconfig
  shootcare check --dump incident`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.run,
	}
	c.addLiveFlags(cmd, "seed")
	addConfigFlag(cmd, &c.configs)
	cmd.Flags().StringVar(&c.directory, "to", "", "new `DIR` to write (default NAMESPACE-TIME)")
	cmd.Flags().BoolVar(&c.checkObjects, "check-objects", false, "save custom checks' objects whole, secrets too")
	return cmd
}

func (c *dumpCommand) run(cmd *cobra.Command, args []string) error {
	if entries, err := os.ReadDir(c.directory); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; choose a new directory with --to", c.directory)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var notes query.Notes
	directory, objects, err := c.save(cmd.Context(), cmp.Or(args...), &notes)
	if tell(cmd, notes); err != nil {
		return err
	}
	return say(cmd, "Saved %d objects in %s", objects, directory)
}

func (c *dumpCommand) save(ctx context.Context, name string, notes *query.Notes) (directory string, objects int, _ error) {
	configs, err := loadConfigs(c.Stdin, c.configs, notes)
	if err != nil {
		return "", 0, err
	}
	var recorders recorders
	in, err := c.inspectLive(ctx, name, configs, notes, func(s *subject) {
		recorders, s.checkObjects = record(s), lo.Ternary(c.checkObjects, dump.KeepWhole, dump.KeepNothing)
	})
	if err != nil {
		return "", 0, err
	}
	files, err := recorders.files(ctx, in, configs, notes)
	if err != nil {
		return "", 0, err
	}
	objects = lo.SumBy(lo.Values(recorders), (*dump.Recorder).Len)
	directory = cmp.Or(c.directory, in.Namespace+"-"+in.now.UTC().Format("20060102T150405Z"))
	return directory, objects, writeFiles(directory, files)
}

// recorders maps the name of a dump's file to the recorder that collects its objects.
type recorders map[string]*dump.Recorder

// record puts a recorder in front of each of the subject's clusters.
func record(s *subject) recorders {
	r := recorders{seedFile: dump.NewRecorder(s.seed, s.now)}
	s.seed = r[seedFile]
	if s.garden != nil {
		r[gardenFile] = dump.NewRecorder(s.garden, s.now)
		s.garden = r[gardenFile]
	}
	if s.shoot != nil {
		ask := s.healthz
		r[shootFile] = dump.NewRecorder(s.shoot, s.now)
		s.shoot, s.healthz = r[shootFile], func(ctx context.Context) snapshot.Part[snapshot.Healthz] {
			answer := ask(ctx)
			r[shootFile].Receipt.Healthz = dump.NewHealthz(answer)
			return answer
		}
	}
	return r
}

// files returns the content of each file, after checking that the files give the same verdict as the live clusters.
func (r recorders) files(ctx context.Context, original *inspection, configs configs, notes *query.Notes) (map[string][]byte, error) {
	receipt := &r[seedFile].Receipt
	receipt.Checks = lo.Map(original.settings.Checks, func(check *expression.Check, _ int) string { return check.Key() })
	if original.checkObjects != dump.KeepWhole {
		r[seedFile].AddVerdicts(original.Inside.Checks.Value)
	} else if len(receipt.Checks) > 0 {
		notes.Addf("The dump holds the objects of custom checks as they are, with any credentials in them.")
	}
	found := map[string]snapshot.Evidence{seedFile: original.SeedEvidence, shootFile: original.ShootEvidence}
	files, stores := map[string][]byte{}, map[string]*dump.Store{}
	for file, recorder := range r {
		evidence.Save(found[file], recorder)
		var err error
		if files[file], err = recorder.Encode(); err == nil {
			stores[file], err = dump.Parse(file, files[file])
		}
		if err != nil {
			return nil, fmt.Errorf("preparing %s: %w", file, err)
		}
		stores[file].Logs = recorder.Logs
		maps.Copy(files, recorder.Logs)
	}
	saved := savedClusters{seed: stores[seedFile], shoot: stores[shootFile], garden: stores[gardenFile]}.subject(original.Namespace)
	saved.now = original.now
	again, err := saved.inspect(ctx, configs)
	if err != nil {
		return nil, fmt.Errorf("judging the dump: %w", err)
	}
	if !equality.Semantic.DeepEqual(dump.Reproducible(original.health.Status), dump.Reproducible(again.health.Status)) {
		notes.Addf("The dump gives a different verdict from the clusters. They may have changed while they were read: try again.")
	}
	files[ownerFile] = configs.owner
	files[configFile], err = configs.operatorToSave()
	return files, err
}

// writeFiles leaves out empty files, and overwrites none.
func writeFiles(directory string, files map[string][]byte) error {
	for name, data := range files {
		if len(data) == 0 {
			continue
		}
		path := filepath.Join(directory, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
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
