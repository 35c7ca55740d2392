package shoot

import (
	"context"
	"fmt"
	"strconv"
	"time"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/risk"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// Input is one thing that we read inside a shoot, and one part of snapshot.Inside.
type Input struct {
	// Name is for logs.
	Name string
	// Wanted reports whether a shoot's configuration needs the input. If not, its part is empty and nothing is requested.
	Wanted func(Wants) bool
	// Rights returns the RBAC rules that reading it takes: in Namespace, or in the whole cluster if that is empty.
	Rights    func(Wants, ResourceOf) []rbacv1.PolicyRule
	Namespace string
	// Expected is what a healthy shoot has, so that a dump without it is probably incomplete.
	Expected []Place
	// Poll is nil for an input that package shootcache keeps current in another way, such as a watch.
	Poll *Poll

	// Read fills the input's part of into.
	Read func(ctx context.Context, r Reader, wants Wants, into *snapshot.Inside)
	// Copy copies the input's part, and Err points to that part's error.
	Copy func(to, from *snapshot.Inside)
	Err  func(*snapshot.Inside) *error
}

// Poll says how the operator keeps an input current.
type Poll struct {
	// Periods is the number of sync periods between two polls.
	Periods int
	// Sooner, if set, returns a shorter pause after a result that is likely to change soon, or zero.
	Sooner func(in *snapshot.Inside, period time.Duration) time.Duration
	// WithHealthz means that the input is read right after /healthz, which is also requested early when a node changes. Any other
	// input is polled in a goroutine of its own.
	WithHealthz bool
	// BeforeRepair means that the input is read again, live, before a repair acts.
	BeforeRepair bool
	// Rare means that nothing waits for the input. Its first read is at a random time within the pause, and only a failure
	// brings the next one forward.
	Rare    bool
	Timeout time.Duration
	// Question returns the part of the Wants that the result depends on. When that changes, the previous result is discarded.
	Question func(Wants) string
	// Same reports whether two results lead to the same verdict. If it is nil, they must be equal.
	Same func(a, b *snapshot.Inside) bool
}

const (
	// RequestTimeout is how long a shoot has for a small request.
	RequestTimeout = 10 * time.Second
	// ListTimeout is how long it has for all pages of a list.
	ListTimeout = 30 * time.Second
	// EagerPeriod is the pause between two polls while a change is expected.
	EagerPeriod = 5 * time.Second

	// An API server's metrics take megabytes. They are read once in so many sync periods, and more often while etcd grows fast.
	metricsPeriods, growingPeriods = 20, 2
)

// Inputs are all that is read inside a shoot. The polls, our rights there, dumps and the command line follow from this
// table. To add an input, add a row with a Poll, a method of Reader, and a field to snapshot.Inside and snapshot.Unread.
// Read a list that may be long with shootclient.EachItem, and list the right in docs/permissions.md.
// pkg/health/unread_test.go fails until a check or a guard looks at the new part's error.
var Inputs = []*Input{
	input(Input{
		Name: "healthz", Wanted: always,
		Rights: rights(rbacv1.PolicyRule{NonResourceURLs: []string{"/healthz"}, Verbs: []string{"get"}}),
	}, nil, func(in *snapshot.Inside) *snapshot.Part[snapshot.Healthz] { return &in.Healthz }),

	LeasesInput,

	input(Input{
		Name: "operating system configurations", Wanted: func(w Wants) bool { return len(w.OSConfigSecrets) > 0 },
		Namespace: metav1.NamespaceSystem, Rights: func(w Wants, _ ResourceOf) []rbacv1.PolicyRule {
			get := observe.Rule("", "secrets", "get")
			get.ResourceNames = w.OSConfigSecrets
			return []rbacv1.PolicyRule{get}
		},
		Expected: []Place{{schema.GroupKind{Kind: "Secret"}, metav1.NamespaceSystem}},
		Poll:     &Poll{Periods: 1, WithHealthz: true, Timeout: RequestTimeout, Question: func(w Wants) string { return fmt.Sprint(w.OSConfigSecrets) }},
	}, Reader.OSConfigs, func(in *snapshot.Inside) *snapshot.Part[map[string]string] { return &in.OSConfigs }),

	input(Input{
		Name: "other remediators", Wanted: func(w Wants) bool { return w.Remediation }, Rights: otherRemediatorRights,
		Poll: &Poll{Periods: 10, BeforeRepair: true, Timeout: RequestTimeout, Question: func(Wants) string { return "" },
			Sooner: func(in *snapshot.Inside, period time.Duration) time.Duration {
				return lo.Ternary(len(in.OtherRemediators.Value) > 0, period, 0)
			}},
	}, Reader.OtherRemediators, func(in *snapshot.Inside) *snapshot.Part[[]string] { return &in.OtherRemediators }),

	Medik8sInput,

	input(Input{Name: "checks", Wanted: always, Rights: checkRights},
		Reader.Checks, func(in *snapshot.Inside) *snapshot.Part[map[string][]v1alpha1.Finding] { return &in.Checks }),

	input(Input{
		Name: "budgets", Wanted: func(w Wants) bool { return w.Nodes }, Poll: rarely(risk.SettlePeriods, nil),
		Rights: rights(observe.Rule(policyv1.GroupName, "poddisruptionbudgets", "list")),
	}, Reader.budgets, func(in *snapshot.Inside) *snapshot.Part[snapshot.Sampled[snapshot.Budget]] { return &in.Budgets }),

	input(Input{
		Name: "webhooks", Wanted: always, Poll: rarely(risk.SettlePeriods, nil), Rights: rights(
			observe.Rule(admissionregistrationv1.GroupName, "validatingwebhookconfigurations", "list"),
			observe.Rule(admissionregistrationv1.GroupName, "mutatingwebhookconfigurations", "list"),
			observe.Rule(discoveryv1.GroupName, "endpointslices", "list")),
	}, Reader.webhooks, func(in *snapshot.Inside) *snapshot.Part[snapshot.Sampled[snapshot.Webhook]] { return &in.Webhooks }),

	input(Input{
		Name: "metrics", Wanted: always, Rights: rights(rbacv1.PolicyRule{NonResourceURLs: []string{"/metrics"}, Verbs: []string{"get"}}),
		Poll: rarely(metricsPeriods, func(in *snapshot.Inside, period time.Duration) time.Duration {
			return lo.Ternary(in.Metrics.Value.Databases[v1beta1constants.ETCDMain].Growing, growingPeriods*period, 0)
		}),
	}, Reader.metrics, func(in *snapshot.Inside) *snapshot.Part[snapshot.APIServerMetrics] { return &in.Metrics }),

	input(Input{
		Name: "nodes", Wanted: func(w Wants) bool { return w.Nodes },
		Rights: rights(observe.Rule("", "nodes", "get", "list", "watch")), Expected: []Place{{Kind: schema.GroupKind{Kind: "Node"}}},
	}, Reader.Nodes, func(in *snapshot.Inside) *snapshot.Part[[]*snapshot.Node] { return &in.Nodes }),
}

// LeasesInput is the row for the Leases. It is a variable because a metric reports when the Leases were last read.
var LeasesInput = input(Input{
	Name: "Leases", Wanted: func(w Wants) bool { return w.Nodes },
	Rights:   rights(observe.Rule(coordinationv1.GroupName, "leases", "list")),
	Expected: []Place{{leaseKind, corev1.NamespaceNodeLease}, {leaseKind, metav1.NamespaceSystem}},
	Poll: &Poll{Periods: 1, WithHealthz: true, BeforeRepair: true, Timeout: ListTimeout, Same: sameLeases,
		Question: func(w Wants) string { return strconv.FormatBool(w.Remediation || w.Remediators) },
		Sooner: func(in *snapshot.Inside, period time.Duration) time.Duration {
			return lo.Ternary(in.Leases.Value.Faltering(), min(EagerPeriod, period), 0)
		}},
}, Reader.leases, func(in *snapshot.Inside) *snapshot.Part[snapshot.Leases] { return &in.Leases })

// Medik8sInput is the row for the remediators' objects. It is a variable because a watch of those objects triggers its poll.
var Medik8sInput = input(Input{
	Name: "medik8s", Wanted: func(w Wants) bool { return len(w.Templates) > 0 }, Rights: medik8sRights,
	Poll: &Poll{Periods: 1, BeforeRepair: true, Timeout: ListTimeout, Question: func(w Wants) string { return fmt.Sprint(w.Templates) },
		Sooner: func(in *snapshot.Inside, period time.Duration) time.Duration {
			return lo.Ternary(len(in.Medik8s.Value.Unusable) > 0, min(EagerPeriod, period), 0)
		}},
}, Reader.medik8s, func(in *snapshot.Inside) *snapshot.Part[snapshot.Medik8s] { return &in.Medik8s })

func always(Wants) bool { return true }

// rarely returns the Poll of an input that only risks need.
func rarely(periods int, sooner func(*snapshot.Inside, time.Duration) time.Duration) *Poll {
	return &Poll{Periods: periods, Sooner: sooner, Rare: true, Timeout: ListTimeout, Question: func(Wants) string { return "" }}
}

// input completes a row of Inputs with the Reader's method that reads it, if there is one, and its field in snapshot.Inside.
func input[T any](row Input, read func(Reader, context.Context, Wants) snapshot.Part[T], part func(*snapshot.Inside) *snapshot.Part[T]) *Input {
	if read != nil {
		row.Read = func(ctx context.Context, r Reader, wants Wants, into *snapshot.Inside) {
			*part(into) = read(r, ctx, wants)
		}
	}
	row.Copy = func(to, from *snapshot.Inside) { *part(to) = *part(from) }
	row.Err = func(in *snapshot.Inside) *error { return &part(in).Err }
	return &row
}

// FirstUnread returns the error of the first part that could not be read, or nil.
func FirstUnread(in *snapshot.Inside) error {
	for _, input := range Inputs {
		if err := *input.Err(in); err != nil {
			return err
		}
	}
	return nil
}

// Place is a kind of object in one namespace, or in the whole cluster if Namespace is empty.
type Place struct {
	Kind      schema.GroupKind
	Namespace string
}

var leaseKind = schema.GroupKind{Group: coordinationv1.GroupName, Kind: "Lease"}

func (p Place) String() string {
	return lo.Ternary(p.Namespace == "", p.Kind.Kind, p.Kind.Kind+" in "+p.Namespace)
}
