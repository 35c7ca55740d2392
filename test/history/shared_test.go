package history_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify/channel"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/proxy"
)

const (
	deadNode = "seed-node-7"
	workload = "kube-controller-manager"
	// Without a threshold, a condition fails before its evidence has been read.
	groupingConfig = `
syncPeriod: 2s
conditions: {thresholds: {ControlPlaneHealthy: 0s}}
notifications:
- {name: hook, type: webhook, secretName: hook, conditions: [ControlPlaneHealthy], groupWait: 8s}
- {name: events, type: event, conditions: [ControlPlaneHealthy]}
`
)

func TestADeadSeedNodeUnderTenShoots(t *testing.T) {
	g, hook := begin(t, groupingConfig), notifytest.NewReceiver(t)
	g.Expect(land.Seed.Client.Create(g.ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: landscape.OperatorNamespace, Name: "hook"}, StringData: map[string]string{"url": hook.URL, "signingKey": "a2V5"},
	})).To(Succeed())
	titles := func() (titles []string) {
		for _, request := range hook.Accepted() {
			var body channel.WebhookBody
			g.Expect(json.Unmarshal(request.Body, &body)).To(Succeed())
			titles = append(titles, body.Title)
		}
		return titles
	}
	g.Expect(land.Seed.CreateWithStatus(g.ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: deadNode}, Status: corev1.NodeStatus{
		Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionUnknown, Message: "Kubelet stopped posting node status."}},
	}})).To(Succeed())
	shoots := make([]*landscape.Shoot, 10)
	for i := range shoots {
		shoots[i] = must(land.AddShoot(g.ctx, landscape.ShootOptions{Name: fmt.Sprint("s", i), ShareWith: web, Workerless: true}))(g)
		g.Expect(shoots[i].PlacePod(g.ctx, workload, deadNode)).To(Succeed())
	}
	g.prints(`(demo/s\d +Healthy.*\n){10}`, "status", "demo/s")

	for _, shoot := range shoots {
		g.Expect(shoot.SetDeploymentHealthy(g.ctx, workload, false)).To(Succeed())
	}
	g.prints(`\ASHOOTS .*\n10 .* NodeDown seed-node-7\n\z`, "status", "demo/s", "--by-cause")
	g.prints(`(demo/s\d +Unhealthy .* NodeDown seed-node-7\n){10}`, "status", "--reason", "NodeDown")
	g.prints(`\Anote: A garden cannot show whether the operator runs.*\nSHOOTS .*\n10 .* NodeDown in seed \S+\n\z`,
		"status", "demo/s", "--by-cause", "--kubeconfig", land.Garden.Kubeconfig)
	g.prints(`(demo/s\d +\S+ +Unhealthy +\S+ +- +NodeDown: A node of the seed is down.*\n){10}`, "status", "--reason", "NodeDown", "--kubeconfig", g.ownersKubeconfig())
	output, err := g.shootcare("status", "demo/s", "--by-cause", "--context", "seed-*", "--kubeconfig", g.twoSeeds())()
	g.Expect(err).To(HaveOccurred())
	g.Expect(output).To(MatchRegexp(`\n\? +- +Seed seed-b is unread: cannot reach .*\n10 .* NodeDown seed-node-7 in seed seed-a\n\z`))
	g.Eventually(titles).Should(HaveLen(2))

	for _, shoot := range shoots {
		g.Expect(shoot.SetDeploymentHealthy(g.ctx, workload, true)).To(Succeed())
	}
	g.Eventually(titles).Should(HaveExactElements(
		MatchRegexp(`^Shoot garden-demo/s\d: NodeDown seed-node-7 \(ControlPlaneHealthy is False\)$`),
		"NodeDown seed-node-7 affects 10 shoots",
		"NodeDown seed-node-7: all 10 shoots have recovered",
	))
	g.prints(`(?s)(\d+s +demo/s\d +ControlPlane +NodeDown seed-node-7\n.*){10}`, "history", "--since", "1h")

	events := &corev1.EventList{}
	g.Expect(land.Garden.Client.List(g.ctx, events)).To(Succeed())
	g.Expect(events.Items).To(And(ContainElement(HaveField("Message", ContainSubstring("NodeDown"))), HaveEach(HaveField("Message", Not(ContainSubstring(deadNode))))))
}

// ownersKubeconfig is that of someone who may list the Shoots of the context's namespace, and nothing else.
func (g *test) ownersKubeconfig() string {
	owner := metav1.ObjectMeta{Namespace: must(web.Get(g.ctx))(g).Namespace, Name: "owner"}
	for _, object := range []client.Object{
		&corev1.ServiceAccount{ObjectMeta: owner},
		&rbacv1.Role{ObjectMeta: owner, Rules: []rbacv1.PolicyRule{{APIGroups: []string{gardencorev1beta1.GroupName}, Resources: []string{"shoots"}, Verbs: []string{"list"}}}},
		&rbacv1.RoleBinding{
			ObjectMeta: owner, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: owner.Name},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: owner.Namespace, Name: owner.Name}},
		},
	} {
		g.Expect(land.Garden.Client.Create(g.ctx, object)).To(Succeed())
	}
	config := land.Garden.KubeconfigFor(land.Garden.Address, clientcmdapi.AuthInfo{Token: must(land.Garden.ServiceAccountToken(g.ctx, owner.Namespace, owner.Name))(g)})
	_, err := g.shootcare("status", "--kubeconfig", g.write(config))()
	g.Expect(err).To(MatchError(ContainSubstring("name yours with -n")))
	config.Contexts[config.CurrentContext].Namespace = owner.Namespace
	return g.write(config)
}

// twoSeeds has the context seed-a, and seed-b, whose server refuses connections.
func (g *test) twoSeeds() string {
	refusing := must(proxy.Start(land.Seed.Address))(g)
	refusing.Refuse()
	config := *clientcmdapi.NewConfig()
	for name, address := range map[string]string{"seed-a": land.Seed.Address, "seed-b": refusing.Address} {
		one := land.Seed.KubeconfigFor(address, clientcmdapi.AuthInfo{Token: land.Seed.Config.BearerToken})
		current := one.Contexts[one.CurrentContext]
		config.Clusters[name], config.AuthInfos[name] = one.Clusters[current.Cluster], one.AuthInfos[current.AuthInfo]
		config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	}
	return g.write(config)
}

func (g *test) write(config clientcmdapi.Config) string {
	path := filepath.Join(g.t.TempDir(), "kubeconfig")
	g.Expect(clientcmd.WriteToFile(config, path)).To(Succeed())
	return path
}
