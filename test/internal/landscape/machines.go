package landscape

import (
	"context"
	"fmt"
	"maps"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	machinecontroller "github.com/gardener/machine-controller-manager/pkg/util/provider/machinecontroller"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const machineSecret = "machine-user-data"

// MachineOf returns the Machine of a node.
func (s *Shoot) MachineOf(ctx context.Context, node string) (*machinev1alpha1.Machine, error) {
	machines := &machinev1alpha1.MachineList{}
	if err := s.landscape.Seed.Client.List(ctx, machines, client.InNamespace(s.Namespace), client.MatchingLabels{machinev1alpha1.NodeLabelKey: node}); err != nil {
		return nil, err
	}
	if len(machines.Items) != 1 {
		return nil, fmt.Errorf("node %q has %d Machines", node, len(machines.Items))
	}
	return &machines.Items[0], nil
}

func (s *Shoot) machineClass(g group) *machinev1alpha1.MachineClass {
	return &machinev1alpha1.MachineClass{
		ObjectMeta:   s.labelled(g.name, v1beta1constants.LabelWorkerPool, g.pool.Name),
		Provider:     provider,
		ProviderSpec: runtime.RawExtension{Raw: []byte("{}")},
		SecretRef:    &corev1.SecretReference{Namespace: s.Namespace, Name: machineSecret},
		NodeTemplate: &machinev1alpha1.NodeTemplate{
			InstanceType: machineType, Region: region, Zone: g.zone,
			Capacity: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("2"), corev1.ResourceMemory: resource.MustParse("8Gi"), "gpu": {}},
		},
	}
}

func (s *Shoot) machineDeployment(g group) *machinev1alpha1.MachineDeployment {
	return &machinev1alpha1.MachineDeployment{
		ObjectMeta: s.labelled(g.name, v1beta1constants.LabelWorkerPool, g.pool.Name),
		Spec: machinev1alpha1.MachineDeploymentSpec{
			Replicas: int32(len(g.nodes)),
			Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"name": g.name}},
			Strategy: machinev1alpha1.MachineDeploymentStrategy{
				Type: machinev1alpha1.RollingUpdateMachineDeploymentStrategyType,
				RollingUpdate: &machinev1alpha1.RollingUpdateMachineDeployment{
					UpdateConfiguration: machinev1alpha1.UpdateConfiguration{MaxSurge: new(intstr.FromInt32(1)), MaxUnavailable: new(intstr.FromInt32(0))},
				},
			},
			Template: machinev1alpha1.MachineTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"name": g.name, v1beta1constants.LabelWorkerName: s.Name}},
				Spec: machinev1alpha1.MachineSpec{
					Class:            machinev1alpha1.ClassSpec{Kind: "MachineClass", Name: g.name},
					NodeTemplateSpec: machinev1alpha1.NodeTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: g.pool.nodeLabels()}},
				},
			},
		},
	}
}

// createStaticMachines creates what MCM would have left behind for a healthy group.
func (s *Shoot) createStaticMachines(ctx context.Context, g group) error {
	now, count := metav1.Now(), int32(len(g.nodes))
	firstRevision := func() map[string]string { return map[string]string{"deployment.kubernetes.io/revision": "1"} }
	ownedBy := func(owner client.Object, kind string) []metav1.OwnerReference {
		return []metav1.OwnerReference{*metav1.NewControllerRef(owner, machinev1alpha1.SchemeGroupVersion.WithKind(kind))}
	}

	deployment := s.machineDeployment(g)
	deployment.Annotations = firstRevision()
	deployment.Status = machinev1alpha1.MachineDeploymentStatus{
		ObservedGeneration: 1, Replicas: count, UpdatedReplicas: count, ReadyReplicas: count, AvailableReplicas: count,
		Conditions: []machinev1alpha1.MachineDeploymentCondition{{
			Type: machinev1alpha1.MachineDeploymentAvailable, Status: machinev1alpha1.ConditionTrue, Reason: "MinimumReplicasAvailable",
			LastUpdateTime: now, LastTransitionTime: now,
		}},
	}
	if err := s.createWithStatus(ctx, deployment); err != nil {
		return err
	}

	template := deployment.Spec.Template
	template.Labels[machinev1alpha1.DefaultMachineDeploymentUniqueLabelKey] = "1839276054"
	set := &machinev1alpha1.MachineSet{
		ObjectMeta: s.meta(g.name + "-5d9f8"),
		Spec:       machinev1alpha1.MachineSetSpec{Replicas: count, Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template},
		Status:     machinev1alpha1.MachineSetStatus{ObservedGeneration: 1, Replicas: count, FullyLabeledReplicas: count, ReadyReplicas: count, AvailableReplicas: count},
	}
	set.Labels, set.Annotations, set.OwnerReferences = maps.Clone(template.Labels), firstRevision(), ownedBy(deployment, "MachineDeployment")
	if err := s.createWithStatus(ctx, set); err != nil {
		return err
	}

	var machines []client.Object
	for _, node := range g.nodes {
		machine := &machinev1alpha1.Machine{
			ObjectMeta: s.labelled("machine-"+node, machinev1alpha1.NodeLabelKey, node),
			Spec:       *template.Spec.DeepCopy(),
			Status: machinev1alpha1.MachineStatus{
				CurrentStatus: machinev1alpha1.CurrentStatus{Phase: machinev1alpha1.MachineRunning, LastUpdateTime: now},
				LastOperation: machinev1alpha1.LastOperation{
					Type: machinev1alpha1.MachineOperationCreate, State: machinev1alpha1.MachineStateSuccessful, Description: "Joined the cluster", LastUpdateTime: now,
				},
			},
		}
		maps.Copy(machine.Labels, template.Labels)
		machine.Finalizers, machine.OwnerReferences = []string{machinecontroller.MCMFinalizerName}, ownedBy(set, "MachineSet")
		machine.Spec.ProviderID = g.providerID(node)
		machines = append(machines, machine)
	}
	return s.createWithStatus(ctx, machines...)
}
