package cause

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	// eventLifetime is how long an API server keeps an Event by default.
	eventLifetime = time.Hour
	// maxNodeEvents is how many kinds of a node's Events a cause tells.
	maxNodeEvents = 3
)

// nodeEvent is a kind of Event about a node.
type nodeEvent struct {
	// reasons are separated by spaces. saying, if set, must match the message too. Its first group is quoted to the operator.
	reasons string
	saying  *regexp.Regexp
	// means is in our own words, which an owner may read.
	means string
	// namesObjects is true if the quote is a list of Pods, DaemonSets or drivers that a tainted node waits for.
	namesObjects bool
}

var (
	wholeMessage = regexp.MustCompile(`(?s)(.*)`)
	afterColon   = regexp.MustCompile(`(?s)^(?:[^:]*: )?(.*)`)
)

// nodeEvents are those of the kubelet, gardener-node-agent, gardener-resource-manager, node-problem-detector and the clouds'
// agents, the most telling first. Nothing is quoted that differs each time, such as the victim of an OOM kill.
var nodeEvents = []nodeEvent{
	{reasons: "UnscheduledNodeCriticalDaemonSets", saying: afterColon, namesObjects: true, means: "node-critical DaemonSets have no Pod on it"},
	{reasons: "UnreadyNodeCriticalPods", saying: afterColon, namesObjects: true, means: "node-critical Pods are not ready"},
	{reasons: "UnreadyRequiredCSIDrivers", saying: afterColon, namesObjects: true, means: "required CSI drivers are not ready"},
	{reasons: "PreemptScheduled TerminateScheduled SpotInterruption", means: "the cloud preempts or terminates its machine"},
	{reasons: "SystemOOM", means: "the system ran out of memory (OOM)"},
	{reasons: "OOMKilling", saying: regexp.MustCompile(`^Out of memory`), means: "the system ran out of memory (OOM)"},
	{reasons: "FilesystemIsReadOnly Ext4Error XfsHasShutdown IOError", means: "the kernel reports errors of its disk or file system"},
	{reasons: "KernelOops MemoryReadError", means: "the kernel reports an oops or a memory error"},
	{reasons: "TaskHung DockerHung", means: "the kernel reports a hung task"},
	{reasons: "ConntrackFull", means: "its conntrack table is full"},
	{reasons: "ImageGCFailed FreeDiskSpaceFailed", means: "image garbage collection does not free enough disk space"},
	{reasons: "EvictionThresholdMet", saying: regexp.MustCompile(`(reclaim .*)?$`), means: "the kubelet evicts Pods"},
	{reasons: "containerd", saying: regexp.MustCompile(`(?s)is unhealthy[^:]*(?:: (.*))?`), means: "gardener-node-agent finds containerd unhealthy, and restarts it if that lasts"},
	{reasons: "kubelet", saying: regexp.MustCompile(`(?s)is unhealthy[^:]*(?:: (.*))?`), means: "gardener-node-agent finds the kubelet unhealthy, and restarts it if that lasts"},
	{reasons: "kubelet", saying: regexp.MustCompile(`toggled between`), means: "its kubelet keeps flapping between Ready and NotReady"},
	{reasons: "kubelet", saying: regexp.MustCompile(`neither have an internal`), means: "it has lost its IP addresses"},
	{reasons: "SystemDUnitStart SystemDUnitRestart SystemDUnitStop", saying: regexp.MustCompile(`(?s)(\w+ of unit \S+ failed.*)`),
		means: "gardener-node-agent cannot start or stop a systemd unit"},
	{reasons: "KubeletSetupFailed", saying: wholeMessage, means: "the kubelet cannot start"},
	{reasons: "ContainerGCFailed", saying: wholeMessage, means: "the kubelet cannot remove dead containers"},
	{reasons: "Rebooted", means: "it has rebooted"},
}

// networkEvents are those of the route controller and of the allocator of Pod ranges. The latter's are of the type Normal.
var networkEvents = []nodeEvent{
	{reasons: "CIDRNotAvailable", means: "has no Pod range: no free CIDR is left in the shoot's Pod network"},
	{reasons: "CIDRAssignmentFailed", means: "has no Pod range: its CIDR could not be assigned"},
	{reasons: "FailedToCreateRoute", saying: regexp.MustCompile(`(?s)^(?:.*? for node \S+ after [^:]*: )?(.*)`),
		means: "has no route, because the cloud does not create it"},
}

// routineWarnings come with each start of a healthy node, or are about a container's own limit.
var routineWarnings = []string{
	"InvalidDiskCapacity", "CgroupV1", "PossibleMemoryBackedVolumesOnDisk", "CheckLimitsForResolvConf", "KubeletStart", "ContainerdStart",
	"DockerStart", "OOMKilling",
}

func (kind nodeEvent) matches(event *corev1.Event) bool {
	return slices.Contains(strings.Fields(kind.reasons), event.Reason) && (kind.saying == nil || kind.saying.MatchString(event.Message))
}

// ExplainsNode reports whether the Event is one that Explain reads about a node.
func ExplainsNode(event *corev1.Event) bool {
	return event.InvolvedObject.Kind == kindNode && (isKnownNodeEvent(event) || isOtherWarning(event))
}

func isKnownNodeEvent(event *corev1.Event) bool {
	matches := func(kind nodeEvent) bool { return kind.matches(event) }
	return slices.ContainsFunc(nodeEvents, matches) || slices.ContainsFunc(networkEvents, matches)
}

func isOtherWarning(event *corev1.Event) bool {
	return event.Type == corev1.EventTypeWarning && !slices.Contains(routineWarnings, event.Reason) && !isKnownNodeEvent(event)
}

// eventsOfNode returns the node's Events from shortly before its symptom began, the newest first.
func (e *explainer) eventsOfNode(node *snapshot.Node, s symptom) events {
	found := events(e.shoot.NodeEvents.Value).where(func(event *corev1.Event) bool {
		// A kubelet gives the node's name as its UID.
		about := event.InvolvedObject
		return about.Name == node.Name && slices.Contains([]string{"", node.Name, string(node.UID)}, string(about.UID))
	}).since(lo.Latest(s.onset(node).Add(-recent), e.shoot.ReadAt.Add(-eventLifetime)))
	slices.SortStableFunc(found, func(a, b *corev1.Event) int { return LastSeen(b).Compare(LastSeen(a)) })
	return found
}

// quote returns what is quoted of the newest of the Events, which are of this kind.
func (kind nodeEvent) quote(all events) string {
	if kind.saying == nil || kind.saying.NumSubexp() == 0 {
		return ""
	}
	quote := kind.saying.FindStringSubmatch(all.message())[1]
	if kind.namesObjects {
		names := strings.Fields(strings.NewReplacer("[", " ", "]", " ", ",", " ").Replace(quote))
		if all[0].Reason == "UnreadyNodeCriticalPods" {
			names = lo.Map(names, func(name string, _ int) string { return generatedSuffix.ReplaceAllString(name, "") })
		}
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
	}
	return generalized(quote, all[0].InvolvedObject.Name)
}

var generatedSuffix = regexp.MustCompile(`-[a-z0-9]{5}$`)

// addEvents adds what the Events say of the first node of the group that has any.
func (e *explainer) addEvents(c *v1alpha1.Cause, g nodeGroup) {
	if err := e.shoot.NodeEvents.Err; err != nil && !snapshot.Pending(err) {
		c.Message = paragraph(c.Message, fmt.Sprintf("Its Events could not be read: %v", err))
	}
	for _, node := range g.leadFirst() {
		var ours, withQuotes []string
		all := e.eventsOfNode(node, g.symptom)
		for _, kind := range slices.Concat(nodeEvents, otherWarnings(all)) {
			found := all.where(kind.matches)
			if len(found) == 0 || len(ours) == maxNodeEvents || slices.Contains(ours, kind.means) || kind.namesObjects && !hasTaint(node, taintCritical) {
				continue
			}
			quote := kind.quote(found)
			ours, withQuotes = append(ours, kind.means), append(withQuotes, strings.TrimSuffix(kind.means+": "+quote, ": "))
			c.Evidence = append(c.Evidence, evidenceOf(kind, quote, found))
		}
		if len(ours) > 0 {
			by := lo.Ternary(node == g.lead, "By its Events, ", fmt.Sprintf("By the Events of %q, ", node.Name))
			c.Summary, c.Message = paragraph(c.Summary, by+strings.Join(ours, "; ")), paragraph(c.Message, by+strings.Join(withQuotes, "; "))
			return
		}
	}
}

// otherWarnings returns a kind for each reason of the Warnings that the tables lack.
func otherWarnings(all events) []nodeEvent {
	reasons := lo.Map(all.where(isOtherWarning), func(event *corev1.Event, _ int) string { return event.Reason })
	return lo.Map(slices.Compact(slices.Sorted(slices.Values(reasons))), func(reason string, _ int) nodeEvent {
		return nodeEvent{reasons: reason, saying: wholeMessage, means: "it has the warning " + reason}
	})
}

// evidenceOf names the alphabetically first reason of the Events, because the newest may alternate.
func evidenceOf(kind nodeEvent, quote string, found events) string {
	first := slices.MinFunc(found, func(a, b *corev1.Event) int { return cmp.Compare(a.Reason, b.Reason) })
	return text.Line("Event "+first.Reason+": "+cmp.Or(quote, kind.means), maxMessageBytes)
}

func (g nodeGroup) leadFirst() []*snapshot.Node {
	return lo.Compact(append([]*snapshot.Node{g.lead}, g.nodes...))
}

type networkFailure struct {
	statement string
	evidence  []string
}

// networkFailure finds out whether the group lacks routes or Pod ranges. The owner may read the cloud's answer: it is about the
// owner's own account.
func (e *explainer) networkFailure(g nodeGroup) (networkFailure, bool) {
	if !g.needsNetwork() {
		return networkFailure{}, false
	}
	for _, node := range g.leadFirst() {
		for _, kind := range networkEvents {
			if found := e.eventsOfNode(node, g.symptom).where(kind.matches); len(found) > 0 {
				quote := kind.quote(found)
				statement := fmt.Sprintf("Node %q of pool %q %s: %s", node.Name, poolOf(node), kind.means, quote)
				return networkFailure{strings.TrimSuffix(statement, ": "), []string{evidenceOf(kind, quote, found)}}, true
			}
		}
	}
	return networkFailure{}, false
}

// whileEventsAreUnread keeps a cause that Events have given until they are read again, so that a restart of the operator changes
// no message.
func (e *explainer) whileEventsAreUnread(g nodeGroup) (v1alpha1.Cause, bool) {
	if e.hasEventsOf(g) {
		return v1alpha1.Cause{}, false
	}
	before, found := lo.Find(e.Previous().Causes, func(c v1alpha1.Cause) bool {
		return g.mayHave(c) && c.Name == g.lead.Name && len(c.Evidence) > 0
	})
	before.Explains = nil
	return before, found
}

// hasEventsOf reports whether the Events of one of the nodes have been read, or have failed to be.
func (e *explainer) hasEventsOf(g nodeGroup) bool {
	return slices.ContainsFunc(g.nodes, func(n *snapshot.Node) bool {
		return !e.shoot.awaits(snapshot.Workload{Kind: snapshot.SuspectNode, Name: n.Name})
	})
}
