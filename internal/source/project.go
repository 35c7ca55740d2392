package source

import (
	"slices"

	druidcorev1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machineutils"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// AnnotationAccess on our ManagedResource identifies the rules in it.
const AnnotationAccess = v1alpha1.GroupName + "/access"

// Transform is Project for a cache.
func Transform(item any) (any, error) {
	if object, ok := item.(client.Object); ok {
		Project(object)
	}
	return item, nil
}

// Project trims an object of the seed or the garden, in place, to what a snapshot needs. It stays of its own type, so
// that Gardener's predicates still work on it. Such an object may be patched, but never updated.
func Project(object client.Object) {
	object.SetManagedFields(nil)
	switch o := object.(type) {
	case *appsv1.Deployment:
		trim(&o.ObjectMeta, []string{v1beta1constants.GardenRole}, snapshot.AnnotationMeltdown)
		o.Spec = appsv1.DeploymentSpec{Replicas: o.Spec.Replicas}
	case *appsv1.StatefulSet:
		trim(&o.ObjectMeta, []string{v1beta1constants.GardenRole})
		o.Spec = appsv1.StatefulSetSpec{Replicas: o.Spec.Replicas}
	case *druidcorev1alpha1.Etcd:
		trim(&o.ObjectMeta, []string{v1beta1constants.GardenRole})
		o.Spec = druidcorev1alpha1.EtcdSpec{}
		o.Status = druidcorev1alpha1.EtcdStatus{Ready: o.Status.Ready, Conditions: o.Status.Conditions, LastErrors: o.Status.LastErrors}
		for i := range o.Status.Conditions {
			// etcd-druid stamps this every few seconds.
			o.Status.Conditions[i].LastUpdateTime = metav1.Time{}
		}
	case *resourcesv1alpha1.ManagedResource:
		projectManagedResource(o)
	case *machinev1alpha1.Machine:
		projectMachine(o)
	case *machinev1alpha1.MachineSet:
		trim(&o.ObjectMeta, []string{"freeze"}, snapshot.AnnotationRevision)
		o.Spec = machinev1alpha1.MachineSetSpec{Replicas: o.Spec.Replicas, Template: classOnly(o.Spec.Template), AutoPreserveFailedMachineMax: o.Spec.AutoPreserveFailedMachineMax}
		o.Status = machinev1alpha1.MachineSetStatus{Replicas: o.Status.Replicas, Conditions: o.Status.Conditions, AutoPreserveFailedMachineCount: o.Status.AutoPreserveFailedMachineCount}
	case *machinev1alpha1.MachineDeployment:
		trim(&o.ObjectMeta, nil, machineutils.TriggerDeletionByMCM)
		o.Spec = machinev1alpha1.MachineDeploymentSpec{Replicas: o.Spec.Replicas, Strategy: o.Spec.Strategy, Template: classOnly(o.Spec.Template)}
	case *extensionsv1alpha1.Cluster:
		projectCluster(o)
	case extensionsv1alpha1.Object:
		projectExtensionResource(o)
	case *gardencorev1beta1.Shoot:
		delete(o.Annotations, corev1.LastAppliedConfigAnnotation)
		o.Spec = gardencorev1beta1.ShootSpec{
			SeedName: o.Spec.SeedName, Hibernation: o.Spec.Hibernation,
			Extensions: slices.DeleteFunc(o.Spec.Extensions, func(e gardencorev1beta1.Extension) bool { return e.Type != v1alpha1.ExtensionType }),
		}
	case *gardencorev1beta1.Seed:
		trim(&o.ObjectMeta, nil, v1alpha1.AnnotationPauseRemediation)
		o.Spec, o.Status = gardencorev1beta1.SeedSpec{Settings: o.Spec.Settings}, gardencorev1beta1.SeedStatus{}
	case *gardencorev1beta1.ControllerInstallation:
		trim(&o.ObjectMeta, nil)
		o.Status = gardencorev1beta1.ControllerInstallationStatus{}
	case *gardencorev1beta1.ControllerRegistration:
		trim(&o.ObjectMeta, nil)
	}
}

func projectManagedResource(o *resourcesv1alpha1.ManagedResource) {
	trim(&o.ObjectMeta, []string{v1beta1constants.LabelCareConditionType}, AnnotationAccess)
	o.Spec = resourcesv1alpha1.ManagedResourceSpec{Class: o.Spec.Class}
	status := resourcesv1alpha1.ManagedResourceStatus{ObservedGeneration: o.Status.ObservedGeneration, Conditions: slices.Clone(o.Status.Conditions)}
	if slices.ContainsFunc(o.Status.Resources, func(r resourcesv1alpha1.ObjectReference) bool { return r.Kind == "DaemonSet" }) {
		status.Resources = []resourcesv1alpha1.ObjectReference{{ObjectReference: corev1.ObjectReference{Kind: "DaemonSet"}}}
	}
	for i := range status.Conditions {
		c := &status.Conditions[i]
		c.Type, c.Status, c.Reason, c.Message = intern(c.Type), intern(c.Status), intern(c.Reason), intern(c.Message)
	}
	o.Status = status
}

func projectMachine(o *machinev1alpha1.Machine) {
	trim(&o.ObjectMeta, []string{machinev1alpha1.NodeLabelKey}, machineutils.PreserveMachineAnnotationKey, machineutils.MarkedForDeletionTime, v1alpha1.AnnotationRemediation)
	spec := machinev1alpha1.MachineSpec{}
	spec.NodeTemplateSpec.Labels = share(only(o.Spec.NodeTemplateSpec.Labels, v1beta1constants.LabelWorkerPool))
	if c := o.Spec.MachineConfiguration; c != nil {
		spec.MachineConfiguration = &machinev1alpha1.MachineConfiguration{MachineHealthTimeout: c.MachineHealthTimeout, DisableHealthTimeout: c.DisableHealthTimeout}
	}
	o.Spec, o.Status = spec, machinev1alpha1.MachineStatus{CurrentStatus: o.Status.CurrentStatus}
	o.Status.CurrentStatus.Phase = intern(o.Status.CurrentStatus.Phase)
}

func classOnly(template machinev1alpha1.MachineTemplateSpec) machinev1alpha1.MachineTemplateSpec {
	return machinev1alpha1.MachineTemplateSpec{Spec: machinev1alpha1.MachineSpec{Class: template.Spec.Class}}
}

// projectCluster decodes the Shoot and the Seed once. It keeps the Shoot's bytes, from which Gardener's library decodes it.
func projectCluster(o *extensionsv1alpha1.Cluster) {
	o.Spec.CloudProfile = runtime.RawExtension{}
	if shoot, err := embedded[gardencorev1beta1.Shoot](&o.Spec.Shoot); err == nil {
		o.Spec.Shoot.Object = shoot
	}
	if seed, err := embedded[gardencorev1beta1.Seed](o.Spec.Seed); err == nil && o.Spec.Seed != nil {
		Project(seed)
		o.Spec.Seed = &runtime.RawExtension{Object: seed}
	}
}

func projectExtensionResource(object extensionsv1alpha1.Object) {
	spec := extensionsv1alpha1.DefaultSpec{Type: object.GetExtensionSpec().GetExtensionType()}
	status := extensionsv1alpha1.DefaultStatus{Conditions: object.GetExtensionStatus().GetConditions()}
	switch o := object.(type) {
	case *extensionsv1alpha1.Extension:
		if spec.Type == v1alpha1.ExtensionType {
			return
		}
		o.Spec, o.Status = extensionsv1alpha1.ExtensionSpec{DefaultSpec: spec}, extensionsv1alpha1.ExtensionStatus{DefaultStatus: status}
	case *extensionsv1alpha1.ContainerRuntime:
		o.Spec, o.Status = extensionsv1alpha1.ContainerRuntimeSpec{DefaultSpec: spec}, extensionsv1alpha1.ContainerRuntimeStatus{DefaultStatus: status}
	case *extensionsv1alpha1.ControlPlane:
		o.Spec, o.Status = extensionsv1alpha1.ControlPlaneSpec{DefaultSpec: spec}, extensionsv1alpha1.ControlPlaneStatus{DefaultStatus: status}
	case *extensionsv1alpha1.Infrastructure:
		o.Spec, o.Status = extensionsv1alpha1.InfrastructureSpec{DefaultSpec: spec}, extensionsv1alpha1.InfrastructureStatus{DefaultStatus: status}
	case *extensionsv1alpha1.Network:
		o.Spec, o.Status = extensionsv1alpha1.NetworkSpec{DefaultSpec: spec}, extensionsv1alpha1.NetworkStatus{DefaultStatus: status}
	case *extensionsv1alpha1.OperatingSystemConfig:
		o.Spec, o.Status = extensionsv1alpha1.OperatingSystemConfigSpec{DefaultSpec: spec}, extensionsv1alpha1.OperatingSystemConfigStatus{DefaultStatus: status}
	case *extensionsv1alpha1.BackupEntry:
		o.Spec, o.Status = extensionsv1alpha1.BackupEntrySpec{DefaultSpec: spec}, extensionsv1alpha1.BackupEntryStatus{DefaultStatus: status}
	case *extensionsv1alpha1.Worker:
		for i, pool := range o.Spec.Pools {
			o.Spec.Pools[i] = extensionsv1alpha1.WorkerPool{Name: pool.Name, NodeAgentSecretName: pool.NodeAgentSecretName}
		}
		o.Spec, o.Status = extensionsv1alpha1.WorkerSpec{DefaultSpec: spec, Pools: o.Spec.Pools}, extensionsv1alpha1.WorkerStatus{DefaultStatus: status}
	}
	object.SetAnnotations(nil)
}

func trim(meta *metav1.ObjectMeta, labels []string, annotations ...string) {
	meta.Labels, meta.Annotations = only(meta.Labels, labels...), only(meta.Annotations, annotations...)
	if !slices.Contains(labels, machinev1alpha1.NodeLabelKey) {
		meta.Labels = share(meta.Labels)
	}
	meta.Finalizers, meta.GenerateName, meta.Namespace = nil, "", intern(meta.Namespace)
	for i := range meta.OwnerReferences {
		owner := &meta.OwnerReferences[i]
		owner.APIVersion, owner.Kind, owner.Name, owner.UID = intern(owner.APIVersion), intern(owner.Kind), intern(owner.Name), intern(owner.UID)
	}
}

func only(all map[string]string, keys ...string) map[string]string {
	var kept map[string]string
	for _, key := range keys {
		if value, ok := all[key]; ok {
			if kept == nil {
				kept = make(map[string]string, 1)
			}
			kept[key] = value
		}
	}
	return kept
}
