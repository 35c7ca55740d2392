package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
)

var errNowIsForDumps = errors.New("--now is for dumps; live clusters are judged at the present time")

// clusterView is a seed or a garden at one time, live or saved.
type clusterView struct {
	client.Reader
	// One of live and saved is nil.
	live     *cluster
	saved    *dump.Store
	isGarden bool
	// now is zero for saved objects, unless --now gives it.
	now time.Time
}

// view returns the live cluster as it is now.
func (c *cluster) view() clusterView {
	return clusterView{Reader: c, live: c, now: time.Now()}
}

// readsSavedSeed reports whether any flag for saved objects was given.
func (a *access) readsSavedSeed() bool { return len(a.savedSeed) > 0 || !a.now.IsZero() }

// open returns the objects of --seed or, without that flag, what connectEither returns.
func (a *access) open(cmd *cobra.Command, seedKind schema.GroupVersionKind) (clusterView, error) {
	switch {
	case !a.readsSavedSeed():
		return a.connectEither(seedKind)
	case len(a.savedSeed) == 0:
		return clusterView{}, errNowIsForDumps
	case a.main.given() || a.garden.given() || a.shoot.given():
		return clusterView{}, errors.New("give either --seed or kubeconfigs and contexts, not both")
	}
	store, err := loadStore(cmd, a.savedSeed)
	if err != nil {
		return clusterView{}, err
	}
	a.now.anchor(cmd.Context(), store, nil)
	return clusterView{Reader: store, saved: store, now: a.now.Time}, nil
}

// openHealths is open for a command that shows ShootHealths. By default, saved ones are shown as of the time when they were saved.
func (a *access) openHealths(cmd *cobra.Command) (clusterView, error) {
	from, err := a.open(cmd, healthKind)
	if err != nil || from.saved == nil {
		return from, err
	}
	if !from.saved.Has(healthKind.GroupKind(), "") {
		return from, fmt.Errorf("%s: there is no ShootHealth; shootcare check works one out", dump.Name(a.savedSeed[0]))
	}
	if from.now.IsZero() {
		from.now, _ = savedClusters{seed: from.saved}.takenAt(cmd)
	}
	return from, nil
}

// connectEither returns the live cluster for a command that serves operators in a seed and owners in the garden. The cluster is the
// garden if the garden's flags are given, or if it serves Shoots but not seedKind, which is what the command reads in a seed.
func (a *access) connectEither(seedKind schema.GroupVersionKind) (clusterView, error) {
	c, err := a.connect(a.gardenOrMain())
	if err != nil {
		return clusterView{}, err
	}
	if !a.garden.given() {
		if err := c.serves(seedKind); !meta.IsNoMatchError(err) || c.serves(shootKind) != nil {
			return c.view(), c.advise(err)
		}
	}
	return clusterView{Reader: c, live: c, isGarden: true, now: time.Now()}, nil
}

func (a *access) gardenOrMain() kubeconfig {
	if a.garden.given() {
		return a.garden
	}
	return a.main
}

// serves returns nil if the cluster has the kind.
func (c *cluster) serves(kind schema.GroupVersionKind) error {
	_, err := c.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	return err
}
