package dump

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	nodeagentconfigv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

var (
	// opaque are the fields that hold whatever someone has put there, wherever they stand.
	opaque = sets.New("data", "binaryData", "stringData", "command", "args", "httpHeaders", "values", "substitute", "userData", "content",
		"extraArgs", "valuesObject", "valuesContent", "valuesInline", "parameters",
		"providerConfig", "providerStatus", "providerSpec", "infrastructureConfig", "controlPlaneConfig", "managedFields")
	credential = regexp.MustCompile(`(?i)passw|passphrase|token|secret|credential|(private|access|api)[-_]?key|kubeconfig|authorization`)
	// assignment matches text that sets a credential, as a flag, a variable or a line of a file does.
	assignment = regexp.MustCompile(`(` + credential.String() + `)[\w.-]*"?\s*(=|:[\s"])`)
	// environment matches the name of a list of environment variables.
	environment = regexp.MustCompile(`(^env|Env)(s|Vars)?$`)
	// reference matches the name of a field that only says where a credential is.
	reference = regexp.MustCompile(`(Name|Ref|Refs)$`)
	// login matches a URL with a user and a password.
	login = regexp.MustCompile(`://[^/@\s:]*:[^/@\s]+@`)
)

// redacted returns what may be saved of an object. Kinds that we know keep only the fields that are read. What a custom
// check reads cannot be known, so its objects lose only the fields that may hold a secret.
func redacted(read client.Object, checked bool) (map[string]any, error) {
	object := read.DeepCopyObject().(client.Object)
	kind := object.GetObjectKind().GroupVersionKind()
	switch o := object.(type) {
	case *unstructured.Unstructured:
		if !checked {
			emptySpec(o)
		}
	case *metav1.PartialObjectMetadata:
		o.ObjectMeta = metav1.ObjectMeta{Namespace: o.Namespace, Name: o.Name,
			Annotations: only(o.Annotations, nodeagentconfigv1alpha1.AnnotationKeyChecksumDownloadedOperatingSystemConfig)}
	case *corev1.Node:
		object = source.TrimNode(o)
	case *extensionsv1alpha1.Cluster:
		if err := trimCluster(o); err != nil {
			return nil, err
		}
	case *gardencorev1beta1.Shoot:
		trimShoot(o)
		source.Project(o)
	default:
		source.Project(o)
	}
	object.GetObjectKind().SetGroupVersionKind(kind)
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err == nil && kind.Group != v1alpha1.GroupName {
		scrub(fields)
	}
	return fields, err
}

// emptySpec leaves of a remediator's template or request only whether it is well formed. A fencing agent's parameters
// include its password.
func emptySpec(object *unstructured.Unstructured) {
	template, _, _ := unstructured.NestedMap(object.Object, "spec", "template", "spec")
	delete(object.Object, "spec")
	if template != nil {
		object.Object["spec"] = map[string]any{"template": map[string]any{"spec": map[string]any{}}}
	}
}

func trimCluster(cluster *extensionsv1alpha1.Cluster) (err error) {
	source.Project(cluster)
	cluster.Annotations = nil
	shoot, decoded := cluster.Spec.Shoot.Object.(*gardencorev1beta1.Shoot)
	if cluster.Spec.Shoot = (runtime.RawExtension{}); decoded {
		trimShoot(shoot)
		cluster.Spec.Shoot.Raw, err = json.Marshal(shoot)
	}
	return err
}

func trimShoot(shoot *gardencorev1beta1.Shoot) {
	shoot.ManagedFields, shoot.Finalizers = nil, nil
	shoot.Annotations = only(shoot.Annotations, v1alpha1.AnnotationPauseRemediation, v1beta1constants.ShootIgnore)
	spec, status := shoot.Spec, shoot.Status
	shoot.Spec = gardencorev1beta1.ShootSpec{
		Purpose: spec.Purpose, SeedName: spec.SeedName, Hibernation: spec.Hibernation,
		CredentialsBindingName: spec.CredentialsBindingName, SecretBindingName: spec.SecretBindingName, //nolint:staticcheck // Older Shoots still use it.
		Kubernetes: gardencorev1beta1.Kubernetes{Version: spec.Kubernetes.Version, VerticalPodAutoscaler: spec.Kubernetes.VerticalPodAutoscaler},
		Provider:   gardencorev1beta1.Provider{Type: spec.Provider.Type, Workers: spec.Provider.Workers},
	}
	for i := range shoot.Spec.Provider.Workers {
		pool := &shoot.Spec.Provider.Workers[i]
		pool.Annotations, pool.CABundle, pool.Sysctls = nil, nil, nil
	}
	for _, extension := range spec.Extensions {
		if extension.Type == v1alpha1.ExtensionType {
			shoot.Spec.Extensions = append(shoot.Spec.Extensions, extension)
		}
	}
	shoot.Status = gardencorev1beta1.ShootStatus{
		IsHibernated: status.IsHibernated, LastOperation: status.LastOperation, LastErrors: status.LastErrors,
		ObservedGeneration: status.ObservedGeneration, SeedName: status.SeedName, TechnicalID: status.TechnicalID, UID: status.UID,
	}
}

func only(all map[string]string, keys ...string) map[string]string {
	maps.DeleteFunc(all, func(key, _ string) bool { return !slices.Contains(keys, key) })
	return all
}

// scrub removes, at any depth, what may be a secret.
func scrub(value any) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			scrub(item)
		}
	case map[string]any:
		if status, ok := v["status"].(map[string]any); ok && isMap(status["state"]) {
			// An extension's state may be Terraform's.
			delete(status, "state")
		}
		if name, _ := v["name"].(string); credential.MatchString(name) {
			delete(v, "value")
		}
		for key, field := range v {
			switch {
			case key == "labels", key == v1alpha1.AnnotationPauseRemediation, key == "providerConfig" && v["type"] == v1alpha1.ExtensionType:
				// Selectors need labels, and a pause and the CareConfig hold no credentials.
			case sensitive(key, field):
				delete(v, key)
			case environment.MatchString(key):
				v[key] = withoutValues(field)
			case key == "annotations":
				dropCopies(field)
				scrub(field)
			default:
				scrub(field)
			}
		}
	}
}

func sensitive(key string, value any) bool {
	switch _, isSwitch := value.(bool); {
	case opaque.Has(key), credential.MatchString(key) && !reference.MatchString(key) && !isSwitch:
		return true
	case key == "message", key == "description":
		// A message is what a finding quotes.
		return false
	}
	return looksSecret(value)
}

// looksSecret reports whether a text, or one in a list, is shaped like a credential.
func looksSecret(value any) bool {
	switch v := value.(type) {
	case string:
		return login.MatchString(v) || assignment.MatchString(v) || strings.Contains(v, "PRIVATE KEY-----")
	case []any:
		return slices.ContainsFunc(v, looksSecret)
	}
	return false
}

func isMap(value any) bool {
	_, ok := value.(map[string]any)
	return ok
}

// withoutValues keeps the names of environment variables.
func withoutValues(env any) []any {
	variables, _ := env.([]any)
	names := []any{}
	for _, variable := range variables {
		if fields, ok := variable.(map[string]any); ok {
			names = append(names, map[string]any{"name": fields["name"]})
		}
	}
	return names
}

// dropCopies removes the annotations in which kubectl and others keep a copy of the whole object.
func dropCopies(annotations any) {
	fields, _ := annotations.(map[string]any)
	maps.DeleteFunc(fields, func(key string, value any) bool {
		text, _ := value.(string)
		return key != v1alpha1.AnnotationPauseRemediation && (strings.Contains(key, "applied") && !strings.HasPrefix(key, "checksum/") || strings.ContainsAny(text, "{\n"))
	})
}
