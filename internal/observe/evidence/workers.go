package evidence

import (
	"context"
	"slices"
	"strings"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/cause"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	// similarNodeEvents leaves room for each of the messages that gardener-node-agent sends under one reason.
	similarNodeEvents = 6
	// keptRequests is how many of the oldest CertificateSigningRequests are kept.
	keptRequests = 5
)

func (r *reading) suspects(kind string) bool {
	return slices.ContainsFunc(r.Of, func(w snapshot.Workload) bool { return w.Kind == kind })
}

func readNodeEvents(ctx context.Context, r *reading) ([]*corev1.Event, error) {
	if !r.suspects(snapshot.SuspectNode) {
		return nil, nil
	}
	return list(ctx, r, &selection[*corev1.Event]{
		// An Event about an object without a namespace is in "default".
		scope: []client.ListOption{client.InNamespace(metav1.NamespaceDefault), client.MatchingFields{"involvedObject.kind": "Node"}},
		wanted: func(event *corev1.Event) bool {
			return slices.Contains(r.Of, snapshot.Workload{Kind: snapshot.SuspectNode, Name: event.InvolvedObject.Name}) && cause.ExplainsNode(event)
		},
		group: func(event *corev1.Event) string { return event.InvolvedObject.Name + " " + event.Reason },
		most:  similarNodeEvents,
		order: func(a, b *corev1.Event) int { return cause.LastSeen(b).Compare(cause.LastSeen(a)) },
	}, trimEvent)
}

// saveNodeEvents leaves the error out. A dump has that of the request itself, and would blame any other on its last list of
// Events, which may be that of kube-system.
func saveNodeEvents(part objects[*corev1.Event], to Sink) {
	saveObjects(cause.RedactEvent)(objects[*corev1.Event]{Value: part.Value}, to)
}

var wholeCluster = []client.ListOption{client.InNamespace(metav1.NamespaceAll)}

func selectBudgets(_ context.Context, r *reading) *selection[*policyv1.PodDisruptionBudget] {
	if !r.suspects(snapshot.SuspectDrain) {
		return nil
	}
	return &selection[*policyv1.PodDisruptionBudget]{scope: wholeCluster, wanted: cause.BlocksEviction}
}

type certificateRequest = certificatesv1.CertificateSigningRequest

func selectCertificateRequests(_ context.Context, r *reading) *selection[*certificateRequest] {
	if !r.suspects(snapshot.SuspectJoin) {
		return nil
	}
	return &selection[*certificateRequest]{
		scope: wholeCluster, wanted: cause.IsFromNewNode, group: func(*certificateRequest) string { return "" }, most: keptRequests,
		order: func(a, b *certificateRequest) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) },
	}
}

func trimCertificateRequest(request *certificateRequest) *certificateRequest {
	trimmed := &certificateRequest{ObjectMeta: trimMeta(&request.ObjectMeta)}
	// The rest of a bootstrap user's name is half of its token.
	trimmed.Spec.SignerName = request.Spec.SignerName
	if strings.HasPrefix(request.Spec.Username, cause.BootstrapUser) {
		trimmed.Spec.Username = cause.BootstrapUser
	}
	for _, c := range request.Status.Conditions {
		c.Message = text.Clip(c.Message, maxMessageBytes)
		trimmed.Status.Conditions = append(trimmed.Status.Conditions, c)
	}
	return trimmed
}
