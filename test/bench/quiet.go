package main

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// quietPeriods is the length of a quiet window, in sync periods.
const quietPeriods = 4

// measureQuiet measures while nothing changes but Leases and time stamps.
func (b *bench) measureQuiet(ctx context.Context) (err error) {
	if err := b.awaitLastWrite(ctx); err != nil {
		return err
	}
	f := &b.figures
	if f.Quiet, f.SteadyWrites, err = b.stayQuiet(ctx); err != nil {
		return err
	}
	f.CPURatio = f.Quiet.BaselineCPUSeconds / f.Quiet.CPUSeconds
	return nil
}

// awaitLastWrite lets the writes that follow a shoot's first verdict, or a fault, end. An operator that keeps writing fails the run.
func (b *bench) awaitLastWrite(ctx context.Context) error {
	writes := -1
	if err := wait.PollUntilContextTimeout(ctx, 5*time.Second, patience, true, func(ctx context.Context) (bool, error) {
		before := writes
		counts, err := b.operatorCounts(ctx)
		writes = counts.writes
		return writes == before, err
	}); err != nil {
		return fmt.Errorf("waiting for the operator to stop writing: %w", err)
	}
	return nil
}

// stayQuiet returns what both loops use in the same window, and how often we write in it.
func (b *bench) stayQuiet(ctx context.Context) (used usage, writes int, err error) {
	for {
		window := quietPeriods * b.period
		b.say("staying quiet for %s", window)
		// Serving metrics costs the operator, so they are asked for outside the window.
		countsBefore, err := b.operatorCounts(ctx)
		if err != nil {
			return used, 0, err
		}
		before, err := b.usage(ctx)
		if err != nil {
			return used, 0, err
		}
		if err := sleep(ctx, window); err != nil {
			return used, 0, err
		}
		after, err := b.usage(ctx)
		if err != nil {
			return used, 0, err
		}
		counts, err := b.operatorCounts(ctx)
		if err != nil {
			return used, 0, err
		}
		used, writes = after.since(before), counts.writes-countsBefore.writes
		b.say("%d writes; %+v", writes, used)
		if !b.hold {
			return used, writes, nil
		}
	}
}
