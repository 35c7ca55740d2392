package main

import (
	"fmt"
	"strings"

	druidv1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const osType = "gardenlinux"

// toRealSize fills one of the landscape's spare objects with what a real one carries. The API servers add defaults and
// managed fields.
func toRealSize(object client.Object) {
	switch o := object.(type) {
	case *corev1.Node:
		realNode(o)
	case *machinev1alpha1.Machine:
		realMachine(o)
	case *appsv1.Deployment:
		o.Annotations = checksums(o.Name, 6)
		realPods(&o.Spec.Template)
	case *appsv1.StatefulSet:
		realPods(&o.Spec.Template)
	case *druidv1alpha1.Etcd:
		o.Spec.Annotations = checksums(o.Name, 8)
	case *resourcesv1alpha1.ManagedResource:
		realManagedResource(o)
	}
}

func checksums(of string, count int) map[string]string {
	all := map[string]string{}
	for i := range count {
		all["reference.resources.gardener.cloud/secret-"+digest(of, i)[:8]] = digest(i, of)
	}
	return all
}

func realPods(template *corev1.PodTemplateSpec) {
	pod := &template.Spec
	container := &pod.Containers[0]
	template.Annotations = checksums(container.Name, 6)
	for i := range 20 {
		container.Args = append(container.Args, fmt.Sprintf("--an-option-of-the-component-%d=%s", i, digest(container.Name, i)[:20]))
	}
	for i := range 6 {
		name := fmt.Sprint("credentials-", i)
		template.Labels[fmt.Sprint("networking.resources.gardener.cloud/to-service-", i)] = "allowed"
		pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name + "-" + digest(name)[:8]}}})
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: "/srv/kubernetes/" + name, ReadOnly: true})
	}
	probe := &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromInt32(8081)}}}
	container.LivenessProbe, container.ReadinessProbe = probe, probe
	container.Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("20m"), corev1.ResourceMemory: resource.MustParse("64Mi")}
}

func realManagedResource(o *resourcesv1alpha1.ManagedResource) {
	o.Annotations = checksums(o.Name, 1)
	o.Status.SecretsDataChecksum = new(digest(o.Name))
	for _, kind := range []string{"ServiceAccount", "ConfigMap", "Service", "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "Deployment"} {
		o.Status.Resources = append(o.Status.Resources, resourcesv1alpha1.ObjectReference{
			ObjectReference: corev1.ObjectReference{APIVersion: "v1", Kind: kind, Namespace: metav1.NamespaceSystem, Name: "gardener.cloud:" + o.Name},
			Labels:          map[string]string{"app": o.Name, "origin": "gardener", "shoot.gardener.cloud/no-cleanup": "true"},
		})
	}
}

// osConfig has about 32 KiB of scripts and certificates.
func osConfig(meta metav1.ObjectMeta) *extensionsv1alpha1.OperatingSystemConfig {
	config := &extensionsv1alpha1.OperatingSystemConfig{ObjectMeta: meta}
	config.Spec.Type, config.Spec.Purpose = osType, extensionsv1alpha1.OperatingSystemConfigPurposeReconcile
	for i := range 16 {
		var content strings.Builder
		for line := range 32 {
			fmt.Fprintf(&content, "a line of a script or a certificate: %s\n", digest(i, line)[:24])
		}
		config.Spec.Files = append(config.Spec.Files, extensionsv1alpha1.File{
			Path:    fmt.Sprint("/var/lib/files/", i),
			Content: extensionsv1alpha1.FileContent{Inline: &extensionsv1alpha1.FileContentInline{Data: content.String()}},
		})
	}
	return config
}

func cloudProfile() *gardencorev1beta1.CloudProfile {
	profile := &gardencorev1beta1.CloudProfile{
		TypeMeta:   metav1.TypeMeta{APIVersion: gardencorev1beta1.SchemeGroupVersion.String(), Kind: "CloudProfile"},
		ObjectMeta: metav1.ObjectMeta{Name: "aws"},
	}
	for i := range 600 {
		profile.Spec.MachineTypes = append(profile.Spec.MachineTypes, gardencorev1beta1.MachineType{
			Name: fmt.Sprintf("m%d.large", i), CPU: resource.MustParse("2"), Memory: resource.MustParse("8Gi"), Usable: new(true), Architecture: new("amd64"),
		})
	}
	return profile
}
