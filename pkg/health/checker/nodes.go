package checker

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	nodeagentconfigv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// worker is a node that carries a pool's label. Gardener looks at no others.
type worker struct {
	*snapshot.Node
	// pool is nil if the Shoot no longer has the node's pool.
	pool *pool
	// down is true for a node that is not ready. It gets one finding for that, and none for what follows from it.
	down bool
	// preserved is true for a node that is not ready, and that machine-controller-manager keeps for diagnosis.
	preserved bool
	// managed is false for a node that tells machine-controller-manager to leave it alone.
	managed bool
}

type pool struct {
	*gardencorev1beta1.Worker
	// position is the pool's place in the Shoot's spec.
	position int
	nodes    int
	// versionProblems caches compareVersion, by the kubelet's version.
	versionProblems map[string]*v1alpha1.Finding
}

// workerCheck holds the nodes and pools that all checks of EveryNodeReady share.
type workerCheck struct {
	*HealthChecker
	*Verdict
	pools []*pool
	nodes []worker
	// conditionsByNode caches machineConditions. It is nil unless a check has needed them.
	conditionsByNode map[string]string
}

func workers(h *HealthChecker, v *Verdict) {
	if !v.ReadableInShoot("the nodes", h.Inside.Nodes.Err) {
		return
	}
	w := &workerCheck{HealthChecker: h, Verdict: v, nodes: make([]worker, 0, len(h.Inside.Nodes.Value))}
	byName := map[string]*pool{}
	for i := range h.Shoot.Spec.Provider.Workers {
		p := &pool{Worker: &h.Shoot.Spec.Provider.Workers[i], position: i, versionProblems: map[string]*v1alpha1.Finding{}}
		w.pools, byName[p.Name] = append(w.pools, p), p
	}
	slices.SortFunc(w.pools, func(a, b *pool) int { return strings.Compare(a.Name, b.Name) })
	for _, node := range h.Inside.Nodes.Value {
		name, labelled := node.Labels[v1beta1constants.LabelWorkerPool]
		if !labelled {
			continue
		}
		p, notReady := byName[name], !node.Is(corev1.NodeReady)
		if p != nil {
			p.nodes++
		}
		w.nodes = append(w.nodes, worker{
			Node: node, pool: p, down: notReady && p != nil, managed: node.ManagedByMCM(),
			preserved: notReady && node.Is(machinev1alpha1.NodePreserved),
		})
	}
	for _, check := range []func(){w.readiness, w.kubeletVersions, w.poolMinimums, w.osConfigs, w.nodeAgents, w.systemdUnits, w.scaling, w.kubeletLeases, w.preservedNodes} {
		check()
	}
	// When the operator starts, it lists the Machines last. Wait for them, because they may hold the cause of any finding.
	v.Pending = v.Pending || len(v.Findings) > 0 && snapshot.Pending(h.Machines.Err)
}

// kubeletVersions reports a kubelet that runs an older patch of its pool's minor version. Other minors come and go
// with a rolling update.
func (w *workerCheck) kubeletVersions() {
	var unreadable, outdated []v1alpha1.Finding
	for _, node := range w.nodes {
		if node.pool == nil || node.down {
			continue
		}
		problem, known := node.pool.versionProblems[node.KubeletVersion]
		if !known {
			problem = w.compareVersion(node.pool, node.KubeletVersion)
			node.pool.versionProblems[node.KubeletVersion] = problem
		}
		switch {
		case problem == nil:
		case problem.Reason == reason.VersionParseError:
			unreadable = append(unreadable, failure(problem.Reason, "Node", node.Name, problem.Message))
		default:
			outdated = append(outdated, failure(problem.Reason, "Node", node.Name, problem.Message))
		}
	}
	w.addRanked(unreadable, outdated)
}

func (w *workerCheck) compareVersion(p *pool, kubelet string) *v1alpha1.Finding {
	wanted, err := semver.NewVersion(w.Shoot.Spec.Kubernetes.Version)
	if err == nil {
		wanted, err = v1beta1helper.CalculateEffectiveKubernetesVersion(wanted, p.Kubernetes)
	}
	if !w.Readable(fmt.Sprintf("the Kubernetes version of pool %q", p.Name), err) {
		return nil
	}
	running, err := semver.NewVersion(kubelet)
	switch {
	case err != nil:
		return &v1alpha1.Finding{Reason: reason.VersionParseError, Message: fmt.Sprintf("reports the kubelet version %q, which is not a version.", kubelet)}
	case running.Major() == wanted.Major() && running.Minor() == wanted.Minor() && running.Patch() < wanted.Patch():
		return &v1alpha1.Finding{Reason: reason.KubeletVersionMismatch, Message: fmt.Sprintf("runs kubelet %s, but pool %q wants v%s.", kubelet, p.Name, wanted)}
	}
	return nil
}

func (w *workerCheck) poolMinimums() {
	for _, p := range w.pools {
		if p.nodes < int(p.Minimum) {
			w.Add(failure(reason.MissingNodes, "WorkerPool", p.Name, fmt.Sprintf("has %d of at least %d nodes.", p.nodes, p.Minimum)))
		}
	}
}

// osConfigs reports nodes that have not applied their pool's operating system configuration.
func (w *workerCheck) osConfigs() {
	outdated := reason.OperatingSystemConfigOutdated
	if !w.Readable("the Worker", w.OSConfigSecrets.Err) || !w.ReadableInShoot("the operating system configurations", w.Inside.OSConfigs.Err) {
		return
	}
	for _, p := range w.pools {
		secret, named := w.OSConfigSecrets.Value[p.Name]
		if _, exists := w.Inside.OSConfigs.Value[secret]; named && !exists {
			finding := failure(outdated, "Secret", secret, fmt.Sprintf("with the operating system configuration of pool %q is missing.", p.Name))
			finding.Namespace = metav1.NamespaceSystem
			w.Add(finding)
		} else if !named && p.nodes > 0 {
			w.Readable(fmt.Sprintf("the operating system configuration of pool %q", p.Name), errors.New("no Worker names its Secret"))
		}
	}
	for _, node := range w.nodes {
		if node.pool == nil || node.down {
			continue
		}
		secret := w.OSConfigSecrets.Value[node.pool.Name]
		wanted, exists := w.Inside.OSConfigs.Value[secret]
		applied, reported := node.Annotations[nodeagentconfigv1alpha1.AnnotationKeyChecksumAppliedOperatingSystemConfig]
		switch {
		case !exists, reported && applied == wanted, rollingAway(node.Node, secret):
		case !reported:
			w.Add(failure(outdated, "Node", node.Name, "has not applied its operating system configuration yet."))
		default:
			w.Add(failure(outdated, "Node", node.Name, fmt.Sprintf("has applied the operating system configuration %q, not %q.", applied, wanted)))
		}
	}
}

// rollingAway reports whether a rolling update is going to replace the node, which then never gets the new configuration.
func rollingAway(node *snapshot.Node, secret string) bool {
	own, labelled := node.Labels[v1beta1constants.LabelWorkerPoolGardenerNodeAgentSecretName]
	return labelled && own != secret || slices.ContainsFunc(node.Taints, func(taint corev1.Taint) bool {
		return taint.Key == "deployment.machine.sapcloud.io/prefer-no-schedule" && taint.Effect == corev1.TaintEffectPreferNoSchedule
	})
}
