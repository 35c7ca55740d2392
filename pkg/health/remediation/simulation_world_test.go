package remediation

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// host is a Machine and, once that has joined, its node.
type host struct {
	machine *machinev1alpha1.Machine
	node    *corev1.Node
	// zone is also the name of the MachineDeployment.
	zone string
	// cure is the kind of step, short of a replacement, that would help.
	cure      v1alpha1.StepKind
	agentDead bool
	illness   int
	// off is true while the cloud says that the machine is off. powerCuts counts how often it has been.
	off       bool
	powerCuts int
	// answeredBy is the repair that has carried out what the node's repair annotation asks for.
	answeredBy string
}

func (h *host) ready() *corev1.NodeCondition { return &h.node.Status.Conditions[0] }
func (h *host) sick() bool                   { return h.ready().Status != corev1.ConditionTrue }
func (h *host) deleted() bool                { return h.machine.DeletionTimestamp != nil }

func (h *host) asked() v1alpha1.StepKind {
	return v1alpha1.StepKind(h.node.Annotations[v1alpha1.AnnotationRepair])
}

// trouble is something that lasts for a while. Several of one kind may overlap.
type trouble struct {
	kind string
	// of is a zone or a node's name, or empty for the whole shoot.
	of string
}

type event struct {
	at time.Time
	do func()
}

// world is everything but the operator: the clusters, MCM, the node agents, a remediator and people.
type world struct {
	*rand.Rand
	now      time.Time
	events   []event
	hosts    []*host
	born     int
	troubles map[trouble]int
	replicas map[string]int32

	// seenSince is the end of an absence of the operator. It is told only once, so the status must remember it.
	seenSince time.Time

	health   v1alpha1.ShootHealth
	repairs  []*v1alpha1.NodeRemediation
	requests []*snapshot.Request
	leases   map[string]bool
}

// labelRack divides the nodes of each zone in two.
const labelRack = "example.com/rack"

// failover is the longest that the operator may be away without that being an absence.
const failover = 20 * time.Second

var zones = []string{"a", "b"}

func newWorld(seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 1)), now: fixture.Now, troubles: map[trouble]int{}, replicas: map[string]int32{}, leases: map[string]bool{}}
	for _, zone := range zones {
		for range 3 {
			w.replicas[zone]++
			w.join(w.create(zone), "")
		}
	}
	// Some histories are dense, so that things overlap. Others are long, so that hourly limits run out.
	span := fixture.Pick(w.Rand, 600, 1200, 4500)
	for range 3 + w.IntN(6) {
		w.after(time.Duration(w.IntN(span))*time.Second, w.happen)
	}
	return w
}

func (w *world) after(d time.Duration, do func()) {
	at := w.now.Add(d.Truncate(time.Second))
	i, _ := slices.BinarySearchFunc(w.events, at.Add(time.Nanosecond), func(e event, at time.Time) int { return e.at.Compare(at) })
	w.events = slices.Insert(w.events, i, event{at, do})
}

func (w *world) aWhile() time.Duration { return time.Duration(5+w.IntN(420)) * time.Second }

func (w *world) has(kind, of string) bool { return w.troubles[trouble{kind, of}] > 0 }

func (w *world) suffer(kind, of string, d time.Duration) {
	w.troubles[trouble{kind, of}]++
	w.after(d, func() { w.troubles[trouble{kind, of}]-- })
}

func (w *world) happen() {
	h := fixture.Pick(w.Rand, w.hosts...)
	if h.node == nil {
		return
	}
	switch roll := w.IntN(31); {
	case roll < 6:
		w.fail(h)
	case roll < 9:
		w.fail(h)
		w.after(w.aWhile(), func() {
			w.recover(h)
			if w.IntN(2) == 0 {
				w.after(w.aWhile()/4, func() { w.fail(h) })
			}
		})
	case roll < 10:
		for _, victim := range w.hosts {
			if w.IntN(3) > 0 {
				w.fail(victim)
				w.after(w.aWhile(), func() { w.recover(victim) })
			}
		}
	case roll < 15:
		w.suffer(fixture.Pick(w.Rand, "paused", "unreachable", "meltdown", "mcmDown", "migrating", "gardenDown", "operatorDown"), "", w.aWhile())
	case roll < 16:
		w.suffer("rolling", h.zone, w.aWhile())
	case roll < 18:
		w.fail(h)
		w.suffer(fixture.Pick(w.Rand, "excluded", "preserved", "leased"), h.node.Name, w.aWhile())
	case roll < 20:
		w.fail(h)
		w.after(w.aWhile()/4, func() { w.powerOff(h) })
	case roll < 22:
		w.flap(h, 3+w.IntN(6))
	case roll < 24:
		w.ask(h, fixture.Pick(w.Rand, v1alpha1.StepRestartServices, v1alpha1.StepTemplate, v1alpha1.StepReplaceMachine, "reboot"))
	case roll < 25:
		// The cloud loses machines and delivers no new ones, and then one more node fails.
		w.suffer("noCapacity", "", time.Minute)
		for _, victim := range slices.Clone(w.hosts) {
			if victim.node != nil && victim.zone != h.zone {
				w.remove(victim, true)
			}
		}
		w.after(w.aWhile(), func() { w.fail(h) })
	case roll < 27:
		// The operator is away at some time in a node's illness, during which the node may recover and fail anew.
		w.fail(h)
		w.after(w.aWhile(), func() {
			away := w.aWhile()
			w.suffer("operatorDown", "", away)
			if w.IntN(2) == 0 {
				w.after(away/8, func() { w.recover(h) })
				w.after(away-away/8, func() { w.fail(h) })
			}
		})
	case roll < 29:
		// The seed goes down, which cuts all nodes off. All but one return with it.
		away := w.aWhile()
		w.suffer("operatorDown", "", away)
		for _, victim := range w.hosts {
			if w.fail(victim); victim != h {
				w.after(away-time.Second, func() { w.recover(victim) })
			}
		}
	case roll < 30 && w.replicas[h.zone] > 2 && !h.deleted():
		w.replicas[h.zone]--
		w.remove(h, false)
	default:
		w.remove(h, true)
	}
}

func (w *world) powerOff(h *host) {
	if h.deleted() || !h.sick() {
		return
	}
	if h.ready().Status != corev1.ConditionUnknown {
		h.ready().Status, h.ready().LastTransitionTime = corev1.ConditionUnknown, metav1.NewTime(w.now)
	}
	h.off, h.agentDead, h.cure = true, true, ""
	h.powerCuts++
}

func (w *world) flap(h *host, times int) {
	if times == 0 {
		return
	}
	w.fail(h)
	w.after(time.Duration(10+w.IntN(45))*time.Second, func() {
		w.recover(h)
		w.after(time.Duration(2+w.IntN(20))*time.Second, func() { w.flap(h, times-1) })
	})
}

// ask has a person ask for a step, and sometimes think better of it.
func (w *world) ask(h *host, step v1alpha1.StepKind) {
	if h.asked() != "" {
		return
	}
	h.node.Annotations[v1alpha1.AnnotationRepair], h.answeredBy = string(step), ""
	if w.IntN(4) == 0 {
		w.after(w.aWhile()/4, func() { delete(h.node.Annotations, v1alpha1.AnnotationRepair) })
	}
}

func (w *world) fail(h *host) {
	if h.node == nil || h.deleted() || h.off {
		return
	}
	if !h.sick() {
		h.illness++
		illness := h.illness
		h.machine.Status.CurrentStatus = machinev1alpha1.CurrentStatus{Phase: machinev1alpha1.MachineUnknown, LastUpdateTime: metav1.NewTime(w.now)}
		w.after(10*time.Minute, func() {
			if h.illness == illness && h.sick() {
				w.remove(h, true)
			}
		})
	}
	if status := fixture.Pick(w.Rand, corev1.ConditionFalse, corev1.ConditionUnknown); status != h.ready().Status {
		h.ready().Status, h.ready().LastTransitionTime = status, metav1.NewTime(w.now.Truncate(time.Second))
	}
	h.agentDead, h.cure = w.IntN(3) == 0, fixture.Pick(w.Rand, v1alpha1.StepRestartServices, v1alpha1.StepTemplate, "")
}

func (w *world) recover(h *host) {
	if h.node != nil && h.sick() && !h.deleted() {
		h.ready().Status, h.ready().LastTransitionTime = corev1.ConditionTrue, metav1.NewTime(w.now.Truncate(time.Second))
		h.off, h.agentDead, h.machine.Status.CurrentStatus.Phase = false, false, machinev1alpha1.MachineRunning
	}
}

func (w *world) create(zone string) *host {
	w.born++
	h := &host{zone: zone, machine: fixture.Machine(fmt.Sprintf("n%03d", w.born), zone)}
	h.machine.Status.CurrentStatus.Phase = machinev1alpha1.MachinePending
	w.hosts = append(w.hosts, h)
	return h
}

func (w *world) join(h *host, name string) {
	if name != "" {
		h.machine.Labels[machinev1alpha1.NodeLabelKey] = name
	}
	h.node = fixture.Node(h.machine.Labels[machinev1alpha1.NodeLabelKey], "general", h.zone, "v1.33.4")
	h.node.Labels[labelRack] = fmt.Sprint("r", h.machine.Name[len(h.machine.Name)-1]%2)
	h.node.UID, h.machine.Status.CurrentStatus.Phase = types.UID("node-of-"+h.machine.Name), machinev1alpha1.MachineRunning
}

// remove is what MCM does with a Machine that has been deleted. Some clouds give the new node the old one's name.
func (w *world) remove(h *host, replace bool) {
	if h.deleted() {
		return
	}
	h.machine.DeletionTimestamp = new(metav1.NewTime(w.now))
	w.after(45*time.Second, func() { w.hosts = slices.DeleteFunc(w.hosts, func(other *host) bool { return other == h }) })
	if replace {
		next, name := w.create(h.zone), fixture.Pick(w.Rand, "", h.node.Name)
		delay := fixture.Pick(w.Rand, 90*time.Second, 90*time.Second, 9*time.Minute)
		if w.has("noCapacity", "") {
			delay = 19 * time.Minute
		}
		w.after(delay, func() { w.join(next, name) })
	}
}

func (w *world) hostOf(node string) *host {
	for _, h := range w.hosts {
		if h.node != nil && h.node.Name == node {
			return h
		}
	}
	return nil
}

var (
	errDown       = errors.New("down")
	steadyShoot   = fixture.HealthyShoot().WithShoot(window("121000+0000", "124000+0000")).InCluster
	movingShoot   = fixture.HealthyShoot().WithOperation("Migrate", "Processing", 0).InCluster
	apiServer     = fixture.Deployment("kube-apiserver", "")
	controllers   = fixture.Deployment("kube-controller-manager", "")
	meltedDown    = fixture.Find[*appsv1.Deployment](fixture.HealthyShoot().WithMeltdown("cluster-autoscaler"), "cluster-autoscaler")
	machineKeeper = fixture.Deployment("machine-controller-manager", "")
)

// read returns what the operator would see now.
func (w *world) read() *snapshot.Snapshot {
	s := &snapshot.Snapshot{Namespace: fixture.Namespace, Shoot: steadyShoot, Seed: &gardencorev1beta1.Seed{}, Health: &w.health}
	s.Repairs.Value, s.SeenSince = w.repairs, w.seenSince
	if w.has("migrating", "") {
		s.Shoot = movingShoot
	}
	if w.has("gardenDown", "") {
		s.Garden.Err = errDown
	}
	s.Deployments.Value = []*appsv1.Deployment{meltedDown, apiServer, controllers, machineKeeper}
	if w.has("mcmDown", "") {
		s.Deployments.Value = s.Deployments.Value[:3]
	}
	if !w.has("meltdown", "") {
		s.Deployments.Value = s.Deployments.Value[1:]
	}
	for _, zone := range zones {
		deployment := &machinev1alpha1.MachineDeployment{ObjectMeta: metav1.ObjectMeta{Name: zone}}
		deployment.Spec.Replicas, deployment.Status.AvailableReplicas = w.replicas[zone], w.replicas[zone]
		if w.has("rolling", zone) {
			deployment.Spec.Template.Spec.Class.Name = "next"
		}
		s.MachineDeployments.Value = append(s.MachineDeployments.Value, deployment)
	}
	s.MachineSets.Value = machineSets
	for _, h := range w.hosts {
		s.Machines.Value = append(s.Machines.Value, h.machine)
	}
	if s.Inside = snapshot.Unread(errDown); !w.has("unreachable", "") {
		s.Inside = w.readInside()
	}
	return s
}

var machineSets = []*machinev1alpha1.MachineSet{
	{ObjectMeta: metav1.ObjectMeta{Name: "a", OwnerReferences: []metav1.OwnerReference{{Kind: "MachineDeployment", Name: "a"}}}},
	{ObjectMeta: metav1.ObjectMeta{Name: "b", OwnerReferences: []metav1.OwnerReference{{Kind: "MachineDeployment", Name: "b"}}}},
}

func (w *world) readInside() snapshot.Inside {
	var in snapshot.Inside
	leases := snapshot.Leases{ReadAt: w.now, Maintenance: map[string]snapshot.MaintenanceLease{}}
	for name := range w.leases {
		leases.Maintenance[name] = snapshot.MaintenanceLease{Holder: snapshot.LeaseHolder, Expires: w.now.Add(time.Hour)}
	}
	mark := func(on bool, in map[string]string, key, value string) {
		if delete(in, key); on {
			in[key] = value
		}
	}
	for _, h := range w.hosts {
		if h.node == nil {
			continue
		}
		name := h.node.Name
		mark(w.has("excluded", name), h.node.Labels, "remediation.medik8s.io/exclude-from-remediation", "true")
		mark(w.has("preserved", name), h.node.Annotations, "node.machine.sapcloud.io/preserve", "now")
		if h.node.Spec.Taints = nil; h.off {
			h.node.Spec.Taints = []corev1.Taint{{Key: "node.cloudprovider.kubernetes.io/shutdown"}}
		}
		in.Nodes.Value = append(in.Nodes.Value, snapshot.NewNode(h.node))
		leases.Agent = append(leases.Agent, snapshot.Heartbeat{Node: name, Live: !h.agentDead})
		leases.Kubelet = append(leases.Kubelet, snapshot.Heartbeat{Node: name, Live: h.ready().Status != corev1.ConditionUnknown})
		if w.has("leased", name) {
			leases.Maintenance[name] = snapshot.MaintenanceLease{Holder: "maintenance", Expires: w.now.Add(time.Hour)}
		}
	}
	in.Nodes.Value, leases.Agent = snapshot.SortByName(in.Nodes.Value), snapshot.SortByName(leases.Agent)
	snapshot.SortByName(leases.Kubelet)
	for _, request := range w.requests {
		in.Medik8s.Value.Requests = append(in.Medik8s.Value.Requests, *request)
	}
	in.Leases.Value = leases
	return in
}

// restart has the node agent, if it runs, take the request.
func (w *world) restart(h *host, repair string) {
	h.node.Annotations[snapshot.AnnotationRestartServices], h.node.Annotations[v1alpha1.AnnotationRemediation] = "kubelet", repair
	w.after(10*time.Second, func() {
		if _, asked := h.node.Annotations[snapshot.AnnotationRestartServices]; asked && !h.agentDead {
			delete(h.node.Annotations, snapshot.AnnotationRestartServices)
			if h.cure == v1alpha1.StepRestartServices {
				w.recover(h)
			}
		}
	})
}

// remediate has a remediator cure the node, give up, or stay silent.
func (w *world) remediate(h *host, repair string, template *v1alpha1.TemplateReference) {
	request := &snapshot.Request{APIVersion: template.APIVersion, Kind: "Reboot", Namespace: template.Namespace, Name: h.node.Name, Node: h.node.Name, Repair: repair}
	w.requests = append(w.requests, request)
	w.after(40*time.Second, func() {
		switch {
		case request.Stopped || request.Deleting:
		case h.cure == v1alpha1.StepTemplate:
			request.Succeeded = corev1.ConditionTrue
			w.recover(h)
		case w.IntN(2) == 0:
			request.Succeeded = corev1.ConditionFalse
		}
	})
}

func (w *world) requestFor(node string) *snapshot.Request {
	if i := slices.IndexFunc(w.requests, func(r *snapshot.Request) bool { return r.Name == node }); i >= 0 {
		return w.requests[i]
	}
	return nil
}
