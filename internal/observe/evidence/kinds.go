// Package evidence reads what explains a failing workload: the owners of its Pods, the Pods, their claims, Events and
// logs, and the seed's nodes. None of these is watched. They are read only while a workload fails, and trimmed as they come.
package evidence

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/cause"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// Kind is one kind of evidence, and one part of snapshot.Evidence.
type Kind struct {
	// Name is what a cause's message calls the kind if it cannot be read.
	Name string
	// Rule is the right that reading it takes. In a shoot it is granted for kube-system, unless the kind is ClusterWide.
	Rule                             rbacv1.PolicyRule
	ClusterWide, SeedOnly, ShootOnly bool
	// IsLog is true if the configuration can switch the kind and its right off.
	IsLog bool
	// OfPods is true if the Pods say what to read. Without Pods nothing is requested, and the kind is unread if they are.
	OfPods bool

	read func(context.Context, *reading)
	err  func(*snapshot.Evidence) *error
	save func(*snapshot.Evidence, Sink)
}

// Kinds are all kinds of evidence, in the order in which they are read. The operator, the command line, dumps and our rights
// in a shoot follow from this table. To add a kind, add a row, a file with the row's functions, and a field to
// snapshot.Evidence. The tests in test/install then name what the chart and the manual lack. Add the kind to the kubectl
// commands in docs/cli.md#check too.
var Kinds = []Kind{
	listed(Kind{Name: "ReplicaSets", Rule: observe.Rule("apps", "replicasets", "list")}, selectOwners, trimReplicaSet, nil,
		func(e *snapshot.Evidence) *objects[*appsv1.ReplicaSet] { return &e.ReplicaSets }),
	listed(Kind{Name: "StatefulSets", Rule: observe.Rule("apps", "statefulsets", "list")}, selectOwners, trimStatefulSet, nil,
		func(e *snapshot.Evidence) *objects[*appsv1.StatefulSet] { return &e.StatefulSets }),
	listed(Kind{Name: "DaemonSets", Rule: observe.Rule("apps", "daemonsets", "list")}, selectOwners, trimDaemonSet, nil,
		func(e *snapshot.Evidence) *objects[*appsv1.DaemonSet] { return &e.DaemonSets }),
	listed(Kind{Name: "Pods", Rule: observe.Rule("", "pods", "list")}, selectPods, trimPod, cause.RedactPod,
		func(e *snapshot.Evidence) *objects[*corev1.Pod] { return &e.Pods }),
	listed(Kind{Name: "claims", Rule: observe.Rule("", "persistentvolumeclaims", "list"), OfPods: true},
		selectClaims, trimClaim, nil, func(e *snapshot.Evidence) *objects[*corev1.PersistentVolumeClaim] { return &e.Claims }),
	// These are in the namespace "default", where a ManagedResource cannot put a Role.
	kind(Kind{Name: "nodes' Events", Rule: observe.Rule("", "events", "list"), ClusterWide: true, ShootOnly: true},
		readNodeEvents, saveNodeEvents, func(e *snapshot.Evidence) *objects[*corev1.Event] { return &e.NodeEvents }),
	listed(Kind{Name: "Events", Rule: observe.Rule("", "events", "list")}, selectEvents, trimEvent, cause.RedactEvent,
		func(e *snapshot.Evidence) *objects[*corev1.Event] { return &e.Events }),
	{
		Name: "logs", Rule: observe.Rule("", "pods/log", "get"), OfPods: true, IsLog: true,
		read: readLogs, save: saveLogs, err: func(e *snapshot.Evidence) *error { return &e.Logs.Err },
	},
	listed(Kind{Name: "PodDisruptionBudgets", Rule: observe.Rule("policy", "poddisruptionbudgets", "list"), ClusterWide: true, ShootOnly: true},
		selectBudgets, shootclient.TrimBudget, nil, func(e *snapshot.Evidence) *objects[*policyv1.PodDisruptionBudget] { return &e.Budgets }),
	listed(Kind{Name: "CSRs", Rule: observe.Rule("certificates.k8s.io", "certificatesigningrequests", "list"), ClusterWide: true, ShootOnly: true},
		selectCertificateRequests, trimCertificateRequest, nil,
		func(e *snapshot.Evidence) *objects[*certificateRequest] { return &e.CertificateRequests }),
	// A shoot's nodes are in the snapshot anyway. The seed's come last, because waiting for their list frees the read's slot.
	kind(Kind{Name: "nodes", Rule: observe.Rule("", "nodes", "list"), ClusterWide: true, SeedOnly: true, OfPods: true},
		readNodes, saveObjects[*corev1.Node](nil), func(e *snapshot.Evidence) *objects[*corev1.Node] { return &e.Nodes }),
}

// ShootRules returns the rules that the Kinds need in a shoot: in the whole cluster, or else in kube-system.
func ShootRules(wants shoot.Wants, clusterWide bool) (rules []rbacv1.PolicyRule) {
	for _, kind := range Kinds {
		// A shoot without workers has no Pods whose failure would need a cause.
		if wants.Nodes && !kind.SeedOnly && kind.ClusterWide == clusterWide && (wants.Logs || !kind.IsLog) {
			rules = append(rules, kind.Rule)
		}
	}
	return rules
}

// kind builds a row for evidence of any type, from any method of the Source. read returns it trimmed, or else only an
// error. save passes on what a dump may hold of it.
func kind[T any](
	row Kind, read func(context.Context, *reading) (T, error), save func(snapshot.Part[T], Sink),
	field func(*snapshot.Evidence) *snapshot.Part[T],
) Kind {
	row.read = func(ctx context.Context, r *reading) { *field(&r.Evidence) = observe.Part(read(ctx, r)) }
	row.err = func(e *snapshot.Evidence) *error { return &field(e).Err }
	row.save = func(e *snapshot.Evidence, to Sink) { save(*field(e), to) }
	return row
}
