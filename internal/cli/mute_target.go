package cli

import (
	"context"
	"fmt"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// wholeSeedKey sets a mute of every ShootHealth apart, so that taking it back leaves the mutes of single shoots.
const wholeSeedKey = config.MuteKey + "-whole-seed"

// mutesOfSeed returns the garden's Secret with the mutes of a seed, which its first change creates.
func mutesOfSeed(ctx context.Context, garden *query.Cluster, seed string) (*pausable, error) {
	key := config.MutesSecret(seed)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	if err := garden.Get(ctx, key, secret); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("a garden keeps mutes in a Secret for operators: %w", garden.Advise(err))
	}
	return &pausable{cluster: garden, object: secret, name: "seed " + seed, source: v1alpha1.MuteInGarden, key: config.MuteKey}, nil
}

// mutesOfShoot returns where a garden keeps one shoot's mutes: with those of its seed or, while it migrates, of both seeds.
func mutesOfShoot(ctx context.Context, garden *query.Cluster, shoot *gardencorev1beta1.Shoot) (targets []*pausable, err error) {
	name := query.DisplayName(shoot)
	for _, seedName := range lo.Uniq(lo.Compact([]string{lo.FromPtr(shoot.Status.SeedName), lo.FromPtr(shoot.Spec.SeedName)})) {
		target, err := mutesOfSeed(ctx, garden, seedName)
		if err != nil {
			return nil, err
		}
		target.name, target.key, target.shoot = name, config.ShootMuteKey(shoot.UID), shoot.UID
		targets = append(targets, target)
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
