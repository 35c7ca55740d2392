package cause

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// maxCommandBytes is what a notification carries without a cut.
const maxCommandBytes = 512

// lookAt is where to look next: at an object, at a container's logs, or by default at the Pods.
type lookAt struct {
	kind, name string
	logsOf     string
	// logsFlag is "--previous" for the logs of the container's last run, and otherwise empty.
	logsFlag string
}

// command returns the kubectl command to run next. It never names a Pod with a generated name, which may be gone when someone
// runs it.
func (s *workloadNamespace) command(f *fault) string {
	describeOwner := kubectl(s.namespace, "describe", strings.ToLower(f.owner.Kind), f.owner.GetName())
	// kubectl gives up at the first Pod without the log that it asks for, which may be a replica that runs well.
	selectFlag, pods, everyPod := "-l", selectorOf(f.owner.Selector), "--ignore-errors"
	if f.owner.Kind == kindStatefulSet && f.pod != nil {
		selectFlag, pods, everyPod = "", f.pod.Name, ""
	}
	var command string
	switch next := f.next; {
	case next.kind == kindNode:
		command = kubectl("", "describe", "node", next.name)
	case next.kind != "":
		command = kubectl(s.namespace, "describe", strings.ToLower(next.kind), next.name)
	case f.pod == nil, pods == "":
	case next.logsOf != "":
		command = kubectl(s.namespace, "logs", selectFlag, pods, "-c", next.logsOf, next.logsFlag, "--tail=50", everyPod)
	default:
		command = kubectl(s.namespace, "describe", "pod", selectFlag, pods)
	}
	return cmp.Or(command, describeOwner)
}

// selectorOf returns the label selector for the workload's Pods of every revision, or nothing if it has none that is valid.
func selectorOf(selector *metav1.LabelSelector) string {
	if selector == nil {
		return ""
	}
	all := metav1.LabelSelector{MatchLabels: maps.Clone(selector.MatchLabels), MatchExpressions: selector.MatchExpressions}
	delete(all.MatchLabels, appsv1.DefaultDeploymentUniqueLabelKey)
	parsed, err := metav1.LabelSelectorAsSelector(&all)
	if err != nil {
		return ""
	}
	return parsed.String()
}

// commandFor returns the command to run next for a finding that is its own cause.
func (e *explainer) commandFor(f v1alpha1.Finding) string {
	switch {
	case f.Check != "":
		return ""
	case f.Condition == gardencorev1beta1.ShootAPIServerAvailable, f.Kind == kindShoot && f.Status == gardencorev1beta1.ConditionUnknown:
		return kubectl(e.Namespace, "get", "pods", "-l", "role=apiserver")
	case f.Kind == kindNode:
		return kubectl("", "describe", "node", f.Name)
	case f.Kind == "WorkerPool", f.Kind == "" && f.Condition == gardencorev1beta1.ShootEveryNodeReady:
		return kubectl(e.Namespace, "get", "machinedeployments,machines")
	case f.Kind == "Secret":
		return kubectl(e.Namespace, "get", "operatingsystemconfigs")
	case f.Kind == "", f.Kind == kindShoot:
		return ""
	case f.Reason == f.Kind+"Missing":
		return kubectl(e.Namespace, "get", strings.ToLower(f.Kind))
	}
	return kubectl(e.Namespace, "describe", strings.ToLower(f.Kind), f.Name)
}

// ownFlags are the only words in a command that may begin with a dash.
var ownFlags = []string{"-n", "-l", "-c", "--previous", "--tail=50", "--ignore-errors"}

// kubectl returns a command that can be pasted into a shell, whatever the names in it are. Empty arguments are left out. It
// returns nothing if the command is too long, or if kubectl would take a name for a flag.
func kubectl(namespace string, args ...string) string {
	if namespace != "" {
		args = append([]string{"-n", namespace}, args...)
	}
	command := text.Command(append([]string{"kubectl"}, args...)...)
	if len(command) > maxCommandBytes || slices.ContainsFunc(args, func(arg string) bool {
		return strings.HasPrefix(text.Line(arg, maxCommandBytes), "-") && !slices.Contains(ownFlags, arg)
	}) {
		return ""
	}
	return command
}
