package shoot_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/expression"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/customcheck"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

func TestAMissingStatusPassesOnlyForAKindWithoutOne(t *testing.T) {
	g := NewWithT(t)
	answers := map[string]string{
		"/apis/example.com/v1":        `{"resources":[{"name":"queues","kind":"Queue"},{"name":"queues/status","kind":"Queue"},{"name":"rules","kind":"Rule"}]}`,
		"/apis/example.com/v1/queues": `{"apiVersion":"example.com/v1","kind":"QueueList","items":[{"apiVersion":"example.com/v1","kind":"Queue","metadata":{"name":"a"}}]}`,
		"/apis/example.com/v1/rules":  `{"apiVersion":"example.com/v1","kind":"RuleList","items":[{"apiVersion":"example.com/v1","kind":"Rule","metadata":{"name":"a"}}]}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, answers[r.URL.Path])
	}))
	defer server.Close()
	live, err := shootclient.Connect(&rest.Config{Host: server.URL})
	g.Expect(err).NotTo(HaveOccurred())

	expectVerdicts := func(cluster client.Reader) {
		judge := func(kind string) []v1alpha1.Finding {
			check, errs := expression.Compile(v1alpha1.Check{Resources: v1alpha1.CheckResources{APIVersion: "example.com/v1", Kind: kind}}, v1alpha1.OriginOwner, nil)
			g.Expect(errs).To(BeEmpty())
			judged, _ := shoot.Reader{Cluster: cluster, Clock: clock.RealClock{}}.Check(dump.Keeping(t.Context(), dump.KeepWhole), customcheck.All(check)[0])
			g.Expect(judged.Err).NotTo(HaveOccurred())
			return judged.Value
		}
		g.Expect(judge("Rule")).To(BeEmpty())
		g.Expect(judge("Queue")).To(ConsistOf(And(HaveField("Reason", reason.CheckError), HaveField("Message", ContainSubstring("no controller has written")))))
	}
	recorder := dump.NewRecorder(live, time.Now())
	expectVerdicts(recorder)

	// A dump gives the verdicts that the cluster gave.
	file, err := recorder.Encode()
	g.Expect(err).NotTo(HaveOccurred())
	saved, err := dump.Parse("shoot.yaml", file)
	g.Expect(err).NotTo(HaveOccurred())
	expectVerdicts(saved)
}
