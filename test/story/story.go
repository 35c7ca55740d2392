package story

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	carev1alpha1 "github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
)

const (
	brokenEtcd       = "etcd-main"
	brokenDeployment = "kube-scheduler"
	deadNode         = "general-2"
	newNode          = "general-5"
)

func (s *Stage) tell(ctx context.Context) error {
	for _, scene := range []func(context.Context) error{s.controlPlaneFails, s.nodeDies, s.etcdFillsUp} {
		if err := scene(ctx); err != nil {
			return err
		}
	}
	s.say("Every step was seen.")
	return nil
}

func (s *Stage) controlPlaneFails(ctx context.Context) error {
	const controlPlane = gardencorev1beta1.ShootControlPlaneHealthy
	changes, err := s.watchShoot(ctx)
	if err != nil {
		return err
	}
	defer changes.Stop()
	setHealthy := func(healthy bool) error {
		return errors.Join(s.Shoot.SetBackupHealthy(ctx, healthy), s.Shoot.SetDeploymentHealthy(ctx, brokenDeployment, healthy))
	}

	s.say("Breaking the backup of %s and the Deployment %s", brokenEtcd, brokenDeployment)
	if err := setHealthy(false); err != nil {
		return err
	}
	if err := s.awaitEach(ctx,
		step{"The failure is Progressing at first", changes.until(controlPlane, gardencorev1beta1.ConditionProgressing, brokenEtcd)},
		step{"After the threshold it is False, and names both", changes.until(controlPlane, gardencorev1beta1.ConditionFalse, s.ourReason("EtcdUnhealthy"), brokenEtcd, brokenDeployment)},
	); err != nil {
		return err
	}

	s.say("Mending both")
	if err := setHealthy(true); err != nil {
		return err
	}
	return s.await(ctx, "The Shoot is healthy again", s.healthy)
}

func (s *Stage) nodeDies(ctx context.Context) error {
	changes, err := s.watchShoot(ctx)
	if err != nil {
		return err
	}
	defer changes.Stop()

	s.say("Killing the node %s", deadNode)
	if err := s.Shoot.Nodes.SetFault(ctx, deadNode, fleet.Dead); err != nil {
		return err
	}
	return s.awaitEach(ctx,
		step{"kube-controller-manager marks it", s.marked},
		// The reason is the Worker's once the provider extension has reported too. These words are ours, not gardenlet's.
		step{"The Shoot names it", changes.until(gardencorev1beta1.ShootEveryNodeReady, gardencorev1beta1.ConditionFalse, "NodeUnhealthy", fmt.Sprintf("Node %q of pool", deadNode))},
		step{"The operator opens a repair", s.repairOpened},
		step{"Restarting its services does not help, so the operator deletes its Machine", s.machineDeleted},
		step{"machine-controller-manager brings a new node", s.replaced},
		step{"The repair ends", s.repairSucceeded},
		step{"The Shoot is healthy again", s.healthy},
		step{"No other Machine was deleted", s.machineDeleted},
	)
}

// ourReason is how a reason of ours shows on the Shoot. gardenlet's own checks give the same reasons, but not in this form.
func (s *Stage) ourReason(reason string) string {
	if s.config.Conditions.Target == carev1alpha1.TargetExtension {
		return fmt.Sprintf("(ExtensionUnhealthyReport): Extension extension (%s/%s) reports failing health check: %s", s.Shoot.Namespace, carev1alpha1.ExtensionType, reason)
	}
	return "(" + reason + ")"
}

func (s *Stage) healthy(ctx context.Context) (string, error) {
	shoot, err := s.Shoot.Get(ctx)
	if err != nil {
		return "", err
	}
	ours, err := s.Shoot.Health(ctx)
	if err != nil {
		return "", err
	}
	var names []string
	kinds := gardenerutils.GetShootConditionTypes(false)
	if c := s.config; c.Conditions.Target != carev1alpha1.TargetNone && *c.Conditions.OwnTypes && c.Remediation.Mode != carev1alpha1.ModeDisabled {
		kinds = append(kinds, carev1alpha1.NodeRemediationHealthy)
	}
	for _, kind := range kinds {
		for where, conditions := range map[string][]gardencorev1beta1.Condition{"Shoot": shoot.Status.Conditions, "ShootHealth": ours.Status.Conditions} {
			if c := helper.GetCondition(conditions, kind); c == nil || c.Status != gardencorev1beta1.ConditionTrue {
				return "", fmt.Errorf("on the %s, %s", where, describe(kind, c))
			}
		}
		names = append(names, string(kind))
	}
	return "True: " + strings.Join(names, ", "), nil
}

func (s *Stage) marked(ctx context.Context) (string, error) {
	node := &corev1.Node{}
	if err := s.Shoot.API.Client.Get(ctx, client.ObjectKey{Name: deadNode}, node); err != nil {
		return "", err
	}
	for _, c := range node.Status.Conditions {
		if c.Type == corev1.NodeReady && c.Status == corev1.ConditionUnknown {
			return "Ready=Unknown: " + c.Message, nil
		}
	}
	return "", errors.New("the node is not Unknown")
}

func (s *Stage) repair(ctx context.Context) (*carev1alpha1.NodeRemediation, error) {
	repairs := &carev1alpha1.NodeRemediationList{}
	if err := s.Landscape.Seed.Client.List(ctx, repairs, client.InNamespace(s.Shoot.Namespace)); err != nil {
		return nil, err
	}
	if len(repairs.Items) != 1 || repairs.Items[0].Spec.NodeName != deadNode {
		return nil, fmt.Errorf("want one NodeRemediation, for %s, and there are %+v", deadNode, repairs.Items)
	}
	return &repairs.Items[0], nil
}

func (s *Stage) repairOpened(ctx context.Context) (string, error) {
	repair, err := s.repair(ctx)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("NodeRemediation %s, by the policy %q", repair.Name, repair.Spec.Policy), nil
}

func (s *Stage) machineDeleted(context.Context) (string, error) {
	deleted := s.Shoot.DeletedMachines()
	if len(deleted) != 1 || deleted[0].Node != deadNode {
		return "", fmt.Errorf("want one deleted Machine, that of %s, and there are %+v", deadNode, deleted)
	}
	return "Deleted: " + deleted[0].Name, nil
}

func (s *Stage) replaced(ctx context.Context) (string, error) {
	node := &corev1.Node{}
	if err := s.Shoot.API.Client.Get(ctx, client.ObjectKey{Name: newNode}, node); err != nil {
		return "", err
	}
	return fmt.Sprintf("%s is ready in %s", newNode, node.Labels[corev1.LabelTopologyZone]), health.CheckNode(node)
}

func (s *Stage) repairSucceeded(ctx context.Context) (string, error) {
	repair, err := s.repair(ctx)
	if err != nil {
		return "", err
	}
	var steps []string
	for _, step := range repair.Status.Steps {
		steps = append(steps, fmt.Sprintf("%s %s", step.Kind, step.State))
	}
	record := fmt.Sprintf("%s: %s", repair.Status.Phase, strings.Join(steps, ", "))
	if repair.Status.Phase != carev1alpha1.RepairSucceeded || !strings.HasSuffix(record, ", replaceMachine Succeeded") {
		return "", fmt.Errorf("the repair is %s (%s)", record, repair.Status.Message)
	}
	return record, nil
}
