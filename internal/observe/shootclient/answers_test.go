package shootclient

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
)

func TestAnAnswerIsBoundedWhateverItsFormat(t *testing.T) {
	const own, tenants = "/api/v1/nodes", "/apis/remediation.medik8s.io/v1alpha1/nodehealthchecks"
	tooHeavy := MatchError(ContainSubstring("limit of 128 MiB"))
	for name, c := range map[string]struct {
		path, contentType string
		want              OmegaMatcher
	}{
		"the API server's protobuf": {own, runtime.ContentTypeProtobuf, Succeed()},
		"a tenant's":                {tenants, runtime.ContentTypeProtobuf, tooHeavy},
		"one whose group is api":    {"/apis/api/v1/things", runtime.ContentTypeProtobuf, tooHeavy},
		"no stated format":          {tenants, "", tooHeavy},
		"YAML":                      {tenants, "application/YAML", MatchError(ContainSubstring("not asked for"))},
		"plain JSON":                {tenants, runtime.ContentTypeJSON, Succeed()},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", c.contentType)
				_, _ = io.WriteString(w, strings.Repeat("\x12\x00", 1<<20))
			}))
			defer server.Close()
			response, err := (&http.Client{Transport: boundedAnswers{server.Client().Transport}}).Get(server.URL + c.path)
			if err == nil {
				defer func() { _ = response.Body.Close() }()
				_, err = io.Copy(io.Discard, response.Body)
			}
			NewWithT(t).Expect(err).To(c.want)
		})
	}
}
