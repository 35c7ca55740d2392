package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// heartbeat is what the operator's Lease says about a seed's verdicts. A ShootHealth cannot show that it is out of date, because
// it is written only on a change. The zero value means that all are current.
type heartbeat struct {
	// silent says why no verdict is current, and lastRenewal since when, if that is known.
	silent      string
	lastRenewal time.Time
	// root is what the silent verdicts have in common, if that is not the heartbeat.
	root string
	// staleVerdicts is the value of v1alpha1.AnnotationStaleVerdicts.
	staleVerdicts string
	// unchecked says why it is not known whether the verdicts are current.
	unchecked string
	// unanswered is set too if the seed has failed to answer, and not merely refused.
	unanswered error
}

var errNoHeartbeat = errors.New("there is no heartbeat Lease of " + v1alpha1.ExtensionType)

func readHeartbeat(ctx context.Context, from origin) heartbeat {
	lease, err := ownLease(ctx, from)
	switch {
	case errors.Is(err, errNoHeartbeat) && from.live != nil:
		return heartbeat{silent: "The operator has no heartbeat in this seed"}
	case errors.Is(err, errNoHeartbeat):
		return heartbeat{unchecked: "the operator's heartbeat Lease was not saved"}
	case apierrors.IsForbidden(err):
		return heartbeat{unchecked: "you may not list the Leases named " + seed.HeartbeatLease + " in all namespaces"}
	case err != nil:
		return heartbeat{unchecked: fmt.Sprintf("listing Leases: %v", from.live.Advise(err)), unanswered: err}
	}
	beat, renewed := heartbeat{staleVerdicts: lease.Annotations[v1alpha1.AnnotationStaleVerdicts]}, lease.Spec.RenewTime.Time
	switch age := from.now.Sub(renewed); {
	case age > observe.HeartbeatStaleAfter:
		beat.silent, beat.lastRenewal = "The operator's last heartbeat was at "+Timestamp(renewed), renewed.UTC()
	case age < -observe.HeartbeatStaleAfter && from.live != nil:
		beat.unchecked = "the operator's heartbeat lies in the future, so its clock or yours is wrong"
	}
	return beat
}

// ownLease returns the operator's heartbeat Lease, which is known by its holder or, failing that, by its namespace. It takes the
// one that was renewed last: an earlier installation may have left another.
func ownLease(ctx context.Context, from client.Reader) (*coordinationv1.Lease, error) {
	all := &coordinationv1.LeaseList{}
	if err := from.List(ctx, all, client.MatchingFields{metav1.ObjectNameField: seed.HeartbeatLease}); err != nil {
		return nil, err
	}
	leases := slices.DeleteFunc(all.Items, func(l coordinationv1.Lease) bool { return l.Spec.RenewTime == nil })
	slices.SortFunc(leases, func(a, b coordinationv1.Lease) int { return b.Spec.RenewTime.Compare(a.Spec.RenewTime.Time) })
	i := slices.IndexFunc(leases, func(l coordinationv1.Lease) bool {
		return ptr.Deref(l.Spec.HolderIdentity, "") == v1alpha1.ExtensionType
	})
	if i < 0 {
		i = slices.IndexFunc(leases, func(l coordinationv1.Lease) bool { return strings.Contains(l.Namespace, v1alpha1.ExtensionType) })
	}
	if i < 0 {
		return nil, errNoHeartbeat
	}
	return &leases[i], nil
}

// warning is what the user is told once for the seed, or empty.
func (h heartbeat) warning() string {
	switch {
	case h.silent != "":
		return h.silent + ", so every verdict may be out of date. shootcare check judges a shoot without it."
	case h.unchecked != "":
		return NotChecked(h.unchecked)
	}
	return ""
}

// NotChecked is the sentence for a verdict of which it is not known whether it is current.
func NotChecked(why string) string {
	return "This may be out of date. Whether the operator runs could not be checked: " + why + "."
}

// note adds the warning. Saved objects often lack the Lease, so for them only the answer itself says that.
func (h heartbeat) note(from origin, notes *Notes) {
	if h.silent != "" || h.unchecked != "" && from.live != nil {
		notes.Addf("%s", h.warning())
	}
}

// NoteStaleOperator adds a note if the seed's verdicts are out of date, or may be.
func (c *Cluster) NoteStaleOperator(ctx context.Context, notes *Notes) {
	readHeartbeat(ctx, c.present()).note(c.present(), notes)
}

// qualify returns the ShootHealth as it may be shown, which is Unknown if it is stale. contextName is empty for saved objects.
// One that was saved from a Listing keeps its seed.
func (h heartbeat) qualify(health v1alpha1.ShootHealth, contextName string) *Shoot {
	seedName := cmp.Or(contextName, health.Annotations[annotationSeed])
	stale := v1alpha1.Cause{Reason: reason.VerdictStale}
	switch {
	case h.silent != "":
		stale.Root, stale.Message = cmp.Or(h.root, "heartbeat"), h.silent+", so this verdict may be out of date."
		if !h.lastRenewal.IsZero() {
			stale.Since = new(metav1.NewTime(h.lastRenewal))
		}
	case slices.Contains(strings.Split(h.staleVerdicts, ","), health.Namespace):
		stale.Message = "The operator runs, but cannot evaluate this shoot or store the result, " +
			"so this verdict is out of date. Its log says why."
	default:
		return NewShoot(health, seedName, h.unchecked)
	}
	stale.Next = text.Command("shootcare", "check", health.Namespace)
	health.Status = summary.Stale(health.Status, stale)
	shoot := NewShoot(health, seedName, "")
	shoot.holdsUntil = h.lastRenewal
	return shoot
}
