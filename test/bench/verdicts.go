package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
)

const patience = 5 * time.Minute

type conditions = []gardencorev1beta1.Condition

// board follows each shoot's conditions in one kind of object, and times when they come to be as expected.
type board struct {
	name string

	mu sync.Mutex
	// Both are by control-plane namespace.
	latest   map[string]conditions
	expected map[string][]expectation
}

type expectation struct {
	met  func(conditions) bool
	seen chan time.Time
}

// waiter returns when a watch brought the expected conditions.
type waiter func(context.Context) (time.Time, error)

func newBoard(name string) *board {
	return &board{name: name, latest: map[string]conditions{}, expected: map[string][]expectation{}}
}

func (b *bench) watchVerdicts(ctx context.Context) error {
	b.onHealth, b.onShoot = newBoard("the ShootHealth"), newBoard("the Shoot")
	return errors.Join(
		watch(ctx, b.land.Seed, &v1alpha1.ShootHealth{}, func(o *v1alpha1.ShootHealth) { b.onHealth.post(o.Namespace, o.Status.Conditions) }),
		watch(ctx, b.land.Garden, &gardencorev1beta1.Shoot{}, func(o *gardencorev1beta1.Shoot) { b.onShoot.post(o.Status.TechnicalID, o.Status.Conditions) }),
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
	b.mu.Lock()
	defer b.mu.Unlock()
	b.latest[namespace] = latest
	b.resolve(namespace)
}

// resolve needs the mutex.
func (b *board) resolve(namespace string) {
	b.expected[namespace] = slices.DeleteFunc(b.expected[namespace], func(e expectation) bool {
		met := e.met(b.latest[namespace])
		if met {
			e.seen <- time.Now()
		}
		return met
	})
}

// expect notes from now on when each of the shoots first has such conditions. Its waiter returns the last of those times.
func (b *board) expect(met func(conditions) bool, shoots ...shoot) waiter {
	b.mu.Lock()
	defer b.mu.Unlock()
	seen := make([]chan time.Time, len(shoots))
	for i, s := range shoots {
		seen[i] = make(chan time.Time, 1)
		b.expected[s.namespace] = append(b.expected[s.namespace], expectation{met, seen[i]})
		b.resolve(s.namespace)
	}
	return func(ctx context.Context) (last time.Time, err error) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		for i, s := range shoots {
			select {
			case at := <-seen[i]:
				if at.After(last) {
					last = at
				}
			case <-ctx.Done():
				b.mu.Lock()
				defer b.mu.Unlock()
				return last, fmt.Errorf("waiting for %s of %s, which has %+v: %w", b.name, s.namespace, b.latest[s.namespace], ctx.Err())
			}
		}
		return last, nil
	}
}

// await waits until each of the shoots has had such conditions.
func (b *board) await(ctx context.Context, met func(conditions) bool, shoots ...shoot) error {
	_, err := b.expect(met, shoots...)(ctx)
	return err
}

// secondsSince fails if the conditions were there already, since then nothing has been measured.
func (w waiter) secondsSince(ctx context.Context, began time.Time) (float64, error) {
	at, err := w(ctx)
	if err == nil && at.Before(began) {
		err = errors.New("the expected conditions were there before the clock started")
	}
	return at.Sub(began).Seconds(), err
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
	return failedSaying(kind, "")
}

// explainedBy is met only by a message of ours, since gardenlet names no root causes.
func explainedBy(cause string) func(conditions) bool {
	return failedSaying(gardencorev1beta1.ShootControlPlaneHealthy, "["+cause+"]")
}

func failedSaying(kind gardencorev1beta1.ConditionType, words string) func(conditions) bool {
	return func(all conditions) bool {
		c := helper.GetCondition(all, kind)
		return c != nil && c.Status == gardencorev1beta1.ConditionFalse && strings.Contains(c.Message, words)
	}
}
