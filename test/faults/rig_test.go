package faults_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/proxy"
)

const (
	victims = 5
	// node is the one that breaks. Shoots share it, and each one's policy names conditions of its own.
	node = "general-1"
	// patience bounds a wait that is not a recovery.
	patience = 3 * time.Minute

	// Without thresholds, every flap shows.
	operatorConfig = `
syncPeriod: %s
conditions:
  target: shoot
  thresholds: {APIServerAvailable: 0s, ControlPlaneHealthy: 0s, ObservabilityComponentsHealthy: 0s,
               SystemComponentsHealthy: 0s, EveryNodeReady: 0s, CustomChecksHealthy: 0s}
`
	careConfig = `
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: CareConfig
remediation:
  policies:
  - name: faults
    unhealthyConditions:
    - {type: Broken-%[1]s, status: "True", duration: 0s}
    - {type: Degraded-%[1]s, status: "True", duration: 1h}
    maxPerHour: 1000
    healthyDelay: 0s
    stormCooldown: 0s
    steps: [%[2]s{replaceMachine: {}, timeout: 1h}]
checks:
- {name: present, resources: %[3]s, failed: "false"}
`
)

// rig is a landscape in which the operator reaches every cluster through proxies.
type rig struct {
	land         *landscape.Landscape
	operator     *landscape.Operator
	seed, garden way
	// The victims share the bystander's API server. repairVictim has its own, with a remediator's kinds in it.
	bystander, repairVictim *trackedShoot
	victims                 []*trackedShoot
	recoveries              recoveries
}

// way is the operator's way to a cluster, which can fail by the request or as a whole.
type way struct {
	*httpfault.Proxy
	wire *proxy.Proxy
}

type statuses = map[gardencorev1beta1.ConditionType][]gardencorev1beta1.ConditionStatus

// trackedShoot is a shoot with its true state, and the statuses that the operator has reported for it.
type trackedShoot struct {
	*landscape.Shoot
	way way

	// turn is held by whoever changes the truth about the bystander.
	turn  sync.Mutex
	truth truth

	mutex sync.Mutex
	// last is each condition's latest status, and entered has those that it has entered since the last call of changes.
	last    map[gardencorev1beta1.ConditionType]gardencorev1beta1.ConditionStatus
	entered statuses
}

func startRig(t *testing.T) *rig {
	g, ctx, r := NewWithT(t), t.Context(), &rig{victims: make([]*trackedShoot, victims)}
	var err error
	r.land, err = landscape.Start(ctx, landscape.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(r.land.Stop()).To(Succeed()) })

	const namespaces = "{apiVersion: v1, kind: Namespace}"
	var adding errgroup.Group
	adding.Go(func() (err error) {
		if r.repairVictim, err = r.add(ctx, "repaired", nil, rebootStep+", ", widgets); err != nil {
			return err
		}
		return installKinds(ctx, r.repairVictim.API)
	})
	r.bystander, err = r.add(ctx, "bystander", nil, "", namespaces)
	g.Expect(err).NotTo(HaveOccurred())
	for i := range r.victims {
		adding.Go(func() (err error) {
			r.victims[i], err = r.add(ctx, fmt.Sprint("victim", i), r.bystander.Shoot, "", namespaces)
			return err
		})
	}
	g.Expect(adding.Wait()).To(Succeed())

	options := landscape.OperatorOptions{Config: fmt.Sprintf(operatorConfig, *period)}
	r.seed, options.SeedKubeconfig = wayTo(t, r.land.Seed)
	r.garden, options.GardenKubeconfig = wayTo(t, r.land.Garden)
	r.operator, err = r.land.StartOperator(ctx, options)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(r.operator.Log()).NotTo(ContainSubstring("panic")) })

	for _, s := range r.shoots() {
		t.Cleanup(s.way.Close)
		g.Eventually(s.matchesTruth, patience, pollEvery).WithContext(ctx).Should(Succeed(), s.Name)
	}
	r.record(t)
	return r
}

func (r *rig) shoots() []*trackedShoot {
	return append([]*trackedShoot{r.bystander, r.repairVictim}, r.victims...)
}

func (r *rig) add(ctx context.Context, name string, host *landscape.Shoot, firstStep, checked string) (*trackedShoot, error) {
	shoot, err := r.land.AddShoot(ctx, landscape.ShootOptions{
		Name: name, ShareWith: host, NoExtension: true, ProviderConfig: fmt.Sprintf(careConfig, name, firstStep, checked),
		// No renewal comes between a fault and its check.
		LeaseDuration: 240 * time.Hour,
	})
	if err != nil {
		return nil, err
	}
	requests, err := httpfault.ForShoot(ctx, r.land, shoot)
	if err != nil {
		return nil, err
	}
	s := &trackedShoot{Shoot: shoot, way: way{requests, shoot.Proxy}, entered: statuses{}}
	s.last = map[gardencorev1beta1.ConditionType]gardencorev1beta1.ConditionStatus{}
	return s, shoot.CreateExtension(ctx)
}

// wayTo puts the wire in front, so that a cluster that is down refuses connections.
func wayTo(t *testing.T, c *cluster.Cluster) (_ way, kubeconfig string) {
	g := NewWithT(t)
	requests, err := httpfault.Start(c.Address, c.Config.CAData)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(requests.Close)
	wire, err := proxy.Start(requests.Address)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(wire.Refuse)

	config := requests.Kubeconfig(c, clientcmdapi.AuthInfo{Token: c.Config.BearerToken})
	for _, server := range config.Clusters {
		server.Server = "https://" + wire.Address
	}
	kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	g.Expect(clientcmd.WriteToFile(config, kubeconfig)).To(Succeed())
	return way{requests, wire}, kubeconfig
}

// record follows every version of every ShootHealth, so that no flap falls between two looks.
func (r *rig) record(t *testing.T) {
	watcher, err := r.land.Seed.Client.Watch(t.Context(), &v1alpha1.ShootHealthList{}, untilTheEnd())
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	done := make(chan struct{})
	t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for event := range watcher.ResultChan() {
			if health, ok := event.Object.(*v1alpha1.ShootHealth); ok {
				all := r.shoots()
				all[slices.IndexFunc(all, func(s *trackedShoot) bool { return s.Namespace == health.Namespace })].note(health)
			}
		}
		if t.Context().Err() == nil {
			t.Error("The watch of the ShootHealths ended early, so flaps would go unseen.")
		}
	}()
}

func (s *trackedShoot) note(health *v1alpha1.ShootHealth) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, c := range health.Status.Conditions {
		if last, known := s.last[c.Type]; known && last != c.Status {
			s.entered[c.Type] = append(s.entered[c.Type], c.Status)
		}
		s.last[c.Type] = c.Status
	}
}

// changes returns the statuses that each condition has entered since the last call.
func (s *trackedShoot) changes() statuses {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	entered := s.entered
	s.entered = statuses{}
	return entered
}

// overlookLastChange keeps the condition's latest change out of the next call of changes.
func (s *trackedShoot) overlookLastChange(conditionType gardencorev1beta1.ConditionType) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if entered := s.entered[conditionType]; len(entered) > 1 {
		s.entered[conditionType] = entered[:len(entered)-1]
	} else {
		delete(s.entered, conditionType)
	}
}

func (s *trackedShoot) lastRecorded(conditionType gardencorev1beta1.ConditionType) gardencorev1beta1.ConditionStatus {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.last[conditionType]
}
