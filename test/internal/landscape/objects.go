package landscape

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// parallelWrites keeps an API server busy without flooding it.
const parallelWrites = 8

// The methods here work on objects in the shoot's control-plane namespace.

func (s *Shoot) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.Namespace, Name: name}
}

func (s *Shoot) labelled(name, key, value string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.Namespace, Name: name, Labels: map[string]string{key: value}}
}

func (s *Shoot) get(ctx context.Context, name string, obj client.Object) error {
	return s.landscape.Seed.Client.Get(ctx, client.ObjectKey{Namespace: s.Namespace, Name: name}, obj)
}

func (s *Shoot) create(ctx context.Context, objects ...client.Object) error {
	return s.createEach(ctx, objects, func(ctx context.Context, obj client.Object) error { return s.landscape.Seed.Client.Create(ctx, obj) })
}

func (s *Shoot) createWithStatus(ctx context.Context, objects ...client.Object) error {
	return s.createEach(ctx, objects, s.landscape.Seed.CreateWithStatus)
}

func (s *Shoot) createEach(ctx context.Context, objects []client.Object, create func(context.Context, client.Object) error) error {
	return inParallel(ctx, objects, func(ctx context.Context, obj client.Object) error {
		s.options.Customize(obj)
		if err := create(ctx, obj); err != nil {
			return fmt.Errorf("creating %T %q: %w", obj, obj.GetName(), err)
		}
		return nil
	})
}

func (s *Shoot) patchStatus(ctx context.Context, name string, obj client.Object, mutate func()) error {
	if err := s.get(ctx, name, obj); err != nil {
		return err
	}
	patch := client.MergeFrom(obj.DeepCopyObject().(client.Object))
	mutate()
	return s.landscape.Seed.Client.Status().Patch(ctx, obj, patch)
}

func inParallel[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelWrites)
	for _, item := range items {
		group.Go(func() error { return do(ctx, item) })
	}
	return group.Wait()
}
