package node

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/garden"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// readLive reads the seed, the garden and then the shoot, so that the node is the last thing seen before it is acted on.
// A cluster that the caches know to be down is not asked: its guard holds, and clean-up and counters go on.
func (r *reconciler) readLive(ctx context.Context, namespace string, nodes sets.Set[string], starts bool) (*snapshot.Snapshot, error) {
	live, err := r.readOutside(ctx, namespace, starts)
	if err != nil {
		return nil, err
	}
	live.Inside = snapshot.Unread(errNotFollowed)
	if shoot := r.Shoots.Get(namespace); shoot.Answers() {
		live.Inside = shoot.Live(ctx, source.WantsOf(live, r.Resolver.Resolve(live)), nodes, starts)
	}
	return live, nil
}

func (r *reconciler) readOutside(ctx context.Context, namespace string, gardenToo bool) (*snapshot.Snapshot, error) {
	collector := r.Cached()
	collector.Seed = r.Seed
	if gardenToo {
		collector.Garden = source.Bounded(r.Garden.Live, garden.Timeout)
	}
	live, err := collector.CollectForRepair(ctx, namespace)
	if err != nil {
		return nil, err
	}
	return live, live.Repairs.Err
}

// confirm decides once more, on the seed, the garden and the node as they are now. A large or slow shoot takes long
// enough to read for a rollout to begin or a pause to be asked for meanwhile.
func (r *reconciler) confirm(ctx context.Context, shoot client.Reader, judged *snapshot.Snapshot, repair *v1alpha1.NodeRemediation) error {
	fresh, err := r.readOutside(ctx, judged.Namespace, true)
	if err != nil {
		return err
	}
	node := &corev1.Node{}
	if err := shoot.Get(ctx, client.ObjectKey{Name: repair.Spec.NodeName}, node); client.IgnoreNotFound(err) != nil {
		return err
	}
	fresh.Inside = judged.Inside
	fresh.Inside.Nodes.Value = slices.Clone(judged.Inside.Nodes.Value)
	if i := slices.IndexFunc(fresh.Inside.Nodes.Value, func(n *snapshot.Node) bool { return n.UID == node.UID }); i >= 0 && node.UID == repair.Spec.NodeUID {
		fresh.Inside.Nodes.Value[i] = source.ProjectNode(node)
		actions, _ := r.decide(fresh)
		if slices.ContainsFunc(actions, func(a remediation.Action) bool {
			return a.Verb == remediation.Start && a.Repair.UID == repair.UID && a.Repair.ResourceVersion == repair.ResourceVersion
		}) {
			return nil
		}
	}
	return apierrors.NewConflict(schema.GroupResource{Group: v1alpha1.GroupName, Resource: "noderemediations"}, repair.Name, errors.New("its step is no longer to start"))
}
