package cause

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	differenceFollows  = "Its new Pods differ from the old ones: "
	maxDifferenceBytes = 384
)

// withDifference adds to the message how the failing Pods differ from those that they are to replace. The summary does not
// get it: the control plane's images and flags are the operator's.
func (s *workloadNamespace) withDifference(c v1alpha1.Cause, f *fault) v1alpha1.Cause {
	var old, failing *corev1.PodSpec
	switch set, isReplicaSet := f.owner.Object.(*appsv1.ReplicaSet); {
	case f.evicted, f.reason == reason.BackingOff:
	case isReplicaSet && len(set.Spec.Template.Spec.Containers) > 0:
		old, failing = s.replacedTemplate(set, c), &set.Spec.Template.Spec
	case f.pod != nil:
		old, failing = s.olderPod(f, snapshot.Workload{Kind: c.Kind, Name: c.Name}), &f.pod.Spec
	}
	if old == nil || len(old.Containers) == 0 || len(failing.Containers) == 0 {
		return c
	}
	if found := differences(old, failing); len(found) > 0 {
		c.Message += " " + text.Line(sentence(differenceFollows+strings.Join(found, "; ")), maxDifferenceBytes)
	}
	return c
}

// replacedTemplate returns the template of the ReplicaSet from which this one takes over, or nil if it is not new.
func (s *workloadNamespace) replacedTemplate(set *appsv1.ReplicaSet, c v1alpha1.Cause) *corev1.PodSpec {
	revisions := lo.Filter(s.ReplicaSets.Value, func(other *appsv1.ReplicaSet, _ int) bool {
		return snapshot.ControllerOf(other) == snapshot.ControllerOf(set)
	})
	number := func(set *appsv1.ReplicaSet) int {
		n, _ := strconv.Atoi(set.Annotations[snapshot.AnnotationRevision])
		return n
	}
	slices.SortStableFunc(revisions, func(a, b *appsv1.ReplicaSet) int {
		return cmp.Or(number(b)-number(a), b.CreationTimestamp.Compare(a.CreationTimestamp.Time))
	})
	if len(revisions) < 2 || revisions[0] != set || snapshot.ControllerOf(set).Kind != kindDeployment {
		return nil
	}
	// After two bad rollouts in a row, the Pods that serve are those before both.
	serving := slices.MaxFunc(revisions[1:], func(a, b *appsv1.ReplicaSet) int {
		return cmp.Or(cmp.Compare(min(a.Status.ReadyReplicas, 1), min(b.Status.ReadyReplicas, 1)),
			cmp.Compare(min(ptr.Deref(a.Spec.Replicas, 1), 1), min(ptr.Deref(b.Spec.Replicas, 1), 1)))
	})
	began := s.ReadAt
	if before, found := lo.Find(s.previous.Causes, func(b v1alpha1.Cause) bool { return identityOf(b) == identityOf(c) }); found {
		began = lo.FromPtr(before.Since).Time
	}
	// Pods that are ready for a moment let a rollout end.
	if ptr.Deref(serving.Spec.Replicas, 1) > 0 || s.rollingOut(c.Name) || began.Sub(set.CreationTimestamp.Time) <= ChangesWithin {
		return &serving.Spec.Template.Spec
	}
	return nil
}

func (s *workloadNamespace) rollingOut(name string) bool {
	deployment := snapshot.Named(s.deployments, name)
	return deployment != nil && slices.ContainsFunc(deployment.Status.Conditions, func(c appsv1.DeploymentCondition) bool {
		return c.Type == appsv1.DeploymentProgressing && c.Reason != "NewReplicaSetAvailable"
	})
}

// olderPod returns a Pod of the workload that is ready, and has yet to get the failing one's revision.
func (s *workloadNamespace) olderPod(f *fault, workload snapshot.Workload) *corev1.PodSpec {
	revision := f.pod.Labels[appsv1.ControllerRevisionHashLabelKey]
	if set, is := f.owner.Object.(*appsv1.StatefulSet); is && set.Status.UpdateRevision != "" && set.Status.UpdateRevision != revision {
		return nil
	}
	for _, owner := range s.PodOwners(workload) {
		for _, pod := range s.PodsOf(owner) {
			other := owner.Workload() != f.owner.Workload() || pod.Labels[appsv1.ControllerRevisionHashLabelKey] != revision
			if other && health.IsPodReady(pod) && !f.pod.CreationTimestamp.Before(&pod.CreationTimestamp) {
				return &pod.Spec
			}
		}
	}
	return nil
}

// differences words them, as in "image v1.33.4 became v1.34.1" and "flags added: --foo".
func differences(old, failing *corev1.PodSpec) (found []string) {
	before, after := outlineOf(old), outlineOf(failing)
	for _, name := range slices.Sorted(slices.Values(lo.Keys(after.images))) {
		if was, had := before.images[name]; had && was != after.images[name] {
			from, to := change.ImageDifference(was, after.images[name])
			found = append(found, fmt.Sprintf("%simage %s became %s", lo.Ternary(len(after.images) > 1, name+"'s ", ""), from, to))
		}
	}
	list := func(what string, before, after map[string]string, withChanged bool) {
		removed, added := lo.Difference(lo.Keys(before), lo.Keys(after))
		changed := lo.Filter(lo.Keys(after), func(name string, _ int) bool {
			was, had := before[name]
			return withChanged && had && was != after[name]
		})
		for i, names := range [][]string{added, changed, removed} {
			if slices.Sort(names); len(names) > 0 {
				found = append(found, fmt.Sprintf("%s %s: %s", what, []string{"added", "changed", "removed"}[i], text.Enumerate(names, ", ")))
			}
		}
	}
	list("containers", before.images, after.images, false)
	list("flags", before.flagsOf(after), after.flagsOf(before), true)
	list("volumes", before.volumes, after.volumes, true)
	return found
}

// podOutline has a Pod's parts by their names. The values are only for comparing.
type podOutline struct {
	containers      []corev1.Container
	images, volumes map[string]string
}

func outlineOf(pod *corev1.PodSpec) podOutline {
	o := podOutline{containers: slices.Concat(pod.InitContainers, pod.Containers), volumes: map[string]string{}}
	o.images = lo.SliceToMap(o.containers, func(c corev1.Container) (string, string) { return c.Name, c.Image })
	for _, volume := range pod.Volumes {
		// Each Pod has a claim of its own, and a name of its own for the token's volume.
		if volume.PersistentVolumeClaim = nil; !strings.HasPrefix(volume.Name, "kube-api-access-") {
			o.volumes[volume.Name] = volume.String()
		}
	}
	return o
}

// flagsOf returns the flags of the containers that the other Pod has too. The evidence has each as NAME=DIGEST.
func (o podOutline) flagsOf(other podOutline) map[string]string {
	flags := map[string]string{}
	for _, container := range o.containers {
		if _, inBoth := other.images[container.Name]; inBoth {
			for _, flag := range container.Args {
				name, digest, _ := strings.Cut(flag, "=")
				flags[name] += digest
			}
		}
	}
	return flags
}
