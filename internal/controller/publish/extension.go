package publish

import (
	"context"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// toExtension keeps the reports on our Extension, from which gardenlet takes them.
type toExtension struct{ publisher }

func (r *toExtension) Forget(string) {}

func (r *toExtension) Reconcile(ctx context.Context, namespace string) (time.Duration, error) {
	s, recheck, err := r.collect(ctx, namespace, seed.ForIdentity)
	if err != nil || s.Extension == nil || len(s.Previous().Conditions) == 0 {
		return 0, err
	}
	var wanted conditions
	if r.config.Conditions.Target == v1alpha1.TargetExtension {
		wanted = reports(s)
	}
	return recheck, SetReports(ctx, r.seed, s.Extension, wanted)
}

// SetReports replaces our reports on the Extension. With none wanted, it removes them.
func SetReports(ctx context.Context, seedClient client.Client, before *extensionsv1alpha1.Extension, wanted conditions) error {
	current := conditions(before.Status.Conditions)
	if current.only(isReported).equal(wanted) {
		return nil
	}
	logf.FromContext(ctx).V(1).Info("Changing the reports on the Extension", "reports", wanted)
	extension, patch := *before, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
	extension.Status.Conditions = current.with(wanted, isReported)
	// The client decodes the server's answer into its argument, which must therefore share nothing with the caches.
	return observe.Wrap(seedClient.Status().Patch(ctx, extension.DeepCopy(), patch), "writing the reports on the Extension")
}

// reports returns the conditions that belong on the Extension: only failures, because gardenlet skips its own checks for a report
// that is not True, and for any report once our heartbeat is stale. gardenlet reads no reports while a shoot is hibernated.
// A pardoned failure is reported as False, and gardenlet pardons it in turn. Without the report it might find nothing wrong.
func reports(s *snapshot.Snapshot) conditions {
	if s.Hibernated() {
		return nil
	}
	var failed conditions
	for _, c := range conditions(s.Health.Status.Unpardoned()).only(isReported) {
		if c.Status != gardencorev1beta1.ConditionFalse || leftToGardenlet(s, c.Type) {
			continue
		}
		// gardenlet replaces the reason with its own, so keep ours in the message, unless that already begins with a root cause
		// in brackets.
		if !strings.HasPrefix(c.Message, "[") {
			c.Message = c.Reason + ": " + c.Message
		}
		failed = append(failed, c)
	}
	return failed
}
