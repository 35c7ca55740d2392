package summary_test

import (
	"slices"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

type codes = []gardencorev1beta1.ErrorCode

func TestTheOwnerIsToldWhoseACauseIsAndWhatToDo(t *testing.T) {
	const plane, system, nodes, checks = "ControlPlaneHealthy", "SystemComponentsHealthy", "EveryNodeReady", "CustomChecksHealthy"
	quota, misconfigured := codes{gardencorev1beta1.ErrorInfraQuotaExceeded}, codes{gardencorev1beta1.ErrorConfigurationProblem}
	for name, c := range map[string]struct {
		condition gardencorev1beta1.ConditionType
		message   string
		codes     codes
		whose     summary.Mender
		action    string
	}{
		"a seed's node":                    {plane, "X: [NodeDown] A node of the seed is down.", nil, summary.ByOperator, "Nothing in the cluster"},
		"also beside another fault's code": {plane, "X: [NodeDown] A node of the seed is down.", quota, summary.ByOperator, "Nothing in the cluster"},
		"a full etcd":                      {plane, "X: [EtcdFull] It is full.", nil, summary.ByOperator, "Stop any client"},
		"a webhook, even without its code": {plane, "X: [WebhookFailing] It blocks writes.", nil, summary.ByOwner, "failurePolicy"},
		"a cloud that does not say why":    {nodes, "X: [MachineCreationFailed] Refused.", nil, summary.ByOwnerOrOperator, "contact the operator"},
		"a cloud's quota":                  {nodes, "X: [MachineCreationFailed] Refused.", quota, summary.ByOwner, "Raise the quota"},
		"a node under pressure":            {nodes, "NodeUnhealthy: DiskPressure.", misconfigured, summary.ByOwner, "describe node"},
		"no room in the seed":              {plane, "X: [InsufficientResources] No room.", nil, summary.ByOperator, "Nothing in the cluster"},
		"no room in the shoot":             {system, "X: [InsufficientResources] No room.", nil, summary.ByOwnerOrOperator, "have room"},
		"another extension's report":       {nodes, "WorkerUnhealthyReport: No machine.", nil, summary.ByOwnerOrOperator, "cloud account"},
		"a reason that we do not know":     {system, "ApplyFailed: No.", nil, summary.ByOperator, "Nothing in the cluster"},
		"one with the owner's code":        {system, "ApplyFailed: No.", misconfigured, summary.ByOwner, "what the message names"},
		"the owner's check":                {checks, `CheckFailed: Check "queues" failed`, nil, summary.ByOwner, "CareConfig"},
		"the operator's check":             {checks, "CheckFailed: A check of the operator has failed.", nil, summary.ByOperator, "Nothing"},
		"a check that could not read":      {checks, `CheckError: Check "queues" could not read`, nil, summary.ByOwnerOrOperator, "CareConfig"},
		"a repair that runs":               {"NodeRemediationHealthy", "RepairInProgress: It runs.", nil, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := summary.Of(summary.FromShoot(conditions{{Type: c.condition, Status: "False", Message: ours + c.message, Codes: c.codes}}, nil))
			NewWithT(t).Expect(s.AdviseOnCause(s.Causes[0])).To(And(HaveField("MendedBy", c.whose), HaveField("Action", ContainSubstring(c.action))))
		})
	}
}

func TestASeedsFaultIsTheOperatorsAlsoWhereItReachesIntoTheShoot(t *testing.T) {
	const message = ours + `DeploymentUnhealthy: [CrashLoop] Deployment "gardener-resource-manager": It exits.`
	s := summary.Of(summary.FromShoot(conditions{
		{Type: "SystemComponentsHealthy", Status: "False", Message: message}, {Type: "ControlPlaneHealthy", Status: "False", Message: message},
	}, nil))
	NewWithT(t).Expect(s.AdviseOnCause(s.Causes[0]).MendedBy).To(Equal(summary.ByOperator))
}

func TestEachReasonThatAnOwnerCanMendHasAnActionOfItsOwn(t *testing.T) {
	g, general := NewWithT(t), summary.Advise(summary.Fault{Reason: "Unheard", OwnersOwn: true}).Action
	rows := slices.DeleteFunc(reason.In(reason.ShootHold), func(row reason.Row) bool { return !row.NeedsPerson })
	for _, group := range []reason.Group{
		reason.AnyCondition, reason.ControlPlane, reason.Nodes, reason.ExtensionReport, reason.ManagedResource, reason.Gardenlet,
		reason.CustomCheck, reason.Remediation, reason.PodFault, reason.LogFault, reason.WriteFault, reason.MachineFault,
		reason.OperationFault, reason.Risk,
	} {
		rows = append(rows, reason.In(group)...)
	}
	for _, row := range rows {
		if row.MendedBy != reason.Operator && row.Status != gardencorev1beta1.ConditionProgressing {
			advice := summary.Advise(summary.Fault{Reason: row.Name, OwnersOwn: true, OwnCheck: row.Group == reason.CustomCheck})
			g.Expect(advice.Action).NotTo(BeElementOf("", general), "add %s to ownerActions", row.Name)
		}
	}
}

func TestAdviceOnRisks(t *testing.T) {
	for whose, risks := range map[summary.Mender][]v1alpha1.Risk{
		summary.ByOwner: {
			{Reason: reason.DrainWillBlock},
			{Reason: reason.OperationFailing, Codes: codes{gardencorev1beta1.ErrorInfraUnauthorized}},
			{Reason: "ProblematicWebhooks", Constraint: "HibernationPossible", Summary: "A webhook is in the way."},
		},
		summary.ByOwnerOrOperator: {{Reason: reason.OperationFailing}},
		summary.ByOperator:        {{Reason: "ConditionCheckError", Constraint: "HibernationPossible"}},
	} {
		for _, r := range risks {
			NewWithT(t).Expect(summary.AdviseOnRisk(r).MendedBy).To(Equal(whose), "%+v", r)
		}
	}
}

func TestAConditionKeepsWhatItSaysBesidesItsCause(t *testing.T) {
	g, c := NewWithT(t), gardencorev1beta1.Condition{Status: "False", Reason: "ExtensionUnhealthyReport", Message: ours + "[NodeDown] Down. | More."}
	rest, hasCause := summary.Of(summary.FromShoot(conditions{c}, nil)).BeyondCause(c)
	g.Expect(hasCause).To(BeTrue())
	g.Expect(rest).To(And(HaveField("Reason", "NodeDown"), HaveField("Message", "More.")))
}

func TestGardenletsWordsAreTakenOffAnyExtensionsReport(t *testing.T) {
	for message, want := range map[string]string{
		ours + "EtcdUnhealthy: No backup.":                                           "No backup.",
		"Worker extension (shoot--a--b/b) reports failing health check: No machine.": `Worker "b": No machine.`,
		"Extension extension (shoot--a--b/shoot-care) reports an outdated health status (last updated: 6m0s ago).": `Extension "shoot-care" ` +
			"reports an outdated health status (last updated: 6m0s ago).",
	} {
		NewWithT(t).Expect(summary.FromShoot(conditions{{Status: "False", Message: message}}, nil).Causes[0].Summary).To(Equal(want))
	}
}
