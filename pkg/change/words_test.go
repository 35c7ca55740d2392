package change_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
)

func TestImagesAreShortenedToWhatDiffers(t *testing.T) {
	a, b := "@sha256:"+strings.Repeat("a", 64), "@sha256:"+strings.Repeat("b", 64)
	for _, c := range [][4]string{
		{"r:5000/app:v1", "r:5000/app:v2", "v1", "v2"},
		{"r/app:v1" + a, "r/app:v2" + b, "v1", "v2"},
		{"r/app:v1" + a, "r/app:v1" + b, "v1@sha256:aaaaaaaaaaaa", "v1@sha256:bbbbbbbbbbbb"},
		{"r:5000/app" + a, "r:5000/app" + b, "sha256:aaaaaaaaaaaa", "sha256:bbbbbbbbbbbb"},
		{"r/app:v1", "mirror/app:v1", "r/app:v1", "mirror/app:v1"},
		{"r/app", "r/app:v2", "r/app", "r/app:v2"},
	} {
		from, to := change.ImageDifference(c[0], c[1])
		NewWithT(t).Expect([]string{from, to}).To(Equal(c[2:]))
	}
}

func TestBeforeSaysNoMoreThanIsKnown(t *testing.T) {
	for want, c := range map[string]struct {
		gap  time.Duration
		late bool
	}{
		"4 minutes after":          {gap: 4*time.Minute + 50*time.Second},
		"1 second after":           {gap: time.Second},
		"just after":               {},
		"around the time when":     {late: true},
		"at least 2 minutes after": {gap: 2 * time.Minute, late: true},
	} {
		upgrade := v1alpha1.Change{At: metav1.NewTime(now), FoundLate: c.late, Kind: v1alpha1.ChangeGardener, From: "v1", To: "v2"}
		NewWithT(t).Expect(change.Before(upgrade, now.Add(c.gap))).To(Equal(want + " Gardener went from v1 to v2"))
	}
}
