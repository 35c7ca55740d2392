package shootclient

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// mapper finds the resource of a kind by asking for that one group version, and remembers only what it was asked for.
// The usual mappers keep each shoot's whole discovery, and wait for it without a deadline.
type mapper struct {
	// RESTMapper knows the built-in kinds, and never changes.
	meta.RESTMapper
	rest  rest.Interface
	found sync.Map
}

func newMapper(restClient rest.Interface) *mapper {
	known := meta.NewDefaultRESTMapper(nil)
	known.Add(corev1.SchemeGroupVersion.WithKind("Node"), meta.RESTScopeRoot)
	known.Add(coordinationv1.SchemeGroupVersion.WithKind("Lease"), meta.RESTScopeNamespace)
	// The client holds a lock while it looks a kind up, so a discovery that hangs would delay its other requests.
	known.Add(policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget"), meta.RESTScopeNamespace)
	known.Add(discoveryv1.SchemeGroupVersion.WithKind("EndpointSlice"), meta.RESTScopeNamespace)
	for _, kind := range []string{"ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"} {
		known.Add(admissionregistrationv1.SchemeGroupVersion.WithKind(kind), meta.RESTScopeRoot)
	}
	for _, kind := range []string{"Secret", "ConfigMap", "Event"} {
		known.Add(corev1.SchemeGroupVersion.WithKind(kind), meta.RESTScopeNamespace)
	}
	return &mapper{RESTMapper: known, rest: restClient}
}

func (m *mapper) RESTMapping(groupKind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	mapping, unknown := m.RESTMapper.RESTMapping(groupKind, versions...)
	if unknown == nil || len(versions) != 1 {
		return mapping, unknown
	}
	kind := groupKind.WithVersion(versions[0])
	if mapping, ok := m.found.Load(kind); ok {
		return mapping.(*meta.RESTMapping), nil
	}

	resources, err := discover(context.Background(), m.rest, kind.GroupVersion())
	if apierrors.IsNotFound(err) {
		return nil, unknown
	} else if err != nil {
		return nil, err
	}
	for _, resource := range resources.APIResources {
		if resource.Kind == kind.Kind && !strings.Contains(resource.Name, "/") {
			mapping = &meta.RESTMapping{GroupVersionKind: kind, Resource: kind.GroupVersion().WithResource(resource.Name), Scope: meta.RESTScopeRoot}
			if resource.Namespaced {
				mapping.Scope = meta.RESTScopeNamespace
			}
			m.found.Store(kind, mapping)
			return mapping, nil
		}
	}
	return nil, unknown
}

// Resource returns the name of the kind's resource, if the shoot has served it, and otherwise the usual plural. It
// makes no request.
func (c *Connection) Resource(kind schema.GroupVersionKind) string {
	if c != nil {
		if mapping, ok := c.RESTMapper().(*mapper).found.Load(kind); ok {
			return mapping.(*meta.RESTMapping).Resource.Resource
		}
	}
	plural, _ := meta.UnsafeGuessKindToResource(kind)
	return plural.Resource
}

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
