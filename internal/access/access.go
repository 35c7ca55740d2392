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
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/ownerreport"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const roleName = "extensions.gardener.cloud:" + v1alpha1.ExtensionType

// Stamp is the value of source.AnnotationAccess for a ManagedResource with these manifests, made for these wants.
func Stamp(wants source.Wants, manifests []byte) string {
	return digest([]byte(wants.Key())) + "." + digest(manifests)
}

// Granted reports whether gardener-resource-manager has applied the rights for these wants.
func Granted(s *snapshot.Snapshot, wants source.Wants) bool {
	resource := snapshot.Named(s.ManagedResources.Value, snapshot.AccessResourceName)
	if resource == nil || resource.Generation != resource.Status.ObservedGeneration {
		return false
	}
	applied := v1beta1helper.GetCondition(resource.Status.Conditions, resourcesv1alpha1.ResourcesApplied)
	return applied != nil && applied.Status == gardencorev1beta1.ConditionTrue &&
		strings.HasPrefix(resource.Annotations[source.AnnotationAccess], digest([]byte(wants.Key())))
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// Objects returns what our ManagedResource puts in the shoot. The function names a kind's resource.
//
// Roles go only into namespaces that are certain to exist. One that is missing would fail the ManagedResource, and with
// it the Shoot's SystemComponentsHealthy, so rights for checks and templates hold in all namespaces.
func Objects(wants source.Wants, resourceOf func(schema.GroupVersionKind) string) []client.Object {
	// The token requestor and we fill these two. They are here so that they go with the rest, even from a sleeping shoot.
	createOnly := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: name, Annotations: map[string]string{resourcesv1alpha1.Ignore: "true"}}
	}
	objects := []client.Object{&corev1.ServiceAccount{ObjectMeta: createOnly(v1alpha1.ExtensionType), AutomountServiceAccountToken: new(false)}}
	objects = append(objects, grant("", clusterRules(wants, resourceOf)...)...)

	var system []rbacv1.PolicyRule
	if len(wants.OSConfigSecrets) > 0 {
		system = append(system, named(rule("", "secrets", "get"), wants.OSConfigSecrets...))
	}
	if wants.Announce {
		objects = append(objects, &corev1.ConfigMap{ObjectMeta: createOnly(ownerreport.Name)})
		system = append(system, named(rule("", "configmaps", "get", "patch"), ownerreport.Name))
	}
	objects = append(objects, grant(metav1.NamespaceSystem, system...)...)
	if wants.Announce && wants.Nodes {
		objects = append(objects, grant(metav1.NamespaceDefault, rule("", "events", "create"))...)
	}
	if wants.Remediators {
		// Other medik8s operators share the namespace, so it stays.
		objects = append(objects, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
			Name: snapshot.MaintenanceNamespace, Annotations: map[string]string{resourcesv1alpha1.Ignore: "true", resourcesv1alpha1.KeepObject: "true"},
		}})
		objects = append(objects, grant(snapshot.MaintenanceNamespace, rule(coordinationv1.GroupName, "leases", "get", "create", "update", "delete"))...)
	}
	return objects
}

func clusterRules(wants source.Wants, resourceOf func(schema.GroupVersionKind) string) []rbacv1.PolicyRule {
	rules := []rbacv1.PolicyRule{{NonResourceURLs: []string{"/healthz"}, Verbs: []string{"get"}}}
	if wants.Nodes {
		rules = append(rules, rule("", "nodes", "get", "list", "watch"), rule(coordinationv1.GroupName, "leases", "list"))
	}
	if wants.Restarts {
		rules = append(rules, rule("", "nodes", "patch"))
	}
	if wants.Remediation {
		for _, kind := range source.RivalKinds {
			rules = append(rules, rule(kind.Group, resourceOf(kind), "list"))
		}
	}
	for _, template := range wants.Templates {
		kind, request := source.TemplateKind(template), source.RequestKind(template)
		rules = append(rules, named(rule(kind.Group, resourceOf(kind), "get"), template.Name), rule(request.Group, resourceOf(request), "list", "watch"))
		if wants.Remediators {
			rules = append(rules, rule(request.Group, resourceOf(request), "create", "patch", "delete"))
		}
	}
	for _, check := range wants.Checks {
		if kind := source.CheckKind(check); check.Spec.Cluster == v1alpha1.CheckClusterShoot {
			rules = append(rules, rule(kind.Group, resourceOf(kind), "list"))
		}
	}
	return slices.CompactFunc(rules, func(a, b rbacv1.PolicyRule) bool { return a.String() == b.String() })
}

func rule(group, resource string, verbs ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, Verbs: verbs}
}

func named(rule rbacv1.PolicyRule, names ...string) rbacv1.PolicyRule {
	rule.ResourceNames = names
	return rule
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
