package shootclient

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const discoveryTimeout = 10 * time.Second

// Discoverer is a reader that can say how a kind is defined.
type Discoverer interface {
	// HasStatus reports whether the kind has a status subresource.
	HasStatus(ctx context.Context, kind schema.GroupVersionKind) (bool, error)
}

// HasStatus asks the reader if it is a Discoverer. Any other reader gives false.
func HasStatus(ctx context.Context, reader client.Reader, kind schema.GroupVersionKind) (bool, error) {
	if live, ok := reader.(Discoverer); ok {
		return live.HasStatus(ctx, kind)
	}
	return false, nil
}

// HasStatus implements Discoverer. It asks each time, because an upgrade of a CRD can add a status.
func (c *Connection) HasStatus(ctx context.Context, kind schema.GroupVersionKind) (bool, error) {
	resources, err := discover(ctx, c.rest, kind.GroupVersion())
	if err != nil {
		return false, fmt.Errorf("asking whether %s has a status: %w", kind.Kind, err)
	}
	return slices.ContainsFunc(resources.APIResources, func(r metav1.APIResource) bool {
		return r.Kind == kind.Kind && strings.HasSuffix(r.Name, "/status")
	}), nil
}

// discover returns the resources and subresources of one group version.
func discover(ctx context.Context, restClient rest.Interface, version schema.GroupVersion) (*metav1.APIResourceList, error) {
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	return discovery.NewDiscoveryClient(restClient).ServerResourcesForGroupVersionWithContext(ctx, version.String())
}
