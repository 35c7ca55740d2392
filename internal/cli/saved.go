package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	druidcorev1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/dump"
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

// notableLag is the distance between two dumps from which the user is told about it.
const notableLag = 5 * time.Minute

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

// saved is the dumps of the three clusters. The shoot's and the garden's may be nil.
type saved struct {
	seed, shoot, garden *dump.Store
}

func (p paths) load(cmd *cobra.Command) (s saved, err error) {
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
func (s saved) subject(namespace string, now time.Time) subject {
	result := subject{namespace: namespace, seed: s.seed, now: now}
	if s.seed.Receipt != nil {
		result.verdicts = s.seed.Receipt.Verdicts
	}
	if s.shoot != nil {
		result.shoot, result.healthz = s.shoot, s.shoot.Healthz
	}
	if s.garden != nil {
		result.garden = s.garden
	}
	return result
}

// takenAt returns when the seed and the shoot were saved, with a note if that is in doubt.
func (s saved) takenAt(cmd *cobra.Command) (seedAt, shootAt time.Time) {
	present := time.Now()
	if seedAt, shootAt = dump.TakenAt(cmd.Context(), s.seed, s.shoot, present); shootAt.IsZero() {
		note(cmd, "The dump has no Lease that says when it was taken, so it is judged at the present time. Give --now.")
		return present, present
	}
	for _, at := range slices.CompactFunc([]time.Time{seedAt, shootAt}, time.Time.Equal) {
		if lease, others := dump.LoneLease(cmd.Context(), at, s.seed, s.shoot); lease != "" {
			note(cmd, "Only Lease %s says that the dump was taken at %s. If its clock is ahead, give --now %s.", lease, timestamp(at), others.UTC().Format(time.RFC3339))
		}
	}
	return seedAt, shootAt
}

// atItsTime is subject at the time when the dump was taken.
func (s saved) atItsTime(cmd *cobra.Command, namespace string) subject {
	seedAt, shootAt := s.takenAt(cmd)
	result := s.subject(namespace, shootAt)
	if result.seedLag = shootAt.Sub(seedAt); result.seedLag.Abs() > notableLag {
		note(cmd, "By their Leases, the seed was saved at %s and the shoot at %s. If that is wrong, give --now.", timestamp(seedAt), timestamp(shootAt))
	}
	return result
}

// adviseOnSeed says why the seed's dump may have no Cluster.
func (s saved) adviseOnSeed() string {
	switch {
	case s.shoot != nil && s.shoot.Has(clusterKind.GroupKind(), ""):
		return "--shoot has one: are --seed and --shoot swapped?"
	case s.garden != nil && s.garden.Has(clusterKind.GroupKind(), ""):
		return "--garden has one: are --seed and --garden swapped?"
	}
	return "add it with kubectl get clusters.extensions.gardener.cloud NAMESPACE -o yaml"
}

// noteGaps names what a healthy shoot has and the dump lacks, since someone may have forgotten to save it.
func (s saved) noteGaps(cmd *cobra.Command, in *inspection) {
	if in.Hibernated() {
		return
	}
	type expected struct {
		store           *dump.Store
		flag            string
		group           string
		kind, namespace string
		applies         bool
	}
	workers, reports := !in.Workerless(), len(in.Reports.Value) > 0
	missing := map[string][]string{}
	for _, e := range []expected{
		{s.seed, "seed", appsv1.GroupName, "Deployment", in.Namespace, true},
		{s.seed, "seed", druidcorev1alpha1.GroupName, "Etcd", in.Namespace, true},
		{s.seed, "seed", resourcesv1alpha1.SchemeGroupVersion.Group, "ManagedResource", in.Namespace, true},
		{s.seed, "seed", extensionsv1alpha1.SchemeGroupVersion.Group, "Infrastructure", in.Namespace, workers},
		{s.seed, "seed", extensionsv1alpha1.SchemeGroupVersion.Group, "ControlPlane", in.Namespace, workers},
		{s.seed, "seed", extensionsv1alpha1.SchemeGroupVersion.Group, "Worker", in.Namespace, workers},
		{s.seed, "seed", machinev1alpha1.GroupName, "MachineDeployment", in.Namespace, workers},
		{s.seed, "seed", machinev1alpha1.GroupName, "MachineSet", in.Namespace, workers},
		{s.seed, "seed", machinev1alpha1.GroupName, "Machine", in.Namespace, workers},
		{s.seed, "seed", coordinationv1.GroupName, "Lease", "", reports && s.garden != nil},
		{s.shoot, "shoot", corev1.GroupName, "Node", "", workers},
		{s.shoot, "shoot", coordinationv1.GroupName, "Lease", corev1.NamespaceNodeLease, workers},
		{s.shoot, "shoot", coordinationv1.GroupName, "Lease", metav1.NamespaceSystem, workers},
		{s.shoot, "shoot", corev1.GroupName, "Secret", metav1.NamespaceSystem, len(in.OSConfigSecrets.Value) > 0},
		{s.garden, "garden", gardencorev1beta1.GroupName, "Shoot", in.Shoot.Namespace, true},
		{s.garden, "garden", gardencorev1beta1.GroupName, "Seed", "", true},
		{s.garden, "garden", gardencorev1beta1.GroupName, "ControllerInstallation", "", reports},
		{s.garden, "garden", gardencorev1beta1.GroupName, "ControllerRegistration", "", reports},
	} {
		// A receipt proves that nothing was forgotten.
		if e.store == nil || e.store.Receipt != nil || !e.applies || e.store.Has(schema.GroupKind{Group: e.group, Kind: e.kind}, e.namespace) {
			continue
		}
		if e.flag == "shoot" && e.namespace != "" {
			e.kind += " in " + e.namespace
		}
		missing[e.flag] = append(missing[e.flag], e.kind)
	}
	for _, flag := range []string{"seed", "shoot", "garden"} {
		if kinds := missing[flag]; kinds != nil {
			note(cmd, "The %s's dump has no %s. A healthy shoot has them: if they were just not saved, the verdict is wrong.", flag, strings.Join(kinds, ", no "))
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
		kind := schema.FromAPIVersionAndKind(check.Spec.Resources.APIVersion, check.Spec.Resources.Kind).GroupKind()
		if store != nil && store.Receipt == nil && !store.Has(kind, "") {
			note(cmd, "The %s's dump has no %s, which check %q reads: if they were just not saved, the verdict is wrong.", flag, kind.Kind, check.Spec.Name)
		}
	}
}

// moment is the flag --now. It is zero if that is not given.
type moment struct{ time.Time }

func (m *moment) addFlag(cmd *cobra.Command) {
	cmd.Flags().Var(m, "now", "judge a dump at this RFC 3339 `TIME`")
}

func (m *moment) Set(value string) (err error) {
	if m.Time, err = time.Parse(time.RFC3339, value); err != nil {
		return errors.New("not an RFC 3339 time such as 2026-03-02T12:00:00Z")
	}
	return nil
}

func (*moment) Type() string { return "string" }

// String is the default that the help shows.
func (*moment) String() string { return "" }

var errNowIsForDumps = errors.New("--now is for dumps; live clusters are judged at the present time")

// savedHealth loads the seed's dump for a command that shows the ShootHealths in it.
func savedHealth(cmd *cobra.Command, paths []string, now moment) (seedView, error) {
	store, err := loadStore(cmd, paths)
	if err != nil {
		return seedView{}, err
	}
	if !store.Has(healthKind.GroupKind(), "") {
		return seedView{}, fmt.Errorf("%s: there is no ShootHealth; shootcare check works one out", dump.Name(paths[0]))
	}
	if now.IsZero() {
		now.Time, _ = saved{seed: store}.takenAt(cmd)
	}
	return seedView{Reader: store, now: now.Time}, nil
}
