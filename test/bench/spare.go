package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// yielding is the nice value of a process that gets the cores only when others leave them.
const yielding = 15

// measureWithSpareCPU times one more round, in which gardenlet and the copies' API server let us have the cores first. In
// a real seed they run elsewhere. The round comes last, because only root could raise their priority again.
func (b *bench) measureWithSpareCPU(ctx context.Context) error {
	if err := errors.Join(b.settle(ctx), renice(b.baseline.PID()), renice(b.model.API.PID())); err != nil {
		return err
	}
	b.say("timing faults while gardenlet and the copies' API server yield")
	t, err := b.timeFaults(ctx)
	if err != nil {
		return err
	}
	b.figures.WithSpareCPU = round{Detection: summarize(t.controlPlane), Cause: summarize(t.cause), NodeDetection: summarize(t.node)}
	return nil
}

// renice changes each thread, because Linux has a nice value for each.
func renice(pid int) error {
	threads, err := procfs.AllThreads(pid)
	for _, thread := range threads {
		err = errors.Join(err, unix.Setpriority(unix.PRIO_PROCESS, thread.PID, yielding))
	}
	if err != nil {
		return fmt.Errorf("lowering the priority of process %d: %w", pid, err)
	}
	return nil
}
