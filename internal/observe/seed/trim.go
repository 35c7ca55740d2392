package seed

import (
	"reflect"
	"slices"
	"strings"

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
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/cause"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// AnnotationAccess on our ManagedResource identifies the rules in it.
const AnnotationAccess = v1alpha1.GroupName + "/access"

var trimByType = func() map[reflect.Type]func(client.Object) {
	trims := map[reflect.Type]func(client.Object){}
	for _, kind := range slices.Concat(Kinds, GardenKinds) {
		trims[reflect.TypeOf(kind.Object)] = kind.trim
	}
	return trims
}()

// Trim removes from an object of the seed or the garden, in place, what a snapshot does not need. The object keeps its
// Go type, so that Gardener's predicates still work on it. It may be patched afterwards, but an update would lose data.
func Trim(object client.Object) {
	object.SetManagedFields(nil)
	if trim := trimByType[reflect.TypeOf(object)]; trim != nil {
		trim(object)
	}
}

// Transform is Trim in the form that a cache takes.
func Transform(item any) (any, error) {
	if object, ok := item.(client.Object); ok {
		Trim(object)
	}
	return item, nil
}

func trimDeployment(o *appsv1.Deployment) {
	trimMeta(&o.ObjectMeta, v1beta1constants.GardenRole)
	o.Spec = appsv1.DeploymentSpec{Replicas: o.Spec.Replicas, Selector: o.Spec.Selector, Template: imagesOnly(&o.Spec.Template.Spec)}
}

func trimStatefulSet(o *appsv1.StatefulSet) {
	trimMeta(&o.ObjectMeta, v1beta1constants.GardenRole, v1beta1constants.LabelRole)
	o.Spec = appsv1.StatefulSetSpec{Replicas: o.Spec.Replicas, Template: imagesOnly(&o.Spec.Template.Spec)}
}

func imagesOnly(pod *corev1.PodSpec) corev1.PodTemplateSpec {
	trim := func(containers []corev1.Container) (kept []corev1.Container) {
		kept = slices.Grow(kept, len(containers))
		for i := range containers {
			kept = append(kept, corev1.Container{Name: intern(containers[i].Name), Image: intern(containers[i].Image)})
		}
		return kept
	}
	return corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: trim(pod.Containers), InitContainers: trim(pod.InitContainers)}}
}

func trimEtcd(o *druidcorev1alpha1.Etcd) {
	trimMeta(&o.ObjectMeta, v1beta1constants.GardenRole)
	o.Spec = druidcorev1alpha1.EtcdSpec{Replicas: o.Spec.Replicas, Etcd: druidcorev1alpha1.EtcdConfig{Quota: o.Spec.Etcd.Quota}}
	o.Status = druidcorev1alpha1.EtcdStatus{
		Ready: o.Status.Ready, ReadyReplicas: o.Status.ReadyReplicas, Members: o.Status.Members, Conditions: o.Status.Conditions, LastErrors: o.Status.LastErrors,
	}
	for i, member := range o.Status.Members {
		o.Status.Members[i] = druidcorev1alpha1.EtcdMemberStatus{Name: intern(member.Name), Role: member.Role, Status: intern(member.Status), Reason: intern(member.Reason)}
	}
	for i := range o.Status.Conditions {
		// etcd-druid updates this every few seconds, which would wake the controllers for nothing.
		o.Status.Conditions[i].LastUpdateTime = metav1.Time{}
	}
}

func trimManagedResource(o *resourcesv1alpha1.ManagedResource) {
	trimMeta(&o.ObjectMeta, v1beta1constants.LabelCareConditionType)
	o.Spec = resourcesv1alpha1.ManagedResourceSpec{Class: o.Spec.Class}
	status := resourcesv1alpha1.ManagedResourceStatus{ObservedGeneration: o.Status.ObservedGeneration, Conditions: slices.Clone(o.Status.Conditions)}
	for _, r := range o.Status.Resources {
		if slices.Contains(cause.WorkloadKinds, r.Kind) {
			status.Resources = append(status.Resources, resourcesv1alpha1.ObjectReference{
				ObjectReference: corev1.ObjectReference{Kind: intern(r.Kind), Namespace: intern(r.Namespace), Name: intern(r.Name)},
			})
		}
	}
	for i := range status.Conditions {
		c := &status.Conditions[i]
		c.Type, c.Status, c.Reason, c.Message = intern(c.Type), intern(c.Status), intern(c.Reason), intern(c.Message)
	}
	o.Status = status
}

func trimMachine(o *machinev1alpha1.Machine) {
	trimMeta(&o.ObjectMeta, machinev1alpha1.NodeLabelKey)
	spec := machinev1alpha1.MachineSpec{ProviderID: o.Spec.ProviderID}
	spec.NodeTemplateSpec.Labels = share(observe.Only(o.Spec.NodeTemplateSpec.Labels, v1beta1constants.LabelWorkerPool))
	if c := o.Spec.MachineConfiguration; c != nil {
		spec.MachineConfiguration = &machinev1alpha1.MachineConfiguration{
			MachineHealthTimeout: c.MachineHealthTimeout, DisableHealthTimeout: c.DisableHealthTimeout, NodeConditions: c.NodeConditions,
		}
		if c.NodeConditions != nil {
			*c.NodeConditions = intern(*c.NodeConditions)
		}
	}
	status := machinev1alpha1.MachineStatus{CurrentStatus: o.Status.CurrentStatus}
	status.CurrentStatus.Phase = intern(status.CurrentStatus.Phase)
	if status.CurrentStatus.Phase != machinev1alpha1.MachineRunning {
		// The last operation says why the Machine is not running. Its time changes with every retry.
		status.LastOperation = o.Status.LastOperation
		status.LastOperation.LastUpdateTime = metav1.Time{}
	}
	o.Spec, o.Status = spec, status
}

func trimMachineSet(o *machinev1alpha1.MachineSet) {
	trimMeta(&o.ObjectMeta, "freeze")
	o.Spec = machinev1alpha1.MachineSetSpec{Replicas: o.Spec.Replicas, Template: classOnly(o.Spec.Template), AutoPreserveFailedMachineMax: o.Spec.AutoPreserveFailedMachineMax}
	o.Status = machinev1alpha1.MachineSetStatus{Replicas: o.Status.Replicas, Conditions: o.Status.Conditions, AutoPreserveFailedMachineCount: o.Status.AutoPreserveFailedMachineCount}
}

func trimMachineDeployment(o *machinev1alpha1.MachineDeployment) {
	trimMeta(&o.ObjectMeta)
	o.Spec = machinev1alpha1.MachineDeploymentSpec{Replicas: o.Spec.Replicas, Strategy: o.Spec.Strategy, Template: classOnly(o.Spec.Template)}
}

func classOnly(template machinev1alpha1.MachineTemplateSpec) machinev1alpha1.MachineTemplateSpec {
	return machinev1alpha1.MachineTemplateSpec{Spec: machinev1alpha1.MachineSpec{Class: template.Spec.Class}}
}

// trimCluster also decodes the Shoot and the Seed, so that no evaluation has to. It keeps the Shoot's bytes as well,
// because Gardener's library decodes those.
func trimCluster(o *extensionsv1alpha1.Cluster) {
	o.Spec.CloudProfile = runtime.RawExtension{}
	if shoot, err := embedded[gardencorev1beta1.Shoot](&o.Spec.Shoot); err == nil {
		o.Spec.Shoot.Object = shoot
	}
	if seed, err := embedded[gardencorev1beta1.Seed](o.Spec.Seed); err == nil && o.Spec.Seed != nil {
		seed.ManagedFields = nil
		trimSeed(seed)
		o.Spec.Seed = &runtime.RawExtension{Object: seed}
	}
}

// trimReport keeps only the type, the conditions and the last error of another extension's resource.
func trimReport[T extensionsv1alpha1.Object](o T) {
	spec, conditions := extensionsv1alpha1.DefaultSpec{Type: o.GetExtensionSpec().GetExtensionType()}, o.GetExtensionStatus().GetConditions()
	lastError := o.GetExtensionStatus().GetLastError()
	if lastError != nil {
		// Its time changes with every retry.
		lastError = &gardencorev1beta1.LastError{Description: text.Clip(lastError.Description, snapshot.MaxErrorBytes), Codes: lastError.Codes}
	}
	// These kinds have no Go type in common for their spec and status, but each embeds Gardener's defaults.
	fields := reflect.ValueOf(o).Elem()
	fields.FieldByName("Spec").SetZero()
	fields.FieldByName("Spec").FieldByName("DefaultSpec").Set(reflect.ValueOf(spec))
	fields.FieldByName("Status").SetZero()
	o.GetExtensionStatus().SetConditions(conditions)
	o.GetExtensionStatus().SetLastError(lastError)
	o.SetAnnotations(nil)
}

func trimDNSRecord(o *extensionsv1alpha1.DNSRecord) {
	name := o.Spec.Name
	trimMeta(&o.ObjectMeta)
	trimReport(o)
	o.Spec.Name = name
}

// trimExtension leaves our own Extension whole.
func trimExtension(o *extensionsv1alpha1.Extension) {
	if o.Spec.Type != v1alpha1.ExtensionType {
		trimReport(o)
	}
}

func trimWorker(o *extensionsv1alpha1.Worker) {
	pools := o.Spec.Pools
	for i := range pools {
		pools[i] = extensionsv1alpha1.WorkerPool{Name: pools[i].Name, NodeAgentSecretName: pools[i].NodeAgentSecretName}
	}
	trimReport(o)
	o.Spec.Pools = pools
}

func trimShoot(o *gardencorev1beta1.Shoot) {
	delete(o.Annotations, corev1.LastAppliedConfigAnnotation)
	pools := o.Spec.Provider.Workers
	for i := range pools {
		pools[i] = gardencorev1beta1.Worker{Name: pools[i].Name}
	}
	if maintenance := o.Spec.Maintenance; maintenance != nil {
		o.Spec.Maintenance = &gardencorev1beta1.Maintenance{TimeWindow: maintenance.TimeWindow}
	}
	o.Spec = gardencorev1beta1.ShootSpec{
		SeedName: o.Spec.SeedName, Hibernation: o.Spec.Hibernation, Maintenance: o.Spec.Maintenance, Provider: gardencorev1beta1.Provider{Workers: pools},
		Monitoring: o.Spec.Monitoring,
		Extensions: slices.DeleteFunc(o.Spec.Extensions, func(e gardencorev1beta1.Extension) bool { return e.Type != v1alpha1.ExtensionType }),
	}
}

func trimSeed(o *gardencorev1beta1.Seed) {
	trimMeta(&o.ObjectMeta)
	o.Spec, o.Status = gardencorev1beta1.SeedSpec{Settings: o.Spec.Settings}, gardencorev1beta1.SeedStatus{}
}

func trimControllerInstallation(o *gardencorev1beta1.ControllerInstallation) {
	trimMeta(&o.ObjectMeta)
	o.Status = gardencorev1beta1.ControllerInstallationStatus{}
}

func trimControllerRegistration(o *gardencorev1beta1.ControllerRegistration) {
	trimMeta(&o.ObjectMeta)
}

// readAnnotations are the annotations of other projects that we read on objects of the seed and the garden.
var readAnnotations = sets.New(snapshot.AnnotationMeltdown, snapshot.AnnotationRevision, v1beta1constants.ShootIgnore, resourcesv1alpha1.Ignore,
	machineutils.PreserveMachineAnnotationKey, machineutils.MarkedForDeletionTime, machineutils.TriggerDeletionByMCM)

// TrimAnnotations keeps only readAnnotations and our own.
func TrimAnnotations(object metav1.Object) {
	var kept map[string]string
	for key, value := range object.GetAnnotations() {
		if readAnnotations.Has(key) || strings.HasPrefix(key, v1alpha1.GroupName+"/") {
			if kept == nil {
				kept = map[string]string{}
			}
			kept[key] = value
		}
	}
	object.SetAnnotations(kept)
}

// trimMeta keeps only the given labels and the annotations that we read, and shares what many objects have in common.
func trimMeta(meta *metav1.ObjectMeta, labels ...string) {
	TrimAnnotations(meta)
	meta.Labels = observe.Only(meta.Labels, labels...)
	if !slices.Contains(labels, machinev1alpha1.NodeLabelKey) {
		meta.Labels = share(meta.Labels)
	}
	meta.Finalizers, meta.GenerateName, meta.Namespace = nil, "", intern(meta.Namespace)
	for i := range meta.OwnerReferences {
		owner := &meta.OwnerReferences[i]
		owner.APIVersion, owner.Kind, owner.Name, owner.UID = intern(owner.APIVersion), intern(owner.Kind), intern(owner.Name), intern(owner.UID)
	}
}
