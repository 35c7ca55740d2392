package landscape

import (
	"context"
	"fmt"
	"maps"
	"time"

	nodeagentv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/mcm"
)

// group is a pool's part in one zone: one MachineDeployment.
type group struct {
	name  string
	pool  Pool
	zone  string
	nodes []string
}

func (s *Shoot) groups() []group {
	var groups []group
	for _, pool := range s.options.Pools {
		first := len(groups)
		for i, zone := range pool.Zones {
			groups = append(groups, group{name: fmt.Sprintf("%s-%s-z%d", s.Namespace, pool.Name, i+1), pool: pool, zone: zone})
		}
		for i := range pool.Nodes {
			g := &groups[first+i*len(pool.Zones)/pool.Nodes]
			g.nodes = append(g.nodes, pool.nodeName(i+1))
		}
	}
	return groups
}

func (s *Shoot) startWorkers(ctx context.Context) error {
	ownNodes := s.options.ShareWith == nil
	if ownNodes && !s.options.Workerless {
		if err := s.API.CreateWithStatus(ctx, tunnelPod()); err != nil {
			return fmt.Errorf("creating the tunnel's Pod: %w", err)
		}
		for _, pool := range s.options.Pools {
			if err := s.API.Client.Create(ctx, pool.configSecret()); err != nil {
				return err
			}
		}
	}
	if s.options.Full && !s.options.Workerless {
		both, ctx := errgroup.WithContext(ctx)
		both.Go(func() error { return s.API.StartNodeLifecycleController(ctx, s.options.GracePeriod) })
		both.Go(func() error { return s.startMCM(ctx) })
		return both.Wait()
	}
	for _, g := range s.groups() {
		if err := s.createStaticMachines(ctx, g); err != nil {
			return err
		}
		if !ownNodes {
			continue
		}
		if err := inParallel(ctx, g.nodes, func(ctx context.Context, name string) error { return s.Nodes.Boot(ctx, s.node(g, name)) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *Shoot) startMCM(ctx context.Context) error {
	objects := []client.Object{&corev1.Secret{ObjectMeta: s.meta(machineSecret), Data: map[string][]byte{"userData": []byte("none")}}}
	for _, g := range s.groups() {
		objects = append(objects, s.machineClass(g), s.machineDeployment(g))
	}
	if err := s.create(ctx, objects...); err != nil {
		return err
	}
	if err := mcm.Start(s.life, mcm.Options{
		Seed: s.landscape.Seed, Shoot: s.API, Namespace: s.Namespace, Fleet: s.Nodes, NewNode: s.nodeSource(),
		BootDelay:   func() time.Duration { return time.Duration(s.bootDelay.Load()) },
		CreateError: func() error { return ptr.Deref(s.cloudError.Load(), nil) },
	}); err != nil {
		return err
	}
	return s.WaitForMachines(ctx)
}

// nodeSource gives each zone's first machines the names that they have in a light shoot, and counts on from there.
func (s *Shoot) nodeSource() func(*machinev1alpha1.MachineClass) *corev1.Node {
	groups, extra := map[string]*group{}, map[string]int{}
	for _, g := range s.groups() {
		groups[g.pool.Name+"/"+g.zone] = &g
	}
	return func(class *machinev1alpha1.MachineClass) *corev1.Node {
		g := groups[class.Labels[v1beta1constants.LabelWorkerPool]+"/"+class.NodeTemplate.Zone]
		if len(g.nodes) == 0 {
			extra[g.pool.Name]++
			return s.node(*g, g.pool.nodeName(g.pool.Nodes+extra[g.pool.Name]))
		}
		name := g.nodes[0]
		g.nodes = g.nodes[1:]
		return s.node(*g, name)
	}
}

// WaitForMachines waits until each MachineDeployment says that it has just the machines it wants, all available.
func (s *Shoot) WaitForMachines(ctx context.Context) error {
	var waitingFor string
	if err := wait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		deployments := &machinev1alpha1.MachineDeploymentList{}
		if err := s.landscape.Seed.Client.List(ctx, deployments, client.InNamespace(s.Namespace)); err != nil {
			return false, err
		}
		for _, d := range deployments.Items {
			if d.Status.Replicas != d.Spec.Replicas || d.Status.AvailableReplicas != d.Spec.Replicas {
				waitingFor = fmt.Sprintf("%s has %d machines, %d available, and wants %d", d.Name, d.Status.Replicas, d.Status.AvailableReplicas, d.Spec.Replicas)
				return false, nil
			}
		}
		return true, nil
	}); err != nil {
		return fmt.Errorf("waiting for machines: %w: %s", err, waitingFor)
	}
	return nil
}

func (s *Shoot) node(g group, name string) *corev1.Node {
	labels := g.pool.nodeLabels()
	labels[corev1.LabelHostname], labels[corev1.LabelTopologyZone] = name, g.zone
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: labels,
			Annotations: map[string]string{nodeagentv1alpha1.AnnotationKeyChecksumAppliedOperatingSystemConfig: g.pool.configChecksum()},
		},
		Spec:   corev1.NodeSpec{ProviderID: g.providerID(name)},
		Status: corev1.NodeStatus{NodeInfo: corev1.NodeSystemInfo{KubeletVersion: "v" + g.pool.KubernetesVersion}},
	}
	s.options.Customize(node)
	return node
}

func (g group) providerID(node string) string { return provider + ":///" + g.zone + "/i-" + node }

func (p Pool) nodeName(number int) string { return fmt.Sprint(p.Name, "-", number) }
func (p Pool) configSecretName() string   { return "gardener-node-agent-" + p.Name + "-1a2b" }
func (p Pool) configChecksum() string     { return "sum-" + p.Name }

func (p Pool) nodeLabels() map[string]string {
	labels := map[string]string{
		v1beta1constants.LabelWorkerPool:                            p.Name,
		v1beta1constants.LabelWorkerKubernetesVersion:               p.KubernetesVersion,
		v1beta1constants.LabelWorkerPoolGardenerNodeAgentSecretName: p.configSecretName(),
	}
	maps.Copy(labels, p.Labels)
	return labels
}

func (p Pool) configSecret() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
		Namespace: metav1.NamespaceSystem, Name: p.configSecretName(),
		Labels:      map[string]string{v1beta1constants.GardenRole: v1beta1constants.GardenRoleOperatingSystemConfig, v1beta1constants.LabelWorkerPool: p.Name},
		Annotations: map[string]string{nodeagentv1alpha1.AnnotationKeyChecksumDownloadedOperatingSystemConfig: p.configChecksum()},
	}}
}
