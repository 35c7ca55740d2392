package source

import (
	"context"

	nodeagentconfigv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/text"
)

// Shoot reads the inside of one shoot.
type Shoot struct {
	Reader client.Reader
	// Seed and Namespace are where the operator's checks of the seed read. Seed must not be a cache.
	Seed      client.Reader
	Namespace string
	Clock     clock.PassiveClock
}

// ReadAll reads everything once. The caller has asked /healthz, because not every Reader has one.
func (s Shoot) ReadAll(ctx context.Context, wants Wants, healthz snapshot.Part[snapshot.Healthz]) snapshot.Inside {
	in := snapshot.Inside{
		Healthz: healthz, Leases: s.Leases(ctx, wants), OSConfigs: s.OSConfigs(ctx, wants),
		Rivals: s.Rivals(ctx, wants), Medik8s: s.Medik8s(ctx, wants), Checks: s.Checks(ctx, wants),
	}
	if wants.Nodes {
		nodes, _, err := ReadNodes(ctx, s.Reader)
		in.Nodes = part(nodes, err)
	}
	return in
}

// OSConfigs reads the checksums of the operating system configurations. It asks for the Secrets' metadata only.
func (s Shoot) OSConfigs(ctx context.Context, wants Wants) snapshot.Part[map[string]string] {
	checksums := map[string]string{}
	for _, name := range wants.OSConfigSecrets {
		secret := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
		if err := s.Reader.Get(ctx, client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: name}, secret); err == nil {
			checksums[name] = text.Clip(secret.Annotations[nodeagentconfigv1alpha1.AnnotationKeyChecksumDownloadedOperatingSystemConfig], maxTextBytes)
		} else if !Absent(err) {
			return part[map[string]string](nil, err)
		}
	}
	return part(checksums, nil)
}
