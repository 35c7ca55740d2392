package evidence

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/cause"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// readEvents lists the namespace's Events once. Asking for each object's would make the server read them all each time.
func (r *reading) readEvents(ctx context.Context) error {
	if len(r.owners) == 0 {
		return nil
	}
	type similar struct{ kind, name, fieldPath, reason, firstWord string }
	kept := map[similar]*shortlist[*corev1.Event]{}
	err := each(ctx, r.Namespace, &corev1.EventList{}, func(event *corev1.Event) error {
		if !slices.Contains(cause.EventReasons, event.Reason) || !r.concerns(event) {
			return nil
		}
		event = trimEvent(event)
		// The message's first word distinguishes a liveness probe's failures from a readiness probe's.
		firstWord, _, _ := strings.Cut(event.Message, " ")
		key := similar{event.InvolvedObject.Kind, event.InvolvedObject.Name, event.InvolvedObject.FieldPath, event.Reason, firstWord}
		if kept[key] == nil {
			kept[key] = &shortlist[*corev1.Event]{length: similarEvents, order: func(a, b *corev1.Event) int {
				return cmp.Or(cause.LastSeen(b).Compare(cause.LastSeen(a)), strings.Compare(a.Name, b.Name))
			}}
		}
		return r.charge(kept[key].offer(event))
	})
	for _, list := range kept {
		r.Events = append(r.Events, list.items...)
	}
	snapshot.SortByName(r.Events)
	return err
}

func (r *reading) concerns(event *corev1.Event) bool {
	name := event.InvolvedObject.Name
	if pod := snapshot.Named(r.Pods, name); pod != nil && cause.About(event, "Pod", pod) {
		return true
	}
	if claim := snapshot.Named(r.Claims, name); claim != nil && cause.About(event, "PersistentVolumeClaim", claim) {
		return true
	}
	return slices.ContainsFunc(r.owners, func(owner snapshot.PodOwner) bool { return cause.About(event, owner.Kind, owner) })
}
