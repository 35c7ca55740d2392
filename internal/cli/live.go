package cli

import (
	"context"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// inspectLive judges the live shoot that the user has chosen, and says what to do about what could not be read. The verdict says
// what follows from that. prepare may put something in front of the clusters.
func (a *access) inspectLive(
	ctx context.Context, name string, configs configs, notes *query.Notes, prepare func(*subject),
) (*inspection, error) {
	inSeed, err := a.Connect(a.Main)
	if err != nil {
		return nil, err
	}
	var inShoot, inGarden *query.Cluster
	s := subject{seed: inSeed}
	if a.Shoot.Given() {
		if inShoot, err = a.Connect(a.Shoot); err != nil {
			return nil, err
		}
		s.shoot, s.healthz = inShoot, inShoot.Healthz
	}
	if a.Garden.Given() {
		if inGarden, err = a.Connect(a.Garden); err != nil {
			return nil, err
		}
		s.garden = inGarden
	}
	if s.namespace, err = a.FindNamespace(ctx, inSeed, query.ClusterKind, name); err != nil {
		return nil, err
	}
	s.now = time.Now().Truncate(time.Microsecond)
	prepare(&s)
	in, err := s.inspect(ctx, configs)
	if err != nil {
		return nil, inSeed.Advise(err)
	}

	noteLeftOut(notes, in, "-kubeconfig")
	if err := seed.FirstUnread(in.Snapshot); err != nil {
		notes.Addf("The seed was not fully read: %v", inSeed.Advise(err))
	}
	if err := shoot.FirstUnread(&in.Inside); err != nil && inShoot != nil && !in.Hibernated() {
		notes.Addf("The shoot was not fully read: %v", inShoot.Advise(err))
	}
	if in.Garden.Err != nil {
		notes.Addf("The garden was not fully read: %v", inGarden.Advise(in.Garden.Err))
	}
	if hasOnlyForeignNodes(in.Snapshot) {
		notes.Addf("No node at %s belongs to a Machine in %s. Is --shoot-kubeconfig this shoot's?", inShoot.Config.Host, in.Namespace)
	}
	return in, nil
}

// hasOnlyForeignNodes reports whether the nodes seem to have been read from another cluster than the shoot.
func hasOnlyForeignNodes(s *snapshot.Snapshot) bool {
	for _, machine := range s.Machines.Value {
		if snapshot.Named(s.Inside.Nodes.Value, machine.Labels["node"]) != nil {
			return false
		}
	}
	return len(s.Inside.Nodes.Value) > 0 && len(s.Machines.Value) > 0
}
