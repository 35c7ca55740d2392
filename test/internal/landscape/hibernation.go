package landscape

import (
	"context"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Hibernate marks the Shoot as hibernated, scales its Deployments to zero, stops its resource manager and closes its
// proxy. Nodes and Machines stay.
func (s *Shoot) Hibernate(ctx context.Context) error {
	if err := s.setHibernated(ctx, true); err != nil {
		return err
	}
	s.mu.Lock()
	s.stopResourceManager()
	s.mu.Unlock()
	s.Proxy.Refuse()
	return s.scaleDeployments(ctx, func(*appsv1.Deployment) int32 { return 0 })
}

// Wake undoes Hibernate.
func (s *Shoot) Wake(ctx context.Context) error {
	if err := s.scaleDeployments(ctx, s.replicasOf); err != nil {
		return err
	}
	if err := s.Proxy.Pass(); err != nil {
		return err
	}
	if err := s.startResourceManager(ctx); err != nil {
		return err
	}
	return s.setHibernated(ctx, false)
}

func (s *Shoot) setHibernated(ctx context.Context, hibernated bool) error {
	if err := s.Update(ctx, func(shoot *gardencorev1beta1.Shoot) {
		shoot.Spec.Hibernation = &gardencorev1beta1.Hibernation{Enabled: new(hibernated)}
		shoot.Status.IsHibernated = hibernated
	}); err != nil {
		return err
	}
	return client.IgnoreNotFound(s.RequestOperation(ctx, v1beta1constants.GardenerOperationReconcile))
}

func (s *Shoot) scaleDeployments(ctx context.Context, replicas func(*appsv1.Deployment) int32) error {
	seed := s.landscape.Seed.Client
	deployments := &appsv1.DeploymentList{}
	if err := seed.List(ctx, deployments, client.InNamespace(s.Namespace)); err != nil {
		return err
	}
	return inParallel(ctx, deployments.Items, func(ctx context.Context, deployment appsv1.Deployment) error {
		patch := client.MergeFrom(deployment.DeepCopy())
		deployment.Spec.Replicas = new(replicas(&deployment))
		if err := seed.Patch(ctx, &deployment, patch); err != nil {
			return err
		}
		return s.SetDeploymentHealthy(ctx, deployment.Name, true)
	})
}
