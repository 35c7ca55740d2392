package landscape

import (
	"context"

	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/workloads"
)

// StartWorkloads gives every control plane real Pods. From then on the status of its Deployments and Etcds follows from
// those, and a shoot refuses connections while its kube-apiserver has no Pod that is ready.
func (l *Landscape) StartWorkloads(ctx context.Context) (*workloads.Seed, error) {
	return workloads.Start(ctx, l.life, l.Seed, func(namespace string, up bool) {
		for _, value := range l.shoots.Range {
			if shoot := value.(*Shoot); shoot.Namespace == namespace && !up {
				shoot.Proxy.Refuse()
			} else if shoot.Namespace == namespace {
				if err := shoot.Proxy.Pass(); err != nil {
					logf.Log.Error(err, "The shoot's API server did not come back", "namespace", namespace)
				}
			}
		}
	})
}

// SetCloudError has the cloud of a full shoot refuse new machines with that error, or accept them again if it is nil.
func (s *Shoot) SetCloudError(err error) { s.cloudError.Store(&err) }
