package cli

import (
	"context"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// liveClusters are the three clusters. The shoot and the garden may be nil.
type liveClusters struct {
	seed, shoot, garden *query.Cluster
}

// connectAll returns the clusters, and the shoot that the user has chosen in them.
func (a *access) connectAll(ctx context.Context, name string) (l liveClusters, s subject, err error) {
	if l.seed, err = a.Connect(a.Main); err != nil {
		return l, s, err
	}
	s.seed = l.seed
	if a.Shoot.Given() {
		if l.shoot, err = a.Connect(a.Shoot); err != nil {
			return l, s, err
		}
		s.shoot, s.healthz = l.shoot, l.shoot.Healthz
	}
	if a.Garden.Given() {
		if l.garden, err = a.Connect(a.Garden); err != nil {
			return l, s, err
		}
		s.garden = l.garden
	}
	s.namespace, err = a.FindNamespace(ctx, l.seed, query.ClusterKind, name)
	s.now = time.Now().Truncate(time.Microsecond)
	return l, s, err
}

// inspect judges the live shoot, and says what to do about what could not be read. The verdict says what follows from that.
func (l liveClusters) inspect(ctx context.Context, s subject, configs configs, notes *query.Notes) (*inspection, error) {
	in, err := s.inspect(ctx, configs)
	if err != nil {
		return nil, l.seed.Advise(err)
	}
	noteLeftOut(notes, s, in, "-kubeconfig")
	if err := seed.FirstUnread(in.Snapshot); err != nil {
		notes.Addf("The seed was not fully read: %v", l.seed.Advise(err))
	}
	if err := shoot.FirstUnread(&in.Inside); err != nil && l.shoot != nil && !in.Hibernated() {
		notes.Addf("The shoot was not fully read: %v", l.shoot.Advise(err))
	}
	if in.Garden.Err != nil {
		notes.Addf("The garden was not fully read: %v", l.garden.Advise(in.Garden.Err))
	}
	l.noteWrongShoot(notes, in)
	return in, nil
}

// noteWrongShoot warns if the shoot's kubeconfig seems to be another cluster's, whose nodes would be taken for this shoot's.
func (l liveClusters) noteWrongShoot(notes *query.Notes, in *inspection) {
	if l.shoot == nil || len(in.Inside.Nodes.Value) == 0 || len(in.Machines.Value) == 0 {
		return
	}
	for _, machine := range in.Machines.Value {
		if snapshot.Named(in.Inside.Nodes.Value, machine.Labels["node"]) != nil {
			return
		}
	}
	notes.Addf("No node at %s belongs to a Machine in %s. Is --shoot-kubeconfig this shoot's?", l.shoot.Config.Host, in.Namespace)
}
