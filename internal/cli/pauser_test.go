package cli

import (
	"net/http"
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

func TestAUserWithoutANameOwnsNoRequest(t *testing.T) {
	g, nameless, unsigned := NewWithT(t), pauser{key: "k"}, v1alpha1.Pause{Reason: "a"}
	g.Expect(nameless.owns(unsigned)).To(BeFalse())
	g.Expect(nameless.maskedName()).To(BeEmpty())
	g.Expect(pauser{name: "alice"}.owns(unsigned)).To(BeFalse())
	g.Expect(errNotYours(nameless, []v1alpha1.Pause{unsigned})).To(MatchError(MatchRegexp(`name could not be learned.*"a" \(no user recorded\); add --all`)))
}

func TestAMaskedRequestIsRecognisedOnlyWithItsKey(t *testing.T) {
	g, bob := NewWithT(t), pauser{name: "bob", key: "k"}
	masked := v1alpha1.Pause{Reason: bob.maskedReason("a"), By: bob.maskedName()}
	g.Expect(bob.owns(masked)).To(BeTrue())
	g.Expect(bob.hasReason(masked, "a")).To(BeTrue())
	g.Expect(bob.hasReason(masked, "b")).To(BeFalse())
	g.Expect(pauser{name: "carol", key: "k"}.owns(masked)).To(BeFalse())
	guessing := pauser{name: "bob", key: "another"}
	g.Expect(guessing.owns(masked)).To(BeFalse())
	g.Expect(guessing.hasReason(masked, "a")).To(BeFalse())
}

func TestAClusterThatAnswersNoReviewConfirmsNothing(t *testing.T) {
	g := NewWithT(t)
	c, err := query.Source{}.Connect(query.Kubeconfig{Path: kubeconfigFor(t, map[string]http.HandlerFunc{"garden": http.NotFound})})
	g.Expect(err).NotTo(HaveOccurred())
	host, err := os.Hostname()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(whoAmI(t.Context(), c)).To(And(HavePrefix("local user "), HaveSuffix("@"+host)))
	g.Expect(isTenant(t.Context(), c)).To(BeFalse())
}
