// Package workloads gives a seed's control planes Pods. Kubernetes' own controllers create and place them. This package
// stands in for what would need a container runtime: the seed's kubelets, the programs and their logs, and etcd-druid.
package workloads

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	kubernetesutils "github.com/gardener/gardener/pkg/utils/kubernetes"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
)

const (
	// NodeCPU is what each of the seed's nodes has to give.
	NodeCPU = "8"
	// BadTag is that of an image whose program exits at each start.
	BadTag = "bad"
	// nodeGrace is how long a node may be silent before it is marked. Kubernetes' default is 50 s.
	nodeGrace  = 12 * time.Second
	syncPeriod = 100 * time.Millisecond
)

// Nodes are the names of the seed's nodes.
var Nodes = []string{"seed-node-1", "seed-node-2", "seed-node-3"}

// Resources are those of every container in a control plane.
func Resources() corev1.ResourceRequirements {
	return corev1.ResourceRequirements{
		Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m")},
		Limits:   corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("2Gi")},
	}
}

// OnePerNode spreads replicas as Gardener does in a control plane that is to outlive a node. For one replica it returns nothing.
func OnePerNode(replicas int32, selector *metav1.LabelSelector) []corev1.TopologySpreadConstraint {
	return kubernetesutils.GetTopologySpreadConstraints(replicas, replicas, *selector, 1, true, new(gardencorev1beta1.FailureToleranceTypeNode), false)
}

// Seed runs the Pods of a seed.
type Seed struct {
	client client.Client
	cache  cache.Cache
	// serving is told whether a control plane has an API server that is ready, whenever that changes.
	serving func(namespace string, up bool)
	served  map[string]bool
	// renewed is when each etcd member last renewed its Lease.
	renewed map[client.ObjectKey]time.Time

	mutex sync.Mutex
	dead  map[string]bool
	// memory is what a component or a Pod needs. Any other needs next to none.
	memory   map[client.ObjectKey]resource.Quantity
	crashing map[client.ObjectKey]bool
	// outputs is what a component or a Pod prints now, and ended what its earlier runs did.
	outputs     map[client.ObjectKey]*output
	ended       map[endedRun]*output
	logRequests map[client.ObjectKey]int
}

// Start runs the controllers, the scheduler and the stand-ins until life ends. ctx bounds only the start.
func Start(ctx, life context.Context, seed *cluster.Cluster, serving func(namespace string, up bool)) (*Seed, error) {
	informers, err := cache.New(seed.Config, cache.Options{Scheme: cluster.Scheme})
	if err != nil {
		return nil, err
	}
	s := &Seed{
		client: seed.Client, cache: informers, serving: serving, served: map[string]bool{}, renewed: map[client.ObjectKey]time.Time{},
		dead: map[string]bool{}, memory: map[client.ObjectKey]resource.Quantity{}, crashing: map[client.ObjectKey]bool{},
		outputs: map[client.ObjectKey]*output{}, ended: map[endedRun]*output{}, logRequests: map[client.ObjectKey]int{},
	}
	kubelet := httptest.NewTLSServer(s.kubeletAPI())
	context.AfterFunc(life, func() {
		kubelet.CloseClientConnections()
		kubelet.Close()
	})
	go func() { report(life, informers.Start(life)) }()
	for _, name := range Nodes {
		if err := s.register(ctx, seed, name, kubelet.Listener.Addr().(*net.TCPAddr)); err != nil {
			return nil, fmt.Errorf("registering node %s: %w", name, err)
		}
	}
	go wait.UntilWithContext(life, func(ctx context.Context) { report(ctx, s.heartbeats(ctx)) }, time.Second)
	if err := errors.Join(seed.StartWorkloadControllers(nodeGrace), seed.StartScheduler()); err != nil {
		return nil, err
	}
	go wait.UntilWithContext(life, func(ctx context.Context) { report(ctx, errors.Join(s.syncEtcds(ctx), s.syncPods(ctx))) }, syncPeriod)
	return s, nil
}

// SetNodeDead silences a node's kubelet, or brings it back.
func (s *Seed) SetNodeDead(name string, dead bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.dead[name] = dead
}

// SetMemoryNeed says how much memory a component needs, such as etcd-main, or one Pod, such as etcd-main-0. Past its limit it is
// killed.
func (s *Seed) SetMemoryNeed(namespace, name, need string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.memory[client.ObjectKey{Namespace: namespace, Name: name}] = resource.MustParse(need)
}

// SetCrashing has a component, or one Pod, exit at each start for a reason of its own, or run again.
func (s *Seed) SetCrashing(namespace, name string, crashing bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.crashing[client.ObjectKey{Namespace: namespace, Name: name}] = crashing
}

func (s *Seed) isDead(node string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.dead[node]
}

// ownEnd returns how the Pod's program ends for a fault that a test has given it, or nil.
func (s *Seed) ownEnd(pod *corev1.Pod) *corev1.ContainerStateTerminated {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, key := range []client.ObjectKey{componentOf(pod), client.ObjectKeyFromObject(pod)} {
		if need, limit := s.memory[key], pod.Spec.Containers[0].Resources.Limits.Memory(); !limit.IsZero() && need.Cmp(*limit) > 0 {
			return &corev1.ContainerStateTerminated{Reason: "OOMKilled", ExitCode: 137}
		} else if s.crashing[key] || strings.HasSuffix(pod.Spec.Containers[0].Image, ":"+BadTag) {
			return exitWithError()
		}
	}
	return nil
}

func exitWithError() *corev1.ContainerStateTerminated {
	return &corev1.ContainerStateTerminated{Reason: "Error", ExitCode: 1}
}

func report(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		logf.Log.Info("A stand-in of the seed tries again", "error", err.Error())
	}
}
