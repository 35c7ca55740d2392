package cause

import (
	"fmt"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// tunnelClient matches the ManagedResource of vpn-shoot, if it is applied. gardenlet stops at it before it tests the tunnel.
func tunnelClient(e *explainer, f v1alpha1.Finding) bool {
	return shootResource(e, f) && f.Name == "shoot-core-vpn-shoot" && f.Reason != "ApplyFailed" && !shootResourceNotJudged(e, f)
}

// tunnelServerDown returns a finding that no check makes, for one about the tunnel: with high availability vpn-seed-server is a
// StatefulSet, which counts against no condition.
func (e *explainer) tunnelServerDown(f v1alpha1.Finding) (v1alpha1.Finding, bool) {
	server := snapshot.Workload{Kind: kindStatefulSet, Name: v1beta1constants.DeploymentNameVPNSeedServer}
	if wanted, ready := e.Replicas(server); ready >= wanted || !anyOf(tunnel, tunnelClient)(e, f) {
		return v1alpha1.Finding{}, false
	}
	return v1alpha1.Finding{
		Condition: f.Condition, Status: gardencorev1beta1.ConditionFalse, Reason: reason.StatefulSetUnhealthy, Kind: server.Kind, Name: server.Name,
		Message: fmt.Sprintf("%s %q, the tunnel's server, lacks a ready replica.", server.Kind, server.Name),
	}, true
}

func (e *explainer) fromTunnelServer(f v1alpha1.Finding) (v1alpha1.Cause, bool) {
	server, down := e.tunnelServerDown(f)
	if !down {
		return v1alpha1.Cause{}, false
	}
	// Pass the finding's previous cause on, so that it lasts while the server's evidence is read.
	if before, found := e.previousCause(f); found && before.Name == server.Name && e.seed.awaits(snapshot.Workload{Kind: server.Kind, Name: server.Name}) {
		return before, true
	}
	return e.rootOf(server), true
}
