package notifytest

import (
	"slices"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	api          = gardencorev1beta1.ShootAPIServerAvailable
	controlPlane = gardencorev1beta1.ShootControlPlaneHealthy
	nodes        = gardencorev1beta1.ShootEveryNodeReady
)

// A Trouble is a root cause with its findings.
type Trouble struct {
	Cause    v1alpha1.Cause
	Findings []v1alpha1.Finding
}

func failing(condition gardencorev1beta1.ConditionType, reason, kind, name string) v1alpha1.Finding {
	return v1alpha1.Finding{Condition: condition, Status: gardencorev1beta1.ConditionFalse, Reason: reason, Kind: kind, Name: name}
}

func itself(findings ...v1alpha1.Finding) Trouble {
	return Trouble{v1alpha1.Cause{Reason: findings[0].Reason, Kind: findings[0].Kind, Name: findings[0].Name}, findings}
}

// As returns the same findings with another cause.
func (t Trouble) As(reason, root string) Trouble {
	t.Cause.Reason, t.Cause.Root = reason, root
	return t
}

var (
	healthz = failing(api, "HealthzRequestFailed", "", "")
	etcd    = failing(controlPlane, "EtcdUnhealthy", "Etcd", "etcd-main")
	manager = failing(controlPlane, "DeploymentUnhealthy", "Deployment", "kube-controller-manager")
	server  = failing(controlPlane, "DeploymentUnhealthy", "Deployment", "kube-apiserver")
	unread  = v1alpha1.Finding{Condition: nodes, Status: gardencorev1beta1.ConditionUnknown, Reason: "ConditionCheckError", Kind: "Shoot"}
)

// Troubles as the health checks find them.
var (
	EtcdFails    = itself(etcd).As("CrashLoop", "")
	EtcdOutage   = itself(etcd, healthz, server, manager, unread).As("CrashLoop", "")
	ServerOutage = itself(server, healthz, unread)
	NoAnswer     = itself(healthz, unread)
	SeedNodeDown = Trouble{v1alpha1.Cause{Reason: "NodeDown", Kind: "Node", Name: "n7", Root: "n7"}, EtcdOutage.Findings}
	EtcdFull     = Trouble{
		v1alpha1.Cause{Reason: "EtcdFull", Kind: "Etcd", Name: "etcd-main"}, []v1alpha1.Finding{failing(controlPlane, "WritesFailing", "", "")},
	}
	StaleBackup  = itself(etcd)
	ManagerDown  = itself(manager)
	BackingOff   = ManagerDown.As("BackingOff", "")
	NodesUnread  = itself(unread)
	NodesMissing = itself(failing(nodes, "MissingNodes", "", "general"))
)

// DeadNode is a shoot's node that is not ready. The codes say whose fault that is.
func DeadNode(name string, codes ...gardencorev1beta1.ErrorCode) Trouble {
	finding := failing(nodes, "NodeUnhealthy", "Node", name)
	finding.Codes = codes
	return itself(finding)
}

// Verdict returns the status that follows the previous one if the shoot has these troubles, the most important first. A condition
// that was True has a threshold of a minute.
func Verdict(previous v1alpha1.ShootHealthStatus, now time.Time, troubles ...Trouble) (status v1alpha1.ShootHealthStatus) {
	for _, t := range troubles {
		before, known := lo.Find(previous.Causes, func(c v1alpha1.Cause) bool { return c.Reason == t.Cause.Reason && c.Name == t.Cause.Name })
		t.Cause.Since = lo.Ternary(known, before.Since, new(metav1.NewTime(now)))
		t.Cause.Explains = lo.Map(t.Findings, func(f v1alpha1.Finding, _ int) v1alpha1.FindingReference { return f.Reference() })
		status.Causes, status.Findings = append(status.Causes, t.Cause), append(status.Findings, t.Findings...)
	}
	for _, of := range []gardencorev1beta1.ConditionType{api, controlPlane, nodes} {
		c := gardencorev1beta1.Condition{Type: of, Status: gardencorev1beta1.ConditionTrue, LastTransitionTime: metav1.NewTime(now)}
		for _, f := range slices.Backward(status.Findings) {
			if f.Condition == of && (c.Status != gardencorev1beta1.ConditionFalse || f.Status == c.Status) {
				c.Status, c.Reason = f.Status, f.Reason
			}
		}
		was := lo.FromPtr(v1beta1helper.GetCondition(previous.Conditions, of))
		withinThreshold := was.Status == gardencorev1beta1.ConditionProgressing && now.Sub(was.LastTransitionTime.Time) < time.Minute
		if c.Status == gardencorev1beta1.ConditionFalse && (was.Status == gardencorev1beta1.ConditionTrue || withinThreshold) {
			c.Status = gardencorev1beta1.ConditionProgressing
		}
		if c.Status == was.Status {
			c.LastTransitionTime = was.LastTransitionTime
		}
		status.Conditions = append(status.Conditions, c)
	}
	return status
}
