package fleet

import (
	"context"
	"errors"
	"slices"
	"time"

	nodeagentv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// reportPeriod is how often a kubelet posts a status that has not changed.
const reportPeriod = 5 * time.Minute

var kubeletConditions = []corev1.NodeCondition{
	{Type: corev1.NodeMemoryPressure, Status: corev1.ConditionFalse, Reason: "KubeletHasSufficientMemory"},
	{Type: corev1.NodeDiskPressure, Status: corev1.ConditionFalse, Reason: "KubeletHasNoDiskPressure"},
	{Type: corev1.NodePIDPressure, Status: corev1.ConditionFalse, Reason: "KubeletHasSufficientPID"},
	{Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady"},
}

func healthyConditions() []corev1.NodeCondition {
	conditions := append(slices.Clone(kubeletConditions),
		corev1.NodeCondition{Type: nodeagentv1alpha1.ConditionTypeSystemdUnitsReady, Status: corev1.ConditionTrue, Reason: "AllUnitsHealthy"},
		corev1.NodeCondition{Type: "KernelDeadlock", Status: corev1.ConditionFalse, Reason: "KernelHasNoDeadlock"},
	)
	now := metav1.Now()
	for i := range conditions {
		conditions[i].Message, conditions[i].LastHeartbeatTime, conditions[i].LastTransitionTime = conditions[i].Reason, now, now
	}
	return conditions
}

func (h *host) runKubelet(ctx context.Context, node *corev1.Node) error {
	err := h.kubeletLease.renewIfDue(ctx, h.client)
	// On an overloaded machine kube-controller-manager may mark a node that lives.
	marked := h.options.GracePeriod > 0 && isUnknown(node.Status.Conditions) && !isUnknown(h.conditions)
	if marked || time.Now().After(h.nextReport) {
		err = errors.Join(err, h.report(ctx))
	}
	return err
}

func isUnknown(conditions []corev1.NodeCondition) bool {
	return slices.ContainsFunc(conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionUnknown
	})
}

func (h *host) resumeKubelet(ctx context.Context) error {
	err := errors.Join(h.renewAgentLease(ctx), h.kubeletLease.renewIfDue(ctx, h.client), h.report(ctx))
	if err != nil || h.options.GracePeriod > 0 {
		return err
	}
	return h.patchNode(ctx, func(node *corev1.Node) {
		node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnreachable })
	})
}

// report posts the machine's conditions. One whose status on the Node differs makes its transition now.
func (h *host) report(ctx context.Context) error {
	node := &corev1.Node{}
	if err := h.client.Get(ctx, client.ObjectKeyFromObject(h.template), node); err != nil {
		return err
	}
	for i, ours := range h.conditions {
		for _, posted := range node.Status.Conditions {
			if posted.Type == ours.Type && posted.Status != ours.Status {
				h.conditions[i].LastTransitionTime = metav1.Now()
			}
		}
	}
	if err := h.post(ctx, h.conditions...); err != nil {
		return err
	}
	h.nextReport = time.Now().Add(reportPeriod)
	return nil
}

// post merges conditions into the Node's, by type.
func (h *host) post(ctx context.Context, conditions ...corev1.NodeCondition) error {
	blank := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: h.template.Name}}
	node := blank.DeepCopy()
	for _, condition := range conditions {
		condition.LastHeartbeatTime = metav1.Now()
		node.Status.Conditions = append(node.Status.Conditions, condition)
	}
	return h.client.Status().Patch(ctx, node, client.StrategicMergeFrom(blank))
}

// markUnreachable does what kube-controller-manager would.
func (h *host) markUnreachable(ctx context.Context) error {
	now := metav1.Now()
	var conditions []corev1.NodeCondition
	for _, c := range kubeletConditions {
		conditions = append(conditions, corev1.NodeCondition{
			Type: c.Type, Status: corev1.ConditionUnknown, Reason: "NodeStatusUnknown", Message: "The kubelet is silent.", LastTransitionTime: now,
		})
	}
	if err := h.post(ctx, conditions...); err != nil {
		return err
	}
	return h.patchNode(ctx, func(node *corev1.Node) {
		node.Spec.Taints = append(node.Spec.Taints,
			corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule, TimeAdded: &now},
			corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute, TimeAdded: &now},
		)
	})
}
