// Package snapshot is one shoot at one instant, as plain data. Each part holds data, or why it has none. The package
// does no I/O, and nobody may change what a Snapshot points to: it is shared with the caches.
package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	druidcorev1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// ErrPending marks a part whose first read is still under way. What depends on it keeps its previous verdict, so that
// a restart or a change of configuration makes nothing flap.
var ErrPending = errors.New("not read yet")

// Pending reports whether any of the errors is ErrPending.
func Pending(errs ...error) bool {
	return slices.ContainsFunc(errs, func(err error) bool { return errors.Is(err, ErrPending) })
}

// ErrNotCollected marks a part that the caller did not ask for. Without it the part would look empty, and a guard that
// needs it would see no reason to hold.
var ErrNotCollected = errors.New("the extension did not ask for it")

// LimitError says that a shoot holds more than we are willing to read or to judge. Callers do not retry it early: the next
// attempt would cost as much, and end the same way.
type LimitError struct {
	message string
}

// Limitf returns a LimitError with a formatted message.
func Limitf(format string, args ...any) error {
	return &LimitError{fmt.Sprintf(format, args...)}
}

func (e *LimitError) Error() string { return e.message }

// IsLimit reports whether the error is, or wraps, a LimitError.
func IsLimit(err error) bool {
	_, is := errors.AsType[*LimitError](err)
	return is
}

// Part is something that was read, or the reason why it was not.
type Part[T any] struct {
	Value T
	// Err is worded for a condition's message, and has no part, such as a time or a port, that differs between two occurrences of
	// the same fault.
	Err error
}

// Snapshot is one shoot at one instant. Lists are sorted by name.
type Snapshot struct {
	// Namespace is the control-plane namespace in the seed.
	Namespace string
	// Shoot has the Cluster resource's spec, and the garden's metadata and status if the garden was read.
	Shoot *gardencorev1beta1.Shoot
	// Seed is the garden's if that was read, else the Cluster resource's, else empty.
	Seed   *gardencorev1beta1.Seed
	Garden Garden
	// Cluster is what gardenlet last brought to the seed.
	Cluster Cluster
	// Changes are the latest in the shoot's history, oldest first. Without them a cause keeps those that it has.
	Changes []v1alpha1.Change

	// Extension is ours. It is nil if the shoot does not use the extension.
	Extension *extensionsv1alpha1.Extension
	// Health is nil before the first verdict.
	Health  *v1alpha1.ShootHealth
	Repairs Part[[]*v1alpha1.NodeRemediation]
	// SeenSince is the end of the extension's last absence that was longer than a failover: it did not run, or could not store this
	// shoot's verdict. It is the present until a verdict has been stored again, and zero if no absence is known.
	SeenSince time.Time
	// ErrorsSince is since when the operator has seen errors on the Shoot without a break. Gardener dates only the last attempt.
	ErrorsSince time.Time

	Deployments      Part[[]*appsv1.Deployment]
	StatefulSets     Part[[]*appsv1.StatefulSet]
	Etcds            Part[[]*druidcorev1alpha1.Etcd]
	ManagedResources Part[[]*resourcesv1alpha1.ManagedResource]
	Reports          Part[[]Report]
	DNSRecords       Part[[]*extensionsv1alpha1.DNSRecord]
	// OSConfigSecrets maps a worker pool to the name of its operating system configuration's Secret in the shoot.
	OSConfigSecrets    Part[map[string]string]
	MachineDeployments Part[[]*machinev1alpha1.MachineDeployment]
	MachineSets        Part[[]*machinev1alpha1.MachineSet]
	Machines           Part[[]*machinev1alpha1.Machine]

	// Inside is what was read from the shoot cluster itself.
	Inside Inside

	// SeedEvidence and ShootEvidence explain failing workloads in the control plane and in the shoot's kube-system.
	SeedEvidence, ShootEvidence Evidence
}

// Garden is our view of the garden cluster.
type Garden struct {
	// Shoot is the garden's whole Shoot, whose spec may be ahead of the Cluster resource's. It is nil if never read.
	Shoot *gardencorev1beta1.Shoot
	// Err says that the view is stale or missing. It is nil if the user chose to leave the garden out.
	Err error
	// Mutes is the metadata of the seed's Secret with mutes, and empty if there is none. It is read apart from the rest, and a
	// stale copy comes with an error.
	Mutes Part[metav1.ObjectMeta]
}

// Cluster is what is kept of the Cluster resource.
type Cluster struct {
	UID types.UID
	// Shoot is its copy, whose status is as old as its spec.
	Shoot *gardencorev1beta1.Shoot
}

// MaxErrorBytes is how much of an operation's error is kept and read.
const MaxErrorBytes = 8 << 10

// Report is the health conditions and the last error on one of another extension's resources.
type Report struct {
	Kind       string
	Name       string
	Conditions []gardencorev1beta1.Condition
	// LastError is nil unless the resource's operation fails. It stays while the extension tries again.
	LastError *gardencorev1beta1.LastError
	// Heartbeat is when that extension last renewed its Lease: zero if it has none, nil if the garden was left out.
	Heartbeat Part[*time.Time]
}

// Previous returns the last verdict, which is empty before the first.
func (s *Snapshot) Previous() v1alpha1.ShootHealthStatus {
	if s.Health == nil {
		return v1alpha1.ShootHealthStatus{}
	}
	return s.Health.Status
}

// Hibernated reports whether the shoot is hibernated, being hibernated or waking up.
func (s *Snapshot) Hibernated() bool {
	return v1beta1helper.HibernationIsEnabled(s.Shoot) || s.Shoot.Status.IsHibernated
}

// Workerless reports whether the shoot has no worker pools.
func (s *Snapshot) Workerless() bool {
	return v1beta1helper.IsWorkerless(s.Shoot)
}

// SelfHosted reports whether the shoot runs its control plane on its own nodes. We leave such a shoot alone: its control
// plane consists of static Pods, and repairing one of its nodes could take etcd's quorum.
func (s *Snapshot) SelfHosted() bool {
	return v1beta1helper.IsShootSelfHosted(s.Shoot.Spec.Provider.Workers)
}

// MeltedDown returns the names of the Deployments that dependency-watchdog has scaled down.
func (s *Snapshot) MeltedDown() []string {
	var names []string
	for _, name := range []string{
		v1beta1constants.DeploymentNameClusterAutoscaler,
		v1beta1constants.DeploymentNameKubeControllerManager,
		v1beta1constants.DeploymentNameMachineControllerManager,
	} {
		if deployment := Named(s.Deployments.Value, name); deployment != nil && metav1.HasAnnotation(deployment.ObjectMeta, AnnotationMeltdown) {
			names = append(names, name)
		}
	}
	return names
}

// Migrating reports whether the control plane is leaving this seed: from the moment at which the Shoot is bound to another one.
func (s *Snapshot) Migrating() bool {
	isMigration := func(operation *gardencorev1beta1.LastOperation) bool {
		return operation != nil && operation.Type == gardencorev1beta1.LastOperationTypeMigrate
	}
	return v1beta1helper.ShouldPrepareShootForMigration(cmp.Or(s.Garden.Shoot, s.Shoot)) || isMigration(s.Shoot.Status.LastOperation) ||
		s.Extension != nil && isMigration(s.Extension.Status.LastOperation)
}

type named interface{ GetName() string }

// Named returns the object of that name from a sorted list, or nil.
func Named[T named](sorted []T, name string) T {
	i, found := slices.BinarySearchFunc(sorted, name, func(object T, name string) int { return strings.Compare(object.GetName(), name) })
	if !found {
		var none T
		return none
	}
	return sorted[i]
}

// SortByName puts a list into the order that a Snapshot promises.
func SortByName[T named](objects []T) []T {
	slices.SortFunc(objects, func(a, b T) int { return strings.Compare(a.GetName(), b.GetName()) })
	return objects
}
