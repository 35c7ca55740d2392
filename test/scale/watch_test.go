package scale_test

import (
	"os"
	"path/filepath"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/seeds"
)

// watch returns what gives the command's output so far.
func (u user) watch(line string) func() (string, error) {
	path := filepath.Join(u.t.TempDir(), "rows")
	file, err := os.Create(path)
	u.Expect(err).NotTo(HaveOccurred())
	cmd := u.command(line)
	cmd.Stdout = file
	u.Expect(cmd.Start()).To(Succeed())
	u.t.Cleanup(func() { _, _ = cmd.Wait(), file.Close() })
	return func() (string, error) {
		printed, err := os.ReadFile(path)
		return string(printed), err
	}
}

// verdict is healthy without a root.
func verdict(name, root string) *v1alpha1.ShootHealth {
	health := &v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: "shoot--demo--" + name, Name: v1alpha1.ShootHealthName}}
	health.Status.Conditions = []gardencorev1beta1.Condition{{Type: gardencorev1beta1.ShootControlPlaneHealthy, Status: "True"}}
	if root != "" {
		health.Status.Conditions[0].Status, health.Status.Causes = "False", []v1alpha1.Cause{{Reason: v1alpha1.CauseImagePullFailed, Root: root}}
	}
	return health
}

func TestAWatchFollowsManySeeds(t *testing.T) {
	t.Parallel()
	u := begin(t, seeds.Options{Seeds: 2})
	u.Seeds[0].Put(verdict("a", ""))
	u.Seeds[1].Put(verdict("b", ""))
	rows, causes := u.watch("status --watch"), u.watch("status --watch --by-cause")
	u.Eventually(rows).Should(And(MatchRegexp(`demo/a +seed-01 +Healthy`), MatchRegexp(`demo/b +seed-02 +Healthy`)))
	u.Eventually(causes).Should(ContainSubstring("no causes"))

	// Even the shortest fault has its row.
	u.Seeds[0].Put(verdict("a", "blink"))
	u.Seeds[0].Put(verdict("a", ""))
	u.Eventually(rows).Should(MatchRegexp(`demo/a +seed-01 +Unhealthy .*\ndemo/a +seed-01 +Healthy`))

	u.Seeds[0].Put(verdict("a", "registry"))
	u.Seeds[1].Put(verdict("b", "registry"))
	u.Eventually(causes).Should(MatchRegexp(`\n2 +- +ImagePullFailed registry *\n\n$`))

	u.Seeds[1].SetState(seeds.Failing)
	u.Eventually(rows).Should(MatchRegexp(`\n- +seed-02 +Unread .*\n$`))
	u.Eventually(causes).Should(MatchRegexp(`Seed seed-02 is unread(.*\n)+.*VerdictStale`))
	u.Seeds[0].Delete(verdict("a", ""))
	u.Eventually(rows).Should(MatchRegexp(`\ndemo/a +seed-01 +Removed.*\n$`))

	// What has happened meanwhile is made up for.
	u.Seeds[1].Put(verdict("b", ""))
	u.Seeds[1].SetState(seeds.Answering)
	u.Eventually(rows).Should(MatchRegexp(`\n- +seed-02 +Read again.*\ndemo/b +seed-02 +Healthy.*\n$`))
	u.Eventually(causes).Should(MatchRegexp(`unread(.*\n)+.*no causes\n\n$`))
}

func TestAWatchOfAProjectShowsAShootThatComesLater(t *testing.T) {
	t.Parallel()
	u := begin(t, seeds.Options{Seeds: 2, Shoots: 1})
	u.Seeds[0].Put(verdict("a", ""))
	changes := u.watch("status --watch -n garden-demo -o json")
	u.Eventually(changes).Should(ContainSubstring("shoot--demo--a"))
	u.Seeds[1].Put(verdict("b", ""))
	u.Eventually(changes).Should(ContainSubstring("shoot--demo--b"))
	u.Seeds[1].SetState(seeds.Failing)
	u.Eventually(changes).Should(MatchRegexp(`"unreachable": \[\s+\{\s+"seed": "seed-02"`))
	u.Expect(changes()).NotTo(ContainSubstring("payments"))

	_, complaint := u.run(2, "status -n garden-typo --on-seed seed-01")
	u.Expect(complaint).To(ContainSubstring(`no ShootHealth for "garden-typo"`))
}

func TestAWatchNoticesASeedThatFallsSilent(t *testing.T) {
	t.Parallel()
	u := begin(t, seeds.Options{Seeds: 1, Shoots: 1})
	rows := u.watch("status --watch --request-timeout 5s")
	u.Eventually(rows).Should(ContainSubstring("Healthy"))
	u.Seeds[0].SetState(seeds.Hanging)
	u.Eventually(rows).Should(MatchRegexp(`seed-01 +Unread .*no answer in time.*\n$`))
}
