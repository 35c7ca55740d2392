package health_test

import (
	"errors"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
)

func TestAMistakeInAFailingCheckOfTheOperatorIsNoRecovery(t *testing.T) {
	const failing = `checks: [{name: nodes, resources: {apiVersion: v1, kind: Node}, failed: "true"}]`
	g := NewWithT(t)
	withMistake := func(previous v1alpha1.ShootHealthStatus) health.Result {
		s, _ := healthy().WithHealth(previous).Read(t)
		salvaged := config.SalvageOperator([]byte(strings.Replace(failing, "true", "ture", 1)), errors.New("a mistake"))
		return health.Evaluate(s, config.NewResolver(salvaged).Resolve(s), testingclock.NewFakeClock(fixture.Now))
	}
	status := judge(t, healthy().WithOperatorConfig(failing)).Status
	for range 2 {
		result := withMistake(status)
		g.Expect(conditionOf(result, v1alpha1.CustomChecksHealthy)).To(And(
			HaveField("Status", BeEquivalentTo("Unknown")), HaveField("Message", "A check of the operator could not be judged.")))
		status = result.Status
	}
	g.Expect(conditionOf(judge(t, healthy().WithHealth(status)), v1alpha1.CustomChecksHealthy)).To(BeNil(), "once the check is removed on purpose")
	g.Expect(withMistake(judge(t, healthy()).Status).Status.Findings).To(BeEmpty(), "where it had not failed")
}
