package evidence

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// ReadOnce puts the evidence about the suspects into the snapshot, for a caller that can wait for it.
func ReadOnce(ctx context.Context, s *snapshot.Snapshot, suspects snapshot.Suspects, seed, shoot client.Reader, now time.Time) {
	nodesDown := func(ctx context.Context, _ []*corev1.Pod) ([]*corev1.Node, error) { return listNodesDown(ctx, seed) }
	s.SeedEvidence = Namespace{Cluster: seed, Name: s.Namespace, NodesDown: nodesDown}.Read(ctx, suspects.Seed, now)
	s.ShootEvidence = Namespace{Cluster: shoot, Name: metav1.NamespaceSystem}.Read(ctx, suspects.Shoot, now)
}

// Objects returns everything that the evidence holds.
func Objects(e snapshot.Evidence) []client.Object {
	var objects []client.Object
	objects = appendAll(objects, e.ReplicaSets)
	objects = appendAll(objects, e.StatefulSets)
	objects = appendAll(objects, e.DaemonSets)
	objects = appendAll(objects, e.Pods)
	objects = appendAll(objects, e.Claims)
	objects = appendAll(objects, e.Events)
	return appendAll(objects, e.Nodes)
}

func appendAll[T client.Object](objects []client.Object, more []T) []client.Object {
	for _, object := range more {
		objects = append(objects, object)
	}
	return objects
}
