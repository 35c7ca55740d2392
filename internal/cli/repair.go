package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"golang.org/x/term"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

type repairCommand struct {
	access
	step              string
	configs           []string
	yes, wait, dryRun bool
	waitTimeout       time.Duration
}

func newRepair() *cobra.Command {
	c := &repairCommand{}
	cmd := &cobra.Command{
		Use:   "repair SHOOT NODE",
		Short: "Ask for the repair of a node now",
		Long: `Ask for one step of a node's policy now, even if the node looks healthy. It
first shows what would happen, which Pods would go and what would hold the
repair. Once you confirm, it sets the Node's repair annotation.

A request whose step has not started lapses after an hour, or when --wait
gives up or is interrupted.

It needs the shoot's kubeconfig, and the seed's or the garden's.

Exit codes: 0 asked for (with --wait: repaired), 1 the repair did not succeed
in time, 2 nothing was asked for.`,
		Example: `  # As an operator, in the seed
  shootcare repair demo/web gpu-1 --step replaceMachine --wait \
    --shoot-kubeconfig shoot.kubeconfig

  # As the shoot's owner, in the garden: what would happen?
  shootcare repair demo/web gpu-1 --dry-run --shoot-kubeconfig shoot.kubeconfig`,
		Args: cobra.ExactArgs(2),
		RunE: c.run,
	}
	c.addLiveFlags(cmd, "seed or garden")
	cmd.ValidArgsFunction = c.completeArgs
	flags := cmd.Flags()
	flags.StringVar(&c.step, "step", "", "`KIND` of step (default: the policy's first)")
	flags.BoolVarP(&c.yes, "yes", "y", false, "skip the confirmation")
	flags.VarPF(parsedFlag{kind: "bool", set: c.setDryRun}, "dry-run", "", "only show what would happen").NoOptDefVal = "true"
	flags.BoolVar(&c.wait, "wait", false, "show the progress until the repair ends")
	lengthVar(cmd, &c.waitTimeout, "timeout", 30*time.Minute, "with --wait, give up after `TIME`")
	addConfigFlag(cmd, &c.configs)
	flags.Lookup("config").Usage = "the operator's configuration `FILE`"
	kinds := lo.Map(v1alpha1.StepKinds(), func(kind v1alpha1.StepKind, _ int) string { return string(kind) })
	complete(cmd, "step", cobra.FixedCompletions(kinds, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// setDryRun takes kubectl's --dry-run. The forecast reads the clusters and writes nothing, so client and server are the same.
func (c *repairCommand) setDryRun(typed string) error {
	on, err := strconv.ParseBool(typed)
	if c.dryRun = on || typed == "client" || typed == "server"; err != nil && !c.dryRun && typed != "none" {
		return errors.New(`must be "none", "client" or "server"`)
	}
	return nil
}

// nodeArg returns the name in NAME or in kubectl's node/NAME.
func nodeArg(arg string) (string, error) {
	kind, name, qualified := strings.Cut(arg, "/")
	if !qualified {
		return arg, nil
	}
	if !slices.Contains([]string{"node", "nodes", "no"}, strings.ToLower(kind)) {
		return "", fmt.Errorf("%q is not a node; give NAME or node/NAME", arg)
	}
	return name, nil
}

func (c *repairCommand) completeArgs(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) != 1 || !c.Shoot.Given() {
		return c.completeShoot(cmd, args, typed)
	}
	return c.listNames(cmd.Context(), c.Shoot, corev1.SchemeGroupVersion.WithKind("Node")), cobra.ShellCompDirectiveNoFileComp
}

func (c *repairCommand) run(cmd *cobra.Command, args []string) error {
	switch {
	case !c.Shoot.Given():
		return errors.New("the request is an annotation on the Node, so give --shoot-kubeconfig or --shoot-context")
	case c.dryRun && c.wait:
		return errors.New("give either --dry-run or --wait, not both")
	case cmd.Flags().Changed("step") && c.step == "":
		return errors.New("--step is empty; name a kind of step, or leave the flag out")
	case c.waitTimeout <= 0:
		return errors.New("--timeout must be positive")
	}
	node, err := nodeArg(args[1])
	if err != nil {
		return err
	}
	ctx := cmd.Context()
	var notes query.Notes
	site, err := c.openSite(ctx, args[0], &notes)
	if tell(cmd, notes); err != nil {
		return err
	}
	request, err := site.forecast(node, v1alpha1.StepKind(c.step))
	if err != nil {
		return err
	}
	mayRemovePods := func(kind v1alpha1.StepKind) bool { return !remediation.EffectOf(kind, request.Node).KeepsPods }
	if mayRemovePods(request.Step) || slices.ContainsFunc(request.Later, mayRemovePods) {
		if request.Pods, err = podsOn(ctx, site.inside, request.Node.Name); err != nil {
			note(cmd, "The node's Pods are not shown: %v", site.inside.Advise(err))
		}
		request.PodsKnown = err == nil
	}
	if err := view.New(cmd.OutOrStdout()).Request(*request); err != nil || c.dryRun {
		return err
	}
	if err := c.confirm(cmd, request); err != nil {
		return err
	}
	// From here on, an interrupt must not leave the request behind.
	waiting, stop := interruptible(ctx)
	defer stop()
	if err := annotate(ctx, site.inside, request.Node, request.Step, site.requester(ctx, request.Node.Name)); err != nil {
		return fmt.Errorf("annotating Node %q: %w", request.Node.Name, site.inside.Advise(err))
	}
	if len(request.Holds) > 0 {
		note(cmd, "The request waits on the Node until nothing holds it, for at most an hour. To withdraw it: %s", withdrawal(request.Node.Name))
	}
	if err := say(cmd, "Asked for %s on node %s of %s.", request.Step, request.Node.Name, request.Shoot); err != nil || !c.wait {
		return err
	}
	if err = site.follow(waiting, cmd, request, c.waitTimeout); err != nil {
		stop()
		tell(cmd, site.lapse(ctx, request))
	}
	return err
}

func (c *repairCommand) confirm(cmd *cobra.Command, request *view.Request) error {
	if c.yes {
		return nil
	}
	if input, ok := cmd.InOrStdin().(*os.File); !ok || !term.IsTerminal(int(input.Fd())) {
		return errors.New("nothing was asked for: there is no terminal on which to confirm, so give --yes")
	}
	cmd.PrintErrf("Ask for %s on node %q? [y/N] ", request.Step, request.Node.Name)
	// A read error, such as the end of the input, gives an empty answer, which means no.
	answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("nothing was asked for")
	}
	return nil
}

// annotate sets the repair annotation. The patch names the node's UID, so it fails if a new node has taken the name while the
// user was deciding.
func annotate(ctx context.Context, inside client.Client, node *snapshot.Node, step v1alpha1.StepKind, by string) error {
	return setAnnotations(ctx, inside, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, UID: node.UID}},
		map[string]string{v1alpha1.AnnotationRepair: string(step), v1alpha1.AnnotationRepairBy: by})
}

func setAnnotations(ctx context.Context, cluster client.Client, object client.Object, annotations map[string]string) error {
	patch, err := json.Marshal(metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{UID: object.GetUID(), Annotations: annotations}})
	if err != nil {
		return err
	}
	return cluster.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch))
}

// requester returns who asks, in words that the shoot's owner may read on the Node. An operator's name goes on the ShootHealth.
func (site *repairSite) requester(ctx context.Context, node string) string {
	name := config.PauseUser(whoAmI(ctx, site.from))
	if site.byOwner {
		return lo.Ternary(isTenant(ctx, site.from), name, v1alpha1.ByOperator)
	}
	health := &v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: site.Namespace, Name: v1alpha1.ShootHealthName}}
	if setAnnotations(ctx, site.from, health, map[string]string{v1alpha1.AnnotationRepairBy: node + " " + name}) != nil {
		// The repair does not depend on the right to leave a name. ByOperator would stand for whoever left the last one.
		return ""
	}
	return v1alpha1.ByOperator
}

func withdrawal(node string) string {
	return text.Command("kubectl", "annotate", "node", node, v1alpha1.AnnotationRepair+"-")
}

// podsOn returns the Pods that a drain would remove. Those of DaemonSets and static Pods come back with any new node.
func podsOn(ctx context.Context, inside client.Reader, node string) ([]metav1.PartialObjectMetadata, error) {
	running := fields.AndSelectors(fields.OneTermEqualSelector("spec.nodeName", node),
		fields.ParseSelectorOrDie("status.phase!=Succeeded,status.phase!=Failed"))
	pods, err := query.ListMetadata(ctx, inside, observe.KindOf[*corev1.Pod](), client.MatchingFieldsSelector{Selector: running})
	return slices.DeleteFunc(pods, func(pod metav1.PartialObjectMetadata) bool {
		owner := metav1.GetControllerOf(&pod)
		return owner != nil && owner.Kind == "DaemonSet" || metav1.HasAnnotation(pod.ObjectMeta, corev1.MirrorPodAnnotationKey)
	}), err
}

// checkIdentity refuses the kubeconfig of another shoot, which may well have a node of the same name.
func checkIdentity(ctx context.Context, inside *query.Cluster, shoot *gardencorev1beta1.Shoot) error {
	identity := &corev1.ConfigMap{}
	err := inside.Get(ctx, client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: v1beta1constants.ClusterIdentity}, identity)
	if found := identity.Data[v1beta1constants.ClusterIdentity]; err == nil && shoot.Status.ClusterIdentity != nil && found != *shoot.Status.ClusterIdentity {
		return fmt.Errorf("%s is the cluster %q, and not the shoot %s; check --shoot-kubeconfig and --shoot-context",
			inside.Config.Host, found, query.DisplayName(shoot))
	}
	// Ignore a failed read: not everyone who may repair a node may read the ConfigMap, and the next request reports a cluster
	// that is down.
	return nil
}
