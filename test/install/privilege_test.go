package install

import (
	"regexp"
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

func (s *suite) nothingForbidden(t *testing.T) {
	g := newGomega(t)
	users := map[auditLog]string{
		s.seedAudit:   seedUser,
		s.gardenAudit: "system:serviceaccount:seed-" + landscape.SeedName + ":extension-" + installation,
	}
	for _, shoot := range []*shoot{s.repaired, s.rotated, s.workerless, s.departed} {
		users[shoot.audit] = "system:serviceaccount:kube-system:shoot-care"
	}
	for log, user := range users {
		// HaveEach fails for an empty log.
		g.Expect(log.requests(g, every)).To(HaveEach(HaveField("User", user)), string(log))
		g.Expect(log.forbidden(g)).To(BeEmpty(), string(log))
	}
	// The control-plane namespaces also hold an administrator's token, whose use a shoot's log would not show.
	g.Expect(s.seedAudit.requests(g, func(r request) bool { return r.Resource == "secrets" })).To(HaveEach(HaveField("Name",
		MatchRegexp(`^(shoot-access-shoot-care|shoot-care-retained|generic-token-kubeconfig-\w+|ca-bundle-\w+|managedresource-extension-shoot-care(-\w+)?|incidents)$`))))
}

// refusals shows the limits of each identity, and that nothingForbidden would have seen a request beyond them.
func (s *suite) refusals(t *testing.T) {
	g, ctx, shoot := newGomega(t), t.Context(), s.repaired
	as := func(c *cluster.Cluster, token string) client.Client {
		config := rest.AnonymousClientConfig(c.Config)
		config.BearerToken = token
		return must(client.New(config, client.Options{Scheme: cluster.Scheme}))(g)
	}
	expectSeen := func(log auditLog, resource string) {
		g.Eventually(log.forbidden).WithOffset(1).Should(ContainElement(MatchRegexp(`^403 list .*/%s$`, resource)))
	}

	seed := as(s.Seed, must(s.Seed.ServiceAccountToken(ctx, namespace, name))(g))
	g.Expect(seed.List(ctx, &corev1.SecretList{}, client.InNamespace(shoot.Namespace))).To(beForbidden())
	expectSeen(s.seedAudit, "secrets")
	g.Expect(s.mayDeleteMachines(t)).To(BeTrue())

	access := gardenerutils.NewGardenAccessSecret("extension", namespace).Secret
	g.Expect(refresh(ctx, s.Seed, access)()).To(Succeed())
	garden := as(s.Garden, string(access.Data[resourcesv1alpha1.DataKeyToken]))
	g.Expect(garden.List(ctx, &gardencorev1beta1.ShootList{})).To(beForbidden())
	expectSeen(s.gardenAudit, "shoots")

	shoot.enable(ctx, g)
	inside := as(shoot.API, must(shoot.token(ctx))(g))
	g.Expect(inside.List(ctx, &corev1.NodeList{})).To(Succeed())
	for _, namespace := range []string{metav1.NamespaceAll, metav1.NamespaceSystem, metav1.NamespaceDefault} {
		g.Expect(inside.List(ctx, &corev1.SecretList{}, client.InNamespace(namespace))).To(beForbidden())
	}
	g.Expect(inside.Get(ctx, client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: "another"}, &corev1.Secret{})).To(beForbidden())
	expectSeen(shoot.audit, "secrets")
	g.Expect(shoot.DeleteExtension(ctx)).To(Succeed())
	shoot.expectGoneFromSeed(ctx, g)
}

func (s *suite) documented(t *testing.T) {
	g, ctx := newGomega(t), t.Context()
	granted := func(c *cluster.Cluster, name string, namespaces ...string) sets.Set[string] {
		clusterRole := &rbacv1.ClusterRole{ObjectMeta: named("", name)}
		g.Expect(refresh(ctx, c, clusterRole)()).To(Succeed())
		rules := clusterRole.Rules
		for _, namespace := range namespaces {
			role := &rbacv1.Role{ObjectMeta: named(namespace, name)}
			g.Expect(refresh(ctx, c, role)()).To(Succeed())
			rules = append(rules, role.Rules...)
		}
		pairs := sets.New[string]()
		for _, rule := range rules {
			pairs = pairs.Union(permissions(append(rule.Resources, rule.NonResourceURLs...), rule.Verbs))
		}
		return pairs
	}
	page := readFile(g, root+"docs/permissions.md")

	// Each cluster has one rule more, for the kind that a check of this test reads.
	g.Expect(granted(s.Seed, name, namespace).SymmetricDifference(explained(page, "In the seed")).UnsortedList()).To(ConsistOf("list networkpolicies"))
	g.Expect(granted(s.arrived.API, shootRole, metav1.NamespaceSystem).Difference(explained(page, "In a shoot")).UnsortedList()).
		To(ConsistOf("list namespaces"))
	g.Expect(s.gardenAudit.requests(g, func(r request) bool { return r.Resource == "secrets" })).
		To(HaveEach(HaveField("Name", v1alpha1.MutesSecretName)))
	// The garden grants more than we use, so there it is each use that needs a reason.
	used := sets.New[string]()
	for _, r := range s.gardenAudit.requests(g, every) {
		used.Insert(r.Verb + " " + r.Resource)
	}
	g.Expect(used.Difference(explained(page, "In the garden")).UnsortedList()).To(BeEmpty())
}

var (
	permissionRow = regexp.MustCompile(`(?m)^\| (.+) \| ([a-z, ]+) \| .{10,} \|$`)
	quoted        = regexp.MustCompile("`([^`]+)`")
)

// explained returns the permissions of those rows under the heading that give a reason.
func explained(page, heading string) sets.Set[string] {
	_, section, _ := strings.Cut(page, "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	pairs := sets.New[string]()
	for _, row := range permissionRow.FindAllStringSubmatch(section, -1) {
		var resources []string
		for _, resource := range quoted.FindAllStringSubmatch(row[1], -1) {
			resources = append(resources, resource[1])
		}
		pairs = pairs.Union(permissions(resources, strings.Split(row[2], ", ")))
	}
	return pairs
}

func permissions(resources, verbs []string) sets.Set[string] {
	pairs := sets.New[string]()
	for _, resource := range resources {
		for _, verb := range verbs {
			pairs.Insert(verb + " " + resource)
		}
	}
	return pairs
}
