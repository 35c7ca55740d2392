// Package cause explains a shoot's findings by their root causes. For a failing workload it examines the Pods, their Events,
// claims and nodes, and the components that the workload depends on. It does no I/O: Suspects says which evidence to read, and
// Explain uses what the snapshot has of it.
package cause

import (
	"regexp"
	"slices"
	"time"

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
	// machines are the faults of the shoot's Machines, one for each pool and reason.
	machines []machineFault
	// dependencies is the table of that name. Its matches ask for roots, so rootOf cannot name it without an initialization cycle.
	dependencies []dependency
	// roots holds the cause of each finding that has been looked at.
	roots map[v1alpha1.FindingReference]v1alpha1.Cause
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
	e := &explainer{Snapshot: s, time: time, findings: findings, dependencies: dependencies, roots: map[v1alpha1.FindingReference]v1alpha1.Cause{}}
	e.machines = e.machineFaults()
	e.seed = workloadNamespace{Evidence: s.SeedEvidence, namespace: s.Namespace, deployments: s.Deployments.Value}
	e.shoot = workloadNamespace{Evidence: s.ShootEvidence, namespace: metav1.NamespaceSystem, inShoot: true}
	if len(e.shoot.Pods.Value) > 0 {
		e.shoot.Nodes.Value = nodesThatAreDown(s.Inside.Nodes.Value)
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
	// Store the cause before following dependencies, so that a cycle of dependencies ends here.
	e.roots[reference] = root
	if !neverRan && (IsOwn(root, reference) || reason.Of(root.Reason).MayFollow) {
		if needed, found := e.failingDependency(finding); found {
			e.roots[reference] = e.rootOf(needed)
		}
	}
	return e.roots[reference]
}

// own returns the finding as its own cause.
func (e *explainer) own(finding v1alpha1.Finding) v1alpha1.Cause {
	next := e.commandFor(finding)
	return v1alpha1.Cause{
		Reason: finding.Reason, Kind: finding.Kind, Namespace: finding.Namespace, Name: finding.Name, Check: finding.Check,
		Message: finding.Message, Summary: forOwner(finding), Next: next, NextInShoot: next != "" && finding.Kind == kindNode,
	}
}

// previousCause returns the cause that explained the finding in the previous status.
func (e *explainer) previousCause(finding v1alpha1.Finding) (v1alpha1.Cause, bool) {
	before, found := lo.Find(e.Previous().Causes, func(c v1alpha1.Cause) bool { return slices.Contains(c.Explains, finding.Reference()) })
	before.Explains = nil
	return before, found
}

// carryOver keeps the time at which the cause was first seen. It also keeps evidence in which only numbers have
// changed, such as the times in a termination message, so that a container's restart causes no write.
func (e *explainer) carryOver(c *v1alpha1.Cause) {
	c.Since = new(metav1.NewTime(e.time.Now().Truncate(time.Second)))
	for _, before := range e.Previous().Causes {
		if identityOf(before) != identityOf(*c) || before.Since == nil {
			continue
		}
		c.Since = before.Since
		if slices.EqualFunc(before.Evidence, c.Evidence, func(a, b string) bool { return numbers.ReplaceAllString(a, "") == numbers.ReplaceAllString(b, "") }) && before.Message == c.Message {
			c.Evidence = before.Evidence
		}
	}
}

var numbers = regexp.MustCompile(`0x[0-9a-f]+|\d+`)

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
