package step

import (
	"context"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// restartServices sets the annotation on the Node that has gardener-node-agent restart services, in the order given.
var restartServices = kind{
	start:    Clusters.requestRestart,
	cleanUps: cleanUps{remediation.WithdrawRestart: Clusters.withdrawRestart},
	leftovers: func(in snapshot.Inside) (actions []remediation.Action) {
		for _, node := range in.Nodes.Value {
			if _, marked := node.Annotations[v1alpha1.AnnotationRemediation]; marked {
				actions = append(actions, remediation.Action{Verb: remediation.WithdrawRestart, Node: node.Name})
			}
		}
		return actions
	},
}

func (c Clusters) requestRestart(ctx context.Context, attempt Attempt) error {
	name := attempt.Repair.Spec.NodeName
	before := &corev1.Node{}
	if err := c.Shoot.Get(ctx, client.ObjectKey{Name: name}, before); err != nil {
		return observe.Wrap(err, "reading Node %q", name)
	}
	if !shootclient.SnapshotNode(before).Same(snapshot.Named(attempt.DecidedOn.Inside.Nodes.Value, name)) {
		return apierrors.NewConflict(corev1.Resource("nodes"), name, errors.New("it has changed since the decision"))
	}
	if metav1.HasAnnotation(before.ObjectMeta, snapshot.AnnotationRestartServices) {
		// Someone else has already requested a restart. It counts as ours, but we do not add our annotation, so that we never
		// withdraw it.
		return nil
	}
	node := before.DeepCopy()
	metav1.SetMetaDataAnnotation(&node.ObjectMeta, snapshot.AnnotationRestartServices, strings.Join(attempt.step().RestartServices.Services, ","))
	metav1.SetMetaDataAnnotation(&node.ObjectMeta, v1alpha1.AnnotationRemediation, attempt.Repair.Name)
	return observe.Wrap(c.Shoot.Patch(ctx, node, ifUnchanged(before)), "annotating Node %q", name)
}

// withdrawRestart removes our restart request from the Node, so that a node agent that comes back later does not restart services
// needlessly.
func (c Clusters) withdrawRestart(ctx context.Context, action remediation.Action) error {
	before := &corev1.Node{}
	if err := c.Shoot.Get(ctx, client.ObjectKey{Name: action.Node}, before); err != nil || !metav1.HasAnnotation(before.ObjectMeta, v1alpha1.AnnotationRemediation) {
		return observe.Wrap(err, "reading Node %q", action.Node)
	}
	node := before.DeepCopy()
	delete(node.Annotations, snapshot.AnnotationRestartServices)
	delete(node.Annotations, v1alpha1.AnnotationRemediation)
	return observe.Wrap(c.Shoot.Patch(ctx, node, ifUnchanged(before)), "removing the annotations of Node %q", node.Name)
}
