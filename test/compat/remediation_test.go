package compat_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

func TestOutagesRequestsAndStaleTaintsAreReadWhole(t *testing.T) {
	g := NewWithT(t)
	document := sample(g, "shoothealth-outage.yaml")
	g.Expect(into[v1alpha1.ShootHealth](document)).To(holdAllOf(g, string(document)))
}
