package cli_test

import (
	"maps"
	"path/filepath"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/rogpeppe/go-internal/testscript"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// runOrphanedScripts kills the operator while the shoot db is healthy, and adds Shoots to the garden.
func runOrphanedScripts(t *testing.T, land *landscape.Landscape, operator *landscape.Operator, db *landscape.Shoot, env map[string]string) {
	g, ctx := NewWithT(t), t.Context()
	g.Eventually(func(g Gomega) {
		g.Expect(db.Health(ctx)).To(HaveField("Status.Conditions", HaveEach(HaveField("Status", gardencorev1beta1.ConditionTrue))))
	}, patience, 300*time.Millisecond).Should(Succeed())
	operator.Kill()

	// The Lease that the operator wrote moves to a namespace whose name does not give it away.
	lease := &coordinationv1.Lease{}
	g.Expect(land.Seed.Client.Get(ctx, client.ObjectKey{Namespace: landscape.OperatorNamespace, Name: seed.HeartbeatLease}, lease)).To(Succeed())
	g.Expect(land.Seed.Client.Delete(ctx, lease)).To(Succeed())
	lease.ObjectMeta = metav1.ObjectMeta{Namespace: "extension-doctor", Name: lease.Name}
	g.Expect(land.Seed.EnsureNamespace(ctx, lease.Namespace)).To(Succeed())
	g.Expect(land.Seed.Client.Create(ctx, lease)).To(Succeed())

	addOddlyNamedShoots(t, land.Garden, db)
	env = maps.Clone(env)
	env["VIEWER"] = reader(t, land.Seed, "viewer", "", v1alpha1.GroupName, "*")
	env["DB_VIEWER"] = reader(t, land.Seed, "db-viewer", db.Namespace, v1alpha1.GroupName, "*")
	env["SHOP_OWNER"] = reader(t, land.Garden, "shop-owner", "garden-shop-1a2b3", gardencorev1beta1.GroupName, "shoots")
	env["SEEDS"] = filepath.Join(t.TempDir(), "seeds")
	seeds, err := clientcmd.LoadFromFile(env["KUBECONFIG"])
	g.Expect(err).NotTo(HaveOccurred())
	seeds.Contexts["seed-a"] = seeds.Contexts[seeds.CurrentContext]
	g.Expect(clientcmd.WriteToFile(*seeds, env["SEEDS"])).To(Succeed())

	runScripts(t, "orphaned", env, map[string]command{
		// heartbeat AGE [STALE-NAMESPACES] lets that much time have passed since the last renewal.
		"heartbeat": func(ts *testscript.TestScript, _ bool, args []string) {
			age, err := time.ParseDuration(args[0])
			ts.Check(err)
			lease.Spec.RenewTime, lease.Annotations = new(metav1.NewMicroTime(time.Now().Add(-age))), nil
			if len(args) > 1 {
				lease.Annotations = map[string]string{v1alpha1.AnnotationStaleVerdicts: args[1]}
			}
			ts.Check(land.Seed.Client.Update(ctx, lease))
		},
	})
}

// addOddlyNamedShoots adds copies of the Shoot for which the conventions do not hold, or are ambiguous.
func addOddlyNamedShoots(t *testing.T, garden *cluster.Cluster, model *landscape.Shoot) {
	g, ctx := NewWithT(t), t.Context()
	original := &gardencorev1beta1.Shoot{}
	g.Expect(garden.Client.Get(ctx, client.ObjectKey{Namespace: landscape.ProjectNamespace, Name: model.Name}, original)).To(Succeed())
	for id, key := range map[string]client.ObjectKey{
		"shoot--garden--web":   {Namespace: "garden", Name: "web"},
		"shoot--a--web":        {Namespace: "garden-a", Name: "web"},
		"shoot--garden-a--web": {Namespace: "garden-garden-a", Name: "web"},
		"shoot--garden-b--web": {Namespace: "garden-garden-b", Name: "web"},
		"shoot--shop--cart":    {Namespace: "garden-shop-1a2b3", Name: "cart"},
		"shoot-old-my-db":      {Namespace: "garden-old", Name: "my-db"},
	} {
		shoot := original.DeepCopy()
		shoot.ObjectMeta, shoot.Status.TechnicalID = metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}, id
		g.Expect(garden.EnsureNamespace(ctx, key.Namespace)).To(Succeed())
		g.Expect(garden.CreateWithStatus(ctx, shoot)).To(Succeed())
	}
	g.Expect(garden.Client.Create(ctx, &gardencorev1beta1.Project{
		ObjectMeta: metav1.ObjectMeta{Name: "shop"},
		Spec: gardencorev1beta1.ProjectSpec{
			Namespace: new("garden-shop-1a2b3"), Owner: &rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: "owner"},
		},
	})).To(Succeed())
}

// reader returns the kubeconfig of a user who may read only that resource: in the namespace or, if that is empty, in all.
func reader(t *testing.T, c *cluster.Cluster, name, namespace, group, resource string) string {
	g, ctx := NewWithT(t), t.Context()
	meta := metav1.ObjectMeta{Name: name}
	role := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: name}
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: metav1.NamespaceDefault, Name: name}}
	var binding client.Object = &rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: role, Subjects: subjects}
	if namespace != "" {
		binding = &rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, RoleRef: role, Subjects: subjects}
	}
	for _, object := range []client.Object{
		&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}},
		&rbacv1.ClusterRole{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{{APIGroups: []string{group}, Resources: []string{resource}, Verbs: []string{"get", "list"}}}},
		binding,
	} {
		g.Expect(c.Client.Create(ctx, object)).To(Succeed())
	}
	token, err := c.ServiceAccountToken(ctx, metav1.NamespaceDefault, name)
	g.Expect(err).NotTo(HaveOccurred())
	path, err := c.WriteKubeconfig(c.Address, token)
	g.Expect(err).NotTo(HaveOccurred())
	return path
}
