package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/spf13/cobra"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	// pageSize keeps an answer small even if every shoot lists all the findings that it may.
	pageSize = 50
	// staleHeartbeat is several missed renewals.
	staleHeartbeat = 2 * time.Minute
)

type statusCommand struct {
	access
	seed             []string
	now              moment
	output           format
	watch, unhealthy bool
	reason           string
	patterns         []string
}

func newStatus() *cobra.Command {
	c := &statusCommand{}
	cmd := &cobra.Command{
		Use:   "status [TEXT...]",
		Short: "List the shoots of a seed, worst first",
		Long: `List the shoots that shoot-care looks after in a seed, worst first. With TEXT,
only those whose PROJECT/NAME or namespace contains one of them.`,
		Example: `  # What needs attention, and how does that change?
  shootcare status --unhealthy --watch

  # Whose etcd is failing in project demo?
  shootcare status demo/ --reason EtcdUnhealthy`,
		ValidArgsFunction: c.completeShoot,
		RunE:              c.run,
	}
	c.addFlags(cmd, "seed")
	flags := cmd.Flags()
	flags.BoolVarP(&c.watch, "watch", "w", false, "go on, and add a row when one changes")
	flags.BoolVar(&c.unhealthy, "unhealthy", false, "only shoots with a condition that is not True")
	flags.StringVar(&c.reason, "reason", "", "only shoots with a finding or hold of this `REASON`")
	flags.StringArrayVar(&c.seed, "seed", nil, "read the seed's saved objects at `PATH`")
	c.now.addFlag(cmd)
	c.output.addFlag(cmd)
	return cmd
}

func (c *statusCommand) run(cmd *cobra.Command, args []string) error {
	c.patterns = args
	if c.watch && len(c.seed) > 0 {
		return errors.New("--watch needs a live seed, not --seed")
	}
	seed, err := c.openSeed(cmd, c.seed, c.now)
	if err != nil {
		return err
	}
	// A full namespace needs no lookup, and may be watched before it has a ShootHealth.
	if c.namespace != "" && view.ShortName(c.namespace) == c.namespace {
		if c.namespace, err = c.choice(nil, seed.live).resolve(cmd.Context(), seed, healthKind); err != nil {
			return seed.live.advise(err)
		}
	}
	all, err := c.list(cmd.Context(), seed)
	if err != nil {
		return seed.live.advise(err)
	}
	noteStaleOperator(cmd, seed)
	if c.watch {
		return c.follow(cmd, seed, all)
	}
	total := len(all.Items)
	all.Items = slices.DeleteFunc(all.Items, func(health v1alpha1.ShootHealth) bool { return !c.wanted(health) })
	switch {
	case c.output != "":
		return c.output.print(cmd.OutOrStdout(), all)
	case total == 0 && c.namespace != "":
		note(cmd, "There is no ShootHealth in namespace %s.", c.namespace)
	case total == 0:
		note(cmd, "No shoot of this seed has the extension %s enabled.", v1alpha1.ExtensionType)
	case len(all.Items) == 0:
		note(cmd, "No shoot matches, out of %d.", total)
	default:
		return view.New(cmd.OutOrStdout()).Table(all.Items, seed.now)
	}
	return nil
}

// list returns every ShootHealth, worst first.
func (c *statusCommand) list(ctx context.Context, seed client.Reader) (*v1alpha1.ShootHealthList, error) {
	all := &v1alpha1.ShootHealthList{Items: []v1alpha1.ShootHealth{}}
	all.SetGroupVersionKind(v1alpha1.SchemeGroupVersion.WithKind("ShootHealthList"))
	for next := ""; ; {
		page := &v1alpha1.ShootHealthList{}
		if err := seed.List(ctx, page, client.InNamespace(c.namespace), client.Limit(pageSize), client.Continue(next)); err != nil {
			return nil, fmt.Errorf("listing ShootHealths: %w", err)
		}
		for i := range page.Items {
			all.Items = append(all.Items, *presentable(&page.Items[i]))
		}
		if all.ResourceVersion, next = page.ResourceVersion, page.Continue; next == "" {
			view.SortWorstFirst(all.Items)
			return all, nil
		}
	}
}

func presentable(health *v1alpha1.ShootHealth) *v1alpha1.ShootHealth {
	health.SetGroupVersionKind(healthKind)
	health.ManagedFields = nil
	return health
}

func (c *statusCommand) wanted(health v1alpha1.ShootHealth) bool {
	named := len(c.patterns) == 0 || slices.ContainsFunc(c.patterns, func(pattern string) bool {
		return strings.Contains(health.Namespace, pattern) || strings.Contains(view.ShortName(health.Namespace), pattern)
	})
	return named && (!c.unhealthy || view.HealthOf(health.Status) < view.Healthy) && (c.reason == "" || hasReason(health.Status, c.reason))
}

func hasReason(status v1alpha1.ShootHealthStatus, reason string) bool {
	is := func(other string) bool { return strings.EqualFold(other, reason) }
	r := status.Remediation
	return slices.ContainsFunc(status.Findings, func(f v1alpha1.Finding) bool { return is(f.Reason) }) ||
		slices.ContainsFunc(status.Conditions, func(c gardencorev1beta1.Condition) bool { return is(c.Reason) }) ||
		r != nil && (is(r.Reason) || slices.ContainsFunc(r.Nodes, func(n v1alpha1.NodeStatus) bool { return is(n.Reason) }))
}

// seedView is a seed at one time, live or saved.
type seedView struct {
	client.Reader
	// live is nil for a dump.
	live *cluster
	now  time.Time
}

func (a *access) openSeed(cmd *cobra.Command, paths []string, now moment) (seedView, error) {
	if len(paths) == 0 && !now.IsZero() {
		return seedView{}, errNowIsForDumps
	}
	if len(paths) == 0 {
		seed, err := a.connect(a.main)
		return seedView{Reader: seed, live: seed, now: time.Now()}, err
	}
	if a.main.given() || a.garden.given() || a.shoot.given() {
		return seedView{}, errors.New("give either --seed or kubeconfigs and contexts, not both")
	}
	return savedHealth(cmd, paths, now)
}

// noteStaleOperator warns of verdicts that nobody keeps up. A ShootHealth cannot say so: it is written only on a change.
func noteStaleOperator(cmd *cobra.Command, seed seedView) {
	leases := &coordinationv1.LeaseList{}
	if seed.List(cmd.Context(), leases, client.MatchingFields{metav1.ObjectNameField: source.HeartbeatLease}) != nil {
		// Reading verdicts needs no right to read Leases.
		return
	}
	var newest time.Time
	for _, lease := range leases.Items {
		if renewed := lease.Spec.RenewTime; strings.Contains(lease.Namespace, v1alpha1.ExtensionType) && renewed != nil && renewed.After(newest) {
			newest = renewed.Time
		}
	}
	if !newest.IsZero() && seed.now.Sub(newest) > staleHeartbeat {
		note(cmd, "The operator's last heartbeat was at %s, so this may be out of date. shootcare check judges a shoot without it.", timestamp(newest))
	}
}
