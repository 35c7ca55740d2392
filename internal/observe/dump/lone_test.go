package dump

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestALeaseThatNoOtherBearsOutIsNamed(t *testing.T) {
	noon := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	for name, test := range map[string]struct {
		ages []time.Duration
		want string
	}{
		"two minutes ahead":    {[]time.Duration{2 * time.Minute, 0, 3 * time.Minute}, "n/l1"},
		"one other is close":   {[]time.Duration{0, 10 * time.Second, time.Hour}, ""},
		"two at the same time": {[]time.Duration{0, 0, time.Hour}, ""},
		"the only one":         {[]time.Duration{0}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			var leases []string
			for i, age := range test.ages {
				leases = append(leases, fmt.Sprintf("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {namespace: 'n', name: l%d}, spec: {renewTime: %q}}",
					i, noon.Add(-age).Format(metav1.RFC3339Micro)))
			}
			g := NewWithT(t)
			store, err := Parse("shoot", []byte(stream(leases...)))
			g.Expect(err).NotTo(HaveOccurred())
			lone, _ := LoneLease(t.Context(), noon, store, nil)
			g.Expect(lone).To(Equal(test.want))
		})
	}
}
