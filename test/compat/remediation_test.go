package compat_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

func TestOutagesRequestsAndStaleTaintsAreReadWhole(t *testing.T) {
	g := NewWithT(t)
	document := sample(g, "shoothealth-outage.yaml")
	g.Expect(into[v1alpha1.ShootHealth](document)).To(holdAllOf(g, string(document)))
}

func TestWarningsAreReadWholeAndKeepTheirAudience(t *testing.T) {
	g := NewWithT(t)
	document := sample(g, "shoothealth-warnings.yaml")
	read, err := into[v1alpha1.ShootHealth](document)
	g.Expect(read, err).To(holdAllOf(g, string(document)))
	g.Expect(summary.ForOwner(read.(*v1alpha1.ShootHealth).Status).Remediation.Warnings).To(ConsistOf(HavePrefix(`Policy "gpu"`)))
}
