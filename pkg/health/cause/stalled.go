package cause

import (
	"fmt"
	"slices"
	"strings"

	druidcorev1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	"github.com/samber/lo"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// unfinished reports whether gardenlet is part of the way through setting the shoot up or taking it down. Whatever is missing
// then is missing because the operation has not got that far.
func (e *explainer) unfinished() bool {
	operation := e.Shoot.Status.LastOperation
	return e.Hibernated() || operation != nil && operation.Type != gardencorev1beta1.LastOperationTypeReconcile &&
		operation.State != gardencorev1beta1.LastOperationStateSucceeded
}

// whatStops returns the deepest reason why an unfinished operation runs into errors, for a finding that follows from it. An
// error mostly says only what gardenlet has waited for, so it counts after what the control plane and the Machines show.
func (e *explainer) whatStops(finding v1alpha1.Finding) (v1alpha1.Cause, bool) {
	errors := e.lastErrors()
	if len(errors) == 0 && !hibernating(e, finding) {
		return v1alpha1.Cause{}, false
	}
	if root, found := e.withoutEtcd(); found {
		return root, true
	}
	inner := *e
	inner.findings, inner.roots = failingWorkloads(e.Snapshot), map[v1alpha1.FindingReference]v1alpha1.Cause{}
	if slices.ContainsFunc(inner.findings, func(f v1alpha1.Finding) bool { return inner.rootOf(f).Pending }) {
		return e.whileUnread(finding, e.own(finding)), true
	}
	shownBy := func(matches match) (v1alpha1.Cause, bool) {
		return inner.rootOfFirst(func(e *explainer, f v1alpha1.Finding) bool {
			return matches(e, f) && reason.Of(e.rootOf(f).Reason).FromEvidence()
		})
	}
	if root, found := shownBy(anyOf(etcdMainDown, etcdEventsDown, apiServerDown)); found {
		return root, true
	}
	if slices.ContainsFunc(errors, func(l lastError) bool { return l.isAbout(extensionsv1alpha1.WorkerResource) }) {
		if root, found := shownBy(deploymentDown(v1beta1constants.DeploymentNameMachineControllerManager)); found {
			return root, true
		}
		count := lo.Ternary(v1beta1helper.HibernationIsEnabled(e.Shoot), reason.NodesScalingDown, reason.NodesScalingUp)
		nodes := v1alpha1.Finding{Condition: gardencorev1beta1.ShootEveryNodeReady, Status: gardencorev1beta1.ConditionFalse, Reason: count}
		if root, found := inner.ofNodes(nodes); found {
			return e.behindRoot(root, false), true
		}
	}
	for _, resource := range e.ManagedResources.Value {
		if applyError(resource) != "" && slices.ContainsFunc(errors, func(l lastError) bool { return says(l.problem, e.Namespace+"/"+resource.Name+" ") }) {
			applied := v1beta1helper.GetCondition(resource.Status.Conditions, resourcesv1alpha1.ResourcesApplied)
			return e.behindManagedResource(v1alpha1.Finding{
				Reason: applied.Reason, Kind: kindManagedResource, Name: resource.Name,
				Message: fmt.Sprintf("%s %q cannot be applied.", kindManagedResource, resource.Name),
			})
		}
	}
	if root, found := e.firstError(func(l lastError) bool { return l.about != "" && l.telling() }); found {
		return root, true
	}
	// Without an API server, its clients fail for no fault of their own.
	if e.apiServerWanted() {
		if root, found := shownBy(not(stillServes)); found {
			return root, true
		}
	}
	if root, found := e.firstError(lastError.telling); found {
		return root, true
	}
	return e.firstError(func(lastError) bool { return true })
}

// failingWorkloads returns findings for the Etcds and the Deployments of the control plane that should run and are unhealthy.
func failingWorkloads(s *snapshot.Snapshot) []v1alpha1.Finding {
	var findings []v1alpha1.Finding
	unhealthy := func(reason, kind, name string) {
		findings = append(findings, v1alpha1.Finding{
			Condition: gardencorev1beta1.ShootControlPlaneHealthy, Status: gardencorev1beta1.ConditionFalse, Reason: reason, Kind: kind, Name: name,
			Message: fmt.Sprintf("%s %q is unhealthy.", kind, name),
		})
	}
	for _, etcd := range s.Etcds.Value {
		if etcd.Spec.Replicas > 0 && !ptr.Deref(etcd.Status.Ready, false) {
			unhealthy(reason.EtcdUnhealthy, kindEtcd, etcd.Name)
		}
	}
	for _, d := range s.Deployments.Value {
		if d.Labels[v1beta1constants.GardenRole] == v1beta1constants.GardenRoleControlPlane && ptr.Deref(d.Spec.Replicas, 1) > 0 && health.CheckDeployment(d) != nil {
			unhealthy(reason.DeploymentUnhealthy, kindDeployment, d.Name)
		}
	}
	return findings
}

// withStalledWorkloads adds, to the findings of a hibernation or a wake-up that runs into errors, those whose evidence whatStops needs.
func withStalledWorkloads(s *snapshot.Snapshot, findings []v1alpha1.Finding) []v1alpha1.Finding {
	if !slices.ContainsFunc(findings, func(f v1alpha1.Finding) bool { return hibernating(nil, f) }) {
		return findings
	}
	return slices.Concat(findings, failingWorkloads(s))
}

func (e *explainer) apiServerWanted() bool {
	return running(e, v1alpha1.Finding{Name: v1beta1constants.DeploymentNameKubeAPIServer})
}

func (e *explainer) etcdScaledToZero(name string) bool {
	return slices.ContainsFunc(e.Etcds.Value, func(etcd *druidcorev1alpha1.Etcd) bool { return etcd.Name == name && etcd.Spec.Replicas == 0 })
}

// withoutEtcd returns the cause that an Etcd is scaled to zero under a kube-apiserver that is not. gardenlet scales etcd up before
// the API server and down after it, so no operation passes through this state.
func (e *explainer) withoutEtcd() (v1alpha1.Cause, bool) {
	name, found := lo.Find([]string{v1beta1constants.ETCDMain, v1beta1constants.ETCDEvents}, e.etcdScaledToZero)
	if !found || !e.apiServerWanted() {
		return v1alpha1.Cause{}, false
	}
	return e.own(v1alpha1.Finding{
		Reason: reason.EtcdUnhealthy, Kind: kindEtcd, Name: name,
		Message: fmt.Sprintf("Etcd %q is scaled to zero, while kube-apiserver is wanted and cannot run without it.", name),
	}), true
}

// fromQuotedLog returns what is wrong with a failing kube-apiserver by the end of its log that gardenlet has put in the Shoot's
// error. It is for when we have read no log of our own.
func (e *explainer) fromQuotedLog(root v1alpha1.Cause) v1alpha1.Cause {
	d := snapshot.Named(e.Deployments.Value, root.Name)
	if d == nil || !slices.Contains([]string{reason.CrashLoop, reason.ProbeFailed, reason.DeploymentUnhealthy}, root.Reason) ||
		slices.ContainsFunc(e.seed.Logs.Value, func(log snapshot.Log) bool { return strings.HasPrefix(log.Pod, root.Name+"-") }) {
		return root
	}
	changed := snapshot.Availability(d).LastTransitionTime
	for _, last := range e.Shoot.Status.LastErrors {
		if last.LastUpdateTime.Before(&changed) {
			continue
		}
		if clue, found := lo.Find(quotedClues(last.Description, e.time.Now()), func(clue snapshot.Clue) bool {
			return !clue.OfPeer && reason.Of(clue.Reason).NeedsPerson
		}); found {
			root.Reason, root.Summary = clue.Reason, fmt.Sprintf("%s %q %s.", root.Kind, root.Name, clue.Problem)
			root.Message = text.Line(sentence(fmt.Sprintf("By the log in the Shoot's last error, it %s: %s", clue.Problem, clue.Quote)), maxMessageBytes)
			return root
		}
	}
	return root
}
