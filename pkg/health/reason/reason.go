// Package reason is the catalogue of the reasons that conditions, findings, root causes, holds and risks can have. To add one, declare
// it in catalogue.go, and use the variable in the rule that finds it. The package imports nothing but API types.
package reason

import (
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
)

// Row is what is known about a reason, whichever shoot has it.
type Row struct {
	Name  string
	Group Group
	// Meaning is the reason's entry in the manual, in Markdown. For the group Healthy it is the condition's message too.
	Meaning string
	// Status is set for a finding that is never False.
	Status gardencorev1beta1.ConditionStatus
	// CopiedFrom is the Shoot's condition in which gardenlet reports a check that only it makes.
	CopiedFrom gardencorev1beta1.ConditionType
	MendedBy   Mender
	// NeedsPerson marks what cannot mend by itself. As a hold on the whole shoot, it disables remediation.
	NeedsPerson bool
	Shared      Sharing

	// AtRunTime marks a fault that strikes a Pod which was ready a moment ago, and which the other replicas may share.
	AtRunTime bool
	// MayFollow marks a fault that a component also shows when something that it needs is down.
	MayFollow bool

	// Deliberate marks a hold that someone has asked for. It never makes the condition False, however long it lasts.
	Deliberate bool
	// Outage marks a hold during which nodes cannot report, or we cannot see them. A repair's clocks count from its end.
	Outage bool
	// MassFailure marks a hold that does not apply to a repair that a person has requested.
	MassFailure bool
}

// Group says what gives a reason. The manual has a table for each.
type Group string

// The groups of conditions' and findings' reasons, then of root causes, of holds and of risks.
const (
	Healthy         Group = "healthy"
	AnyCondition    Group = "any"
	ControlPlane    Group = "control-plane"
	Nodes           Group = "nodes"
	ExtensionReport Group = "reports"
	ManagedResource Group = "managed-resources"
	Gardenlet       Group = "gardenlet"
	CustomCheck     Group = "checks"
	Remediation     Group = "remediation"
	PodFault        Group = "pods"
	LogFault        Group = "logs"
	WriteFault      Group = "writes"
	MachineFault    Group = "machines"
	OperationFault  Group = "operations"
	ShootHold       Group = "shoot-holds"
	NodeHold        Group = "node-holds"
	Risk            Group = "risks"
)

// Mender says who can mend a fault, or lift a hold. Whether one failure counts as the owner's own is up to its error codes.
type Mender int

// Those who can mend something.
const (
	Operator Mender = iota
	Owner
	OwnerOrOperator
)

// Sharing says which shoots have the same fault if their causes have the same root.
type Sharing int

// Two seeds can have nodes or webhooks of the same name, but a registry or a cloud is the same for all of them.
const (
	NotShared Sharing = iota
	WithinSeed
	AcrossSeeds
)

// rows are in the order of their declaration.
var rows []Row

func (g Group) declare(row Row) string {
	row.Group = g
	rows = append(rows, row)
	return row.Name
}

// In returns the rows of a group.
func In(group Group) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return row.Group != group })
}

// Of returns the reason's row. It is empty for a reason that someone else has chosen, such as gardenlet or another extension.
func Of(name string) Row {
	if i := position(name); i < len(rows) {
		return rows[i]
	}
	return Row{}
}

// Compare orders reasons as the catalogue does. Those that it lacks come last.
func Compare(a, b string) int { return position(a) - position(b) }

func position(name string) int {
	for i := range rows {
		if rows[i].Name == name {
			return i
		}
	}
	return len(rows)
}

// StartsAndFails reports whether the reason is a fault of Pods that start, and may look healthy between two failures.
func (r Row) StartsAndFails() bool { return r.AtRunTime || r.Group == LogFault }

// FromEvidence reports whether the reason is a root cause behind a finding, such as OutOfMemory.
func (r Row) FromEvidence() bool {
	return slices.Contains([]Group{PodFault, LogFault, WriteFault, MachineFault, OperationFault}, r.Group)
}

// Depth ranks root causes: one with a lower number can cause one with a higher, but not the other way round. All the reasons
// that do not come from evidence share the highest.
func Depth(name string) int {
	if Of(name).FromEvidence() {
		return position(name)
	}
	return len(rows)
}
