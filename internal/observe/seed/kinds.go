package seed

import (
	"cmp"
	"context"
	"reflect"

	druidcorev1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/selection"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// Purpose says how much of a snapshot a caller needs. Each purpose includes those before it.
type Purpose int

const (
	// ForIdentity is which shoot this is, how it is configured, and its last verdict.
	ForIdentity Purpose = iota
	// ForAccess adds what decides our rights in the shoot.
	ForAccess
	// ForRepair adds what decides whether a node is repaired.
	ForRepair
	// ForConditions is everything.
	ForConditions
)

// Kind is a kind of object that we read outside the shoot.
type Kind struct {
	// Object is an empty object of the kind. It must not be changed.
	Object client.Object
	GVK    schema.GroupVersionKind
	// NeededFor is the first purpose for which the kind is read.
	NeededFor Purpose
	// Selector limits which objects the operator caches.
	Selector cache.ByObject
	// Expected reports whether a healthy shoot has such an object, so that a dump without one is probably incomplete.
	// It is nil for a kind that is optional.
	Expected func(*snapshot.Snapshot) bool
	// ClusterWide is true if the objects are not in the shoot's own namespace.
	ClusterWide bool

	// reports is true for an extension resource whose conditions become snapshot.Reports.
	reports bool
	trim    func(client.Object)
	// fill and err are set for a kind that has a list of its own in the Snapshot.
	fill func(context.Context, client.Reader, *snapshot.Snapshot)
	err  func(*snapshot.Snapshot) *error
}

// Kinds are all that is read from the seed. The cache, the watches, Collect, dumps and the command line follow from this
// table. To add a kind, add a row with listed, a field to snapshot.Snapshot, and "list, watch" to the chart's ClusterRole and
// docs/permissions.md. A new API group goes in observe.Scheme.
var Kinds = []Kind{
	kind(Kind{ClusterWide: true}, trimCluster),
	kind[*v1alpha1.ShootHealth](Kind{}, nil),
	kind(Kind{reports: true}, trimExtension),

	listed(Kind{NeededFor: ForAccess}, nil,
		func(s *snapshot.Snapshot) *objects[*v1alpha1.NodeRemediation] { return &s.Repairs }),
	listed(Kind{NeededFor: ForRepair, Expected: always, Selector: withRole(v1beta1constants.GardenRoleControlPlane, v1beta1constants.GardenRoleMonitoring, v1beta1constants.GardenRoleLogging)}, trimDeployment,
		func(s *snapshot.Snapshot) *objects[*appsv1.Deployment] { return &s.Deployments }),
	listed(Kind{NeededFor: ForConditions}, trimStatefulSet,
		func(s *snapshot.Snapshot) *objects[*appsv1.StatefulSet] { return &s.StatefulSets }),
	listed(Kind{NeededFor: ForConditions, Expected: always}, trimEtcd,
		func(s *snapshot.Snapshot) *objects[*druidcorev1alpha1.Etcd] { return &s.Etcds }),
	listed(Kind{NeededFor: ForConditions, Expected: always}, trimManagedResource,
		func(s *snapshot.Snapshot) *objects[*resourcesv1alpha1.ManagedResource] { return &s.ManagedResources }),

	kind(Kind{NeededFor: ForConditions, reports: true}, trimReport[*extensionsv1alpha1.ContainerRuntime]),
	kind(Kind{NeededFor: ForConditions, reports: true, Expected: withWorkers}, trimReport[*extensionsv1alpha1.ControlPlane]),
	kind(Kind{NeededFor: ForConditions, reports: true, Expected: withWorkers}, trimReport[*extensionsv1alpha1.Infrastructure]),
	kind(Kind{NeededFor: ForConditions, reports: true}, trimReport[*extensionsv1alpha1.Network]),
	kind(Kind{NeededFor: ForConditions, reports: true}, trimReport[*extensionsv1alpha1.OperatingSystemConfig]),
	kind(Kind{NeededFor: ForAccess, reports: true, Expected: withWorkers}, trimWorker),
	kind(Kind{NeededFor: ForConditions, ClusterWide: true}, trimReport[*extensionsv1alpha1.BackupEntry]),
	listed(Kind{NeededFor: ForConditions}, trimDNSRecord,
		func(s *snapshot.Snapshot) *objects[*extensionsv1alpha1.DNSRecord] { return &s.DNSRecords }),

	listed(Kind{NeededFor: ForRepair, Expected: withWorkers}, trimMachineDeployment,
		func(s *snapshot.Snapshot) *objects[*machinev1alpha1.MachineDeployment] { return &s.MachineDeployments }),
	listed(Kind{NeededFor: ForRepair, Expected: withWorkers}, trimMachineSet,
		func(s *snapshot.Snapshot) *objects[*machinev1alpha1.MachineSet] { return &s.MachineSets }),
	listed(Kind{NeededFor: ForRepair, Expected: withWorkers}, trimMachine,
		func(s *snapshot.Snapshot) *objects[*machinev1alpha1.Machine] { return &s.Machines }),

	kind[*coordinationv1.Lease](Kind{NeededFor: ForConditions, ClusterWide: true, Expected: withHeartbeats,
		Selector: cache.ByObject{Field: fields.OneTermEqualSelector(metav1.ObjectNameField, HeartbeatLease)}}, nil),
}

// GardenKinds are all that is read from the garden, but for mutes. Gardener's seed authorizer grants them to every extension.
var GardenKinds = []Kind{
	kind(Kind{Expected: always}, trimShoot),
	kind(Kind{ClusterWide: true, Expected: always}, trimSeed),
	kind(Kind{NeededFor: ForConditions, ClusterWide: true, Expected: withReports}, trimControllerInstallation),
	kind(Kind{NeededFor: ForConditions, ClusterWide: true, Expected: withReports}, trimControllerRegistration),
}

type objects[T any] = snapshot.Part[[]T]

// kind builds a row of Kinds. trim removes the fields that we do not read, and is nil if the objects are kept whole.
func kind[T client.Object](row Kind, trim func(T)) Kind {
	row.Object, row.GVK = reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T), observe.KindOf[T]()
	if trim != nil {
		row.trim = func(object client.Object) { trim(object.(T)) }
	}
	return row
}

// listed builds a row of Kinds for a kind whose objects in the control-plane namespace go into a field of the Snapshot.
func listed[T client.Object](row Kind, trim func(T), field func(*snapshot.Snapshot) *objects[T]) Kind {
	row = kind(row, trim)
	row.err = func(s *snapshot.Snapshot) *error { return &field(s).Err }
	row.fill = func(ctx context.Context, seed client.Reader, s *snapshot.Snapshot) {
		*field(s) = observe.Part(list[T](ctx, seed, observe.NewList(row.GVK), client.InNamespace(s.Namespace)))
	}
	return row
}

func always(*snapshot.Snapshot) bool        { return true }
func withWorkers(s *snapshot.Snapshot) bool { return !s.Workerless() }
func withReports(s *snapshot.Snapshot) bool { return len(s.Reports.Value) > 0 }
func withHeartbeats(s *snapshot.Snapshot) bool {
	return withReports(s) && s.Reports.Value[0].Heartbeat.Value != nil
}

func withRole(roles ...string) cache.ByObject {
	role, err := labels.NewRequirement(v1beta1constants.GardenRole, selection.In, roles)
	utilruntime.Must(err)
	return cache.ByObject{Label: labels.NewSelector().Add(*role)}
}

// FirstUnread returns the error of the first part of the seed that is missing from the snapshot, or nil.
func FirstUnread(s *snapshot.Snapshot) error {
	for _, kind := range Kinds {
		if kind.err != nil && *kind.err(s) != nil {
			return *kind.err(s)
		}
	}
	return cmp.Or(s.Reports.Err, s.OSConfigSecrets.Err)
}
