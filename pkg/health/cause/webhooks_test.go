package cause_test

import (
	"fmt"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	. "github.com/onsi/gomega"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
)

func constraint(of gardencorev1beta1.ConditionType, message string) fixture.Change {
	return func(s *fixture.Shoot) {
		s.WithShoot(func(shoot *gardencorev1beta1.Shoot) {
			shoot.Status.Constraints = []gardencorev1beta1.Condition{{Type: of, Status: gardencorev1beta1.ConditionFalse, Message: message}}
		})
	}
}

// warnedOf has gardenlet warn of the webhook "check.example.com" in the configuration "policy".
func warnedOf(failurePolicy string, seconds int) fixture.Change {
	return constraint(gardencorev1beta1.ShootHibernationPossible, fmt.Sprintf(`ValidatingWebhookConfiguration "policy" is problematic: `+
		`webhook "check.example.com" with failurePolicy %q and %ds timeout might prevent worker nodes from joining`, failurePolicy, seconds))
}

func callFails(webhook string) string {
	return fmt.Sprintf(`Internal error occurred: failed calling webhook %q: failed to call webhook: Post "https://check.a.svc:443/": `+
		`dial tcp 10.1.2.3:443: connect: connection refused`, webhook)
}

func TestAWebhookThatFailsIsOneCause(t *testing.T) {
	const timeout = "Timeout: request did not complete within requested timeout"
	refusing := func(answer string) *fixture.Shoot {
		return healthy().WithFailingSystemComponent("coredns", fixture.Rejected(answer)).WithFailingSystemComponent("kube-proxy", fixture.Rejected(answer))
	}
	configured := func(configurations ...string) *fixture.Shoot {
		s := refusing(callFails("check.example.com"))
		for _, name := range configurations {
			s.InShoot(fixture.WebhookConfiguration(name, "check.example.com"))
		}
		return s
	}
	namedAfter := func(kind, name string) v1alpha1.ShootHealthStatus {
		return v1alpha1.ShootHealthStatus{Causes: []v1alpha1.Cause{{Reason: "WebhookFailing", Kind: kind, Name: name, Message: `Webhook "check.example.com" fails.`}}}
	}
	rejected := []string{"PodsRejected coredns", "PodsRejected kube-proxy"}
	notJoining := withoutNode("gpu1", machinev1alpha1.MachinePending, 15*time.Minute, machinev1alpha1.LastOperation{})
	explanations{
		"named after itself":              {refusing(callFails("check.example.com")), []string{"WebhookFailing check.example.com"}, "connection refused"},
		"or after its configuration":      {refusing(callFails("check.example.com")).With(warnedOf("Fail", 10)), []string{"WebhookFailing policy"}, "check.example.com"},
		"also without Gardener's warning": {configured("policy"), []string{"WebhookFailing policy"}, "check.example.com"},
		"unless two have that webhook":    {configured("policy", "other"), []string{"WebhookFailing check.example.com"}, "refused"},
		"it keeps its first name":         {configured("policy").WithHealth(namedAfter("Webhook", "check.example.com")), []string{"WebhookFailing check.example.com"}, "refused"},
		"also after a restart":            {configured().WithHealth(namedAfter("ValidatingWebhookConfiguration", "policy")), []string{"WebhookFailing policy"}, "refused"},
		"not after another configuration": {refusing(callFails("other.example.com")).With(warnedOf("Fail", 10)), []string{"WebhookFailing other.example.com"}, "other"},
		"a timeout that Gardener foresaw": {refusing(timeout).With(warnedOf("Ignore", 30)), []string{"WebhookFailing policy"}, timeout},
		"any other timeout":               {refusing(timeout), rejected, timeout},
		"etcd's timeout":                  {refusing("etcdserver: request timed out: context deadline exceeded").With(warnedOf("Fail", 10)), rejected, "etcdserver"},
		"one that answers":                {refusing(`admission webhook "check.example.com" denied the request: no`).With(warnedOf("Fail", 10)), rejected, "denied"},
		"an extension's":                  {refusing(callFails("a.cloud.extensions.gardener.cloud")), rejected, "extensions"},
		"gardener-resource-manager's": {
			refusing(callFails("seccomp-profile.resources.gardener.cloud")).WithFailingDeployment("gardener-resource-manager", outOfMemory),
			[]string{"OutOfMemory gardener-resource-manager"}, "memory"},
		"behind a tunnel that is down": {
			refusing(callFails("check.example.com")).InSeed(fixture.Deployment("vpn-seed-server", "controlplane")).WithFailingDeployment("vpn-seed-server", outOfMemory),
			[]string{"OutOfMemory vpn-seed-server"}, "memory"},
		"the seed's": {
			healthy().WithFailingDeployment("kube-scheduler", fixture.Rejected(callFails("check.example.com"))).With(warnedOf("Fail", 10)),
			[]string{"PodsRejected kube-scheduler"}, "check.example.com"},
		"Nodes that do not register":        {healthy().With(notJoining, warnedOf("Fail", 10)), []string{"WebhookFailing policy"}, "can keep nodes from joining"},
		"not by one that is soon ignored":   {healthy().With(notJoining, warnedOf("Ignore", 10)), []string{"MachineNotJoining gpu-a"}, "gpu"},
		"nor for a Machine that is refused": {healthy().With(refused("gpu1"), warnedOf("Fail", 10)), []string{"MachineCreationFailed gpu-a"}, "vCPU"},
		"an operation":                      {wakingUp(`task "a" failed: ` + callFails("check.example.com")).With(warnedOf("Fail", 10)), []string{"WebhookFailing policy"}, "refused"},
		"which may be writing to the seed":  {wakingUp(`task "a" failed: ` + callFails("check.example.com")), []string{"OperationFailed web"}, "check.example.com"},
		"a warning alone is nothing":        {healthy().With(warnedOf("Fail", 10)), nil, ""},
	}.run(t)
}

func TestASlowWebhookExplainsLeasesUnlessALogKnowsBetter(t *testing.T) {
	const manager = "kube-controller-manager"
	g := NewWithT(t)
	stalled := func() *fixture.Shoot {
		return working(healthy(), manager).WithSnapshot(noWrites).With(warnedOf("Ignore", 10))
	}
	g.Expect(causesOf(judge(t, stalled()))).To(Equal([]string{"WebhookFailing policy"}))

	full := logTexts{manager + "/main": klogError(time.Second, "etcdserver: mvcc: database space exceeded")}
	g.Expect(causesOf(judgeWithLogs(t, stalled(), full))).To(Equal([]string{"EtcdFull etcd-main"}))
	unread, settings := stalled().Read(t)
	before := health.Evaluate(unread, settings, testingclock.NewFakeClock(fixture.Now)).Status
	g.Expect(causesOf(before)).To(Equal([]string{"WritesFailing"}), "the owner is not blamed before the logs are read")

	deposed := func() *fixture.Shoot { return healthy().WithFailingDeployment(manager, crashing) }
	lost := logTexts{manager + "/main": klogError(time.Minute, `"leaderelection lost"`)}
	g.Expect(causesOf(judgeWithLogs(t, deposed(), lost))).To(Equal([]string{"CrashLoop " + manager}))
	g.Expect(causesOf(judgeWithLogs(t, deposed().With(warnedOf("Ignore", 10)), lost))).To(Equal([]string{"WebhookFailing policy"}))
	after := func(err string) logTexts {
		failed := klogError(70*time.Second, `Failed to update lock: Put "https://kube-apiserver/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/a": `+err)
		return logTexts{manager + "/main": failed + "\n" + lost[manager+"/main"]}
	}
	g.Expect(causesOf(judgeWithLogs(t, deposed().With(warnedOf("Ignore", 10)), after("context deadline exceeded")))).To(Equal([]string{"WebhookFailing policy"}))
	g.Expect(causesOf(judgeWithLogs(t, deposed().With(warnedOf("Ignore", 10)), after("dial tcp 10.0.0.1:443: i/o timeout")))).
		To(Equal([]string{"DependencyUnreachable " + manager}))
	g.Expect(causesOf(judge(t, deposed().With(warnedOf("Ignore", 10))))).To(Equal([]string{"CrashLoop " + manager}))
}
