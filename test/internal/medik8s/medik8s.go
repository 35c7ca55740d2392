// Package medik8s is the remediator's side of the medik8s protocol, with each move left to the test. It spells the
// protocol out itself and imports nothing of the operator, so that the two cannot agree on a mistake.
package medik8s

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gardener/gardener/pkg/client/kubernetes"
	coordinationv1 "k8s.io/api/coordination/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

// The protocol's names.
const (
	AnnotationNodeName     = "remediation.medik8s.io/node-name"
	AnnotationTemplateName = "remediation.medik8s.io/template-name"
	AnnotationTimedOut     = "remediation.medik8s.io/nhc-timed-out"

	Succeeded                     = "Succeeded"
	PermanentNodeDeletionExpected = "PermanentNodeDeletionExpected"
)

// This remediator's names.
const (
	Group     = "reboot.medik8s.example"
	Resource  = "reboots"
	Namespace = "remediators"
	// Template is the template as a policy's step names it, in YAML.
	Template = "{apiVersion: " + Group + "/" + version + ", kind: " + kind + "Template, namespace: " + Namespace + ", name: " + TemplateName + "}"
	// TemplateName is the name of the one template, and Strategy is what its spec says.
	TemplateName = "gently"
	Strategy     = "PowerCycle"

	version = "v1alpha1"
	kind    = "Reboot"
)

// Request is the object that asks for one node's reboot.
type Request struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Strategy string `json:"strategy,omitempty"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions,omitempty"`
	} `json:"status"`
}

// Remediator acts in one shoot, as an administrator.
type Remediator struct{ Shoot *cluster.Cluster }

// Install does all that the owner must do but create a template: it is InstallKinds and GrantLeases.
func (r Remediator) Install(ctx context.Context) error {
	return errors.Join(r.GrantLeases(ctx), r.InstallKinds(ctx))
}

// GrantLeases applies the example that lets the operator hold a node's Lease.
func (r Remediator) GrantLeases(ctx context.Context) error {
	root, err := repo.Root()
	if err != nil {
		return err
	}
	manifest, err := os.ReadFile(filepath.Join(root, "example", "medik8s-lease-role.yaml"))
	if err != nil {
		return err
	}
	return kubernetes.NewApplier(r.Shoot.Client, r.Shoot.Client.RESTMapper()).ApplyManifest(ctx, kubernetes.NewManifestReader(manifest), nil)
}

// InstallKinds creates the namespace and both kinds, and waits until they are served.
func (r Remediator) InstallKinds(ctx context.Context) error {
	if err := r.Shoot.EnsureNamespace(ctx, Namespace); err != nil {
		return err
	}
	for _, kind := range []string{kind, kind + "Template"} {
		plural := strings.ToLower(kind) + "s"
		if err := r.Shoot.Client.Create(ctx, &apiextensionsv1.CustomResourceDefinition{
			ObjectMeta: metav1.ObjectMeta{Name: plural + "." + Group},
			Spec: apiextensionsv1.CustomResourceDefinitionSpec{
				Group: Group, Scope: apiextensionsv1.NamespaceScoped, Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: plural},
				Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
					Name: version, Served: true, Storage: true,
					Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}},
				}},
			},
		}); err != nil {
			return err
		}
		var last error
		if err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
			last = client.IgnoreNotFound(r.Shoot.Client.Get(ctx, client.ObjectKey{Namespace: Namespace, Name: "any"}, object(kind, "")))
			return last == nil, nil
		}); err != nil {
			return fmt.Errorf("waiting for the kind %s: %w: %w", kind, err, last)
		}
	}
	return nil
}

// CreateTemplate creates the one template.
func (r Remediator) CreateTemplate(ctx context.Context) error {
	template := object(kind+"Template", TemplateName)
	if err := unstructured.SetNestedField(template.Object, Strategy, "spec", "template", "spec", "strategy"); err != nil {
		return err
	}
	return r.Shoot.Client.Create(ctx, template)
}

// Ask creates a request, as someone other than the operator would. Unless an annotation names the node, its name does.
func (r Remediator) Ask(ctx context.Context, name string, annotations map[string]string) error {
	request := object(kind, name)
	request.SetAnnotations(annotations)
	return r.Shoot.Client.Create(ctx, request)
}

// Request reads the node's request.
func (r Remediator) Request(ctx context.Context, node string) (*Request, error) {
	raw, request := object(kind, node), &Request{}
	if err := r.Shoot.Client.Get(ctx, client.ObjectKeyFromObject(raw), raw); err != nil {
		return nil, err
	}
	return request, runtime.DefaultUnstructuredConverter.FromUnstructured(raw.Object, request)
}

// Accept puts the remediator's finalizer on the request.
func (r Remediator) Accept(ctx context.Context, node string) error {
	return r.update(ctx, node, func(request *Request) { request.Finalizers = []string{Group + "/finalizer"} })
}

// Release takes the finalizer off, as a remediator does when it has cleaned up.
func (r Remediator) Release(ctx context.Context, node string) error {
	return r.update(ctx, node, func(request *Request) { request.Finalizers = nil })
}

// Report sets one of the request's conditions.
func (r Remediator) Report(ctx context.Context, node, condition string, status metav1.ConditionStatus, message string) error {
	return r.update(ctx, node, func(request *Request) {
		meta.SetStatusCondition(&request.Status.Conditions, metav1.Condition{Type: condition, Status: status, Reason: "Reported", Message: message})
	})
}

func (r Remediator) update(ctx context.Context, node string, mutate func(*Request)) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		request, err := r.Request(ctx, node)
		if err != nil {
			return err
		}
		mutate(request)
		raw, err := runtime.DefaultUnstructuredConverter.ToUnstructured(request)
		if err != nil {
			return err
		}
		return r.Shoot.Client.Update(ctx, &unstructured.Unstructured{Object: raw})
	})
}

// Lease reads the Lease by which a node is claimed.
func (r Remediator) Lease(ctx context.Context, node string) (*coordinationv1.Lease, error) {
	lease := leaseOf(node)
	if err := r.Shoot.Client.Get(ctx, client.ObjectKeyFromObject(lease), lease); err != nil {
		return nil, err
	}
	return lease, nil
}

// Claim takes the node's Lease until that time, which may have passed.
func (r Remediator) Claim(ctx context.Context, node, holder string, until time.Time) error {
	lease := leaseOf(node)
	if err := r.Shoot.EnsureNamespace(ctx, lease.Namespace); err != nil {
		return err
	}
	lease.Spec = coordinationv1.LeaseSpec{HolderIdentity: &holder, LeaseDurationSeconds: new(int32(3600)), RenewTime: &metav1.MicroTime{Time: until.Add(-time.Hour)}}
	return r.Shoot.Client.Create(ctx, lease)
}

func leaseOf(node string) *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: "medik8s-leases", Name: "node-" + node}}
}

func object(kind, name string) *unstructured.Unstructured {
	o := &unstructured.Unstructured{}
	o.SetGroupVersionKind(schema.GroupVersionKind{Group: Group, Version: version, Kind: kind})
	o.SetNamespace(Namespace)
	o.SetName(name)
	return o
}
