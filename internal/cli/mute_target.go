package cli

import (
	"context"
	"errors"
	"fmt"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// wholeSeedKey sets a mute of every ShootHealth apart, so that taking it back leaves the mutes of single shoots.
const wholeSeedKey = config.MuteKey + "-whole-seed"

var errMutesAreOperators = errors.New(
	"only operators can mute or unmute: that takes the right to patch the Seed, or credentials for the seed")

// seedsOf returns where a garden keeps one shoot's mutes: on its Seed, since its owner can write to the Shoot. While the control
// plane migrates, that is both Seeds.
func seedsOf(ctx context.Context, garden *query.Cluster, shoot *gardencorev1beta1.Shoot) (targets []*pausable, err error) {
	name := query.DisplayName(shoot)
	for _, seedName := range lo.Uniq(lo.Compact([]string{lo.FromPtr(shoot.Status.SeedName), lo.FromPtr(shoot.Spec.SeedName)})) {
		found, err := getSeed(ctx, garden, seedName)
		if err != nil {
			return nil, garden.Advise(err)
		}
		targets = append(targets, &pausable{
			cluster: garden, object: found, name: name, source: v1alpha1.PauseInSeed, key: config.ShootMuteKey(shoot.UID), shoot: shoot.UID,
		})
	}
	if len(targets) == 0 {
		return nil, fmt.Errorf("%s has no seed yet, so nothing notifies of it", name)
	}
	return targets, nil
}

// everyHealth returns the ShootHealths of the seed, which must be the one that the user has named.
func (c *pauseTarget) everyHealth(ctx context.Context, from *query.Cluster) (targets []*pausable, err error) {
	const pageSize = 50
	if _, err := observe.EachItem(ctx, from, &v1alpha1.ShootHealthList{}, pageSize, func(health *v1alpha1.ShootHealth) error {
		targets = append(targets, &pausable{
			cluster: from, object: health, name: summary.ShortName(health.Namespace),
			source: v1alpha1.PauseInShootHealth, key: wholeSeedKey,
		})
		return nil
	}); err != nil {
		return nil, from.Advise(err)
	}
	if len(targets) == 0 {
		return nil, fmt.Errorf("no shoot in %s has the extension %s enabled", from.Config.Host, v1alpha1.ExtensionType)
	}
	first, err := seed.Collector{Seed: from}.Collect(ctx, targets[0].object.GetNamespace(), seed.ForIdentity)
	if err != nil {
		return nil, from.Advise(err)
	}
	if first.Seed.Name != c.wholeSeed {
		return nil, fmt.Errorf("%s is the seed %q, not %q; choose that seed or the garden with --context",
			from.Config.Host, first.Seed.Name, c.wholeSeed)
	}
	return targets, nil
}
