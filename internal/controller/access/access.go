// Package access works out our rights in a shoot, which are no wider than its configuration needs. It does no I/O.
package access

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/evidence"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const roleName = "extensions.gardener.cloud:" + v1alpha1.ExtensionType

// Stamp returns the value of seed.AnnotationAccess: a digest of what we want to access in the shoot, and one of the manifests
// that grant it.
func Stamp(wants shoot.Wants, manifests []byte) string {
	return digest([]byte(wants.Key())) + "." + digest(manifests)
}

// Granted reports whether gardener-resource-manager has applied the rights that the given shoot.Wants need.
func Granted(s *snapshot.Snapshot, wants shoot.Wants) bool {
	resource := snapshot.Named(s.ManagedResources.Value, snapshot.AccessResourceName)
	if resource == nil || resource.Generation != resource.Status.ObservedGeneration {
		return false
	}
	applied := v1beta1helper.GetCondition(resource.Status.Conditions, resourcesv1alpha1.ResourcesApplied)
	return applied != nil && applied.Status == gardencorev1beta1.ConditionTrue &&
		strings.HasPrefix(resource.Annotations[seed.AnnotationAccess], digest([]byte(wants.Key())))
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// Objects returns what our ManagedResource puts in the shoot. resourceOf returns the plural name of a kind.
//
// Every namespaced object lies in kube-system. gardener-resource-manager can apply objects only in the three namespaces
// that it caches, and one object elsewhere fails the whole ManagedResource, and with it the Shoot's
// SystemComponentsHealthy. Rights for custom checks and templates therefore hold in all namespaces.
func Objects(wants shoot.Wants, resourceOf shoot.ResourceOf) []client.Object {
	// The ManagedResource only creates the ServiceAccount and the ConfigMap, and never updates them. They are listed here so that
	// they are deleted with the rest, even from a shoot that is hibernated when the extension is switched off.
	createOnly := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: name, Annotations: map[string]string{resourcesv1alpha1.Ignore: "true"}}
	}
	objects := []client.Object{&corev1.ServiceAccount{ObjectMeta: createOnly(v1alpha1.ExtensionType), AutomountServiceAccountToken: new(false)}}
	objects = append(objects, grant("", clusterRules(wants, resourceOf)...)...)

	system := append(shoot.ReadRules(wants, metav1.NamespaceSystem, resourceOf), evidence.ShootRules(wants, false)...)
	if wants.Announce {
		objects = append(objects, &corev1.ConfigMap{ObjectMeta: createOnly(report.Name)})
		system = append(system, rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"configmaps"}, ResourceNames: []string{report.Name}, Verbs: []string{"get", "patch"}})
	}
	if wants.Announce && wants.Nodes {
		system = append(system, observe.Rule("", "events", "create"))
	}
	return append(objects, grant(metav1.NamespaceSystem, system...)...)
}

// clusterRules are the rules for reading the shoot, and those that the configured steps need.
func clusterRules(wants shoot.Wants, resourceOf shoot.ResourceOf) []rbacv1.PolicyRule {
	rules := append(shoot.ReadRules(wants, metav1.NamespaceAll, resourceOf), evidence.ShootRules(wants, true)...)
	if wants.AnnotateNodes {
		rules = append(rules, observe.Rule("", "nodes", "patch"))
	}
	for _, template := range wants.Templates {
		if request := shoot.RequestKind(template); wants.Remediators {
			rules = append(rules, observe.Rule(request.Group, resourceOf(request), "create", "patch", "delete"))
		}
	}
	return slices.CompactFunc(rules, func(a, b rbacv1.PolicyRule) bool { return a.String() == b.String() })
}

// grant returns a role and its binding: in the namespace, or for the cluster if that is empty.
func grant(namespace string, rules ...rbacv1.PolicyRule) []client.Object {
	meta := metav1.ObjectMeta{Namespace: namespace, Name: roleName}
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: metav1.NamespaceSystem, Name: v1alpha1.ExtensionType}}
	switch {
	case len(rules) == 0:
		return nil
	case namespace == "":
		return []client.Object{
			&rbacv1.ClusterRole{ObjectMeta: meta, Rules: rules},
			&rbacv1.ClusterRoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: roleName}},
		}
	}
	return []client.Object{
		&rbacv1.Role{ObjectMeta: meta, Rules: rules},
		&rbacv1.RoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: roleName}},
	}
}
