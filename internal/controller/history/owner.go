package history

import (
	apiequality "k8s.io/apimachinery/pkg/api/equality"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

const ownersIncidents = 20

// OwnersIncidents returns the shoot's latest incidents in the words meant for its owner, the newest first. It makes no request,
// and returns false until the recorder has read or created the history. The caller must not change the result.
func (r *Recorder) OwnersIncidents(namespace string) ([]v1alpha1.Incident, bool) {
	if incidents := r.forOwner.Of(namespace).Load(); incidents != nil {
		return *incidents, true
	}
	return nil, false
}

// keepForOwner updates OwnersIncidents from a history as the seed has stored it.
func (r *Recorder) keepForOwner(stored *v1alpha1.ShootHistory) {
	incidents := summary.IncidentsForOwner(history.Latest(stored.Status.Incidents, ownersIncidents))
	if before := r.forOwner.Of(stored.Namespace).Swap(&incidents); before == nil || !apiequality.Semantic.DeepEqual(*before, incidents) {
		r.Changes.Wake(stored.Namespace)
	}
}
