package health

import (
	"encoding/json"
	"reflect"
	"strings"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	// maxStatusBytes leaves room for 256 KiB of annotations in the 1.5 MiB that etcd takes by default.
	maxStatusBytes = 1 << 20
	// maxTextBytes is above the length of any text that we word ourselves.
	maxTextBytes = 2048
	minTextBytes = 32
)

// The CRD's format date-time has years of four digits.
var earliest, latest = time.Unix(0, 0).UTC(), time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)

// storable returns a copy of the status that an API server accepts, and gives back unchanged. Much of a status is quoted from
// what tenants write, and a status that is refused would leave the last one in place.
func storable(status *v1alpha1.ShootHealthStatus) v1alpha1.ShootHealthStatus {
	status = status.DeepCopy()
	// In JSON a byte may take six, as "<" does.
	for limit := maxTextBytes; 6*fit(reflect.ValueOf(status), limit) > maxStatusBytes && limit > minTextBytes; limit /= 2 {
		// A status always encodes.
		if encoded, _ := json.Marshal(status); len(encoded) <= maxStatusBytes {
			break
		}
	}
	return *status
}

// fit moves each time in the value into the range that can be stored, and makes each text valid UTF-8 of at most limit bytes. It
// returns the bytes of text, with an allowance for the names of fields.
func fit(value reflect.Value, limit int) (size int) {
	switch value.Kind() {
	case reflect.Pointer:
		return fit(value.Elem(), limit)
	case reflect.String:
		value.SetString(text.Clip(strings.ToValidUTF8(value.String(), "?"), limit))
		return value.Len() + 8
	case reflect.Slice:
		for i := range value.Len() {
			size += fit(value.Index(i), limit)
		}
	case reflect.Struct:
		at, isTime := value.Addr().Interface().(*metav1.Time)
		switch {
		case !isTime:
			for i := range value.NumField() {
				size += fit(value.Field(i), limit)
			}
		case at.Unix() < earliest.Unix():
			at.Time = earliest
		case at.Unix() > latest.Unix():
			at.Time = latest
		}
	}
	return size
}

// Stale returns what stands in for a stored status that is out of date, because no new one can be stored. Its conditions are
// Unknown, and it keeps the Shoot's identity, the risks, the pauses, the mutes and the clocks of node repair.
func Stale(stored v1alpha1.ShootHealthStatus, now time.Time) v1alpha1.ShootHealthStatus {
	stale := v1alpha1.ShootHealthStatus{
		Remediation: stored.Remediation, Pauses: stored.Pauses, Mutes: stored.Mutes, IgnoredMutes: stored.IgnoredMutes, Risks: stored.Risks,
		Shoot: stored.Shoot,
	}
	for _, condition := range stored.Conditions {
		stale.Conditions = append(stale.Conditions, v1beta1helper.UpdatedConditionWithClock(testingclock.NewFakeClock(now.Truncate(time.Second)), condition,
			gardencorev1beta1.ConditionUnknown, reason.VerdictStale, "The extension cannot store its verdict on this shoot. Its log says why."))
	}
	return stale
}
