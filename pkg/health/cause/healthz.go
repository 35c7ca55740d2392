package cause

import (
	"fmt"
	"strings"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// fromHealthz adds what our own request shows to the cause of an API server that is down, and whose logs have shown nothing.
func (e *explainer) fromHealthz(root v1alpha1.Cause) v1alpha1.Cause {
	answer := e.Inside.Healthz.Value
	with := func(reason, problem, quote string) v1alpha1.Cause {
		root.Reason = reason
		return blame(root, kubeAPIServer, problem, snapshot.Clue{Quote: quote})
	}
	switch checks := strings.Join(answer.FailedChecks, ", "); {
	case says(checks, "etcd") && !e.seed.undecided([]snapshot.Workload{kubeAPIServer}):
		// It fails this check at each start, until its client of etcd is ready.
		return with(reason.DependencyUnreachable, "It gets no answer from etcd, which looks healthy", "")
	case says(checks, "kms"):
		return with(reason.DependencyUnreachable, "It gets no answer from the KMS plugin, which decrypts its data", "")
	case checks != "" && root.Name == kubeAPIServer.Name:
		root.Message = text.Line(root.Message+" Its /healthz fails these checks: "+checks+".", maxMessageBytes)
	case e.certificateExpired():
		return with(reason.CertificateInvalid, badCertificate, answer.Failure)
	}
	return root
}

// These two go by the failure's words, ours or crypto/x509's, since a dump has nothing else.

func (e *explainer) certificateExpired() bool {
	return e.healthzDistrusts() && says(e.Inside.Healthz.Value.Failure, "expired")
}

func (e *explainer) healthzDistrusts() bool {
	return says(fmt.Sprint(e.Inside.Healthz.Value.Failure, e.Inside.Healthz.Err), "certificate")
}

// distrustedByAClient matches a Deployment whose log shows that the API server's certificate is invalid. While an authority is
// rotated, we may be the only ones that do not know it, so our own request is not enough.
func distrustedByAClient(e *explainer, f v1alpha1.Finding) bool {
	if !e.healthzDistrusts() || !apiServerClient(e, f) {
		return false
	}
	root, _ := e.fromEvidence(f)
	return root.Reason == reason.CertificateInvalid && root.Name == kubeAPIServer.Name
}
