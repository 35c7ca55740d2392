package cli

import (
	"cmp"

	"github.com/spf13/cobra"
)

func newDescribe() *cobra.Command {
	c := &queryCommand{}
	cmd := &cobra.Command{
		Use:   "describe [SHOOT]",
		Short: "Show a shoot's conditions, their causes, and its repairs",
		Long: `Show a shoot's conditions with every cause, its risks, the nodes that are not
healthy with what holds them and when MCM replaces them regardless, the recent
repairs, and the last incidents.

In a seed it reads the ShootHealth. In a garden it reads the Shoot and, with
--shoot-kubeconfig, the report that the extension keeps for the owner.`,
		Example: `  # As an operator, in the seed
  shootcare describe demo/web

  # As the shoot's owner, in the garden
  shootcare describe web -n garden-demo --shoot-kubeconfig shoot.kubeconfig`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.describe,
	}
	c.addLiveFlags(cmd, "seed or garden")
	c.addQueryFlags(cmd)
	return cmd
}

func (c *queryCommand) describe(cmd *cobra.Command, args []string) error {
	shoot, notes, err := c.Describe(cmd.Context(), cmp.Or(args...))
	switch tell(cmd, notes); {
	case err != nil:
		return err
	case c.output.forPeople():
		return c.output.printer(cmd.OutOrStdout()).Shoot(shoot, notes)
	}
	return c.output.encode(cmd.OutOrStdout(), shoot)
}
