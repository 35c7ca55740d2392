// Package checks tests the example checks as they are shipped.
package checks

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/expression"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/customcheck"
)

var now = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

const (
	old   = `metadata: {creationTimestamp: "2026-01-01T00:00:00Z"}, `
	young = `metadata: {creationTimestamp: "2026-03-02T11:58:00Z"}, `
	ready = `conditions: [{type: Ready, status: "True", message: fine}]`
	asked = `annotations: {volume.kubernetes.io/storage-provisioner: ebs.csi.aws.com}`
)

// A sample is the fields of an object, and a pattern for its finding's reason and message. A healthy one has none.
type sample struct{ object, want string }

var flux = map[string]sample{
	"ready":       {`status: {` + ready + `}`, ""},
	"new":         {`status: {observedGeneration: -1}`, "CheckInProgress .*: not reconciled yet$"},
	"reconciling": {`status: {conditions: [{type: Ready, status: Unknown, reason: Progressing, message: applying}]}`, "CheckInProgress .*: applying$"},
	"waiting":     {`status: {conditions: [{type: Ready, status: "False", reason: DependencyNotReady, message: needs infra}]}`, "CheckInProgress .*: needs infra$"},
	"retrying": {
		`status: {conditions: [{type: Reconciling, status: "True"}, {type: Ready, status: "False", reason: BuildFailed, message: no such file}]}`,
		"CheckFailed .*: no such file$",
	},
	"ready at this generation": {`metadata: {generation: 5}, status: {conditions: [{type: Ready, status: "True", observedGeneration: 5}]}`, ""},
	"ready at an earlier generation": {
		`metadata: {generation: 5}, status: {conditions: [{type: Ready, status: "True", observedGeneration: 3, message: applied}]}`,
		"CheckInProgress .*: not reconciled yet$",
	},
	"status of an earlier generation": {`metadata: {generation: 5}, status: {observedGeneration: 3, ` + ready + `}`, "CheckInProgress .*: not reconciled yet$"},
	"suspended":                       {`spec: {suspend: true}, status: {conditions: [{type: Ready, status: "False"}]}`, ""},
	"created suspended":               {`spec: {suspend: true}`, ""},
}

var samples = map[string]map[string]sample{
	"flux-kustomizations": flux,
	"flux-helmreleases":   flux,
	"certificates": {
		"valid":       {old + `status: {notAfter: "2026-05-01T00:00:00Z", renewalTime: "2026-04-01T00:00:00Z", ` + ready + `}`, ""},
		"short-lived": {old + `status: {notAfter: "2026-03-03T00:00:00Z", renewalTime: "2026-03-02T16:00:00Z", ` + ready + `}`, ""},
		"expiring": {
			old + `status: {notAfter: "2026-03-05T00:00:00Z", renewalTime: "2026-02-03T00:00:00Z", ` + ready + `}`,
			"CheckFailed .*: valid until 2026-03-05T00:00:00Z: fine$",
		},
		"being issued": {young + `spec: {}`, "CheckInProgress .*: not issued: no status yet$"},
		"being issued again": {
			old + `status: {notAfter: "2026-05-01T00:00:00Z", conditions: [{type: Ready, status: "False", lastTransitionTime: "2026-03-02T11:59:40Z"}]}`,
			"CheckInProgress",
		},
		"not ready for two hours": {
			old + `status: {notAfter: "2026-05-01T00:00:00Z", conditions: [{type: Ready, status: "False", lastTransitionTime: "2026-03-02T10:00:00Z"}]}`,
			"CheckFailed",
		},
		"never issued": {old + `status: {conditions: [{type: Ready, status: "False", message: no issuer}]}`, "CheckFailed .*: not issued: no issuer$"},
	},
	"crash-loops": {
		"running":     {`status: {containerStatuses: [{name: app, restartCount: 0, state: {running: {}}, lastState: {}}]}`, ""},
		"unscheduled": {`status: {phase: Pending}`, ""},
		"backing off": {
			`status: {containerStatuses: [{name: proxy, restartCount: 0}, {name: app, restartCount: 1, state: {waiting: {reason: CrashLoopBackOff}}}]}`,
			"CheckFailed .*: restarting: app$",
		},
		"init container": {`status: {initContainerStatuses: [{name: init, restartCount: 2, state: {waiting: {reason: CrashLoopBackOff}}}]}`, "CheckFailed .*: init$"},
		"between two crashes": {
			`status: {containerStatuses: [{name: app, restartCount: 7, state: {running: {}}, lastState: {terminated: {finishedAt: "2026-03-02T11:59:00Z"}}}]}`,
			"CheckFailed .*: app$",
		},
		"calm again": {`status: {containerStatuses: [{name: app, restartCount: 7, lastState: {terminated: {finishedAt: "2026-03-02T11:00:00Z"}}}]}`, ""},
	},
	"pending-volumes": {
		"bound":                  {old + `spec: {}, status: {phase: Bound}`, ""},
		"waiting for a consumer": {old + `spec: {}, status: {phase: Pending}`, ""},
		"being provisioned":      {`metadata: {creationTimestamp: "2026-03-02T11:58:00Z", ` + asked + `}, spec: {}, status: {phase: Pending}`, ""},
		"stuck": {
			`metadata: {creationTimestamp: "2026-03-02T11:00:00Z", ` + asked + `}, spec: {storageClassName: gp3}, status: {phase: Pending}`,
			"CheckFailed .*: phase Pending, storage class gp3$",
		},
		"lost": {old + `spec: {}, status: {phase: Lost}`, `CheckFailed .*: phase Lost, storage class \(none\)$`},
	},
	"blocking-pdbs": {
		"has room":     {`status: {expectedPods: 3, currentHealthy: 3, desiredHealthy: 2, disruptionsAllowed: 1}`, ""},
		"used up":      {`status: {expectedPods: 3, currentHealthy: 2, desiredHealthy: 2, disruptionsAllowed: 0}`, ""},
		"without Pods": {`status: {expectedPods: 0, currentHealthy: 0, desiredHealthy: 1, disruptionsAllowed: 0}`, ""},
		"not computed": {
			`status: {expectedPods: 0, conditions: [{type: DisruptionAllowed, status: "False", reason: SyncFailed, message: no scale}]}`,
			"CheckFailed .*: it cannot be computed, so it allows no eviction: no scale$",
		},
		"blocking": {`status: {expectedPods: 2, currentHealthy: 2, desiredHealthy: 2, disruptionsAllowed: 0}`, "CheckFailed .*: it needs all 2 Pods"},
	},
}

func TestExamples(t *testing.T) {
	g := NewWithT(t)
	files, err := filepath.Glob("*.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	var specs []v1alpha1.Check
	for _, file := range files {
		data, err := os.ReadFile(file)
		g.Expect(err).NotTo(HaveOccurred())
		owner, err := config.DecodeOwner(data)
		g.Expect(err).NotTo(HaveOccurred(), file)
		specs = append(specs, owner.Checks...)
	}
	g.Expect(specs).To(HaveLen(len(samples)))

	for _, spec := range specs {
		compiled, errs := expression.Compile(spec, v1alpha1.OriginOwner, field.NewPath("checks"))
		g.Expect(errs).To(BeEmpty())
		g.Expect(samples).To(HaveKey(spec.Name))
		for name, s := range samples[spec.Name] {
			t.Run(spec.Name+"/"+name, func(t *testing.T) {
				g := NewWithT(t)
				objects := make([]unstructured.Unstructured, 1)
				g.Expect(yaml.Unmarshal(fmt.Appendf(nil, "{kind: %s, %s}", spec.Resources.Kind, s.object), &objects[0])).To(Succeed())
				findings, err := customcheck.All(compiled)[0].Judge(t.Context(), objects, now)
				g.Expect(err).NotTo(HaveOccurred())
				if s.want == "" {
					g.Expect(findings).To(BeEmpty())
					return
				}
				g.Expect(findings).To(HaveLen(1))
				g.Expect(findings[0].Reason + " " + findings[0].Message).To(MatchRegexp("^" + s.want))
			})
		}
	}
}
