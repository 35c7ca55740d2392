package snapshot

import v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"

// SelfHosted reports whether the shoot runs its control plane on its own nodes. We leave such a shoot alone: its control
// plane consists of static Pods, and repairing one of its nodes could take etcd's quorum.
func (s *Snapshot) SelfHosted() bool {
	return v1beta1helper.IsShootSelfHosted(s.Shoot.Spec.Provider.Workers)
}
