package main

import (
	"context"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// failingDeployment is the one that is broken in every fault of a control plane.
const failingDeployment = "kube-scheduler"

// seedNode names are all of one length, so that replacing one leaves stored protobuf valid.
func seedNode(number int) string { return fmt.Sprintf("seed-node-%03d", number) }

func podOf(deployment string) string { return deployment + "-5d9f8-x7k2p" }

// addPods gives each Deployment of a control plane a ReplicaSet, and a healthy Pod on that seed node.
func (b *bench) addPods(ctx context.Context, s *landscape.Shoot, node string) error {
	deployments := &appsv1.DeploymentList{}
	if err := b.land.Seed.Client.List(ctx, deployments, client.InNamespace(s.Namespace)); err != nil {
		return err
	}
	for _, deployment := range deployments.Items {
		template := deployment.Spec.Template
		ownedBy := func(name string, owner client.Object, kind string) metav1.ObjectMeta {
			return metav1.ObjectMeta{
				Namespace: s.Namespace, Name: name, Labels: template.Labels, Annotations: template.Annotations,
				OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(kind))},
			}
		}
		set := &appsv1.ReplicaSet{
			ObjectMeta: ownedBy(deployment.Name+"-5d9f8", &deployment, "Deployment"),
			Spec:       appsv1.ReplicaSetSpec{Replicas: new(int32(1)), Selector: deployment.Spec.Selector, Template: template},
			Status:     appsv1.ReplicaSetStatus{Replicas: 1, FullyLabeledReplicas: 1, ObservedGeneration: 1},
		}
		if err := b.land.Seed.CreateWithStatus(ctx, set); err != nil {
			return err
		}
		pod := &corev1.Pod{ObjectMeta: ownedBy(podOf(deployment.Name), set, "ReplicaSet"), Spec: template.Spec, Status: podStatus(deployment.Name, running)}
		pod.Spec.NodeName = node
		if err := b.land.Seed.CreateWithStatus(ctx, pod); err != nil {
			return err
		}
	}
	return nil
}

type podState int

const (
	running podState = iota
	outOfMemory
	// lost is a Pod that kube-controller-manager has marked, because its node is silent.
	lost
)

func podStatus(container string, state podState) corev1.PodStatus {
	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}
	status := corev1.ContainerStatus{Name: container, Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}
	switch state {
	case running:
		ready.Status = corev1.ConditionTrue
	case outOfMemory:
		status.Ready, status.RestartCount = false, 3
		status.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
		status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{Reason: "OOMKilled", ExitCode: 137, FinishedAt: metav1.Now()}
	}
	return corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{ready}, ContainerStatuses: []corev1.ContainerStatus{status}}
}

// setPod changes the Pod of failingDeployment. Neither loop notices that before the Deployment's status follows.
func (b *bench) setPod(ctx context.Context, s shoot, state podState) error {
	blank := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: podOf(failingDeployment)}}
	pod := blank.DeepCopy()
	pod.Status = podStatus(failingDeployment, state)
	return b.land.Seed.Client.Status().Patch(ctx, pod, client.MergeFrom(blank))
}

func (b *bench) setAvailable(ctx context.Context, s shoot, status corev1.ConditionStatus) error {
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: failingDeployment}}
	return b.land.Seed.Client.Status().Patch(ctx, deployment, conditionPatch(string(appsv1.DeploymentAvailable), status))
}

func (b *bench) mendControlPlane(ctx context.Context, s shoot) error {
	return errors.Join(b.setPod(ctx, s, running), b.setAvailable(ctx, s, corev1.ConditionTrue))
}

// setSeedNodes creates the seed nodes of those shoots if need be, and sets their condition Ready.
func (b *bench) setSeedNodes(ctx context.Context, shoots []shoot, ready corev1.ConditionStatus) error {
	for i, s := range shoots {
		if i > 0 && shoots[i-1].seedNode == s.seedNode {
			continue
		}
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: s.seedNode}}
		if err := errors.Join(
			client.IgnoreAlreadyExists(b.land.Seed.Client.Create(ctx, node)),
			b.land.Seed.Client.Status().Patch(ctx, node, conditionPatch(string(corev1.NodeReady), ready)),
		); err != nil {
			return err
		}
	}
	return nil
}

func conditionPatch(kind string, status corev1.ConditionStatus) client.Patch {
	return client.RawPatch(types.StrategicMergePatchType, fmt.Appendf(nil, `{"status":{"conditions":[{"type":%q,"status":%q}]}}`, kind, status))
}
