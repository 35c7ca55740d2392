package notify_test

import (
	"testing"

	. "github.com/onsi/gomega"
)

// The deadline passes only if the start of progress is stored in ShootHealth and read back from there.
func TestProgressEndsInAFailureBesideACheckThatDoesNotCompile(t *testing.T) {
	g := begin(t)
	g.apply("Queue", "hunter2")
	const queues = "resources: {apiVersion: example.com/v1, kind: Queue}"
	g.setChecks(
		`{name: slow, `+queues+`, current: self.spec.problem == '', progressDeadline: 2s}`,
		`{name: typo, `+queues+`, failed: "self.spec.problem >"}`,
		`{name: age, `+queues+`, failed: timestamp(self.spec.problem) < now}`)
	g.startOperator("")
	g.Eventually(g.findings).Should(ConsistOf(
		HavePrefix("slow CheckFailed: Past its deadline of 2s: "),
		HavePrefix(`typo CheckError: Check "typo" does not compile: checks[1].failed`),
		HavePrefix("age CheckError")))
	g.Eventually(g.onShoot).Should(And(HavePrefix("False CheckFailed"), ContainSubstring("timestamp()"), Not(ContainSubstring("hunter2"))))

	health, err := shoot.Health(g.ctx)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(health.Status.Remediation.Reason).NotTo(Equal("InvalidConfiguration"))
}
