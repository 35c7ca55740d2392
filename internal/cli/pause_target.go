package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	"github.com/spf13/cobra"
	apiequality "k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// pauseTarget is the flags that say what a pause or a mute is for.
type pauseTarget struct {
	access
	kind      *requestKind
	wholeSeed string
	allSeeds  bool
}

func (c *pauseTarget) addTargetFlags(cmd *cobra.Command) {
	cmd.Args = cobra.MaximumNArgs(1)
	c.addFlags(cmd, "seed or garden")
	addKubeconfigFlags(cmd, &c.Garden, "garden-", "garden")
	cmd.Flags().StringVar(&c.wholeSeed, "whole-seed", "",
		"every shoot of the Seed `NAME`"+lo.Ternary(c.kind == mutes, "", ", in the garden"))
	cmd.Flags().BoolVar(&c.allSeeds, "all-seeds", false, "every shoot of every Seed, in the garden")
}

// find returns at least one object, and who the user is in its cluster.
func (c *pauseTarget) find(ctx context.Context, args []string) ([]*pausable, pauser, error) {
	targets, err := c.findObjects(ctx, cmp.Or(args...))
	if err != nil {
		return nil, pauser{}, err
	}
	caller, err := newPauser(ctx, targets[0])
	return targets, caller, err
}

func (c *pauseTarget) findObjects(ctx context.Context, name string) ([]*pausable, error) {
	switch named := name != "" || c.Namespace != ""; {
	case c.allSeeds && (named || c.wholeSeed != ""):
		return nil, errors.New("--all-seeds takes in every shoot, so give neither a shoot nor --whole-seed")
	case c.wholeSeed != "" && named:
		return nil, errors.New("give either a shoot or --whole-seed, not both")
	case c.allSeeds || c.wholeSeed != "":
		return c.findSeeds(ctx)
	case !named:
		return nil, errors.New("name the shoot, or give --whole-seed NAME or --all-seeds")
	}
	from, err := c.ConnectEither(query.HealthKind)
	if err != nil {
		return nil, err
	}
	if from.IsGarden {
		shoot, err := c.FindShoot(ctx, from, name)
		if err != nil {
			return nil, err
		}
		if c.kind == mutes {
			return mutesOfShoot(ctx, from, shoot)
		}
		return []*pausable{c.on(from, shoot, query.DisplayName(shoot), v1alpha1.PauseInShoot)}, nil
	}
	health, err := c.FindHealth(ctx, from, name)
	if err != nil {
		return nil, err
	}
	return []*pausable{c.on(from, health, summary.ShortName(health.Namespace), v1alpha1.PauseInShootHealth)}, nil
}

func (c *pauseTarget) on(cluster *query.Cluster, object client.Object, name string, source v1alpha1.PauseSource) *pausable {
	return &pausable{cluster: cluster, object: object, name: name, source: source, key: c.kind.key}
}

func (c *pauseTarget) findSeeds(ctx context.Context) ([]*pausable, error) {
	garden, err := c.Connect(c.GardenOrMain())
	if err != nil {
		return nil, err
	}
	if !c.allSeeds {
		seed, err := getSeed(ctx, garden, c.wholeSeed)
		if meta.IsNoMatchError(err) && c.kind == mutes && !c.Garden.Given() {
			return c.everyHealth(ctx, garden)
		} else if err != nil {
			return nil, garden.Advise(err)
		}
		return c.onSeeds(ctx, garden, *seed)
	}
	seeds := &gardencorev1beta1.SeedList{}
	if err := garden.List(ctx, seeds); err != nil {
		return nil, garden.Advise(err)
	} else if len(seeds.Items) == 0 {
		return nil, fmt.Errorf("%s has no Seed", garden.Config.Host)
	}
	return c.onSeeds(ctx, garden, seeds.Items...)
}

func (c *pauseTarget) onSeeds(ctx context.Context, garden *query.Cluster, seeds ...gardencorev1beta1.Seed) ([]*pausable, error) {
	return lo.MapErr(seeds, func(seed gardencorev1beta1.Seed, _ int) (*pausable, error) {
		if c.kind == mutes {
			return mutesOfSeed(ctx, garden, seed.Name)
		}
		return c.on(garden, &seed, "seed "+seed.Name, v1alpha1.PauseInSeed), nil
	})
}

func getSeed(ctx context.Context, garden *query.Cluster, name string) (*gardencorev1beta1.Seed, error) {
	seed := &gardencorev1beta1.Seed{}
	err := garden.Get(ctx, client.ObjectKey{Name: name}, seed)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("there is no Seed %q; kubectl get seeds lists them", name)
	}
	return seed, err
}

// change stores what edit does to the object, under an optimistic lock, so that two people never undo each other.
func (p *pausable) change(ctx context.Context, edit func() error) error {
	overtaken := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	return p.cluster.Advise(retry.OnError(retry.DefaultRetry, overtaken, func() error {
		before := p.object.DeepCopyObject().(client.Object)
		if err := edit(); err != nil || apiequality.Semantic.DeepEqual(before, p.object) {
			return err
		}
		var err error
		if before.GetResourceVersion() == "" {
			err = p.cluster.Create(ctx, p.object)
		} else {
			err = p.cluster.Patch(ctx, p.object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
		}
		if !overtaken(err) {
			return err
		}
		// Read into a new object. Decoding into the edited one would keep requests that someone has just removed.
		p.object = reflect.New(reflect.TypeOf(before).Elem()).Interface().(client.Object)
		return cmp.Or(p.cluster.Get(ctx, client.ObjectKeyFromObject(before), p.object), err)
	}))
}
