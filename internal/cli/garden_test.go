package cli

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// outOfMemory is a Shoot whose API server is down, with the conditions that gardenlet then writes.
const outOfMemory = `{"apiVersion":"core.gardener.cloud/v1beta1","kind":"Shoot","metadata":{"namespace":"garden-demo","name":"web"},
	"spec":{"seedName":"eu1"},"status":{"technicalID":"shoot--demo--web","conditions":[
	{"type":"APIServerAvailable","status":"False","reason":"HealthzRequestFailed","message":"connection refused"},
	{"type":"EveryNodeReady","status":"Unknown","reason":"ConditionCheckError","message":"connection refused"},
	{"type":"SystemComponentsHealthy","status":"Unknown","reason":"ConditionCheckError","message":"connection refused"},
	{"type":"ControlPlaneHealthy","status":"False","reason":"ExtensionUnhealthyReport","message":
	"Extension extension (shoot--demo--web/shoot-care) reports failing health check: DeploymentUnhealthy: ` +
	`[OutOfMemory] Deployment \"kube-apiserver\": It was killed. | No replica is ready."}]}}`

func TestInAGardenTheRootCauseOutranksTheAPIServerThatItStopped(t *testing.T) {
	list := serve("core.gardener.cloud/v1beta1", "Shoot", 1, func(int) string { return outOfMemory })
	kubeconfig := kubeconfigFor(t, map[string]http.HandlerFunc{"garden": func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/apis/core.gardener.cloud/v1beta1/namespaces/garden-demo/shoots/web" {
			list(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, outOfMemory)
	}})
	const healthAndSeed = `"health": "Unhealthy",\s+"seed": "eu1"`
	for args, want := range map[string]string{
		"status":                    `\ndemo/web +eu1 +Unhealthy +- +- +OutOfMemory: Deployment "kube-apiserver": It was killed.\n\z`,
		"status --by-cause":         `\ASHOOTS .*\n1 +- +OutOfMemory in demo/web\n\z`,
		"status -o json":            `(?s)"care.extensions.gardener.cloud/seed": "eu1".*` + healthAndSeed,
		"describe demo/web -o json": `(?s)` + healthAndSeed + `.*"advice": \[\s+{\s+"reason": "OutOfMemory",\s+"mendedBy": "Operator"`,
		"describe demo/web": `\AShoot demo/web  Unhealthy .* on seed eu1\n└─ OutOfMemory\n +Deployment "kube-apiserver": It was killed.\n` +
			` +Whose to mend: the Gardener operator.\n +What to do: .*\n\nConditions\n` +
			`(.*\n)*├─ ControlPlaneHealthy  False  DeploymentUnhealthy\n│  No replica is ready.\n`,
	} {
		g, out, command := NewWithT(t), &bytes.Buffer{}, NewCommand()
		command.SetArgs(append(strings.Fields(args), "--kubeconfig", kubeconfig))
		command.SetOut(out)
		command.SetErr(io.Discard)
		g.Expect(command.ExecuteContext(t.Context())).To(Succeed(), args)
		g.Expect(out.String()).To(MatchRegexp(want), args)
		if !strings.HasSuffix(args, "json") {
			g.Expect(out.String()).NotTo(ContainSubstring("Extension"), args)
		}
	}
}
