package cause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// workloadNamespace is a namespace whose workloads are looked at: the control plane's in the seed, or kube-system in the shoot.
type workloadNamespace struct {
	snapshot.Evidence
	namespace string
	inShoot   bool
	// deployments is empty for the shoot.
	deployments []*appsv1.Deployment
	previous    v1alpha1.ShootHealthStatus
}

// awaits reports whether the workload's evidence is yet to be read.
func (s *workloadNamespace) awaits(workload snapshot.Workload) bool {
	return snapshot.Pending(s.Err) || !slices.Contains(s.Of, workload)
}

// fromEvidence returns the deepest fault that the finding's Machines or workloads show, or else the finding itself. neverRan is
// true if the evidence shows that the program was not even started, so that none of its dependencies can be the cause.
func (e *explainer) fromEvidence(finding v1alpha1.Finding) (root v1alpha1.Cause, neverRan bool) {
	if root, found := e.nodesReturning(finding); found {
		return root, true
	}
	if root, found := e.ofNodes(finding); found {
		return root, false
	}
	own := e.own(finding)
	workloads, inShoot := suspectsOf(e.Snapshot, finding)
	at := lo.Ternary(inShoot, &e.shoot, &e.seed)
	switch {
	case len(workloads) == 0:
		return own, false
	case slices.ContainsFunc(workloads, at.awaits):
		return e.whileUnread(finding, own), false
	}

	faults := lo.FlatMap(workloads, func(workload snapshot.Workload, _ int) []*fault { return at.faultsOf(workload) })
	if len(faults) == 0 && !inShoot && slices.ContainsFunc(workloads, e.EvidenceOutdated) {
		return e.whileUnread(finding, own), false
	}
	if len(faults) == 0 {
		before, stands := e.stillStands(finding, at, workloads, &fault{})
		own.Pending = e.mayBeEvictedToo(at, workloads)
		return lo.Ternary(stands, before, at.withUnread(own)), false
	}
	deepest := slices.MinFunc(faults, func(a, b *fault) int { return cmp.Compare(at.depth(a), at.depth(b)) })
	if inShoot {
		deepest = at.beneath(deepest, workloads)
	}
	if deepest.reason == "" {
		return at.withFault(own, deepest), deepest.neverRan
	}
	if inShoot {
		if root, found := e.behindRefusedPods(deepest); found {
			return root, true
		}
		if ofNodes, found := e.behindShootPod(deepest); found {
			return e.rootOf(ofNodes), false
		}
	}
	if before, stands := e.stillStands(finding, at, workloads, deepest); stands {
		return before, false
	}
	e.backingOff(finding, deepest)
	if deepest.single && deepest.reason == reason.CrashLoop {
		root = at.withFault(own, deepest)
	} else {
		root = e.sameTrouble(at.withUnread(e.causeOf(at, deepest)), deepest)
	}
	root.Pending = deepest.wantsLog() && snapshot.Pending(at.Logs.Err)
	return root, deepest.neverRan
}

// withFault adds a fault that fits none of our reasons to the finding's own cause.
func (s *workloadNamespace) withFault(own v1alpha1.Cause, f *fault) v1alpha1.Cause {
	shown := s.cause(f)
	if own.Evidence = shown.Evidence; f.problem != "" {
		own.Message, own.Next, own.NextInShoot = text.Line(shown.Message+" "+own.Message, maxMessageBytes), shown.Next, shown.NextInShoot
	}
	return s.withUnread(own)
}

// withUnread adds to the cause's message which evidence could not be read, since that might have shown a deeper cause.
func (s *workloadNamespace) withUnread(c v1alpha1.Cause) v1alpha1.Cause {
	logCouldTell := !reason.Of(c.Reason).FromEvidence() || c.Reason == reason.CrashLoop || c.Reason == reason.ProbeFailed
	if s.Err != nil && (logCouldTell || !slices.Equal(s.Unread, []string{"logs"})) {
		unread := text.Line(fmt.Sprintf("Its %s could not be read: %v.", strings.Join(s.Unread, " and "), s.Err), 2*maxMessageBytes/3)
		c.Message = text.Line(sentence(c.Message), maxMessageBytes-len(unread)-1) + " " + unread
	}
	return c
}

func (s *workloadNamespace) cause(f *fault) v1alpha1.Cause {
	message := sentence(f.problem)
	if f.detail != "" {
		message = sentence(f.problem + ": " + withoutPodNames(f.detail, f.owner))
	}
	withoutLog := text.Line(message, maxMessageBytes)
	switch quote := withoutPodNames(f.clue.Quote, f.owner); {
	case f.clue.Reason == reason.CrashLoop:
		message = text.Line(message, maxMessageBytes/2) + " It " + sentence(f.clue.Problem+": "+quote)
	case quote != "":
		message = sentence(f.problem + ": " + quote)
	}
	c := v1alpha1.Cause{Reason: f.reason, Message: text.Line(message, maxMessageBytes), Next: s.command(f)}
	// A node or a webhook inside a shoot is that shoot's alone.
	if shared := reason.Of(f.reason).Shared; shared == reason.AcrossSeeds || shared == reason.WithinSeed && !s.inShoot {
		c.Root = text.Line(f.root, maxRootBytes)
	}
	c.NextInShoot = c.Next != "" && s.inShoot
	for _, line := range append(f.evidence, f.errors...) {
		c.Evidence = append(c.Evidence, text.Line(withoutPodNames(line, f.owner), maxMessageBytes))
	}

	if f.next.kind == kindNode {
		c.Kind, c.Name, c.Summary = kindNode, f.next.name, c.Message
		if !s.inShoot {
			c.Summary = lo.Ternary(f.reason == reason.NodeDown, "A node of the seed is down, and with it Pods of the control plane.",
				"A node of the seed is under pressure, and evicts or turns away Pods of the control plane.")
		}
		return c
	}
	c.Kind, c.Name = f.owner.Kind, f.owner.GetName()
	if controller := snapshot.ControllerOf(f.owner); controller.Kind == kindDeployment || controller.Kind == kindEtcd {
		c.Kind, c.Name = controller.Kind, controller.Name
	}
	c.Summary = fmt.Sprintf("%s %q: %s", c.Kind, c.Name, sentence(f.problem))
	if s.inShoot {
		// Include Kubernetes' message in the summary: it comes from the shoot, where the owner can read it anyway.
		c.Namespace, c.Summary = s.namespace, fmt.Sprintf("%s %q: %s", c.Kind, c.Name, withoutLog)
	}
	c.Summary = text.Line(c.Summary, maxMessageBytes)
	return s.withDifference(c, f)
}
