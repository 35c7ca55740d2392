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
	// ShootHealthName is the name of the one ShootHealth, and of the one ShootHistory, in a control-plane namespace.
	ShootHealthName = "shoot"
	// AnnotationPauseRemediation on a Shoot, a Seed or a ShootHealth pauses remediation, as does any key that starts with it. Its
	// value says why.
	AnnotationPauseRemediation = GroupName + "/pause-remediation"
	// MutesSecretName is the Secret, in a seed's namespace in the garden, whose annotations are the mutes made there. It has no data.
	MutesSecretName = "shoot-care-mutes"
	// AnnotationMute on that Secret or a ShootHealth keeps the channels quiet, as does any key that starts with it. Its value says
	// why, and until when.
	AnnotationMute = GroupName + "/mute-notifications"
	// AnnotationMuteShoot and a Shoot's UID make a key like AnnotationMute, on that Secret and for that shoot alone.
	AnnotationMuteShoot = GroupName + "/mute-shoot-"
	// AnnotationRepair on a Node asks for one step of its policy now. Its value is the kind of step. It is used once,
	// and then removed.
	AnnotationRepair = GroupName + "/repair"
	// AnnotationRepairBy on a Node says who has set AnnotationRepair. Owners read their Nodes, so for an operator it is ByOperator,
	// and the same annotation on the ShootHealth has the node and the name, as in "gpu-1 jo@example.com".
	AnnotationRepairBy = GroupName + "/repair-by"
	// AnnotationRemediation names the NodeRemediation on whose behalf an object was created or deleted.
	AnnotationRemediation = GroupName + "/remediation"
)

// SchemeGroupVersion is the group and version of this package.
var SchemeGroupVersion = schema.GroupVersion{Group: GroupName, Version: "v1alpha1"}

// AddToScheme registers the stored kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(SchemeGroupVersion, &ShootHealth{}, &ShootHealthList{}, &NodeRemediation{}, &NodeRemediationList{}, &ShootHistory{}, &ShootHistoryList{})
	metav1.AddToGroupVersion(scheme, SchemeGroupVersion)
	return nil
}
