// Package notify decides which changes of a shoot are announced, tracks the channels that still wait for each, and writes
// the messages. It does no I/O: package channel delivers them, and the notify controller stores the state.
package notify

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// ChangeType says what happened.
type ChangeType string

// The types of change. The first four are about an Outage.
const (
	ConditionFailed    ChangeType = "ConditionFailed"
	ConditionChanged   ChangeType = "ConditionChanged"
	ConditionRecovered ChangeType = "ConditionRecovered"
	// ConditionUnchecked closes a failure that is no longer checked: the shoot is hibernated or has left our care, or the
	// condition is gone.
	ConditionUnchecked ChangeType = "ConditionUnchecked"
	RepairStarted      ChangeType = "RepairStarted"
	RepairExhausted    ChangeType = "RepairExhausted"
	RepairEnded        ChangeType = "RepairEnded"
	RiskFound          ChangeType = "RiskFound"
	RiskGone           ChangeType = "RiskGone"
	// RiskUnchecked closes a risk of a shoot that is hibernated or has left our care.
	RiskUnchecked ChangeType = "RiskUnchecked"
)

// Change is one event that is announced. Its JSON form is part of the webhook's documented body.
type Change struct {
	ID    string      `json:"id"`
	Type  ChangeType  `json:"type"`
	Time  metav1.Time `json:"time"`
	Shoot Shoot       `json:"shoot"`
	// Key is the same from the change that opens an outage, a repair or a risk to the one that ends it, and so is Since, the
	// time of the first. For a pager, Severity and OwnersOwn stay the same too: if either changes, one key ends and another opens.
	Key      string            `json:"key,omitempty"`
	Since    metav1.Time       `json:"since,omitzero"`
	Severity v1alpha1.Severity `json:"severity,omitempty"`
	// OwnersOwn is true if only the shoot's owner can mend it.
	OwnersOwn bool `json:"ownersOwn,omitempty"`
	// Runbook is the address of the runbook's entry.
	Runbook string `json:"runbook,omitempty"`
	// To are the owner's mail addresses. Only a channel that writes to them gets them.
	To []string `json:"to,omitempty"`
	// Exactly one of Condition, Repair and Risk is set.
	Condition *Condition     `json:"condition,omitempty"`
	Repair    *Repair        `json:"repair,omitempty"`
	Risk      *v1alpha1.Risk `json:"risk,omitempty"`
	// Cause is the root cause of an outage or a risk, without its evidence. The end of an outage only names the last one.
	Cause *v1alpha1.Cause `json:"cause,omitempty"`
	// OtherCauses name the first few of what else fails.
	OtherCauses []v1alpha1.Cause `json:"otherCauses,omitempty"`
	// FailingConditions are all that the causes have taken down. Condition is the most important one of Cause.
	FailingConditions []gardencorev1beta1.ConditionType `json:"failingConditions,omitempty"`
	// APIIsBack is true for the change that takes an outage from critical to warning.
	APIIsBack bool `json:"apiIsBack,omitempty"`
	// Replaced is true for the end of a pager's key whose outage goes on under another.
	Replaced bool `json:"replaced,omitempty"`
	// SharedCause is the outage's last cause that other shoots can have too. It is also set on the change that ends the outage.
	SharedCause summary.SharedCause `json:"sharedCause,omitzero"`
	// SharedCauseGone is true if the shoot still fails, but no longer for that cause.
	SharedCauseGone bool `json:"sharedCauseGone,omitempty"`
}

// Shoot identifies a Shoot in the garden, and its control plane in the seed.
type Shoot struct {
	Namespace             string    `json:"namespace"`
	Name                  string    `json:"name"`
	UID                   types.UID `json:"uid,omitempty"`
	Seed                  string    `json:"seed,omitempty"`
	ControlPlaneNamespace string    `json:"controlPlaneNamespace"`
}

func (s Shoot) String() string { return s.Namespace + "/" + s.Name }

// Condition is a condition as it was after a change.
type Condition struct {
	Type    gardencorev1beta1.ConditionType   `json:"type"`
	Status  gardencorev1beta1.ConditionStatus `json:"status,omitempty"`
	Reason  string                            `json:"reason,omitempty"`
	Message string                            `json:"message,omitempty"`
	Codes   []gardencorev1beta1.ErrorCode     `json:"codes,omitempty"`
	// Findings are the first few failing objects, and OmittedFindings counts the others that ShootHealth lists.
	Findings        []v1alpha1.Finding `json:"findings,omitempty"`
	OmittedFindings int                `json:"omittedFindings,omitempty"`
}

// Repair is a NodeRemediation as it was after a change.
type Repair struct {
	Name    string               `json:"name"`
	Node    string               `json:"node"`
	Policy  string               `json:"policy"`
	Trigger string               `json:"trigger"`
	Phase   v1alpha1.RepairPhase `json:"phase"`
	Message string               `json:"message,omitempty"`
	// ConditionReason is the reason of the node's condition, such as Xid79.
	ConditionReason string `json:"conditionReason,omitempty"`
	ProviderID      string `json:"providerID,omitempty"`
}

// Alarming reports whether the change may need someone to act now, which a risk does not.
func (c Change) Alarming() bool {
	return c.Type == ConditionFailed || c.Type == ConditionChanged || c.Type == RepairExhausted
}

// Ends reports whether the change closes its key.
func (c Change) Ends() bool {
	return slices.Contains([]ChangeType{ConditionRecovered, ConditionUnchecked, RepairEnded, RiskGone, RiskUnchecked}, c.Type)
}

// CompareAge orders changes by time, the oldest first.
func CompareAge(a, b Change) int {
	return cmp.Or(a.Time.Compare(b.Time.Time), cmp.Compare(a.subject(), b.subject()))
}

// subject is what the change is about. Changes with the same subject are delivered in order.
func (c Change) subject() string {
	if c.Repair != nil {
		return c.Shoot.ControlPlaneNamespace + "/repair/" + c.Repair.Name
	}
	if c.Risk != nil {
		return c.Shoot.ControlPlaneNamespace + "/risk/" + riskKey(*c.Risk)
	}
	return c.Shoot.ControlPlaneNamespace + "/outage"
}

// topic is the same for a change and a later one that outdates it. A change that was stored without a key is about one condition.
func (c Change) topic() string {
	if c.Condition == nil {
		return c.subject()
	}
	return c.subject() + "/" + cmp.Or(c.Key, string(c.Condition.Type))
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}
