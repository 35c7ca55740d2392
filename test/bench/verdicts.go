package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
)

const patience = 5 * time.Minute

type conditions = []gardencorev1beta1.Condition

// verdicts are the three places where conditions appear. The operator writes the first two, and the baseline the third.
type verdicts struct {
	health, extension, garden *board
}

// board has each shoot's conditions in one place, and when a watch brought their last change of status.
type board struct {
	name    string
	entries sync.Map // by control-plane namespace
}

type entry struct {
	conditions conditions
	at         time.Time
}

func (b *bench) watchVerdicts(ctx context.Context) error {
	v := &verdicts{health: &board{name: "the ShootHealth"}, extension: &board{name: "the Extension"}, garden: &board{name: "the Shoot"}}
	b.verdicts = v
	return errors.Join(
		watch(ctx, b.land.Seed, &v1alpha1.ShootHealth{}, func(o *v1alpha1.ShootHealth) { v.health.post(o.Namespace, o.Status.Conditions) }),
		watch(ctx, b.land.Seed, &extensionsv1alpha1.Extension{}, func(o *extensionsv1alpha1.Extension) { v.extension.post(o.Namespace, o.Status.Conditions) }),
		watch(ctx, b.land.Garden, &gardencorev1beta1.Shoot{}, func(o *gardencorev1beta1.Shoot) { v.garden.post(o.Status.TechnicalID, o.Status.Conditions) }),
	)
}

func watch[T client.Object](ctx context.Context, in *cluster.Cluster, kind T, seen func(T)) error {
	informers, err := cache.New(in.Config, cache.Options{Scheme: cluster.Scheme, Mapper: in.Client.RESTMapper()})
	if err != nil {
		return err
	}
	informer, err := informers.GetInformer(ctx, kind)
	if err != nil {
		return err
	}
	if _, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { seen(object.(T)) },
		UpdateFunc: func(_, object any) { seen(object.(T)) },
	}); err != nil {
		return err
	}
	// It fails only if it is started twice.
	go func() { _ = informers.Start(ctx) }()
	informers.WaitForCacheSync(ctx)
	return ctx.Err()
}

func (b *board) post(namespace string, latest conditions) {
	same := func(x, y gardencorev1beta1.Condition) bool { return x.Type == y.Type && x.Status == y.Status }
	if !slices.EqualFunc(b.of(namespace).conditions, latest, same) {
		b.entries.Store(namespace, entry{conditions: latest, at: time.Now()})
	}
}

func (b *board) of(namespace string) entry {
	stored, _ := b.entries.Load(namespace)
	e, _ := stored.(entry)
	return e
}

// await returns when the awaited conditions appeared, which does not depend on how often it looks.
func (b *board) await(ctx context.Context, s shoot, awaited func(conditions) bool) (time.Time, error) {
	var e entry
	if err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, patience, true, func(context.Context) (bool, error) {
		e = b.of(s.namespace)
		return awaited(e.conditions), nil
	}); err != nil {
		return time.Time{}, fmt.Errorf("waiting for %s of %s, which has %+v: %w", b.name, s.namespace, e.conditions, err)
	}
	return e.at, nil
}

// awaitAll returns when they appeared for the last shoot.
func (b *board) awaitAll(ctx context.Context, shoots []shoot, awaited func(conditions) bool) (last time.Time, err error) {
	for _, s := range shoots {
		at, err := b.await(ctx, s, awaited)
		if err != nil {
			return last, err
		}
		if at.After(last) {
			last = at
		}
	}
	return last, nil
}

func healthy(all conditions) bool {
	return !slices.ContainsFunc(gardenerutils.GetShootConditionTypes(false), func(kind gardencorev1beta1.ConditionType) bool { return notTrue(kind)(all) })
}

func notTrue(kind gardencorev1beta1.ConditionType) func(conditions) bool {
	return func(all conditions) bool {
		c := helper.GetCondition(all, kind)
		return c == nil || c.Status != gardencorev1beta1.ConditionTrue
	}
}

func failed(kind gardencorev1beta1.ConditionType) func(conditions) bool {
	return func(all conditions) bool {
		c := helper.GetCondition(all, kind)
		return c != nil && c.Status == gardencorev1beta1.ConditionFalse
	}
}
