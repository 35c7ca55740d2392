package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	// GroupName is the API group.
	GroupName = "care.extensions.gardener.cloud"
	// ExtensionType is what a Shoot names in spec.extensions to enable the extension.
	ExtensionType = "shoot-care"
	// ShootHealthName is the name of the one ShootHealth in a control-plane namespace.
	ShootHealthName = "shoot"
	// AnnotationPauseRemediation on a Shoot or a Seed pauses remediation. Its value says why.
	AnnotationPauseRemediation = GroupName + "/pause-remediation"
	// AnnotationRemediation names the NodeRemediation on whose behalf an object was created or deleted.
	AnnotationRemediation = GroupName + "/remediation"
)

// SchemeGroupVersion is the group and version of this package.
var SchemeGroupVersion = schema.GroupVersion{Group: GroupName, Version: "v1alpha1"}

// AddToScheme registers the stored kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(SchemeGroupVersion, &ShootHealth{}, &ShootHealthList{}, &NodeRemediation{}, &NodeRemediationList{})
	metav1.AddToGroupVersion(scheme, SchemeGroupVersion)
	return nil
}
