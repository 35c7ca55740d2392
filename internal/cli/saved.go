package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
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

// notableLag is how far apart in time the seed's and the shoot's dumps may be before the user is warned.
const notableLag = 5 * time.Minute

// dumpMemory is the memory that loading a dump of the largest allowed size needs.
const dumpMemory = 1280 << 20

var nodeKind = schema.GroupKind{Kind: "Node"}

// paths are where the three clusters are saved.
type paths struct {
	seed, shoot, garden []string
}

// existing returns the paths of those files that the directory has.
func existing(directory string, files ...string) []string {
	var found []string
	for _, file := range files {
		if _, err := os.Stat(filepath.Join(directory, file)); !errors.Is(err, fs.ErrNotExist) {
			found = append(found, filepath.Join(directory, file))
		}
	}
	return found
}

// savedClusters are the dumps of the three clusters. The shoot's and the garden's may be nil.
type savedClusters struct {
	seed, shoot, garden *dump.Store
}

func (p paths) load(cmd *cobra.Command) (s savedClusters, err error) {
	if s.seed, err = loadStore(cmd, p.seed); err != nil {
		return s, err
	}
	if s.shoot, err = loadStore(cmd, p.shoot); err != nil {
		return s, err
	}
	s.garden, err = loadStore(cmd, p.garden)
	return s, err
}

func loadStore(cmd *cobra.Command, paths []string) (*dump.Store, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	// Without a memory limit, the garbage collector would let a large dump take twice the memory that it needs.
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), dumpMemory))
	store, err := dump.Load(cmd.InOrStdin(), paths...)
	if err != nil {
		return nil, err
	}
	for _, message := range store.Notes {
		note(cmd, "%s", message)
	}
	return store, nil
}

// subject returns the saved shoot in the namespace, to be judged at that time.
func (s savedClusters) subject(namespace string, now time.Time) subject {
	result := subject{namespace: namespace, seed: s.seed, now: now}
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

// takenAt returns when the shoot was saved, and how long before that the seed was. It prints a note if either is in doubt.
func (s savedClusters) takenAt(cmd *cobra.Command) (shootAt time.Time, seedLag time.Duration) {
	seedAt, shootAt := dump.TakenAt(cmd.Context(), s.seed, s.shoot, time.Now())
	if shootAt.IsZero() {
		note(cmd, "The dump has no Lease that says when it was taken, so it is judged at the present time. Give --now.")
		return time.Now(), 0
	}
	for _, at := range slices.CompactFunc([]time.Time{seedAt, shootAt}, time.Time.Equal) {
		if lease, others := dump.LoneLease(cmd.Context(), at, s.seed, s.shoot); lease != "" {
			note(cmd, "Only Lease %s says that the dump was taken at %s. If its clock is ahead, give --now %s.", lease, timestamp(at), timestamp(others))
		}
	}
	if seedLag = shootAt.Sub(seedAt); seedLag.Abs() > notableLag {
		note(cmd, "By their Leases, the seed was saved at %s and the shoot at %s. If that is wrong, give --now.", timestamp(seedAt), timestamp(shootAt))
	}
	return shootAt, seedLag
}

// adviseOnSeed says why the seed's dump may have no Cluster.
func (s savedClusters) adviseOnSeed() string {
	switch {
	case s.shoot != nil && s.shoot.Has(clusterKind.GroupKind(), ""):
		return "--shoot has one: are --seed and --shoot swapped?"
	case s.garden != nil && s.garden.Has(clusterKind.GroupKind(), ""):
		return "--garden has one: are --seed and --garden swapped?"
	}
	return "add it with kubectl get clusters.extensions.gardener.cloud NAMESPACE -o yaml"
}

// noteGaps names what a healthy shoot has and the dump lacks, since someone may have forgotten to save it.
func (s savedClusters) noteGaps(cmd *cobra.Command, in *inspection) {
	if in.Hibernated() || in.SelfHosted() {
		return
	}
	var inSeed, inShoot, inGarden []string
	for _, kind := range seed.Kinds {
		namespace := in.Namespace
		if kind.ClusterWide {
			namespace = ""
		}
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
			note(cmd, "The %s's dump has no %s. A healthy shoot has them: if they were just not saved, the verdict is wrong.",
				[]string{"seed", "shoot", "garden"}[i], strings.Join(kinds, ", no "))
		}
	}
	if s.shoot != nil && s.shoot.Has(clusterKind.GroupKind(), "") && !s.seed.Has(nodeKind, "") {
		note(cmd, "The shoot's dump has a Cluster, as a seed's does. Is --shoot the right file?")
	}
	for _, check := range in.settings.Checks {
		if receipt := s.seed.Receipt; receipt != nil && !slices.Contains(receipt.Checks, check.Key()) {
			note(cmd, "The dump was not taken for check %q as it is now, so it may lack objects or fields that the check reads.", check.Spec.Name)
		}
		store, flag := s.shoot, "shoot"
		if check.Spec.Cluster == v1alpha1.CheckClusterSeed {
			store, flag = s.seed, "seed"
		}
		if kind := shoot.CheckKind(check).GroupKind(); lacks(store, kind, "") {
			note(cmd, "The %s's dump has no %s, which check %q reads: if they were just not saved, the verdict is wrong.", flag, kind.Kind, check.Spec.Name)
		}
	}
}

// lacks reports whether a dump that was saved by hand has no object of the kind. It is false for a dump from shootcare dump,
// whose receipt proves that nothing was forgotten.
func lacks(store *dump.Store, kind schema.GroupKind, namespace string) bool {
	return store != nil && store.Receipt == nil && !store.Has(kind, namespace)
}
