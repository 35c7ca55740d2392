package notify_test

import (
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

func TestAMuteKeepsAChannelQuietUntilItEnds(t *testing.T) {
	g := begin(t)
	root, err := repo.Root()
	g.Expect(err).NotTo(HaveOccurred())
	binary := filepath.Join(root, "bin", "test", "shootcare-mutes")
	g.Expect(repo.Go(g.ctx, "build", "-buildvcs=false", "-ldflags=-s", "-o", binary, "./cmd/shootcare")).Error().NotTo(HaveOccurred())
	shootcare := func(in *cluster.Cluster, args ...string) {
		t.Helper()
		output, err := exec.CommandContext(g.ctx, binary, append(args, "--kubeconfig", in.Kubeconfig)...).CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	}
	host, err := land.AddShoot(g.ctx, landscape.ShootOptions{Name: "mute-host", Workerless: true, NoExtension: true})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(host.Stop)
	s := story{g, g.newHook("muted"), host}
	g.startOperator(notifications(webhook("muted", "shootSelector: {matchLabels: {story: muted}}, groupWait: 1s")))
	muted := s.add("muted")
	turn := func(status gardencorev1beta1.ConditionStatus) {
		t.Helper()
		g.Expect(muted.SetDeploymentHealthy(g.ctx, workload, status == gardencorev1beta1.ConditionTrue)).To(Succeed())
		s.awaitStatus(muted, controlPlane, status)
	}
	awaitMutes := func(count int) {
		t.Helper()
		g.Eventually(muted.Health).WithArguments(g.ctx).Should(HaveField("Status.Mutes", HaveLen(count)))
	}
	down, up := ContainSubstring("ControlPlaneHealthy is False"), ContainSubstring("ControlPlaneHealthy has recovered")

	shootcare(land.Seed, "mute", "demo/muted", "--for", "1h", "--reason", "restore")
	awaitMutes(1)
	turn(gardencorev1beta1.ConditionFalse)
	g.Eventually(g.metrics).Should(ContainSubstring(`shootcare_muted{shoot="` + muted.Namespace + `"} 1`))
	// The mute outlives its ShootHealth.
	health, err := muted.Health(g.ctx)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(land.Seed.Client.Delete(g.ctx, health)).To(Succeed())
	s.awaitStatus(muted, controlPlane, gardencorev1beta1.ConditionFalse)
	g.Consistently(s.titles, 3*time.Second).Should(BeEmpty())
	shootcare(land.Seed, "unmute", "demo/muted")
	g.Eventually(s.titles).Should(HaveExactElements(down), "what still fails is announced")

	shootcare(land.Garden, "mute", "demo/muted", "--for", "1h", "--reason", "restore")
	awaitMutes(1)
	turn(gardencorev1beta1.ConditionTrue)
	g.Eventually(s.titles).Should(HaveExactElements(down, up), "what was announced is closed")
	turn(gardencorev1beta1.ConditionFalse)
	g.operator.Kill()
	g.Expect(g.operator.Restart(g.ctx)).To(Succeed())
	g.Consistently(s.titles, 3*time.Second).Should(HaveLen(2))
	// The same reason replaces the mute, with one that runs out.
	shootcare(land.Garden, "mute", "demo/muted", "--for", "3s", "--reason", "restore")
	g.Eventually(s.titles).Should(HaveExactElements(down, up, down))
	awaitMutes(0)
	g.Expect(s.bodies()).NotTo(ContainSubstring("restore"))

	turn(gardencorev1beta1.ConditionTrue)
	g.Eventually(s.titles).Should(HaveExactElements(down, up, down, up))
}
