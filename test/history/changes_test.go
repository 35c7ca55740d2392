package history_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

func (g *test) changes(shoot *landscape.Shoot) func() ([]string, error) {
	return func() ([]string, error) {
		stored, err := g.history(shoot)()
		return lo.Map(stored.Status.Changes, func(c v1alpha1.Change, _ int) string { return change.Clause(c) }), err
	}
}

func (g *test) setImage(shoot *landscape.Shoot, name, tag string) {
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: shoot.Namespace, Name: name}}
	patch := `[{"op":"replace","path":"/spec/template/spec/containers/0/image","value":"registry.example/` + name + ":" + tag + `"}]`
	g.Expect(land.Seed.Client.Patch(g.ctx, deployment, client.RawPatch(types.JSONPatchType, []byte(patch)))).To(Succeed())
}

func TestChangesAreRecordedOnceAndNamedByWhatFollows(t *testing.T) {
	g := begin(t, "syncPeriod: 1s\nconditions: {thresholds: {ControlPlaneHealthy: 0s}}")
	shoot := must(land.AddShoot(g.ctx, landscape.ShootOptions{Name: "changed"}))(g)
	t.Cleanup(shoot.Stop)
	setPassword := func(password string) {
		g.Expect(shoot.Update(g.ctx, func(s *gardencorev1beta1.Shoot) {
			s.Spec.Provider.ControlPlaneConfig = &runtime.RawExtension{Raw: []byte(`{"password":"` + password + `"}`)}
		})).To(Succeed())
	}
	g.Eventually(g.history(shoot)).Should(HaveField("Status.Baseline", Not(BeNil())))
	g.prints(`demo/changed +Healthy`, "status")
	g.Expect(g.changes(shoot)()).To(BeEmpty())

	t.Log("an image changes, and its workload fails at once")
	const (
		badImage = "kube-controller-manager's image went from v1 to v2"
		edit     = "the spec was edited at provider.controlPlaneConfig"
	)
	g.setImage(shoot, workload, "v2")
	g.Expect(shoot.SetDeploymentHealthy(g.ctx, workload, false)).To(Succeed())
	namesIt := HaveField("Changes", ConsistOf(And(HaveField("Name", workload), HaveField("To", "registry.example/"+workload+":v2"))))
	g.Eventually(g.incidents(shoot)).Should(ConsistOf(HaveField("Causes", HaveExactElements(namesIt))))
	g.prints(`It began .*after `+badImage, "history", "changed")
	g.prints(`demo/changed +change +`+badImage+`\n(.*\n)*.*demo/changed +ControlPlane .*after `+badImage, "history")
	setPassword("hunter1")
	g.Eventually(g.changes(shoot)).Should(Equal([]string{badImage, edit}))

	t.Log("more changes while the operator is down")
	g.operator.Kill()
	setPassword("hunter2")
	g.setImage(shoot, "kube-scheduler", "v2")
	g.Expect(shoot.SetDeploymentHealthy(g.ctx, "kube-scheduler", false)).To(Succeed())
	g.Expect(g.operator.Restart(g.ctx)).To(Succeed())
	all := []string{badImage, edit, "kube-scheduler's image went from v1 to v2", edit}
	g.Eventually(g.changes(shoot)).Should(Equal(all))
	foundLate := HaveField("Changes", ConsistOf(And(HaveField("Name", "kube-scheduler"), HaveField("FoundLate", true))))
	g.Eventually(g.incidents(shoot)).Should(ConsistOf(HaveField("Causes", HaveExactElements(namesIt, foundLate))))
	g.Expect(shoot.Health(g.ctx)).To(HaveField("Status.Causes", ConsistOf(namesIt, foundLate)))
	g.staysQuiet()
	g.Expect(json.Marshal(must(g.history(shoot)())(g))).NotTo(ContainSubstring("hunter"))

	t.Log("without its ShootHealth, a dump still names them")
	g.operator.Kill()
	g.Expect(land.Seed.Client.Delete(g.ctx, must(shoot.Health(g.ctx))(g))).To(Succeed())
	directory := filepath.Join(t.TempDir(), "dump")
	g.Expect(g.shootcare("dump", "changed", "--to", directory)()).NotTo(ContainSubstring("different verdict"))
	g.Expect(g.run("check", "--dump", directory)).To(ContainSubstring("after " + badImage))
	g.Expect(g.operator.Restart(g.ctx)).To(Succeed())

	t.Log("an operator asks for a repair that a pause holds")
	g.prints(`demo/changed +Unhealthy`, "status")
	g.Expect(g.shootcare("pause", "changed", "--reason", "hunter3")()).Error().NotTo(HaveOccurred())
	g.Eventually(g.changes(shoot)).Should(HaveLen(len(all) + 1))
	g.Expect(g.shootcare("repair", "changed", "gpu-1", "--yes", "--shoot-kubeconfig", shoot.API.Kubeconfig)()).Error().NotTo(HaveOccurred())
	g.Eventually(g.changes(shoot)).Should(HaveLen(len(all) + 2))
	requests := must(g.history(shoot)())(g).Status.Changes[len(all):]
	g.Expect(requests).To(HaveExactElements(
		And(HaveField("Kind", v1alpha1.ChangePause), HaveField("By", Not(BeEmpty()))),
		And(HaveField("Kind", v1alpha1.ChangeRepairRequest), HaveField("Name", "gpu-1"), HaveField("By", requests[0].By))))
	node := &corev1.Node{}
	g.Expect(shoot.API.Client.Get(g.ctx, client.ObjectKey{Name: "gpu-1"}, node)).To(Succeed())
	g.Expect(node.Annotations).To(HaveKeyWithValue(v1alpha1.AnnotationRepairBy, v1alpha1.ByOperator))
	g.Expect(shoot.DeleteExtension(g.ctx)).To(Succeed())
}

// run returns what the command prints for a shoot that is not healthy, without a kubeconfig.
func (g *test) run(args ...string) string {
	var out strings.Builder
	command := cli.NewCommand()
	command.SetArgs(args)
	command.SetOut(&out)
	command.SetErr(&out)
	g.Expect(command.ExecuteContext(g.ctx)).To(MatchError(cli.ErrUnhealthy))
	return out.String()
}
