package lifecycle

import (
	"context"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/publish"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// AddWithoutSeed is Add for an operator in a self-hosted shoot that is not a seed. There is no shoot to care for, but the
// self-hosted Shoot's own flow waits until its Extension has been reconciled.
func AddWithoutSeed(ctx context.Context, mgr manager.Manager) error {
	return addActuator(ctx, mgr, acknowledger{}, controller.Options{})
}

// acknowledger lets every operation succeed without doing anything.
type acknowledger struct{}

type ours = extensionsv1alpha1.Extension

func (acknowledger) Reconcile(context.Context, logr.Logger, *ours) error   { return nil }
func (acknowledger) Delete(context.Context, logr.Logger, *ours) error      { return nil }
func (acknowledger) ForceDelete(context.Context, logr.Logger, *ours) error { return nil }
func (acknowledger) Migrate(context.Context, logr.Logger, *ours) error     { return nil }
func (acknowledger) Restore(context.Context, logr.Logger, *ours) error     { return nil }

// leaveAlone is called instead of granting access, for a self-hosted shoot. It removes a verdict that v0.1.0 has left, since no
// controller would ever update it. The ShootHealth is deleted last, so that a failed attempt is repeated.
func (g *granter) leaveAlone(ctx context.Context, s *snapshot.Snapshot) error {
	log := logf.FromContext(ctx)
	log.V(1).Info("Leaving the shoot alone, because it is self-hosted")
	if s.Health == nil || s.Extension == nil {
		return nil
	}
	if err := publish.SetReports(ctx, g.Seed, s.Extension, nil); err != nil {
		return err
	}
	if err := publish.Withdraw(ctx, g.Garden.Live, s); err != nil {
		log.Error(err, "Could not remove our conditions from the Shoot")
	}
	if err := g.revoke(ctx, s.Namespace); err != nil {
		return err
	}
	return observe.Wrap(client.IgnoreNotFound(g.Seed.Delete(ctx, s.Health.DeepCopy())), "deleting the ShootHealth")
}
