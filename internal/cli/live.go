package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
)

// live is the three clusters. The shoot and the garden may be nil.
type live struct {
	seed, shoot, garden *cluster
}

// addLiveFlags adds the flags of a command that reads all three clusters.
func (a *access) addLiveFlags(cmd *cobra.Command) {
	a.addFlags(cmd, "seed")
	a.shoot.addFlags(cmd, "shoot-", "shoot")
	a.garden.addFlags(cmd, "garden-", "garden")
}

// connectAll returns the clusters, and the shoot that the user has chosen in them.
func (a *access) connectAll(ctx context.Context, args []string) (l live, s subject, err error) {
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
	s.namespace, err = a.choice(args, l.seed).resolve(ctx, l.seed, clusterKind)
	s.now = time.Now().Truncate(time.Microsecond)
	return l, s, l.seed.advise(err)
}

// healthz also remembers a server that hangs.
func (c *cluster) healthz(ctx context.Context) snapshot.Part[snapshot.Healthz] {
	answer := c.Healthz(ctx)
	if answer.Value.Failure == source.Explain(context.DeadlineExceeded).Error() {
		c.hung = context.DeadlineExceeded
	}
	return answer
}

// noteProblems says what to do about what could not be read. The verdict says what follows from it.
func (l live) noteProblems(cmd *cobra.Command, in *inspection) {
	inSeed := cmp.Or(in.Deployments.Err, in.StatefulSets.Err, in.Etcds.Err, in.ManagedResources.Err, in.Reports.Err,
		in.OSConfigSecrets.Err, in.MachineDeployments.Err, in.MachineSets.Err, in.Machines.Err, in.Repairs.Err)
	if inSeed != nil {
		note(cmd, "The seed was not fully read: %v", l.seed.advise(inSeed))
	}
	inside := in.Inside
	if err := cmp.Or(inside.Nodes.Err, inside.Leases.Err, inside.OSConfigs.Err, inside.Rivals.Err, inside.Medik8s.Err, inside.Healthz.Err); err != nil && l.shoot != nil && !in.Hibernated() {
		note(cmd, "The shoot was not fully read: %v", l.shoot.advise(err))
	}
	if in.Garden.Err != nil {
		note(cmd, "The garden was not fully read: %v", l.garden.advise(in.Garden.Err))
	}
	l.noteWrongShoot(cmd, in)
}

// noteWrongShoot catches the kubeconfig of another cluster, whose nodes would be taken for this shoot's.
func (l live) noteWrongShoot(cmd *cobra.Command, in *inspection) {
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
