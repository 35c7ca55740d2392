package access

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	template = "steps: [{template: {apiVersion: medik8s.io/v1, kind: RebootTemplate, namespace: medik8s, name: soft}}]"
	check    = "checks: [{name: web, resources: {apiVersion: v1, kind: Service, namespace: web}}]"
)

var healthy = fixture.HealthyShoot

func resourceOf(kind schema.GroupVersionKind) string {
	plural, _ := meta.UnsafeGuessKindToResource(kind)
	return plural.Resource
}

// rights lists what the shoot's configuration grants us, each as "verb resource [names] [in namespace]".
func rights(t *testing.T, s *fixture.Shoot) sets.Set[string] {
	all := sets.New[string]()
	for _, object := range Objects(shoot.WantsOf(s.Read(t)), resourceOf) {
		NewWithT(t).Expect(object.GetNamespace()).To(BeElementOf("", "kube-system"), "gardener-resource-manager caches no other namespace that we need")
		var (
			rules []rbacv1.PolicyRule
			where string
		)
		switch role := object.(type) {
		case *rbacv1.ClusterRole:
			rules = role.Rules
		case *rbacv1.Role:
			rules, where = role.Rules, "in "+role.Namespace
		}
		for _, rule := range rules {
			for _, resource := range slices.Concat(rule.Resources, rule.NonResourceURLs) {
				for _, verb := range rule.Verbs {
					all.Insert(strings.Join(strings.Fields(fmt.Sprintln(verb, resource, strings.Join(rule.ResourceNames, ","), where)), " "))
				}
			}
		}
	}
	return all
}

func TestAWorkerlessShootThatIsOnlyObservedGrantsOnlyHealthzAndWhatShowsRisks(t *testing.T) {
	NewWithT(t).Expect(sets.List(rights(t, healthy().WithoutWorkers().WithOperatorConfig("conditions: {target: none}")))).To(ConsistOf(
		"get /healthz", "get /metrics", "list validatingwebhookconfigurations", "list mutatingwebhookconfigurations", "list endpointslices"))
}

func TestWritesFollowTheConfiguration(t *testing.T) {
	report := []string{"patch configmaps shoot-care in kube-system", "create events in kube-system"}
	for name, tc := range map[string]struct {
		shoot *fixture.Shoot
		want  []string
	}{
		"the defaults":             {healthy(), append(report, "patch nodes")},
		"the target none":          {healthy().WithOperatorConfig("conditions: {target: none}"), nil},
		"a dry run":                {healthy().WithCareConfig("remediation: {mode: DryRun}"), report},
		"remediation is off":       {healthy().WithCareConfig("remediation: {mode: Disabled}"), report},
		"no workers":               {healthy().WithoutWorkers(), report[:1]},
		"a template, but no Lease": {healthy().WithPolicy(template), append(report, "patch nodes", "create reboots", "patch reboots", "delete reboots")},
		"a template in a dry run":  {healthy().WithCareConfig("remediation: {mode: DryRun, policies: [{name: own, " + template + "}]}"), report},
	} {
		t.Run(name, func(t *testing.T) {
			writes := slices.DeleteFunc(sets.List(rights(t, tc.shoot)), func(right string) bool {
				verb, _, _ := strings.Cut(right, " ")
				return verb == "get" || verb == "list" || verb == "watch"
			})
			NewWithT(t).Expect(writes).To(ConsistOf(tc.want))
		})
	}
}

func TestReadsFollowTheConfiguration(t *testing.T) {
	g, defaults := NewWithT(t), rights(t, healthy())
	g.Expect(sets.List(rights(t, healthy().WithCareConfig(check)).Difference(defaults))).To(ConsistOf("list services"))
	g.Expect(sets.List(rights(t, healthy().WithPolicy(template)))).To(ContainElements("get reboottemplates soft", "list reboots", "watch reboots"))
	g.Expect(slices.DeleteFunc(sets.List(defaults), func(right string) bool { return !strings.Contains(right, "secrets") })).
		To(ConsistOf("get secrets osc-general,osc-gpu in kube-system"))
}

func TestRightsAreGrantedOnceTheyAreApplied(t *testing.T) {
	wants := shoot.Wants{Nodes: true}
	for name, tc := range map[string]struct {
		edit func(*resourcesv1alpha1.ManagedResource)
		want bool
	}{
		"applied":          {func(*resourcesv1alpha1.ManagedResource) {}, true},
		"not observed yet": {func(r *resourcesv1alpha1.ManagedResource) { r.Generation++ }, false},
		"failed":           {func(r *resourcesv1alpha1.ManagedResource) { r.Status.Conditions[0].Status = "False" }, false},
		"other rights": {func(r *resourcesv1alpha1.ManagedResource) {
			r.Annotations[seed.AnnotationAccess] = Stamp(shoot.Wants{}, nil)
		}, false},
		"another resource": {func(r *resourcesv1alpha1.ManagedResource) { r.Name = "other" }, false},
	} {
		resource := fixture.ManagedResource(snapshot.AccessResourceName, nil, "")
		resource.Annotations[seed.AnnotationAccess] = Stamp(wants, []byte("manifests"))
		tc.edit(resource)
		s, _ := healthy().InSeed(resource).Read(t)
		NewWithT(t).Expect(Granted(s, wants)).To(Equal(tc.want), name)
	}
}

func TestEvidenceMayBeListedOnlyInKubeSystem(t *testing.T) {
	g, granted := NewWithT(t), rights(t, healthy())
	for _, resource := range []string{"pods", "persistentvolumeclaims", "replicasets", "statefulsets", "daemonsets"} {
		g.Expect(granted).To(And(HaveKey("list "+resource+" in kube-system"), Not(HaveKey("list "+resource))))
	}
	// Nodes' Events are in "default", where a ManagedResource cannot put a Role. They may be listed, and nothing more.
	g.Expect(granted).To(And(HaveKey("list events"), Not(HaveKey("watch events")), Not(HaveKey("create events"))))
}
