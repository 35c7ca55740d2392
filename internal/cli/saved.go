package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// The files in a directory that dump writes and check reads.
const (
	seedFile   = "seed.yaml"
	shootFile  = "shoot.yaml"
	gardenFile = "garden.yaml"
	configFile = "config.yaml"
	ownerFile  = "careconfig.yaml"
)

var nodeKind = schema.GroupKind{Kind: "Node"}

// paths are where the three clusters are saved.
type paths struct {
	seed, shoot, garden []string
}

// existing returns the paths of those files that the directory has.
func existing(directory string, files ...string) []string {
	return lo.FilterMap(files, func(file string, _ int) (string, bool) {
		_, err := os.Stat(filepath.Join(directory, file))
		return filepath.Join(directory, file), !errors.Is(err, fs.ErrNotExist)
	})
}

// savedClusters are the dumps of the three clusters. The shoot's and the garden's may be nil.
type savedClusters struct {
	seed, shoot, garden *dump.Store
}

func (p paths) load(from query.Source, notes *query.Notes) (s savedClusters, err error) {
	if s.seed, err = from.Load(p.seed, notes); err != nil {
		return s, err
	}
	if s.shoot, err = from.Load(p.shoot, notes); err != nil {
		return s, err
	}
	s.garden, err = from.Load(p.garden, notes)
	return s, err
}

// subject returns the saved shoot in the namespace. The caller says when it is judged.
func (s savedClusters) subject(namespace string) subject {
	result := subject{namespace: namespace, seed: s.seed}
	if s.seed.Receipt != nil {
		result.verdicts, result.findingsOnly = s.seed.Receipt.Verdicts, s.seed.Receipt.FindingsOnly
	}
	if s.shoot != nil {
		result.shoot, result.healthz = s.shoot, s.shoot.Healthz
	}
	if s.garden != nil {
		result.garden = s.garden
	}
	return result
}

// adviseOnSeed says why the seed's dump may have no Cluster.
func (s savedClusters) adviseOnSeed() string {
	switch {
	case s.shoot != nil && s.shoot.Has(query.ClusterKind.GroupKind(), ""):
		return "--shoot has one: are --seed and --shoot swapped?"
	case s.garden != nil && s.garden.Has(query.ClusterKind.GroupKind(), ""):
		return "--garden has one: are --seed and --garden swapped?"
	}
	return "add it with kubectl get clusters.extensions.gardener.cloud NAMESPACE -o yaml"
}

// noteGaps names what a healthy shoot has and the dump lacks, since someone may have forgotten to save it.
func (s savedClusters) noteGaps(notes *query.Notes, in *inspection) {
	if in.Hibernated() || in.SelfHosted() {
		return
	}
	var inSeed, inShoot, inGarden []string
	for _, kind := range seed.Kinds {
		namespace := lo.Ternary(kind.ClusterWide, "", in.Namespace)
		if kind.Expected != nil && kind.Expected(in.Snapshot) && lacks(s.seed, kind.GVK.GroupKind(), namespace) {
			inSeed = append(inSeed, kind.GVK.Kind)
		}
	}
	for _, input := range shoot.Inputs {
		for _, place := range input.Expected {
			if input.Wanted(shoot.WantsOf(in.Snapshot, in.settings)) && lacks(s.shoot, place.Kind, place.Namespace) {
				inShoot = append(inShoot, place.String())
			}
		}
	}
	for _, kind := range seed.GardenKinds {
		if kind.Expected(in.Snapshot) && lacks(s.garden, kind.GVK.GroupKind(), "") {
			inGarden = append(inGarden, kind.GVK.Kind)
		}
	}
	for i, kinds := range [][]string{inSeed, inShoot, inGarden} {
		if kinds != nil {
			notes.Addf("The %s's dump has no %s. A healthy shoot has them: if they were just not saved, the verdict is wrong.",
				[]string{"seed", "shoot", "garden"}[i], strings.Join(kinds, ", no "))
		}
	}
	if s.shoot != nil && s.shoot.Has(query.ClusterKind.GroupKind(), "") && !s.seed.Has(nodeKind, "") {
		notes.Addf("The shoot's dump has a Cluster, as a seed's does. Is --shoot the right file?")
	}
	for _, check := range in.settings.Checks {
		if receipt := s.seed.Receipt; receipt != nil && !slices.Contains(receipt.Checks, check.Key()) {
			notes.Addf("The dump was not taken for check %q as it is now, so it may lack objects or fields that the check reads.",
				check.Spec.Name)
		}
		store, flag := s.shoot, "shoot"
		if check.Spec.Cluster == v1alpha1.CheckClusterSeed {
			store, flag = s.seed, "seed"
		}
		if kind := check.Kind().GroupKind(); lacks(store, kind, "") {
			notes.Addf("The %s's dump has no %s, which check %q reads: if they were just not saved, the verdict is wrong.",
				flag, kind.Kind, check.Spec.Name)
		}
	}
}

// lacks reports whether a dump that was saved by hand has no object of the kind. It is false for a dump from shootcare dump,
// whose receipt proves that nothing was forgotten.
func lacks(store *dump.Store, kind schema.GroupKind, namespace string) bool {
	return store != nil && store.Receipt == nil && !store.Has(kind, namespace)
}
