package install

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	. "github.com/onsi/gomega"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	"k8s.io/apiserver/pkg/authentication/user"
)

// In this landscape, only the operator is a ServiceAccount.
const auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: Metadata, userGroups: ["system:serviceaccounts"]}
`

// auditLog is the path of an API server's own record of what the operator asked of it.
type auditLog string

func newAuditLog(g Gomega, dir, cluster string) (log auditLog, flags []string) {
	path := filepath.Join(dir, cluster+".log")
	return auditLog(path), []string{"--audit-log-path=" + path, "--audit-policy-file=" + writeFile(g, dir, cluster+".yaml", auditPolicy)}
}

type request struct {
	User, Verb, Resource, Namespace, Name, URI string
	// Token tells replicas apart.
	Token string
	Code  int32
}

func (r request) String() string { return fmt.Sprintf("%d %s %s", r.Code, r.Verb, r.URI) }

func (r request) writes() bool { return r.Verb != "get" && r.Verb != "list" && r.Verb != "watch" }

func (l auditLog) requests(g Gomega, keep func(request) bool) []request {
	var kept []request
	for line := range strings.Lines(readFile(g, string(l))) {
		if !strings.HasSuffix(line, "\n") {
			break // It is being written.
		}
		var event auditv1.Event
		g.Expect(json.Unmarshal([]byte(line), &event)).To(Succeed())
		r := request{User: event.User.Username, Verb: event.Verb, URI: event.RequestURI, Token: strings.Join(event.User.Extra[user.CredentialIDKey], "")}
		if event.ResponseStatus != nil {
			r.Code = event.ResponseStatus.Code
		}
		if object := event.ObjectRef; object != nil {
			r.Resource, r.Namespace, r.Name = strings.TrimSuffix(object.Resource+"/"+object.Subresource, "/"), object.Namespace, object.Name
		}
		if keep(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

func every(request) bool { return true }

func (l auditLog) forbidden(g Gomega) []string {
	var lines []string
	for _, r := range l.requests(g, func(r request) bool { return r.Code == http.StatusForbidden }) {
		lines = append(lines, r.String())
	}
	return lines
}

// done returns the requests of that kind that succeeded.
func (l auditLog) done(g Gomega, verb, resource, namespace string) []request {
	return l.requests(g, func(r request) bool {
		return r.Verb == verb && r.Resource == resource && r.Namespace == namespace && r.Code < http.StatusMultipleChoices
	})
}
