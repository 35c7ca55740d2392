package main

import (
	"context"
	"errors"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// outage is a failure of seed nodes, from the first request that makes a Deployment unavailable.
type outage struct {
	Shoots int `json:"shoots"`
	// Seconds end when the last Shoot is False, and CauseSeconds and the requests when the last names the seed node.
	Seconds      float64  `json:"seconds"`
	CauseSeconds float64  `json:"causeSeconds"`
	Requests     requests `json:"requests"`
}

func (b *bench) measureOutages(ctx context.Context) (err error) {
	if b.figures.SeedNodeOutage, err = b.timeOutage(ctx, b.shoots[:b.ShootsPerSeedNode]); err != nil {
		return err
	}
	b.figures.SeedOutage, err = b.timeOutage(ctx, b.shoots)
	return err
}

// timeOutage fails the seed nodes of those shoots, and with them one Deployment in each.
func (b *bench) timeOutage(ctx context.Context, shoots []shoot) (o outage, err error) {
	if err := b.settle(ctx); err != nil {
		return o, err
	}
	b.say("failing the seed nodes under %d shoots", len(shoots))
	if err := errors.Join(b.setSeedNodes(ctx, shoots, corev1.ConditionUnknown), forEach(shoots, func(s shoot) error { return b.setPod(ctx, s, lost) })); err != nil {
		return o, err
	}
	before, err := b.operatorCounts(ctx)
	if err != nil {
		return o, err
	}
	shown := b.onShoot.expect(failed(gardencorev1beta1.ShootControlPlaneHealthy), shoots...)
	explained := b.onShoot.expect(explainedBy(v1alpha1.CauseNodeDown), shoots...)
	began := time.Now()
	if err := forEach(shoots, func(s shoot) error { return b.setAvailable(ctx, s, corev1.ConditionFalse) }); err != nil {
		return o, err
	}
	if o.Seconds, err = shown.secondsSince(ctx, began); err != nil {
		return o, err
	}
	if o.CauseSeconds, err = explained.secondsSince(ctx, began); err != nil {
		return o, err
	}
	after, err := b.operatorCounts(ctx)
	if err != nil {
		return o, err
	}
	o.Shoots, o.Requests = len(shoots), after.requests.since(before.requests)
	b.say("%+v", o)
	return o, errors.Join(b.setSeedNodes(ctx, shoots, corev1.ConditionTrue), forEach(shoots, func(s shoot) error { return b.mendControlPlane(ctx, s) }))
}

// forEach has as many requests under way as kube-controller-manager has workers for Deployments by default.
func forEach(shoots []shoot, do func(shoot) error) error {
	var all errgroup.Group
	all.SetLimit(5)
	for _, s := range shoots {
		all.Go(func() error { return do(s) })
	}
	return all.Wait()
}
