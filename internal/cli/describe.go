package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/web"
)

func newDescribe() *cobra.Command {
	c := &reportCommand{}
	cmd := &cobra.Command{
		Use:   "describe [SHOOT]",
		Short: "Show a shoot's conditions, their causes, and its repairs",
		Long: `Show a shoot's conditions with every cause, its risks, the nodes that are not
healthy with what holds them and when MCM replaces them regardless, the recent
repairs, and the last outages.

In a seed it reads the ShootHealth. In a garden it reads the Shoot and, with
--shoot-kubeconfig, the report that the extension keeps for the owner.`,
		Example: `  # As an operator, in the seed
  shootcare describe demo/web

  # As the shoot's owner, in the garden
  shootcare describe web -n garden-demo --shoot-kubeconfig shoot.kubeconfig

  # A page to send to the owner
  shootcare describe demo/web --for-owner -o html > web.html`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.describe,
	}
	c.addLiveFlags(cmd, "seed or garden")
	c.addReportFlags(cmd)
	return cmd
}

func (c *reportCommand) describe(cmd *cobra.Command, args []string) error {
	shoot, notes, err := c.Describe(cmd.Context(), cmp.Or(args...))
	if tell(cmd, notes); err != nil {
		return err
	} else if c.forOwner {
		shoot = shoot.ForOwner()
	}
	switch {
	case c.output == formatHTML:
		return web.WriteShoot(cmd.OutOrStdout(), shoot, c.notesForFile(notes))
	case c.output.forPeople():
		return c.output.printer(cmd.OutOrStdout()).Shoot(shoot, notes)
	}
	return c.output.encode(cmd.OutOrStdout(), shoot)
}
