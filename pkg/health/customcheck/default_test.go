package customcheck_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	custom         = "apiVersion: example.com/v1, kind: Queue, "
	deployment     = "apiVersion: apps/v1, kind: Deployment, "
	statefulSet    = "apiVersion: apps/v1, kind: StatefulSet, "
	daemonSet      = "apiVersion: apps/v1, kind: DaemonSet, "
	autoscaler     = "apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, "
	attachment     = "apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, "
	signingRequest = "apiVersion: certificates.k8s.io/v1, kind: CertificateSigningRequest, "
	onDelete       = "updateStrategy: {type: OnDelete}"
	generation5    = "metadata: {generation: 5}, "
)

// conditions turns "Ready=True", or "Ready=False=Reason", into the YAML of a list of conditions.
func conditions(pairs ...string) string {
	for i, pair := range pairs {
		kind, status, _ := strings.Cut(pair, "=")
		status, reason, _ := strings.Cut(status, "=")
		pairs[i] = fmt.Sprintf("{type: %s, status: %q, reason: %q}", kind, status, reason)
	}
	return "conditions: [" + strings.Join(pairs, ", ") + "]"
}

func withConditions(pairs ...string) string { return custom + "status: {" + conditions(pairs...) + "}" }

func TestDefaultRules(t *testing.T) {
	const healthy, progress, failure = "", "^CheckInProgress", "^CheckFailed"
	check := compile(t, v1alpha1.Check{})
	// want is a pattern for the finding's reason and message.
	for name, c := range map[string]struct{ object, want string }{
		"ready":                                {withConditions("Ready=True", "Degraded=False"), healthy},
		"not available":                        {withConditions("Available=False"), progress + ".*: Available is False$"},
		"ready but not synced":                 {withConditions("Ready=True", "Synced=False"), progress},
		"ready is unknown":                     {withConditions("Ready=Unknown"), progress},
		"available but degraded":               {withConditions("Available=True", "Degraded=True"), failure},
		"a failure outranks a retry":           {withConditions("Reconciling=True", "FetchFailed=True"), failure},
		"reconciling":                          {withConditions("Ready=True", "Reconciling=True"), progress},
		"a negated failure":                    {withConditions("Ready=True", "NoError=True"), healthy},
		"a negated condition is no sign":       {withConditions("NotReady=False"), "^CheckError"},
		"a part does not overrule Ready":       {withConditions("Ready=True", "BackupReady=False"), healthy},
		"parts decide without Ready":           {withConditions("Accepted=True", "Programmed=False"), progress},
		"the absence of a failure is no sign":  {withConditions("Degraded=False"), `^CheckError.*current: self.status.conditions.exists\(`},
		"a route that one parent refuses":      {custom + "status: {parents: [{" + conditions("Accepted=True") + "}, {" + conditions("Accepted=False") + "}]}", progress},
		"a healthy phase":                      {custom + "status: {phase: Running}", healthy},
		"a state in capitals":                  {custom + "status: {state: IN_PROGRESS}", progress},
		"a failed state outranks Ready":        {custom + "status: {state: ConfigError, " + conditions("Ready=True") + "}", failure},
		"nested health":                        {custom + "status: {health: {status: Degraded}}", failure},
		"a boolean":                            {custom + "status: {ready: false}", progress},
		"too few replicas":                     {custom + "spec: {replicas: 3}, status: {readyReplicas: 1}", progress + ".*1/3"},
		"an unknown phase":                     {custom + "status: {phase: Fermenting}", "^CheckError.*current: self.status.phase == 'VALUE'$"},
		"a status without a sign":              {custom + "status: {depth: 3}", "^CheckError.*current: self.status.FIELD"},
		"an observed generation is no sign":    {custom + generation5 + "status: {observedGeneration: 5}", "^CheckError"},
		"this generation as text":              {custom + generation5 + "status: {observedGeneration: '5', phase: Healthy}", healthy},
		"an earlier generation as text":        {custom + generation5 + "status: {observedGeneration: '4', phase: Healthy}", progress},
		"a hash in place of a generation":      {custom + generation5 + "status: {observedGeneration: 7bcd, phase: Healthy}", healthy},
		"ready at an earlier generation":       {custom + generation5 + "status: {conditions: [{type: Ready, status: 'True', observedGeneration: 3}]}", progress},
		"failed at an earlier generation":      {custom + generation5 + "status: {conditions: [{type: Failed, status: 'True', observedGeneration: '3'}]}", progress},
		"suspended":                            {custom + generation5 + "spec: {suspend: true}, status: {observedGeneration: 4}", healthy},
		"scaled to zero":                       {custom + "spec: {replicas: 0}, status: {" + conditions("Available=False") + "}", healthy},
		"a generation that is not in use":      {custom + generation5 + "status: {observedGeneration: 0, phase: Healthy}", healthy},
		"a former parent of a route":           {custom + generation5 + "status: {parents: [{conditions: [{type: Accepted, status: 'False', observedGeneration: 4}]}, {conditions: [{type: Accepted, status: 'True', observedGeneration: 5}]}]}", healthy},
		"paused":                               {withConditions("Ready=False=Paused", "Paused=True"), healthy},
		"paused after a failure":               {withConditions("Degraded=True", "Paused=True"), failure},
		"being deleted":                        {custom + "metadata: {deletionTimestamp: '2026-03-02T11:59:00Z'}, status: {phase: Ready}", progress},
		"a kind without a status":              {custom + "spec: {}", healthy},
		"a built-in kind with nothing to read": {"apiVersion: networking.k8s.io/v1, kind: Ingress, status: {loadBalancer: {}}", healthy},
		"a custom kind in a k8s.io group":      {"apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, status: {recommendation: {}}", "^CheckError"},
		"an APIService without an answer":      {"apiVersion: apiregistration.k8s.io/v1, kind: APIService, status: {" + conditions("Available=False") + "}", progress},
		"a failed Pod":                         {"apiVersion: v1, kind: Pod, status: {phase: Failed, reason: Evicted}", failure + ".*Evicted$"},
		"a completed Pod":                      {"apiVersion: v1, kind: Pod, status: {phase: Succeeded, " + conditions("Ready=False") + "}", healthy},
		"a lost claim":                         {"apiVersion: v1, kind: PersistentVolumeClaim, status: {phase: Lost}", failure},
		"a load balancer without an address":   {"apiVersion: v1, kind: Service, spec: {type: LoadBalancer, clusterIP: 10.0.0.1}, status: {loadBalancer: {}}", progress},
		"a load balancer":                      {"apiVersion: v1, kind: Service, spec: {type: LoadBalancer, clusterIP: 10.0.0.1}, status: {loadBalancer: {ingress: [{ip: 10.1.0.1}]}}", healthy},
		"a suspended Job":                      {"apiVersion: batch/v1, kind: Job, spec: {suspend: true}, status: {}", healthy},
		"OnDelete without its Pods":            {statefulSet + "spec: {replicas: 3, " + onDelete + "}, status: {replicas: 0}", progress + ".*0/3"},
		"OnDelete with old Pods":               {statefulSet + "spec: {replicas: 3, " + onDelete + "}, status: {readyReplicas: 3, updatedReplicas: 0}", healthy},
		"an OnDelete DaemonSet with old Pods":  {daemonSet + "spec: {" + onDelete + "}, status: {desiredNumberScheduled: 2, numberReady: 2}", healthy},
		"a paused rollout":                     {deployment + "spec: {replicas: 2, paused: true}, status: {replicas: 2, updatedReplicas: 1, " + conditions("Available=True") + "}", healthy},
		"a paused Deployment that is down":     {deployment + "spec: {replicas: 2, paused: true}, status: {replicas: 2, " + conditions("Available=False") + "}", failure},
		"paused and down":                      {custom + "spec: {paused: true}, status: {" + conditions("Available=False=NoPodReady") + "}", failure},
		"paused and not ready for no reason":   {withConditions("Ready=False", "Paused=True"), failure},
		"paused in the middle of its work":     {withConditions("Ready=Unknown", "Reconciling=True", "Paused=True"), healthy},
		"paused without a ready replica":       {custom + "spec: {paused: true, replicas: 3}, status: {readyReplicas: 0}", failure},
		"paused with a false boolean":          {custom + "spec: {paused: true}, status: {ready: false}", failure},
		"a pause explains one sign of two":     {withConditions("Synced=False=ReconcilePaused", "Ready=False=Unavailable", "Paused=True"), failure + ".*Unavailable$"},
		"suspended after a failure":            {custom + generation5 + "spec: {suspend: true}, status: {observedGeneration: 4, conditions: [{type: Ready, status: 'False', reason: InstallFailed, observedGeneration: 4}]}", failure},
		"paused as Crossplane does":            {withConditions("Ready=True", "Synced=False=ReconcilePaused"), healthy},
		"hibernated":                           {custom + "status: {phase: Hibernated, " + conditions("Ready=False=NoPodReady") + "}", healthy},
		"scaled to zero and invalid":           {custom + "spec: {replicas: 0}, status: {" + conditions("Ready=False=ConfigInvalid") + "}", failure},
		"running without a ready replica":      {custom + "spec: {replicas: 3}, status: {phase: Running, readyReplicas: 0}", progress + ".*0/3"},
		"running without an available replica": {custom + "spec: {replicas: 3}, status: {phase: Running, availableReplicas: 0}", progress + ".*0/3"},
		"running but not ready":                {custom + "status: {phase: Running, " + conditions("NotReady=True") + "}", progress},
		"an unready part beside Ready":         {withConditions("Ready=True", "BackupNotReady=True"), healthy},
		"a failure with Not in its name":       {withConditions("Available=True", "NodeNotReadyDegraded=True"), failure},
		"not degraded":                         {withConditions("Available=True", "NotDegraded=True", "NoSyncError=True"), healthy},
		"accepted but crashing":                {custom + "status: {phase: CrashLoopBackOff, " + conditions("Accepted=True") + "}", failure},
		"accepted in an unknown phase":         {custom + "status: {phase: Fermenting, " + conditions("Accepted=True") + "}", "^CheckError.*self.status.phase"},
		"ready in an unknown phase":            {custom + "status: {phase: Fermenting, " + conditions("Ready=True") + "}", healthy},
		"OnDelete at an earlier generation":    {statefulSet + generation5 + "spec: {replicas: 3, " + onDelete + "}, status: {observedGeneration: 4, readyReplicas: 3}", progress},
		"a stale OnDelete DaemonSet":           {daemonSet + generation5 + "spec: {" + onDelete + "}, status: {observedGeneration: 4, desiredNumberScheduled: 2, numberReady: 2}", progress},
		"an autoscaler without metrics":        {autoscaler + "status: {" + conditions("AbleToScale=True", "ScalingActive=False=FailedGetResourceMetric") + "}", progress},
		"an autoscaler without a target":       {autoscaler + "status: {" + conditions("AbleToScale=False=FailedGetScale") + "}", progress},
		"an autoscaler that is turned off":     {autoscaler + "status: {" + conditions("ScalingActive=False=ScalingDisabled") + "}", healthy},
		"an autoscaler in version v1":          {`apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {annotations: {autoscaling.alpha.kubernetes.io/conditions: '[{"type":"ScalingActive","status":"False"}]'}}`, progress},
		"an attached volume":                   {attachment + "status: {attached: true}", healthy},
		"a volume that is being attached":      {attachment + "status: {attached: false}", progress},
		"a volume that cannot be attached":     {attachment + "status: {attached: false, attachError: {message: x}}", failure},
		"a denied signing request":             {signingRequest + "status: {" + conditions("Denied=True") + "}", failure},
		"an unsigned request":                  {signingRequest + "status: {" + conditions("Approved=True") + "}", progress},
		"a signed request":                     {signingRequest + "status: {certificate: eA==, " + conditions("Approved=True") + "}", healthy},
		"an APIService with an empty status":   {"apiVersion: apiregistration.k8s.io/v1, kind: APIService, status: {}", progress},
		"a Node that has never reported":       {"apiVersion: v1, kind: Node, status: {}", progress},
		"a Node with a full disk":              {"apiVersion: v1, kind: Node, status: {" + conditions("Ready=True", "DiskPressure=True") + "}", progress},
		"a ready Node":                         {"apiVersion: v1, kind: Node, status: {" + conditions("Ready=True", "NetworkUnavailable=False") + "}", healthy},
		"a dangling FlowSchema":                {"apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: FlowSchema, status: {" + conditions("Dangling=True") + "}", progress},
		"a ReplicationController without Pods": {"apiVersion: v1, kind: ReplicationController, spec: {replicas: 2}, status: {replicas: 2}", progress + ".*0/2"},
		"a budget that cannot be computed":     {"apiVersion: policy/v1, kind: PodDisruptionBudget, status: {" + conditions("DisruptionAllowed=False=SyncFailed") + "}", failure},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			findings := judge(t.Context(), check, []unstructured.Unstructured{decode(t, "{"+c.object+"}")}, now)
			if c.want == healthy {
				g.Expect(findings).To(BeEmpty())
				return
			}
			g.Expect(findings).To(HaveLen(1))
			g.Expect(findings[0].Reason + " " + findings[0].Message).To(MatchRegexp(c.want))
		})
	}
}

func TestAnObjectWithoutTheStatusThatOthersHaveWaitsForItsController(t *testing.T) {
	objects := []unstructured.Unstructured{queue(t, "old", "phase: Ready"), decode(t, "{"+custom+"metadata: {name: new}}")}
	NewWithT(t).Expect(brief(judge(t.Context(), compile(t, v1alpha1.Check{}), objects, now))).To(ConsistOf("Progressing CheckInProgress new"))
}

func TestAKindWithAStatusThatNoControllerHasWrittenIsAnError(t *testing.T) {
	g, check := NewWithT(t), compile(t, v1alpha1.Check{})
	bare := []unstructured.Unstructured{decode(t, "{"+custom+"metadata: {name: new}}")}
	g.Expect(check.DependsOnKind(bare)).To(BeTrue())
	g.Expect(brief(judge(t.Context(), check.ForKindWithStatus(), bare, now))).To(ConsistOf("Unknown CheckError new"))
	g.Expect(judge(t.Context(), check, bare, now)).To(BeEmpty())

	g.Expect(check.DependsOnKind(nil)).To(BeFalse())
	g.Expect(check.DependsOnKind(append(bare, queue(t, "old", "phase: Ready")))).To(BeFalse())
	g.Expect(check.DependsOnKind([]unstructured.Unstructured{decode(t, "{apiVersion: v1, kind: ConfigMap}")})).To(BeFalse())
	g.Expect(compile(t, v1alpha1.Check{Failed: "false"}).DependsOnKind(bare)).To(BeFalse())
	g.Expect(compile(t, v1alpha1.Check{Aggregate: "true"}).DependsOnKind(bare)).To(BeFalse())
}

func TestAnErrorQuotesNoData(t *testing.T) {
	const secret = "hunter2"
	objects := []unstructured.Unstructured{queue(t, "q", "text: hunter2, count: 424242, sizes: {a: 1}, list: [1], twice: [hunter2, hunter2]")}
	for _, call := range []string{
		"timestamp(TEXT)", "duration(TEXT)", "int(TEXT)", "uint(TEXT)", "double(TEXT)", "bool(TEXT)", "quantity(TEXT)", "url(TEXT)", "ip(TEXT)", "cidr(TEXT)",
		"semver(TEXT)", "now.getHours(TEXT)", "self.status.sizes[TEXT]", "self.status.list[self.status.count]", "TEXT.substring(self.status.count)",
		"TEXT + 1", "self.status.twice.transformMapEntry(i, v, {string(v): 1})", "self.status.twice.map(v, int(v))",
	} {
		call = "[dyn(" + strings.ReplaceAll(call, "TEXT", "self.status.text") + ")].size()"
		for _, spec := range []v1alpha1.Check{
			{Failed: call + " == 0"},
			{Failed: "true", Message: "string(" + call + ")"},
			{Failed: "false", Aggregate: "items.all(self, " + call + " == 1)"},
		} {
			NewWithT(t).Expect(judge(t.Context(), compile(t, spec), objects, now)).To(ConsistOf(HaveField("Message",
				And(ContainSubstring("wrong type or form"), Not(ContainSubstring(secret)), Not(ContainSubstring("424242"))))), call)
		}
	}

	g := NewWithT(t)
	g.Expect(judge(t.Context(), compile(t, v1alpha1.Check{Failed: "timestamp(self.status.text) < now"}), objects, now)).To(ConsistOf(
		HaveField("Message", ContainSubstring(`expression "failed": line 1, column 10: in timestamp(), a value`))))
	for _, object := range []string{
		custom + "status: hunter2", custom + "status: {conditions: hunter2}", custom + "status: {phase: hunter2}", custom + "status: {state: hunter2 failed}",
		deployment + generation5 + "status: {observedGeneration: hunter2}", "apiVersion: v1, kind: Pod, status: {phase: hunter2}",
	} {
		g.Expect(judge(t.Context(), compile(t, v1alpha1.Check{}), []unstructured.Unstructured{decode(t, "{"+object+"}")}, now)).To(ConsistOf(
			HaveField("Message", Not(ContainSubstring(secret)))), object)
	}
}
