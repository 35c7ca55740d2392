package main

import (
	"context"
	"fmt"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
)

// failoverFaults are made in shoots that are spread over the seed, so that no order of the successor's work is favoured.
const failoverFaults = 5

// standby is what a second replica costs. CPU and bytes are those of a quiet window.
type standby struct {
	ReadySeconds float64 `json:"readySeconds"`
	CPUSeconds   float64 `json:"cpuSeconds"`
	RSSMiB       float64 `json:"rssMiB"`
	// ShootBytes are those of both replicas together.
	ShootBytes int64 `json:"shootBytesWithLeader"`
}

// measureStandby starts a second replica, as a rollout does.
func (b *bench) measureStandby(ctx context.Context) (err error) {
	if err := b.settle(ctx); err != nil {
		return err
	}
	cost, began := &b.figures.Standby, time.Now()
	if b.standby, err = b.startReplica(ctx); err != nil {
		return err
	}
	if err := b.standby.WaitUntilReady(ctx); err != nil {
		return err
	}
	cost.ReadySeconds = time.Since(began).Seconds()
	b.say("the standby is ready after %.1f s", cost.ReadySeconds)

	if err := b.awaitLastWrite(ctx); err != nil {
		return err
	}
	before, err := cpuSeconds(b.standby.Process)
	if err != nil {
		return err
	}
	used, writes, err := b.stayQuiet(ctx)
	if err != nil {
		return err
	}
	after, err := cpuSeconds(b.standby.Process)
	if err != nil {
		return err
	}
	b.figures.SteadyWrites += writes
	cost.CPUSeconds, cost.ShootBytes = after-before, used.ShootBytes
	cost.RSSMiB, err = peakMiB(b.standby.Process)
	return err
}

// measureFailover starts the clock before the leader gets SIGTERM, and makes its faults once the leader has exited.
func (b *bench) measureFailover(ctx context.Context) (err error) {
	if b.figures.RSSMiB, err = peakMiB(b.operator.Process); err != nil {
		return err
	}
	var shoots []shoot
	for i := range failoverFaults {
		shoots = append(shoots, b.shoots[i*b.Shoots/failoverFaults])
	}
	// gardenlet may find a fault first, but it says this only of a report that we have made.
	published := b.onShoot.expect(failedSaying(gardencorev1beta1.ShootControlPlaneHealthy, "reports failing health check"), shoots...)

	b.say("stopping the leader")
	began := time.Now()
	if err := b.operator.Stop(ctx); err != nil {
		return err
	}
	if err := forEach(shoots, func(s shoot) error { return b.setAvailable(ctx, s, corev1.ConditionFalse) }); err != nil {
		return err
	}
	if b.figures.FailoverSeconds, err = published.secondsSince(ctx, began); err != nil {
		return fmt.Errorf("%w. The successor's log ends:\n%s", err, b.standby.Tail())
	}
	b.operator, b.standby = b.standby, nil
	return forEach(shoots, func(s shoot) error { return b.mendControlPlane(ctx, s) })
}
