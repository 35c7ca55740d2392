package limits_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

const (
	// These are for the operator's whole life, with every tenant below at once.
	operatorMemory = 3 << 30
	operatorCPU    = 3 * time.Minute

	// Its policy makes a flapping node due each time.
	tenantConfig = `
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: CareConfig
remediation:
  policies:
  - name: eager
    unhealthyConditions: [{type: Flapping, status: "True", duration: 0s}]
    stormCooldown: 0s
    minHealthy: 0
    maxConcurrent: 100%
    maxPerHour: 1000000
    healthyDelay: 0s
    steps: [{restartServices: {}, timeout: 1s}]
checks:
- {name: widgets, resources: {apiVersion: example.com/v1, kind: Widget}, minCount: 0, failed: "false"}
`
)

type tenant struct {
	server *mockShoot
	// status is what its ShootHealth must come to say.
	status types.GomegaMatcher
}

func finding(message string) types.GomegaMatcher {
	return HaveField("Findings", ContainElement(HaveField("Message", ContainSubstring(message))))
}

func judged(nodes int) types.GomegaMatcher {
	return And(HaveField("Remediation", And(Not(BeNil()), HaveField("ObservedNodes", BeEquivalentTo(nodes)))), Not(finding("Could not read")))
}

func tenants() map[string]tenant {
	var (
		megabyte = strings.Repeat("x", 1<<20)
		wordy    = func(_ int, node *corev1.Node) {
			node.Status.Conditions[0].Status, node.Status.Conditions[0].Message = corev1.ConditionFalse, megabyte
		}
		labelled = func(count int, node *corev1.Node) {
			for i := range count {
				node.Labels[fmt.Sprint("example.com/label-", i)] = megabyte[:63]
			}
		}
		// Each of these objects takes 45 times its size as Go's maps.
		dense = func(count int) string { return "[" + strings.Repeat(`{"a":0},`, count) + "0]" }
	)
	all := map[string]tenant{
		"large": {&mockShoot{nodes: 5000, widgets: 10_000, widgetSpec: "{}", shape: func(i int, node *corev1.Node) {
			labelled(30, node)
			for range 50 {
				node.Status.Images = append(node.Status.Images, corev1.ContainerImage{Names: []string{megabyte[:120], megabyte[:60]}})
			}
			if i == 4999 {
				node.Status.Conditions[0].Status = corev1.ConditionFalse
			}
		}}, And(judged(5000), finding(`"node-4999"`), HaveField("Conditions", ContainElement(HaveField("Reason", "ChecksPassed"))))},

		"nodes":    {&mockShoot{nodes: 20_000}, finding("limit of 10000 nodes")},
		"leases":   {&mockShoot{nodes: 6, spareLeases: 1e6}, finding("limit of 20000 Leases")},
		"labels":   {&mockShoot{nodes: 5000, shape: func(_ int, node *corev1.Node) { labelled(500, node) }}, finding("limit of 48 MiB")},
		"message":  {&mockShoot{nodes: 20, shape: wordy}, And(judged(20), finding(`"node-19"`))},
		"messages": {&mockShoot{nodes: 40, shape: wordy}, finding("limit of 32 MiB")},
		"objects":  {&mockShoot{nodes: 6, widgets: 1e6, widgetSpec: "{}"}, finding("limit of 10000 objects")},
		"bytes":    {&mockShoot{nodes: 6, widgets: 5000, widgetSpec: `"` + megabyte[:50_000] + `"`}, finding("limit of 64 MiB")},
		"pages":    {&mockShoot{nodes: 6, widgets: -1}, finding("limit of 1000 pages")},
		"event": {&mockShoot{nodes: 6, event: func(in *mockShoot, count int) *corev1.Node {
			if count > 0 {
				return nil
			}
			node := in.node(0)
			node.Annotations["giant"] = strings.Repeat(megabyte, 20)
			return node
		}}, judged(6)},
		"flapping": {&mockShoot{nodes: 50, event: func(in *mockShoot, count int) *corev1.Node {
			node := in.node(count % 49)
			node.Status.Conditions[0].Message = megabyte[:2000]
			if count%2 == 0 {
				node.Status.Conditions[0].Status = corev1.ConditionFalse
				node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{Type: "Flapping", Status: corev1.ConditionTrue})
			}
			return node
		}}, And(judged(50), finding("is unhealthy"), finding("limit of one write in 2s"))},
	}
	// One of these alone is harmless. Together, and without lanes, they would take several times the cap.
	for i := range 4 {
		all[fmt.Sprint("dense", i)] = tenant{&mockShoot{nodes: 6, widgets: 10_000, widgetSpec: dense(750)}, finding("limit of 256 MiB")}
		all[fmt.Sprint("densepage", i)] = tenant{&mockShoot{nodes: 6, widgets: 250, widgetSpec: dense(15_000)}, finding("limit of 128 MiB")}
	}
	return all
}

func (s *stage) hostileTenants() {
	var (
		all    = tenants()
		shoots = make(chan *landscape.Shoot, len(all))
		adding errgroup.Group
	)
	for name, tenant := range all {
		server := s.serve(tenant.server)
		adding.Go(func() error {
			shoot, err := s.land.AddShoot(s.ctx, landscape.ShootOptions{Name: name, ShareWith: s.bystander, NoExtension: true, ProviderConfig: tenantConfig})
			if err != nil {
				return err
			}
			shoots <- shoot
			return s.land.ServeShootAt(s.ctx, shoot.Namespace, server.address, server.ca)
		})
	}
	s.Expect(adding.Wait()).To(Succeed())
	close(shoots)

	// The shoots share one set of roles, so they must want the same.
	s.Expect(s.bystander.SetProviderConfig(s.ctx, tenantConfig)).To(Succeed())
	began, cpuBefore := time.Now(), s.metrics()["process_cpu_seconds_total"].Metric[0].GetCounter().GetValue()
	var added []*landscape.Shoot
	for shoot := range shoots {
		s.Expect(shoot.CreateExtension(s.ctx)).To(Succeed())
		added = append(added, shoot)
	}
	s.Eventually(all["flapping"].server.watches.Load).Should(BeNumerically(">", 0))
	slowest := s.probeBystander(fleet.Dead)

	for _, shoot := range added {
		var encoded []byte
		s.Eventually(func() (v1alpha1.ShootHealthStatus, error) {
			select {
			case <-s.operator.Exited():
				return v1alpha1.ShootHealthStatus{}, StopTrying("the operator has passed a cap")
			default:
			}
			health, err := shoot.Health(s.ctx)
			encoded, _ = json.Marshal(health.Status)
			return health.Status, err
		}).Should(all[shoot.Name].status, shoot.Name)
		s.Expect(len(encoded)).To(BeNumerically("<", 100<<10), "the size of the status of %s", shoot.Name)
	}
	s.Eventually(all["flapping"].server.watches.Load).Should(BeNumerically(">", 1))
	slowest = max(slowest, s.probeBystander(fleet.None))

	most := 0
	for _, shoot := range added {
		writes := func(resource string) int {
			return len(s.seed.Requests(httpfault.Writes(shoot.Namespace + "/" + resource)))
		}
		status, repairs, elapsed := writes("shoothealths/shoot/status"), writes("noderemediations"), time.Since(began).Seconds()
		s.Expect(status).To(BeNumerically("<=", 20+elapsed/2), "writes of the status of %s", shoot.Name)
		s.Expect(repairs).To(BeNumerically("<=", 10*(40+elapsed/3)), "writes of the repairs of %s", shoot.Name)
		most = max(most, writes(""))
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.operator.PID()))
	s.Expect(err).NotTo(HaveOccurred())
	s.t.Logf("%d tenants for %.0f s: %.0f s of CPU, at most %s of memory and %d writes for one. The bystander's node showed after %.1f s at worst.",
		len(all), time.Since(began).Seconds(), s.metrics()["process_cpu_seconds_total"].Metric[0].GetCounter().GetValue()-cpuBefore,
		regexp.MustCompile(`VmHWM:\s*(.*)`).FindSubmatch(status)[1], most, slowest.Seconds())
}

// probeBystander returns how long a change of one of its nodes takes to show.
func (s *stage) probeBystander(fault fleet.Fault) time.Duration {
	s.Expect(s.bystander.Nodes.SetFault(s.ctx, "gpu-1", fault)).To(Succeed())
	began, shown := time.Now(), finding(`"gpu-1"`)
	if fault == fleet.None {
		shown = Not(shown)
	}
	s.Eventually(s.bystander.Health).WithContext(s.ctx).Should(HaveField("Status", And(judged(6), shown)))
	return time.Since(began)
}
