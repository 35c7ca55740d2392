// Package workloads gives a seed's control planes Pods. Kubernetes' own controllers create and place them. This package
// stands in for what would need a container runtime: the seed's kubelets, the programs in the containers, and etcd-druid.
package workloads

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
)

const (
	// NodeCPU is what each of the seed's nodes has to give.
	NodeCPU = "8"
	// nodeGrace is how long a node may be silent before it is marked. Kubernetes' default is 50 s.
	nodeGrace  = 12 * time.Second
	syncPeriod = 100 * time.Millisecond
)

// Nodes are the names of the seed's nodes.
var Nodes = []string{"seed-node-1", "seed-node-2", "seed-node-3"}

// Seed runs the Pods of a seed.
type Seed struct {
	client client.Client
	cache  cache.Cache
	// serving is told whether a control plane has an API server that is ready, whenever that changes.
	serving func(namespace string, up bool)
	served  map[string]bool

	mutex sync.Mutex
	dead  map[string]bool
	// memory is what a component needs. Any other needs next to none.
	memory map[client.ObjectKey]resource.Quantity
}

// Start runs the controllers, the scheduler and the stand-ins until life ends. ctx bounds only the start.
func Start(ctx, life context.Context, seed *cluster.Cluster, serving func(namespace string, up bool)) (*Seed, error) {
	informers, err := cache.New(seed.Config, cache.Options{Scheme: cluster.Scheme})
	if err != nil {
		return nil, err
	}
	s := &Seed{client: seed.Client, cache: informers, serving: serving, served: map[string]bool{}, dead: map[string]bool{}, memory: map[client.ObjectKey]resource.Quantity{}}
	go func() { report(life, informers.Start(life)) }()
	for _, name := range Nodes {
		if err := s.register(ctx, seed, name); err != nil {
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

// SetMemoryNeed says how much memory a component, such as etcd-main, needs. Past its limit it is killed.
func (s *Seed) SetMemoryNeed(namespace, component, need string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.memory[client.ObjectKey{Namespace: namespace, Name: component}] = resource.MustParse(need)
}

func (s *Seed) isDead(node string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.dead[node]
}

func (s *Seed) overLimit(pod *corev1.Pod) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	need, limit := s.memory[componentOf(pod)], pod.Spec.Containers[0].Resources.Limits.Memory()
	return !limit.IsZero() && need.Cmp(*limit) > 0
}

func report(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		logf.Log.Info("A stand-in of the seed tries again", "error", err.Error())
	}
}
