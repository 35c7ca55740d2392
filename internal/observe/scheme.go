package observe

import (
	"reflect"
	"strings"

	druidcorev1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Scheme knows every kind that is read as a Go type, in any of the three clusters.
var Scheme = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(
		corev1.AddToScheme, appsv1.AddToScheme, coordinationv1.AddToScheme, policyv1.AddToScheme, certificatesv1.AddToScheme,
		admissionregistrationv1.AddToScheme, discoveryv1.AddToScheme,
		gardencorev1beta1.AddToScheme, extensionsv1alpha1.AddToScheme, resourcesv1alpha1.AddToScheme,
		druidcorev1alpha1.AddToScheme, machinev1alpha1.AddToScheme, v1alpha1.AddToScheme,
	)
	utilruntime.Must(builder.AddToScheme(scheme))
	return scheme
}()

// KindOf returns the kind of a Go type, which must be a pointer to one in the Scheme.
func KindOf[T runtime.Object]() schema.GroupVersionKind {
	kind, err := apiutil.GVKForObject(reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T), Scheme)
	utilruntime.Must(err)
	return kind
}

// NewList returns an empty list of a kind in the Scheme.
func NewList(kind schema.GroupVersionKind) client.ObjectList {
	list, err := Scheme.New(kind.GroupVersion().WithKind(kind.Kind + "List"))
	utilruntime.Must(err)
	return list.(client.ObjectList)
}

// ItemKind returns the kind of a list's items.
func ItemKind(list runtime.Object) (schema.GroupVersionKind, error) {
	kind, err := apiutil.GVKForObject(list, Scheme)
	kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	return kind, err
}
