package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// staleHeartbeat is the age from which the operator's Lease counts as stale. It allows for several missed renewals.
const staleHeartbeat = 2 * time.Minute

// noteStaleOperator warns if the operator's heartbeat is old, since the verdicts may then be outdated. A ShootHealth cannot show
// this, because it is written only on a change.
func noteStaleOperator(cmd *cobra.Command, from clusterView) {
	if warning := staleOperator(cmd.Context(), from); warning != "" {
		note(cmd, "%s", warning)
	}
}

// staleOperator returns that warning, or "".
func staleOperator(ctx context.Context, from clusterView) string {
	leases := &coordinationv1.LeaseList{}
	if from.List(ctx, leases, client.MatchingFields{metav1.ObjectNameField: seed.HeartbeatLease}) != nil {
		// Skip the warning: a user who may read verdicts need not be allowed to read Leases.
		return ""
	}
	var newest time.Time
	for _, lease := range leases.Items {
		if renewed := lease.Spec.RenewTime; strings.Contains(lease.Namespace, v1alpha1.ExtensionType) && renewed != nil && renewed.After(newest) {
			newest = renewed.Time
		}
	}
	if !newest.IsZero() && from.now.Sub(newest) > staleHeartbeat {
		return fmt.Sprintf("The operator's last heartbeat was at %s, so this may be out of date. shootcare check judges a shoot without it.", timestamp(newest))
	}
	return ""
}
