// Package shoot reads the inside of a shoot cluster once: its nodes, Leases, remediators, the objects of custom checks, and
// what shows risks. It works on any client.Reader, live or saved. Package shootcache repeats these reads for the operator.
package shoot

import (
	"context"

	nodeagentconfigv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// Reader reads the inside of one shoot.
type Reader struct {
	// Cluster is the shoot cluster.
	Cluster client.Reader
	// Seed and Namespace are where the operator's checks of the seed read. Seed must not be a cache.
	Seed      client.Reader
	Namespace string
	Clock     clock.PassiveClock
	// AllNodesHealthy lets the Reader skip the Leases in medik8s-leases, which matter only once a node needs a repair.
	AllNodesHealthy bool
	// Previous holds the last result of the input that is being read, or is nil.
	Previous *snapshot.Inside
	// Polling is true if the input will be read again.
	Polling bool
}

// ReadAll reads every wanted input once. The caller passes the answer of /healthz, which a client.Reader cannot ask.
func (r Reader) ReadAll(ctx context.Context, wants Wants, healthz snapshot.Part[snapshot.Healthz]) snapshot.Inside {
	in := snapshot.Inside{Healthz: healthz}
	for _, input := range Inputs {
		if input.Read != nil && input.Wanted(wants) {
			input.Read(ctx, r, wants, &in)
		}
	}
	return in
}

// Nodes lists the nodes.
func (r Reader) Nodes(ctx context.Context, _ Wants) snapshot.Part[[]*snapshot.Node] {
	nodes, _, err := shootclient.ListNodes(ctx, r.Cluster)
	return observe.Part(nodes, err)
}

// OSConfigs reads the checksums of the operating system configurations. It asks for the Secrets' metadata only.
func (r Reader) OSConfigs(ctx context.Context, wants Wants) snapshot.Part[map[string]string] {
	checksums := map[string]string{}
	for _, name := range wants.OSConfigSecrets {
		secret := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
		if err := r.Cluster.Get(ctx, client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: name}, secret); err == nil {
			checksums[name] = text.Clip(secret.Annotations[nodeagentconfigv1alpha1.AnnotationKeyChecksumDownloadedOperatingSystemConfig], observe.MaxTextBytes)
		} else if !observe.Absent(err) {
			return observe.Part[map[string]string](nil, err)
		}
	}
	return observe.Part(checksums, nil)
}
