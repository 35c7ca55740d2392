// Package evidence reads what explains a failing workload: the owners of its Pods, the Pods, their claims and Events,
// and the seed's nodes. None of these is watched. They are listed only while a workload fails, and trimmed page by page.
package evidence

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	// maxListed is how many objects of one kind are read in a namespace at most. maxKeptBytes limits the size of all that are
	// kept.
	maxListed    = 10_000
	maxKeptBytes = 1 << 20
	// podsPerOwner is how many Pods are kept of a ReplicaSet, StatefulSet or DaemonSet, the most troubled first.
	podsPerOwner = 5
	// similarEvents is how many of an object's Events with the same reason are kept, the newest first.
	similarEvents = 12
)

// Namespace is where evidence is read.
type Namespace struct {
	Cluster client.Reader
	Name    string
	// Deployments, if set, is a cache in which to look up the selectors of the namespace's Deployments.
	Deployments client.Reader
	// NodesDown lists the nodes that are not ready, or at least those that matter to the Pods. It is nil for a shoot, whose nodes
	// are in the snapshot.
	NodesDown func(context.Context, []*corev1.Pod) ([]*corev1.Node, error)
}

// Read returns the evidence about the workloads. If a part of it cannot be read, it holds nothing but the error.
func (n Namespace) Read(ctx context.Context, workloads []snapshot.Workload, now time.Time) snapshot.Evidence {
	r := &reading{Namespace: n, Evidence: snapshot.Evidence{Of: workloads, ReadAt: now}}
	for _, step := range []func(context.Context) error{r.readOwners, r.readPods, r.readClaims, r.readEvents, r.readNodes} {
		if err := step(ctx); err != nil {
			return snapshot.Evidence{Of: workloads, ReadAt: now, Err: observe.Explain(err)}
		}
	}
	return r.Evidence
}

type reading struct {
	Namespace
	snapshot.Evidence
	owners    []snapshot.PodOwner
	keptBytes int
}

func (r *reading) charge(bytes int) error {
	if r.keptBytes += bytes; r.keptBytes > maxKeptBytes {
		return snapshot.Limitf("the evidence is larger than the limit of %d MiB", maxKeptBytes>>20)
	}
	return nil
}
