// Package cause explains a shoot's findings by their root causes. For a failing workload it examines the Pods, their Events,
// logs, claims and nodes, and the components that the workload depends on. It does no I/O: Suspects says which evidence to read, and
// Explain uses what the snapshot has of it.
package cause

import (
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

type explainer struct {
	*snapshot.Snapshot
	time     *deadline.Tracker
	findings []v1alpha1.Finding
	// seed and shoot have the evidence of the control plane and of the shoot's kube-system.
	seed, shoot workloadNamespace
	// workers holds the faults of the shoot's nodes and Machines.
	workers workerFaults
	// dependencies is the table of that name. Its matches ask for roots, so rootOf cannot name it without an initialization cycle.
	dependencies []dependency
	// roots holds the cause of each finding that has been looked at.
	roots map[v1alpha1.FindingReference]v1alpha1.Cause
	// troubles holds the first cause of each kind that several workloads can share.
	troubles map[trouble]v1alpha1.Cause
	// operationErrors is what lastErrors returns, once it has been asked.
	operationErrors []lastError
}

// identity is what makes two causes the same.
type identity struct{ reason, kind, namespace, name, check string }

func identityOf(c v1alpha1.Cause) identity {
	return identity{c.Reason, c.Kind, c.Namespace, c.Name, c.Check}
}

// Explain returns the root causes of the findings, the most important first. Each finding that is False or Unknown is
// explained by exactly one cause. One that is only Progressing is listed under a cause if it follows from one.
// The findings of a condition in unchanged were taken over from the previous status, and keep the causes they had there.
func Explain(s *snapshot.Snapshot, findings []v1alpha1.Finding, unchanged []gardencorev1beta1.ConditionType, time *deadline.Tracker) []v1alpha1.Cause {
	if len(findings) == 0 {
		return nil
	}
	e := &explainer{
		Snapshot: s, time: time, findings: findings, dependencies: dependencies,
		roots: map[v1alpha1.FindingReference]v1alpha1.Cause{}, troubles: map[trouble]v1alpha1.Cause{},
	}
	e.seed = workloadNamespace{Evidence: s.SeedEvidence, namespace: s.Namespace, deployments: s.Deployments.Value, previous: s.Previous()}
	e.shoot = workloadNamespace{Evidence: s.ShootEvidence, namespace: metav1.NamespaceSystem, inShoot: true, previous: s.Previous()}
	if len(e.shoot.Pods.Value) > 0 {
		e.shoot.Nodes.Value = troubledNodes(s.Inside.Nodes.Value)
	}
	for _, finding := range findings {
		if before, found := e.previousCause(finding); found && slices.Contains(unchanged, finding.Condition) {
			e.roots[finding.Reference()] = before
		}
	}

	var causes []v1alpha1.Cause
	for _, finding := range findings {
		root := e.rootOf(finding)
		if finding.Status == gardencorev1beta1.ConditionProgressing && IsOwn(root, finding.Reference()) {
			continue
		}
		i := slices.IndexFunc(causes, func(c v1alpha1.Cause) bool { return identityOf(c) == identityOf(root) })
		if i < 0 {
			i, causes = len(causes), append(causes, root)
		}
		if !slices.Contains(causes[i].Explains, finding.Reference()) {
			causes[i].Explains = append(causes[i].Explains, finding.Reference())
		}
	}
	causes = limit(e.ranked(causes))
	for i := range causes {
		e.carryOver(&causes[i])
	}
	return causes
}

// rootOf returns a finding's root cause, from its own evidence or from a failing component that it depends on.
func (e *explainer) rootOf(finding v1alpha1.Finding) v1alpha1.Cause {
	reference := finding.Reference()
	if root, known := e.roots[reference]; known {
		return root
	}
	root, neverRan := e.fromEvidence(finding)
	if own, found := e.ofEtcd(finding); found && reason.Depth(own.Reason) < reason.Depth(root.Reason) {
		root = own
	}
	// Store the cause before following dependencies, so that a cycle of dependencies ends here.
	e.roots[reference] = root
	if !neverRan && (IsOwn(root, reference) || reason.Of(root.Reason).MayFollow) {
		e.roots[reference] = e.unlessReconnecting(finding, e.behind(finding, root))
	}
	e.roots[reference] = e.deepened(finding, e.roots[reference])
	return e.roots[reference]
}

// behind looks further for a finding whose own evidence shows nothing, or only what a fault elsewhere would cause too.
func (e *explainer) behind(finding v1alpha1.Finding, root v1alpha1.Cause) v1alpha1.Cause {
	if needed, found := e.failingDependency(finding); found {
		if before, _ := e.previousCause(finding); e.rootOf(needed).Pending && reason.Of(before.Reason).FromEvidence() {
			return before
		}
		return e.rootOf(needed)
	}
	// Our own request outweighs a timeout in a witness's log.
	if healthz(e, finding) && e.certificateExpired() {
		return e.fromHealthz(root)
	}
	for _, rule := range []func(v1alpha1.Finding) (v1alpha1.Cause, bool){e.fromTunnelServer, e.fromWitnesses} {
		if deeper, found := rule(finding); found {
			return deeper
		}
	}
	switch {
	case failingBackup(e, finding):
		return e.withBackupErrors(root)
	case reason.Of(root.Reason).Group != reason.LogFault && (healthz(e, finding) || apiServerDown(e, finding)):
		return e.fromHealthz(root)
	}
	return root
}

// own returns the finding as its own cause.
func (e *explainer) own(finding v1alpha1.Finding) v1alpha1.Cause {
	next := e.commandFor(finding)
	return v1alpha1.Cause{
		Reason: finding.Reason, Kind: finding.Kind, Namespace: finding.Namespace, Name: finding.Name, Check: finding.Check,
		Message: finding.Message, Summary: forOwner(finding), Next: next, NextInShoot: next != "" && finding.Kind == kindNode,
	}
}

// IsOwn reports whether the cause is that finding itself, with no deeper evidence.
func IsOwn(c v1alpha1.Cause, finding v1alpha1.FindingReference) bool {
	return identityOf(c) == identity{finding.Reason, finding.Kind, finding.Namespace, finding.Name, finding.Check}
}

// first returns the first finding that matches. It leaves out those that are only Progressing, which cause nothing.
func (e *explainer) first(matches match) (v1alpha1.Finding, bool) {
	return lo.Find(e.findings, func(f v1alpha1.Finding) bool {
		return f.Status != gardencorev1beta1.ConditionProgressing && matches(e, f)
	})
}
