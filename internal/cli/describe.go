package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
)

// lastIncidents is how many incidents describe shows. shootcare history has them all.
const lastIncidents = 3

type describeCommand struct {
	access
	output format
}

func newDescribe() *cobra.Command {
	c := &describeCommand{}
	cmd := &cobra.Command{
		Use:   "describe [SHOOT]",
		Short: "Show a shoot's conditions, their causes, and its repairs",
		Long: `Show a shoot's conditions with every cause, the nodes that are not healthy with
what holds them and when MCM replaces them regardless, the recent repairs, and
the last incidents.

In a seed it reads the ShootHealth. In a garden it reads the Shoot and, with
--shoot-kubeconfig, the report that the extension keeps for the owner.`,
		Example: `  # As an operator, in the seed
  shootcare describe demo/web

  # As the shoot's owner, in the garden
  shootcare describe web -n garden-demo --shoot-kubeconfig shoot.kubeconfig`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.run,
	}
	c.addLiveFlags(cmd, "seed or garden")
	c.addAllNamespacesFlag(cmd)
	c.addSavedSeedFlags(cmd)
	c.output.addFlag(cmd)
	return cmd
}

func (c *describeCommand) run(cmd *cobra.Command, args []string) error {
	from, err := c.openHealths(cmd)
	if err != nil {
		return err
	}
	read := c.forOperator
	if from.isGarden {
		read = c.forOwner
	}
	d, err := read(cmd, from, args)
	if err != nil {
		return err
	}
	if c.output != "" {
		return c.output.print(cmd.OutOrStdout(), d)
	}
	return view.New(cmd.OutOrStdout()).Shoot(*d)
}

func (c *describeCommand) forOperator(cmd *cobra.Command, seed clusterView, args []string) (*view.Shoot, error) {
	health, err := c.getHealth(cmd.Context(), seed, args)
	if err != nil {
		return nil, err
	}
	*health = noteStaleOperator(cmd, seed).qualify(*health)
	repairs := &v1alpha1.NodeRemediationList{}
	if err := seed.List(cmd.Context(), repairs, client.InNamespace(health.Namespace)); err != nil {
		note(cmd, "Repairs are not shown: %v", seed.live.advise(err))
	}
	for i := range repairs.Items {
		repairs.Items[i].ManagedFields = nil
	}
	past := &v1alpha1.ShootHistory{}
	if err := seed.Get(cmd.Context(), client.ObjectKeyFromObject(health), past); err != nil && !observe.Absent(err) {
		note(cmd, "Incidents are not shown: %v", seed.live.advise(err))
	}
	return &view.Shoot{
		Name: view.ShortName(health.Namespace), PauseRequests: config.PauseRequests(health), Status: health.Status, Repairs: repairs.Items,
		Incidents: history.Latest(past.Status.Incidents, lastIncidents), Pauses: pausesOfHealth(health, seed.now), Now: seed.now,
		Unchecked: health.Annotations[view.AnnotationUnchecked],
	}, nil
}

// forOwner describes the shoot from the garden, and leaves out what cannot be read: the shoot's API server may be down just when
// its owner wants to know why.
func (c *describeCommand) forOwner(cmd *cobra.Command, garden clusterView, args []string) (*view.Shoot, error) {
	shoot, err := c.getShoot(cmd.Context(), garden.live, args)
	if err != nil {
		return nil, err
	}
	d := &view.Shoot{Name: displayName(shoot), PauseRequests: config.PauseRequests(shoot), Status: v1alpha1.ShootHealthStatus{Conditions: inOrder(shoot.Status.Conditions)}, Now: time.Now()}
	d.Pauses, d.Status.FailedOperation = pausesOfShoot(shoot, d.Now), health.FailedOperation(shoot.Status.LastOperation)
	if !c.shoot.given() {
		if shoot.Generation != shoot.Status.ObservedGeneration {
			note(cmd, "An edit of the Shoot waits for its next reconciliation. If it is to the CareConfig, only what makes repairs more cautious applies until then.")
		}
		note(cmd, "Without --shoot-kubeconfig, nodes and repairs are not shown.")
		return d, nil
	}
	inside, err := c.connect(c.shoot)
	if err != nil {
		return nil, err
	}
	report, err := readReport(cmd.Context(), inside)
	if err != nil {
		note(cmd, "Nodes and repairs are not shown: %v", err)
		return d, nil
	}
	d.Status.Remediation, d.Status.Findings, d.Repairs = report.Remediation, report.Findings, report.Repairs
	d.Status.ConfigPending, d.Incidents = report.Notice != "", history.Latest(report.Incidents, lastIncidents)
	d.Unchecked = "it writes the report on nodes and repairs, and only the seed has its heartbeat"
	return d, nil
}

func readReport(ctx context.Context, shoot *cluster) (*report.Report, error) {
	configMap := &corev1.ConfigMap{}
	key := client.ObjectKey{Namespace: report.Namespace, Name: report.Name}
	if err := shoot.Get(ctx, key, configMap); apierrors.IsNotFound(err) {
		return nil, errors.New("the shoot has no ConfigMap " + key.String() + "; the extension is not enabled, or its operator does not publish yet")
	} else if err != nil {
		return nil, fmt.Errorf("reading the shoot: %w", shoot.advise(err))
	}
	return report.Read(configMap)
}

func displayName(shoot *gardencorev1beta1.Shoot) string {
	return view.ShortName(technicalID(client.ObjectKeyFromObject(shoot), shoot.Status.TechnicalID))
}

// inOrder puts Gardener's five conditions first, as a ShootHealth has them. A Shoot has them as they were first written.
func inOrder(conditions []gardencorev1beta1.Condition) []gardencorev1beta1.Condition {
	lastToFirst := []gardencorev1beta1.ConditionType{
		gardencorev1beta1.ShootEveryNodeReady, gardencorev1beta1.ShootSystemComponentsHealthy, gardencorev1beta1.ShootObservabilityComponentsHealthy,
		gardencorev1beta1.ShootControlPlaneHealthy, gardencorev1beta1.ShootAPIServerAvailable,
	}
	return slices.SortedStableFunc(slices.Values(conditions), func(a, b gardencorev1beta1.Condition) int {
		return slices.Index(lastToFirst, b.Type) - slices.Index(lastToFirst, a.Type)
	})
}
