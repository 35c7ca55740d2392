package health_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Masterminds/semver/v3"
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	gardenerchecker "github.com/gardener/gardener/pkg/utils/kubernetes/health/checker"
	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
)

var gardenersThresholds = map[gardencorev1beta1.ConditionType]time.Duration{
	"ControlPlaneHealthy": time.Minute, "ObservabilityComponentsHealthy": time.Minute, "SystemComponentsHealthy": time.Minute, "EveryNodeReady": 5 * time.Minute,
}

// gardenletOnly are the reasons of checks that are part of gardenlet, not of the checker package, so that there is nothing
// to compare them with. They have table tests.
var gardenletOnly = sets.New("ControllersScaledDown", "MissingNodes", "OperatingSystemConfigOutdated", "NodeAgentUnhealthy", "SystemdUnitsNotReady",
	"NodesRollOutScalingUp", "NodesScalingUp", "NodesScalingDown", "TooManyExpiredNodeLeases")

func all[T any](cluster fixture.Cluster) (objects []T) {
	for _, object := range cluster {
		if typed, ok := any(object).(*T); ok {
			objects = append(objects, *typed)
		}
	}
	return objects
}

// askGardener calls Gardener's checker as gardenlet does. It returns nil for a condition that is True.
func askGardener(t *testing.T, shoot *fixture.Shoot, previous gardencorev1beta1.Condition) *gardencorev1beta1.Condition {
	var (
		operation = shoot.InCluster.Status.LastOperation
		checker   = gardenerchecker.NewHealthChecker(logr.Discard(), shoot.Seed, testingclock.NewFakeClock(fixture.Now),
			gardenerchecker.WithConditionThresholds(gardenersThresholds), gardenerchecker.WithLastOperation(operation))
		first *gardencorev1beta1.Condition
	)
	note := func(failed *gardencorev1beta1.Condition, err error) {
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		if first == nil {
			first = failed
		}
	}
	resources := func(names ...string) {
		note(checker.CheckManagedResources(previous, all[resourcesv1alpha1.ManagedResource](shoot.Seed),
			func(r resourcesv1alpha1.ManagedResource) bool { return slices.Contains(names, r.Name) }, &metav1.Duration{Duration: time.Hour}, nil), nil)
	}
	for i, conditions := range [][]gardencorev1beta1.Condition{
		fixture.Find[*extensionsv1alpha1.ControlPlane](shoot, "web").Status.Conditions, fixture.Find[*extensionsv1alpha1.Worker](shoot, "web").Status.Conditions,
	} {
		if report := v1beta1helper.GetCondition(conditions, previous.Type); report != nil {
			note(checker.CheckExtensionCondition(previous, []gardenerchecker.ExtensionCondition{{
				Condition: *report, ExtensionType: []string{"ControlPlane", "Worker"}[i],
				LastHeartbeatTime: fixture.Find[*coordinationv1.Lease](shoot, seed.HeartbeatLease).Spec.RenewTime,
			}}, &metav1.Duration{Duration: 5 * time.Minute}), nil)
		}
	}
	switch previous.Type {
	case "ControlPlaneHealthy":
		note(checker.CheckControlPlane(t.Context(), fixture.Namespace, sets.New("gardener-resource-manager", "kube-apiserver", "kube-controller-manager", "kube-scheduler",
			"machine-controller-manager", "cluster-autoscaler", "vpa-admission-controller", "vpa-recommender", "vpa-updater"), sets.New("etcd-main", "etcd-events"), previous))
		resources("scheduler")
	case "ObservabilityComponentsHealthy":
		if v1beta1helper.GetPurpose(shoot.InCluster) != gardencorev1beta1.ShootPurposeTesting {
			note(checker.CheckMonitoringControlPlane(t.Context(), fixture.Namespace, sets.New("kube-state-metrics"), labels.SelectorFromSet(labels.Set{"gardener.cloud/role": "monitoring"}), previous))
			note(checker.CheckLoggingControlPlane(t.Context(), fixture.Namespace, true, previous))
		}
		resources("plutono")
	case "SystemComponentsHealthy":
		resources("coredns", "kube-proxy")
	default:
		for _, pool := range [][2]string{{"general", "1.33.4"}, {"gpu", "1.32.9"}} {
			nodes := slices.DeleteFunc(all[corev1.Node](shoot.Inside), func(n corev1.Node) bool { return n.Labels["worker.gardener.cloud/pool"] != pool[0] })
			failed, _ := checker.CheckNodes(previous, nodes, pool[0], semver.MustParse(pool[1]), nil)
			note(failed, nil)
		}
	}
	if first != nil && first.Status == "False" && pardoned(operation) {
		first.Status = "Progressing"
	}
	return first
}

func pardoned(operation *gardencorev1beta1.LastOperation) bool {
	return operation.State == "Processing" || operation.State != "Succeeded" && (operation.Type == "Create" || operation.Type == "Delete")
}

// explainGardener names the deliberate difference by which Gardener reports something that is not among our findings.
func explainGardener(shoot *fixture.Shoot, theirs *gardencorev1beta1.Condition) string {
	about := func(name string) bool { return strings.Contains(theirs.Message, `"`+name+`"`) }
	switch {
	case theirs.Reason == "DeploymentMissing" && strings.HasSuffix(theirs.Message, "[event-logger]"):
		return "event-logger is optional"
	case theirs.Reason == "KubeletVersionMismatch" && strings.Contains(theirs.Message, "(v1.33.4-gke.100)"):
		return "a vendor suffix"
	case theirs.Reason == "DeploymentUnhealthy" && slices.ContainsFunc(all[appsv1.Deployment](shoot.Seed), func(d appsv1.Deployment) bool {
		return about(d.Name) && len(d.Annotations) > 0 && *d.Spec.Replicas == 0
	}):
		return "meltdown protection explains it"
	}
	return ""
}

// explainOurs names why Gardener's checker does not report the finding.
func explainOurs(finding v1alpha1.Finding) string {
	switch {
	case gardenletOnly.Has(finding.Reason):
		return "checked by gardenlet itself"
	case finding.Reason == "DeploymentUnhealthy" && strings.HasSuffix(finding.Message, "scaled to zero."):
		return "scaled to zero"
	case finding.Reason == "StatefulSetUnhealthy":
		return "StatefulSets are checked"
	}
	return ""
}

// compare returns "same", the name of the deliberate difference, or "" if the two disagree.
func compare(t *testing.T, shoot *fixture.Shoot, result health.Result, of gardencorev1beta1.ConditionType) string {
	var (
		clock    = testingclock.NewFakeClock(fixture.Now)
		previous = v1beta1helper.GetOrInitConditionWithClock(clock, fixture.Find[*v1alpha1.ShootHealth](shoot, "shoot").Status.Conditions, of)
		ours     = conditionOf(result, of)
		theirs   = askGardener(t, shoot, previous)
		findings = slices.DeleteFunc(slices.Clone(result.Status.Findings), func(f v1alpha1.Finding) bool { return f.Condition != of })
	)
	if theirs != nil && ours.Status != "True" {
		NewWithT(t).Expect(ours.Codes).To(ContainElements(theirs.Codes), "no code of gardenlet's is lost")
	}
	if theirs == nil {
		if ours.Status == "True" {
			return "same"
		}
		if slices.ContainsFunc(findings, func(f v1alpha1.Finding) bool { return explainOurs(f) == "" }) {
			return ""
		}
		return explainOurs(findings[0])
	}
	if !slices.ContainsFunc(findings, func(f v1alpha1.Finding) bool { return f.Reason == theirs.Reason }) {
		return explainGardener(shoot, theirs)
	}
	if ours.Status == theirs.Status && ours.Reason == theirs.Reason {
		return "same"
	}

	// Gardener's reason is among our findings. Ours must be the first of the top rank, with the status that Gardener would
	// give it if the reason had not changed.
	rank := func(f v1alpha1.Finding) int {
		return slices.Index([]gardencorev1beta1.ConditionStatus{"False", "Unknown", "Progressing"}, f.Status)
	}
	top := slices.MinFunc(findings, func(a, b v1alpha1.Finding) int { return rank(a) - rank(b) })
	if operation := shoot.InCluster.Status.LastOperation; top.Status == "False" && pardoned(operation) {
		top.Status = "Progressing"
	} else if top.Status == "False" {
		top.Status = v1beta1helper.FailedCondition(clock, operation, gardenersThresholds, previous, previous.Reason, "").Status
	}
	switch {
	case ours.Status != top.Status || ours.Reason != top.Reason:
		return ""
	case ours.Reason != theirs.Reason:
		return "rank and row order choose the reason"
	case previous.Status == "False" && previous.Reason != ours.Reason && ours.Status == "False":
		return "False stays False"
	}
	return ""
}

func TestAgreesWithGardenersChecker(t *testing.T) {
	const shoots = 3000
	g, seen := NewWithT(t), map[string]int{}
	for seed := range uint64(shoots) {
		shoot := fixture.RandomShoot(seed)
		result := judge(t, shoot)
		for of := range gardenersThresholds {
			outcome := compare(t, shoot, result, of)
			if outcome == "" {
				t.Fatalf("shoot %d: %s differs: %+v", seed, of, result.Status)
			}
			if seen[outcome]++; outcome == "same" {
				seen[conditionOf(result, of).Reason]++
			}
		}
	}
	t.Log(seen)
	g.Expect(seen["same"]).To(BeNumerically(">", 3*shoots))
	for _, covered := range []string{
		"EtcdMissing", "EtcdUnhealthy", "DeploymentMissing", "DeploymentUnhealthy", "OutdatedStatus", "ApplyFailed", "ProgressingRolloutStuck",
		"MissingManagedResourceCondition", "WorkerUnhealthyReport", "WorkerChecked", "WorkerOutdatedHealthCheckReport", "NodeUnhealthy",
		"VersionParseError", "KubeletVersionMismatch", "event-logger is optional", "a vendor suffix", "scaled to zero", "StatefulSets are checked",
		"False stays False", "rank and row order choose the reason",
	} {
		g.Expect(seen).To(HaveKey(covered))
	}
}
