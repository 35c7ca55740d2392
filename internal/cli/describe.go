package cli

import (
	"cmp"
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
	"github.com/shoot-care/gardener-extension-shoot-care/internal/ownerreport"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

type describeCommand struct {
	access
	seed   []string
	now    moment
	output format
}

// description is what describe prints with -o, alike for operators and owners.
type description struct {
	Shoot         string                     `json:"shoot"`
	PauseRequests []string                   `json:"pauseRequests,omitempty"`
	Status        v1alpha1.ShootHealthStatus `json:"status"`
	Repairs       []v1alpha1.NodeRemediation `json:"repairs,omitempty"`

	now time.Time
}

func newDescribe() *cobra.Command {
	c := &describeCommand{}
	cmd := &cobra.Command{
		Use:   "describe [SHOOT]",
		Short: "Show a shoot's conditions, their causes, and its repairs",
		Long: `Show a shoot's conditions with every cause, the nodes that are not healthy with
what holds them and when MCM replaces them regardless, and the recent repairs.

In a seed it reads the ShootHealth. In a garden it reads the Shoot and, with
--shoot-kubeconfig, the report that the extension keeps for the owner.`,
		Example: `  # As an operator, in the seed
  shootcare describe demo/web

  # As the shoot's owner, in the garden
  shootcare describe web -n garden-demo --shoot-kubeconfig shoot.kubeconfig`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeShoot,
		RunE:              c.run,
	}
	c.addFlags(cmd, "seed or garden")
	c.shoot.addFlags(cmd, "shoot-", "shoot")
	c.garden.addFlags(cmd, "garden-", "garden")
	cmd.Flags().StringArrayVar(&c.seed, "seed", nil, "read the seed's saved objects at `PATH`")
	c.now.addFlag(cmd)
	c.output.addFlag(cmd)
	return cmd
}

func (c *describeCommand) run(cmd *cobra.Command, args []string) error {
	d, err := c.read(cmd, args)
	if err != nil {
		return err
	}
	if c.output != "" {
		return c.output.print(cmd.OutOrStdout(), d)
	}
	return view.New(cmd.OutOrStdout()).Shoot(view.Shoot{Name: d.Shoot, Status: d.Status, Repairs: d.Repairs, Pauses: d.PauseRequests, Now: d.now})
}

func (c *describeCommand) read(cmd *cobra.Command, args []string) (*description, error) {
	if len(c.seed) > 0 || !c.now.IsZero() {
		seed, err := c.openSeed(cmd, c.seed, c.now)
		if err != nil {
			return nil, err
		}
		return c.forOperator(cmd, seed, args)
	}
	cluster, isGarden, err := c.connectEither()
	switch {
	case err != nil:
		return nil, err
	case isGarden:
		return c.forOwner(cmd, cluster, args)
	}
	return c.forOperator(cmd, seedView{Reader: cluster, live: cluster, now: time.Now()}, args)
}

func (c *describeCommand) forOperator(cmd *cobra.Command, seed seedView, args []string) (*description, error) {
	health, err := c.getHealth(cmd.Context(), seed, args)
	if err != nil {
		return nil, err
	}
	noteStaleOperator(cmd, seed)
	repairs := &v1alpha1.NodeRemediationList{}
	if err := seed.List(cmd.Context(), repairs, client.InNamespace(health.Namespace)); err != nil {
		note(cmd, "Repairs are not shown: %v", seed.live.advise(err))
	}
	for i := range repairs.Items {
		repairs.Items[i].ManagedFields = nil
	}
	return &description{Shoot: view.ShortName(health.Namespace), PauseRequests: health.Spec.PauseRequests, Status: health.Status, Repairs: repairs.Items, now: seed.now}, nil
}

// forOwner shows what it can: a shoot's API server may be down just when its owner wants to know why.
func (c *describeCommand) forOwner(cmd *cobra.Command, garden *cluster, args []string) (*description, error) {
	shoot, err := c.getShoot(cmd.Context(), garden, args)
	if err != nil {
		return nil, err
	}
	d := &description{Shoot: displayName(shoot), PauseRequests: annotatedPauses(shoot), Status: v1alpha1.ShootHealthStatus{Conditions: inOrder(shoot.Status.Conditions)}, now: time.Now()}
	if !c.shoot.given() {
		note(cmd, "Without --shoot-kubeconfig, nodes and repairs are not shown.")
		return d, nil
	}
	inside, err := c.connect(c.shoot)
	if err != nil {
		return nil, err
	}
	report, err := readReport(cmd, inside)
	if err != nil {
		note(cmd, "Nodes and repairs are not shown: %v", err)
		return d, nil
	}
	d.Status.Remediation, d.Status.Findings, d.Repairs = report.Remediation, report.Findings, report.Repairs
	return d, nil
}

func readReport(cmd *cobra.Command, shoot *cluster) (*ownerreport.Report, error) {
	configMap := &corev1.ConfigMap{}
	key := client.ObjectKey{Namespace: ownerreport.Namespace, Name: ownerreport.Name}
	if err := shoot.Get(cmd.Context(), key, configMap); apierrors.IsNotFound(err) {
		return nil, errors.New("the shoot has no ConfigMap " + key.String() + "; the extension is not enabled, or its operator does not publish yet")
	} else if err != nil {
		return nil, fmt.Errorf("reading the shoot: %w", shoot.advise(err))
	}
	return ownerreport.Read(configMap)
}

func displayName(shoot *gardencorev1beta1.Shoot) string {
	return cmp.Or(view.ShortName(shoot.Status.TechnicalID), shoot.Name)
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
