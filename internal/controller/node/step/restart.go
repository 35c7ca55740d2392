package step

import (
	"context"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// restartServices asks the node agent for a restart, if the node is still as it was judged. Our own annotation beside
// the agent's says that the request is ours.
func (c Clusters) restartServices(ctx context.Context, repair *v1alpha1.NodeRemediation, judged *snapshot.Node, services []string) error {
	before := &corev1.Node{}
	if err := c.Shoot.Get(ctx, client.ObjectKey{Name: judged.Name}, before); err != nil {
		return err
	}
	if !source.ProjectNode(before).Same(judged) {
		return apierrors.NewConflict(corev1.Resource("nodes"), judged.Name, errors.New("it has changed since it was judged"))
	}
	if metav1.HasAnnotation(before.ObjectMeta, snapshot.AnnotationRestartServices) {
		// Someone else has asked for a restart. Theirs stands, and is not ours to take back.
		return nil
	}
	node := before.DeepCopy()
	metav1.SetMetaDataAnnotation(&node.ObjectMeta, snapshot.AnnotationRestartServices, strings.Join(services, ","))
	metav1.SetMetaDataAnnotation(&node.ObjectMeta, v1alpha1.AnnotationRemediation, repair.Name)
	return c.Shoot.Patch(ctx, node, locked(before))
}

// withdrawRestart keeps an agent that comes back from restarting a node that no longer needs it.
func (c Clusters) withdrawRestart(ctx context.Context, name string) error {
	before := &corev1.Node{}
	if err := c.Shoot.Get(ctx, client.ObjectKey{Name: name}, before); err != nil || !metav1.HasAnnotation(before.ObjectMeta, v1alpha1.AnnotationRemediation) {
		return err
	}
	node := before.DeepCopy()
	delete(node.Annotations, snapshot.AnnotationRestartServices)
	delete(node.Annotations, v1alpha1.AnnotationRemediation)
	return c.Shoot.Patch(ctx, node, locked(before))
}
