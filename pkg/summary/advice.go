package summary

import (
	"cmp"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// Advice tells a shoot's owner whose a fault is to mend, and what they can do. It is made of fixed sentences, so it holds nothing
// of the seed. The zero value is for what needs nobody yet, such as a repair that runs.
type Advice struct {
	MendedBy Mender `json:"mendedBy,omitempty"`
	Action   string `json:"action,omitempty"`
}

// Mender says whose one fault is to mend. The catalogue says that of all faults with a reason.
type Mender string

// The values of Mender.
const (
	ByOwner           Mender = "Owner"
	ByOperator        Mender = "Operator"
	ByOwnerOrOperator Mender = "OwnerOrOperator"
)

// Lines returns the advice as every output words it.
func (a Advice) Lines() []string {
	if a.MendedBy == "" {
		return nil
	}
	whose := map[Mender]string{
		ByOwner: "the shoot's owner.", ByOperator: "the Gardener operator.", ByOwnerOrOperator: "the shoot's owner or the Gardener operator.",
	}
	return []string{"Whose to mend: " + whose[a.MendedBy], "What to do: " + a.Action}
}

// Fault is what advice depends on.
type Fault struct {
	Reason string
	// Codes are those of the fault's condition, so some may belong to another fault.
	Codes []gardencorev1beta1.ErrorCode
	// InShoot is true if what fails runs on the shoot's own nodes.
	InShoot bool
	// OwnCheck is true for the finding of a custom check that the owner wrote.
	OwnCheck bool
	// OwnersOwn is true if it is already known that only the owner can mend it.
	OwnersOwn bool
}

// Advise returns the advice on a fault. The catalogue says who can mend it. Where that may be either, an error code decides.
func Advise(f Fault) Advice {
	if strings.HasSuffix(f.Reason, reason.UnhealthyReport) {
		f.Reason = reason.UnhealthyReport
	}
	row := reason.Of(f.Reason)
	action, mender := ownerActions[f.Reason], row.MendedBy
	if f.InShoot && row.Group == reason.PodFault {
		action, mender = onOwnNodes, reason.OwnerOrOperator
	}
	// No error code makes a seed's dead node the owner's.
	blamed := f.OwnersOwn || checker.BlamesOwner(f.Codes) && (mender != reason.Operator || !row.FromEvidence())
	switch {
	case row.Status == gardencorev1beta1.ConditionProgressing:
		return Advice{}
	case row.Group == reason.CustomCheck && !f.OwnCheck:
		return Advice{ByOperator, leaveToOperator}
	case mender == reason.Owner, f.OwnCheck && (blamed || f.Reason != reason.CheckError):
		return Advice{ByOwner, action}
	case blamed:
		code, _ := lo.Find(f.Codes, func(c gardencorev1beta1.ErrorCode) bool { return codeActions[c] != "" })
		return Advice{ByOwner, cmp.Or(codeActions[code], action, followMessage)}
	case mender == reason.OwnerOrOperator:
		return Advice{ByOwnerOrOperator, cmp.Or(action, followMessage) + " " + otherwiseOperator}
	case action != "":
		return Advice{ByOperator, action + " " + tellOperator}
	}
	return Advice{ByOperator, leaveToOperator}
}

// AdviseOnRisk returns the advice on a risk that the owner can see: one of their own, a failing operation or a constraint.
func AdviseOnRisk(r v1alpha1.Risk) Advice {
	switch {
	case IsFailingOperation(r):
		return Advise(Fault{Reason: r.Reason, Codes: r.Codes})
	case r.Constraint == "":
		return Advise(Fault{Reason: r.Reason, OwnersOwn: true})
	}
	return lo.Ternary(IsOwners(r), Advice{ByOwner, followMessage}, Advice{ByOperator, leaveToOperator})
}

const (
	tellOperator      = "If it lasts, give the operator the shoot's name and this cause."
	leaveToOperator   = "Nothing in the cluster or its Shoot needs to change. " + tellOperator
	otherwiseOperator = "If that does not explain it, contact the operator."
	followMessage     = "Mend what the message names."
	onOwnNodes        = "Check that the cluster's nodes are ready, have room and reach the registry, and that no taint, quota or webhook " +
		"keeps Pods out of kube-system."

	retry          = "If the Shoot has Failed, annotate it with gardener.cloud/operation=retry."
	mendLastErrors = "Mend what the Shoot's last errors name. " + retry
	checkCloud     = "Check the cloud account's quota and credentials, and that the pool's machine type is available in its zones."
	checkPath      = "Check that the nodes can reach the API server and the registry: NAT, firewall rules, routes and DNS."
	allowEviction  = "Look for a PodDisruptionBudget that allows no eviction, or a Pod with a finalizer."
	lookAtNode     = "Look at the node with kubectl describe node. Pressure on memory or disk calls for less load, or larger machines or volumes."
	mendCheck      = "Mend the object that the check names, or correct the check in the CareConfig."
	liftHold       = "Read why the node is not repaired in the ConfigMap kube-system/shoot-care. Lift that hold, or mend the node by hand."
)

// ownerActions say what an owner can do about a reason. For one that is the operator's, that only helps.
var ownerActions = map[string]string{
	reason.OutOfMemory:           "If it is the API server or etcd, stop any client that lists or writes far more than usual.",
	reason.EtcdFull:              "Stop any client that writes far more than usual. Only the operator can make etcd take writes again.",
	reason.ConfigurationRejected: "Undo the Shoot's latest change to a feature gate, an admission plugin or another setting of that component.",
	reason.WebhookFailing: "Mend the webhook's server, or exempt kube-system, Leases and Nodes from it. To end the outage at once, " +
		"set its failurePolicy to Ignore and its timeoutSeconds to 3.",
	reason.CredentialsRejected:   "If it is the cloud that refuses them, renew the credentials that the Shoot's binding names.",
	reason.NodesCutOff:           checkPath + " Replace no machine.",
	reason.NodeNetworkFailed:     "Check the cloud account's quota of routes, and that spec.networking.pods has a range left for each node.",
	reason.OperationFailed:       mendLastErrors,
	reason.MachineCreationFailed: checkCloud,
	reason.MachineNotJoining:     checkPath + " The machine's console log in the cloud shows whether it has booted.",
	reason.DrainBlocked:          allowEviction,
	reason.MachineDeletionFailed: "Check the cloud account's credentials, and the machine for deletion protection or a resource that depends on it.",
	reason.MachineFailed:         "Gardener replaces the machine, except after an in-place update. If it recurs, look for a load that exhausts nodes.",

	reason.HibernationFailed:     mendLastErrors,
	reason.WakeUpFailed:          mendLastErrors,
	reason.DNSRecordMissing:      "If the Shoot has a domain of its own, check the DNS provider's credentials and the hosted zone.",
	reason.NodeUnhealthy:         lookAtNode,
	reason.MissingNodes:          checkCloud,
	reason.NodesScalingUp:        checkCloud,
	reason.NodesRollOutScalingUp: "Look for cordoned nodes. " + checkCloud,
	reason.NodesScalingDown:      allowEviction,
	reason.UnhealthyReport:       "Mend what the message names, if that is in the cluster, its Shoot or its cloud account.",
	reason.CheckFailed:           mendCheck,
	reason.CheckError:            mendCheck,
	reason.TooFewResources:       mendCheck,

	reason.RepairExhausted:       "No further step is tried. Mend the node by hand, or delete it with kubectl delete node to get a new machine.",
	reason.RepairTooOld:          liftHold,
	reason.NodeHeldTooLong:       liftHold,
	reason.InvalidConfiguration:  "Correct the CareConfig in the Shoot. shootcare validate names the field.",
	reason.TemplateNotFound:      "Create the template in the cluster, or take its step out of the policy.",
	reason.ConflictingRemediator: "Delete the object that the message names, or set remediation.mode to Disabled in the CareConfig.",

	reason.WebhookUnavailable: "Start the webhook's server, or delete its configuration.",
	reason.RolloutFailing:     "Undo the Shoot's latest change.",
	reason.OperationFailing:   mendLastErrors,
	reason.DrainWillBlock:     "Add a replica, or let the budget allow one eviction.",
	reason.RemovedAPIInUse:    "Move its clients to the newer API before the next minor upgrade.",
}

// codeActions are for the error codes that say more than a reason does.
var codeActions = map[gardencorev1beta1.ErrorCode]string{
	gardencorev1beta1.ErrorInfraUnauthenticated:    "Renew the cloud credentials that the Shoot's binding names. " + retry,
	gardencorev1beta1.ErrorInfraUnauthorized:       "Give the cloud credentials the permission that the error names. " + retry,
	gardencorev1beta1.ErrorInfraQuotaExceeded:      "Raise the quota in the cloud account, or ask for less in the Shoot. " + retry,
	gardencorev1beta1.ErrorInfraDependencies:       "In the cloud account, remove or enable what the error names. " + retry,
	gardencorev1beta1.ErrorInfraResourcesDepleted:  "The cloud is out of capacity. Give the pool another zone or machine type, or wait.",
	gardencorev1beta1.ErrorCleanupClusterResources: "Delete the objects that are left in the cluster, and look at their finalizers.",
	gardencorev1beta1.ErrorProblematicWebhook:      ownerActions[reason.WebhookFailing],
}
