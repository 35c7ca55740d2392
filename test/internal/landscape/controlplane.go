package landscape

import (
	"context"
	"maps"

	druidv1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	"github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/components"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/workloads"
)

// staticLabel hides a ManagedResource from the resource manager, so that it keeps the status that it is given.
const staticLabel = "landscape.test/static"

func (s *Shoot) createControlPlane(ctx context.Context) error {
	plutono := s.managedResource("plutono", v1beta1constants.SeedResourceManagerClass)
	plutono.Labels[v1beta1constants.LabelCareConditionType] = string(gardencorev1beta1.ShootObservabilityComponentsHealthy)
	objects := []client.Object{
		s.etcd(v1beta1constants.ETCDMain, backupCondition(true)),
		s.etcd(v1beta1constants.ETCDEvents),
		s.deployment("gardener-resource-manager"),
		s.deployment("kube-apiserver"),
		s.deployment("kube-controller-manager"),
		s.deployment("event-logger"),
		s.prometheus(),
		plutono,
	}
	if !s.options.Workerless {
		for _, name := range []string{
			"kube-scheduler", "machine-controller-manager", "cluster-autoscaler", "vpa-admission-controller", "vpa-recommender", "vpa-updater",
		} {
			objects = append(objects, s.deployment(name))
		}
		objects = append(objects,
			s.deployment("kube-state-metrics"),
			s.managedResource("kube-scheduler", v1beta1constants.SeedResourceManagerClass),
			s.managedResource("shoot-core-coredns", ""),
			s.managedResource("shoot-core-kube-proxy", ""),
		)
		objects = append(objects, s.providerResources()...)
	}
	return s.createWithStatus(ctx, objects...)
}

// AddDeployment adds a healthy Deployment with that gardener.cloud/role to the control plane.
func (s *Shoot) AddDeployment(ctx context.Context, name, role string) error {
	deployment := s.deployment(name)
	deployment.Labels[v1beta1constants.GardenRole] = role
	return s.createWithStatus(ctx, deployment)
}

// AddManagedResource adds a healthy ManagedResource that the resource manager leaves alone. The class may be empty.
func (s *Shoot) AddManagedResource(ctx context.Context, name, class string) error {
	return s.createWithStatus(ctx, s.managedResource(name, class))
}

// SetDeploymentHealthy breaks or heals a Deployment of the control plane.
func (s *Shoot) SetDeploymentHealthy(ctx context.Context, name string, healthy bool) error {
	deployment := &appsv1.Deployment{}
	return s.patchStatus(ctx, name, deployment, func() { deployment.Status = deploymentStatus(deployment, healthy) })
}

// SetManagedResourceHealthy breaks or heals one of the ManagedResources that the resource manager leaves alone.
func (s *Shoot) SetManagedResourceHealthy(ctx context.Context, name string, healthy bool) error {
	resource := &resourcesv1alpha1.ManagedResource{}
	report := condition(resourcesv1alpha1.ResourcesHealthy, gardencorev1beta1.ConditionFalse, "DeploymentUnhealthy")
	if healthy {
		report = condition(resourcesv1alpha1.ResourcesHealthy, gardencorev1beta1.ConditionTrue, "ResourcesHealthy")
	}
	return s.patchStatus(ctx, name, resource, func() { resource.Status.Conditions = helper.MergeConditions(resource.Status.Conditions, report) })
}

// SetBackupHealthy breaks or heals the backup of etcd-main.
func (s *Shoot) SetBackupHealthy(ctx context.Context, healthy bool) error {
	etcd := &druidv1alpha1.Etcd{}
	return s.patchStatus(ctx, v1beta1constants.ETCDMain, etcd, func() {
		for i, condition := range etcd.Status.Conditions {
			if condition.Type == druidv1alpha1.ConditionTypeBackupReady {
				etcd.Status.Conditions[i] = backupCondition(healthy)
			}
		}
	})
}

func containers(name string) []corev1.Container {
	return []corev1.Container{{Name: name, Image: "registry.example/" + name + ":v1", Resources: workloads.Resources()}}
}

// workload returns the labels, the selector and the Pod template of one of Gardener's workloads, or of one that a test adds.
func (s *Shoot) workload(name string) (metav1.ObjectMeta, *metav1.LabelSelector, corev1.PodTemplateSpec) {
	w, known := s.landscape.gardener.Workloads[name]
	if !known {
		app := map[string]string{v1beta1constants.LabelApp: name}
		w = components.Workload{Labels: app, Selector: app, PodLabels: app}
	}
	meta := s.meta(name)
	meta.Labels = maps.Clone(w.Labels)
	return meta, &metav1.LabelSelector{MatchLabels: maps.Clone(w.Selector)}, corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: maps.Clone(w.PodLabels)},
		Spec:       corev1.PodSpec{Containers: containers(name)},
	}
}

func (s *Shoot) deployment(name string) *appsv1.Deployment {
	deployment := &appsv1.Deployment{}
	deployment.ObjectMeta, deployment.Spec.Selector, deployment.Spec.Template = s.workload(name)
	deployment.Generation = 1
	s.setReplicas(deployment)
	if name == v1beta1constants.DeploymentNameKubeAPIServer {
		deployment.Spec.Template.Spec.Containers[0].Image = "registry.example/kube-apiserver:v" + s.options.KubernetesVersion
	}
	deployment.Status = deploymentStatus(deployment, true)
	return deployment
}

func deploymentStatus(deployment *appsv1.Deployment, healthy bool) appsv1.DeploymentStatus {
	now, replicas := metav1.Now(), *deployment.Spec.Replicas
	status := appsv1.DeploymentStatus{
		ObservedGeneration: deployment.Generation, Replicas: replicas, UpdatedReplicas: replicas, ReadyReplicas: replicas, AvailableReplicas: replicas,
		Conditions: []appsv1.DeploymentCondition{
			{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue, Reason: "MinimumReplicasAvailable", LastUpdateTime: now, LastTransitionTime: now},
			{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "NewReplicaSetAvailable", LastUpdateTime: now, LastTransitionTime: now},
		},
	}
	if !healthy {
		status.ReadyReplicas, status.AvailableReplicas, status.UnavailableReplicas = 0, 0, replicas
		available := &status.Conditions[0]
		available.Status, available.Reason, available.Message = corev1.ConditionFalse, "MinimumReplicasUnavailable", "No pod is ready."
	}
	return status
}

func (s *Shoot) prometheus() *appsv1.StatefulSet {
	const name = "prometheus-shoot"
	set := &appsv1.StatefulSet{
		Status: appsv1.StatefulSetStatus{
			ObservedGeneration: 1, Replicas: 1, CurrentReplicas: 1, UpdatedReplicas: 1, ReadyReplicas: 1, AvailableReplicas: 1,
			CurrentRevision: name + "-1", UpdateRevision: name + "-1",
		},
	}
	set.ObjectMeta, set.Spec.Selector, set.Spec.Template = s.workload(name)
	return set
}

func (s *Shoot) etcd(name string, conditions ...druidv1alpha1.Condition) *druidv1alpha1.Etcd {
	etcd := &druidv1alpha1.Etcd{
		ObjectMeta: s.labelled(name, v1beta1constants.GardenRole, v1beta1constants.GardenRoleControlPlane),
		Spec:       druidv1alpha1.EtcdSpec{Labels: map[string]string{"app": name}, Replicas: s.etcdReplicas()},
		Status:     druidv1alpha1.EtcdStatus{ObservedGeneration: new(int64(1)), Conditions: conditions},
	}
	workloads.SetHealthyStatus(etcd)
	return etcd
}

func backupCondition(healthy bool) druidv1alpha1.Condition {
	if healthy {
		return etcdCondition(druidv1alpha1.ConditionTypeBackupReady, druidv1alpha1.ConditionTrue, "BackupSucceeded", "The last snapshot is recent.")
	}
	return etcdCondition(druidv1alpha1.ConditionTypeBackupReady, druidv1alpha1.ConditionFalse, "BackupFailed", "The bucket refuses snapshots.")
}

func etcdCondition(kind druidv1alpha1.ConditionType, status druidv1alpha1.ConditionStatus, reason, message string) druidv1alpha1.Condition {
	return druidv1alpha1.Condition{Type: kind, Status: status, Reason: reason, Message: message, LastUpdateTime: metav1.Now(), LastTransitionTime: metav1.Now()}
}

func condition(kind gardencorev1beta1.ConditionType, status gardencorev1beta1.ConditionStatus, reason string) gardencorev1beta1.Condition {
	return gardencorev1beta1.Condition{Type: kind, Status: status, Reason: reason, Message: reason, LastUpdateTime: metav1.Now(), LastTransitionTime: metav1.Now()}
}

func (s *Shoot) managedResource(name, class string) *resourcesv1alpha1.ManagedResource {
	resource := &resourcesv1alpha1.ManagedResource{
		ObjectMeta: s.labelled(name, staticLabel, "true"),
		Spec:       resourcesv1alpha1.ManagedResourceSpec{SecretRefs: []corev1.LocalObjectReference{{Name: "managedresource-" + name}}},
		Status: resourcesv1alpha1.ManagedResourceStatus{ObservedGeneration: 1, Conditions: []gardencorev1beta1.Condition{
			condition(resourcesv1alpha1.ResourcesApplied, gardencorev1beta1.ConditionTrue, "ApplySucceeded"),
			condition(resourcesv1alpha1.ResourcesHealthy, gardencorev1beta1.ConditionTrue, "ResourcesHealthy"),
			condition(resourcesv1alpha1.ResourcesProgressing, gardencorev1beta1.ConditionFalse, "ResourcesRolledOut"),
		}},
	}
	if class != "" {
		resource.Spec.Class = &class
	}
	return resource
}

func (s *Shoot) providerResources() []client.Object {
	spec := extensionsv1alpha1.DefaultSpec{Type: provider}
	credentials := corev1.SecretReference{Namespace: s.Namespace, Name: v1beta1constants.SecretNameCloudProvider}
	reporting := func(kinds ...gardencorev1beta1.ConditionType) extensionsv1alpha1.DefaultStatus {
		status := extensionsv1alpha1.DefaultStatus{ObservedGeneration: 1, LastOperation: reconciled()}
		for _, kind := range kinds {
			status.Conditions = append(status.Conditions, condition(kind, gardencorev1beta1.ConditionTrue, "HealthCheckSuccessful"))
		}
		return status
	}

	worker := &extensionsv1alpha1.Worker{
		ObjectMeta: s.meta(s.Name),
		Spec:       extensionsv1alpha1.WorkerSpec{DefaultSpec: spec, Region: region, SecretRef: credentials},
		Status:     extensionsv1alpha1.WorkerStatus{DefaultStatus: reporting(gardencorev1beta1.ShootEveryNodeReady)},
	}
	for _, pool := range s.options.Pools {
		worker.Spec.Pools = append(worker.Spec.Pools, extensionsv1alpha1.WorkerPool{
			Name: pool.Name, Minimum: int32(pool.Nodes), Maximum: int32(2 * pool.Nodes), Zones: pool.Zones, Labels: pool.Labels,
			MaxSurge: intstr.FromInt32(1), MachineType: machineType, KubernetesVersion: &pool.KubernetesVersion,
			MachineImage:        extensionsv1alpha1.MachineImage{Name: imageName, Version: imageVersion},
			NodeAgentSecretName: new(pool.configSecretName()),
			UserDataSecretRef:   corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: "osc-result-" + pool.Name}, Key: "cloud_config"},
		})
	}
	return []client.Object{
		worker,
		&extensionsv1alpha1.Infrastructure{
			ObjectMeta: s.meta(s.Name),
			Spec:       extensionsv1alpha1.InfrastructureSpec{DefaultSpec: spec, Region: region, SecretRef: credentials},
			Status:     extensionsv1alpha1.InfrastructureStatus{DefaultStatus: reporting()},
		},
		&extensionsv1alpha1.ControlPlane{
			ObjectMeta: s.meta(s.Name),
			Spec:       extensionsv1alpha1.ControlPlaneSpec{DefaultSpec: spec, Region: region, SecretRef: credentials},
			Status:     extensionsv1alpha1.ControlPlaneStatus{DefaultStatus: reporting(gardencorev1beta1.ShootControlPlaneHealthy)},
		},
	}
}
