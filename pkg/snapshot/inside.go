package snapshot

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Inside is what was read from the shoot cluster.
type Inside struct {
	Healthz Part[Healthz]
	// Nodes are sorted by name.
	Nodes  Part[[]*Node]
	Leases Part[Leases]
	// OSConfigs maps the name of an operating system configuration's Secret to its checksum. Missing ones are absent.
	OSConfigs Part[map[string]string]
	// OtherRemediators are the other remediators' health checks, each as `Kind "name"`.
	OtherRemediators Part[[]string]
	Medik8s          Part[Medik8s]
	// Checks holds each custom check's findings by the check's key, for the operator's checks of the seed too.
	Checks Part[map[string][]v1alpha1.Finding]

	// These are read rarely, for risks.
	Budgets  Part[Sampled[Budget]]
	Webhooks Part[Sampled[Webhook]]
	Metrics  Part[APIServerMetrics]
}

// Unread returns the Inside of a shoot of which nothing could be read.
func Unread(err error) Inside {
	var in Inside
	in.Healthz.Err, in.Nodes.Err, in.Leases.Err, in.OSConfigs.Err = err, err, err, err
	in.OtherRemediators.Err, in.Medik8s.Err, in.Checks.Err = err, err, err
	in.Budgets.Err, in.Webhooks.Err, in.Metrics.Err = err, err, err
	return in
}

// Leases are those that concern nodes, and those that show whether the API server takes writes.
type Leases struct {
	ReadAt         time.Time
	Kubelet, Agent Heartbeats
	Renewals       Renewals
	// Outdated names the nodes that have become ready after ReadAt. Their Leases may not have existed yet.
	Outdated sets.Set[string]
	// Maintenance are the Leases by which medik8s operators claim nodes, so that only one acts on a node.
	Maintenance map[string]MaintenanceLease
	// MaintenanceSkipped is true if those were left out, because no node was known to be unhealthy.
	MaintenanceSkipped bool
}

// MaintenanceLease is someone's claim on a node.
type MaintenanceLease struct {
	Holder  string
	Expires time.Time
}

// LeaseHolder is our identity in a MaintenanceLease.
const LeaseHolder = v1alpha1.ExtensionType

// Medik8s is the state of the remediators that policies and open repairs name.
type Medik8s struct {
	// Unusable says what is wrong with each template that is missing or malformed.
	Unusable map[v1alpha1.TemplateReference]string
	// Requests are the objects of the kinds that those templates create.
	Requests []Request
	// LeaseRoleMissing is true if the owner has not installed the Role that lets us hold a MaintenanceLease.
	LeaseRoleMissing bool
}

// Request is an object that asks a medik8s remediator to repair a node.
type Request struct {
	// APIVersion, Kind, Namespace and Name identify the object.
	APIVersion, Kind, Namespace, Name string
	UID                               types.UID
	// Node is the node that it is for: the one in its node-name annotation, or else the one of the same name.
	Node string
	// Repair is the NodeRemediation that created it. It is empty for an object that is not ours.
	Repair   string
	Deleting bool
	// Stopped is true once the remediator has been told to give up.
	Stopped bool
	// Succeeded is the status of that condition, and Message its message.
	Succeeded corev1.ConditionStatus
	Message   string
	// NodeDeletionExpected is true if the remediator removes the node for good.
	NodeDeletionExpected bool
}

// Answers reports whether the request is of the kind, and in the namespace, that the template creates.
func (r Request) Answers(template *v1alpha1.TemplateReference) bool {
	return template != nil && r.APIVersion == template.APIVersion && r.Kind+"Template" == template.Kind && r.Namespace == template.Namespace
}
