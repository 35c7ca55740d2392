package cause_test

import (
	"encoding/json"
	"errors"
	"testing"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

func TestEachConditionBeginsWithItsCause(t *testing.T) {
	const says = `Etcd "etcd-main": Container "main" was killed for lack of memory: it reached its limit of 2Gi, or its node ran out.`
	g := NewWithT(t)
	status := judge(t, healthy().WithFailingEtcd("etcd-main", outOfMemory).WithUnavailable("kube-state-metrics").WithSnapshot(unreachable))
	for _, of := range []gardencorev1beta1.ConditionType{
		gardencorev1beta1.ShootAPIServerAvailable, gardencorev1beta1.ShootControlPlaneHealthy, gardencorev1beta1.ShootObservabilityComponentsHealthy, gardencorev1beta1.ShootEveryNodeReady,
	} {
		condition := *v1beta1helper.GetCondition(status.Conditions, of)
		g.Expect(condition.Message).To(HavePrefix("[OutOfMemory] " + says + " | "))
		g.Expect(condition.Reason).NotTo(Equal("OutOfMemory"))

		for _, prefix := range []string{"", "Extension extension (shoot--a--b/shoot-care) reports failing health check: "} {
			onShoot := []gardencorev1beta1.Condition{{Status: condition.Status, Message: prefix + condition.Message}}
			lead := summary.FromShoot(onShoot, nil).Causes[0]
			g.Expect([]string{lead.Reason, lead.Summary}).To(Equal([]string{"OutOfMemory", says}))
		}
	}
}

func TestAnOwnerReadsNothingOfTheSeed(t *testing.T) {
	const marked = "seed-secret"
	for _, faults := range [][]fixture.PodFault{
		{fixture.OnNode(marked)},
		{fixture.Rejected(marked)},
		{fixture.Rejected("exceeded quota: " + marked)},
		{fixture.Unschedulable("0/1 nodes are available: 1 Insufficient " + marked)},
		{fixture.Unschedulable("0/1 nodes are available: 1 node(s) didn't match " + marked)},
		{fixture.Claiming("FailedBinding", marked), fixture.Unschedulable("")},
		{fixture.Waiting("ContainerCreating", ""), fixture.PodEvent("FailedAttachVolume", 0, marked)},
		{fixture.Waiting("ContainerCreating", ""), fixture.PodEvent("FailedCreatePodSandBox", 0, marked)},
		{fixture.Waiting("ErrImagePull", marked)},
		{fixture.Waiting("CreateContainerConfigError", "secret "+marked)},
		{fixture.Waiting("RunContainerError", marked)},
		{fixture.PodEvent("Unhealthy", 0, "Readiness probe failed: "+marked)},
		{crashing, func(w *fixture.Workload) { w.Container().LastTerminationState.Terminated.Message = marked }},
	} {
		g, status := NewWithT(t), judge(t, healthy().WithSeedNodeDown(marked).WithFailingDeployment("kube-scheduler", faults...))
		g.Expect(json.Marshal(status.Causes)).To(ContainSubstring(marked))
		g.Expect(json.Marshal(status.Conditions)).NotTo(ContainSubstring(marked))
		g.Expect(status.Causes[0].Summary).NotTo(ContainSubstring(marked))
	}
}

func TestWhatPassesCausesNoWrite(t *testing.T) {
	renamed := func(w *fixture.Workload) { w.Pod.Name = w.Owner.GetName() + "-b7zzq" }
	ending := func(restarts int32, message string) fixture.PodFault {
		return func(w *fixture.Workload) {
			w.Container().RestartCount, w.Container().LastTerminationState.Terminated.Message = restarts, message
		}
	}
	probe := func(address string) fixture.PodFault {
		return fixture.PodEvent("Unhealthy", 0, "Readiness probe failed: dial tcp "+address+":443: connection refused")
	}
	for name, pair := range map[string][2][]fixture.PodFault{
		"a restart":           {{crashing, ending(7, "11:58:02 failed")}, {crashing, ending(8, "11:59:40 failed"), renamed}},
		"a panic's addresses": {{crashing, ending(7, "panic at 0xc000a1f")}, {crashing, ending(8, "panic at 0xc0004be")}},
		"a start's back-off": {
			{fixture.Crashing("StartError", 128), ending(7, "no such file")},
			{fixture.Crashing("StartError", 128), ending(8, "no such file"), fixture.Waiting("RunContainerError", "failed to start: no such file")},
		},
		"a Pod's address":   {{probe("10.0.0.1")}, {renamed, probe("10.0.7.23")}},
		"a quota's use":     {{fixture.Rejected(quota)}, {renamed, fixture.Rejected("exceeded quota: compute, requested: requests.cpu=1, used: requests.cpu=11, limited: requests.cpu=10")}},
		"the seed's size":   {{fixture.Unschedulable("0/9 nodes are available: 9 Insufficient cpu.")}, {fixture.Unschedulable("0/10 nodes are available: 10 Insufficient cpu.")}},
		"a pull's back-off": {{fixture.Waiting("ErrImagePull", "not found")}, {fixture.Waiting("ImagePullBackOff", `Back-off pulling image "a": ErrImagePull: not found`)}},
	} {
		before := judge(t, healthy().WithFailingDeployment("kube-scheduler", pair[0]...))
		NewWithT(t).Expect(judge(t, healthy().WithFailingDeployment("kube-scheduler", pair[1]...).WithHealth(before))).To(Equal(before), name)
	}
}

func TestEvidenceThatIsNotThere(t *testing.T) {
	g, clock := NewWithT(t), testingclock.NewFakeClock(fixture.Now.Add(time.Second))
	shoot := healthy().WithFailingDeployment("kube-scheduler", outOfMemory)

	read, settings := shoot.Read(t)
	first := health.Evaluate(read, settings, clock)
	g.Expect(first.Suspects).To(Equal(snapshot.Suspects{Seed: []snapshot.Workload{{Kind: "Deployment", Name: "kube-scheduler"}}, Ready: snapshot.ReadyReplicas{{Kind: "Deployment", Name: "kube-scheduler"}: 0}}))
	g.Expect(first.Status.Causes).To(ConsistOf(And(HaveField("Reason", "DeploymentUnhealthy"), HaveField("Pending", true))), "the verdict does not wait")

	known := judge(t, shoot)
	read, settings = shoot.WithHealth(known).Read(t)
	g.Expect(health.Evaluate(read, settings, clock).Status).To(Equal(known), "a restart of the operator changes nothing")

	read.SeedEvidence = snapshot.Evidence{Of: first.Suspects.Seed, Unread: []string{"Pods"}, Err: errors.New("no answer in time")}
	g.Expect(health.Evaluate(read, settings, clock).Status.Causes).To(ConsistOf(And(
		HaveField("Reason", "DeploymentUnhealthy"), HaveField("Pending", false), HaveField("Message", HaveSuffix("Its Pods could not be read: no answer in time.")))))
}
