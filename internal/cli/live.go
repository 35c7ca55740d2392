package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// liveClusters are the three clusters. The shoot and the garden may be nil.
type liveClusters struct {
	seed, shoot, garden *cluster
}

// addLiveFlags adds the flags of a command that reads all three clusters. main says which of them --kubeconfig is for.
func (a *access) addLiveFlags(cmd *cobra.Command, main string) {
	a.addFlags(cmd, main)
	a.shoot.addFlags(cmd, "shoot-", "shoot")
	a.garden.addFlags(cmd, "garden-", "garden")
}

// connectAll returns the clusters, and the shoot that the user has chosen in them.
func (a *access) connectAll(ctx context.Context, args []string) (l liveClusters, s subject, err error) {
	if l.seed, err = a.connect(a.main); err != nil {
		return l, s, err
	}
	s.seed = l.seed
	if a.shoot.given() {
		if l.shoot, err = a.connect(a.shoot); err != nil {
			return l, s, err
		}
		s.shoot, s.healthz = l.shoot, l.shoot.healthz
	}
	if a.garden.given() {
		if l.garden, err = a.connect(a.garden); err != nil {
			return l, s, err
		}
		s.garden = l.garden
	}
	s.namespace, err = a.findNamespace(ctx, l.seed.view(), clusterKind, args)
	s.now = time.Now().Truncate(time.Microsecond)
	return l, s, err
}

// healthz requests /healthz. After a timeout, further reads of this cluster fail at once.
func (c *cluster) healthz(ctx context.Context) snapshot.Part[snapshot.Healthz] {
	answer := c.Healthz(ctx)
	if answer.Value.TimedOut {
		c.hung = context.DeadlineExceeded
	}
	return answer
}

// inspect judges the live shoot, and says what to do about what could not be read. The verdict says what follows from that.
func (l liveClusters) inspect(cmd *cobra.Command, s subject, configs configs) (*inspection, error) {
	in, err := s.inspect(cmd.Context(), configs)
	if err != nil {
		return nil, l.seed.advise(err)
	}
	noteLeftOut(cmd, s, in, "-kubeconfig")
	if err := seed.FirstUnread(in.Snapshot); err != nil {
		note(cmd, "The seed was not fully read: %v", l.seed.advise(err))
	}
	if err := shoot.FirstUnread(&in.Inside); err != nil && l.shoot != nil && !in.Hibernated() {
		note(cmd, "The shoot was not fully read: %v", l.shoot.advise(err))
	}
	if in.Garden.Err != nil {
		note(cmd, "The garden was not fully read: %v", l.garden.advise(in.Garden.Err))
	}
	l.noteWrongShoot(cmd, in)
	return in, nil
}

// noteWrongShoot warns if the shoot's kubeconfig seems to be another cluster's, whose nodes would be taken for this shoot's.
func (l liveClusters) noteWrongShoot(cmd *cobra.Command, in *inspection) {
	if l.shoot == nil || len(in.Inside.Nodes.Value) == 0 || len(in.Machines.Value) == 0 {
		return
	}
	for _, machine := range in.Machines.Value {
		if snapshot.Named(in.Inside.Nodes.Value, machine.Labels["node"]) != nil {
			return
		}
	}
	note(cmd, "No node at %s belongs to a Machine in %s. Is --shoot-kubeconfig this shoot's?", l.shoot.config.Host, in.Namespace)
}
