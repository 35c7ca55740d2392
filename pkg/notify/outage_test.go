package notify_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	sim "github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

// A phase is a number of seconds for which a shoot has some troubles.
type phase struct {
	seconds  int
	troubles []sim.Trouble
	muted    bool
}

func lasts(seconds int, troubles ...sim.Trouble) phase {
	return phase{seconds: seconds, troubles: troubles}
}
func muted(seconds int, troubles ...sim.Trouble) phase { return phase{seconds, troubles, true} }

// live takes a healthy shoot through the phases, and returns the changes for the channel. Like the controller, it observes the
// shoot only when the status changes, or when the ledger has asked for it.
func (w *world) live(channel v1alpha1.Notification, phases ...phase) []notify.Change {
	channel.Name = "ops"
	w.configure(channel)
	w.Health.Status = sim.Verdict(v1alpha1.ShootHealthStatus{}, w.Now)
	for _, p := range phases {
		for range p.seconds {
			before, wasMuted := w.Health.Status.Conditions, len(w.Health.Status.Mutes) > 0
			causes := w.Health.Status.Causes
			if w.Health.Status = sim.Verdict(w.Health.Status, w.Now, p.troubles...); p.muted {
				w.Health.Status.Mutes = []v1alpha1.Pause{{Until: new(metav1.NewTime(start.Add(24 * time.Hour)))}}
			}
			same := fmt.Sprint(before, causes, wasMuted) == fmt.Sprint(w.Health.Status.Conditions, w.Health.Status.Causes, p.muted)
			if !same || w.Now.Equal(w.again) {
				w.observe()
			}
			w.Now = w.Now.Add(time.Second)
		}
	}
	return w.ledger.Pending("ops")
}

// told renders each change as "SECOND Type severity Reason".
func told(changes []notify.Change) []string {
	return lo.Map(changes, func(c notify.Change, _ int) string {
		return fmt.Sprint(c.Time.Sub(start).Seconds(), " ", strings.TrimPrefix(string(c.Type), "Condition"), " ", c.Severity, " ", c.Cause.Reason)
	})
}

var (
	onlyCritical = v1alpha1.Notification{Severities: []v1alpha1.Severity{v1alpha1.SeverityCritical}}
	onlyWarnings = v1alpha1.Notification{Severities: []v1alpha1.Severity{v1alpha1.SeverityWarning}}
	onlyNodes    = v1alpha1.Notification{Conditions: []gardencorev1beta1.ConditionType{gardencorev1beta1.ShootEveryNodeReady}}
	pager        = v1alpha1.Notification{Type: v1alpha1.ChannelAlertmanager}
	pagerDuty    = v1alpha1.Notification{Type: v1alpha1.ChannelPagerDuty}

	cascade = []phase{
		lasts(5, sim.EtcdFails), lasts(200, sim.EtcdOutage), lasts(3, sim.ServerOutage), lasts(70, sim.NoAnswer), lasts(100, sim.EtcdOutage),
		lasts(1, sim.ManagerDown, sim.NodesUnread), lasts(2, sim.BackingOff, sim.DeadNode("a")), lasts(119, sim.BackingOff), lasts(200),
	}
	outageOverBackup = []phase{lasts(100, sim.StaleBackup), lasts(100, sim.ServerOutage, sim.StaleBackup), lasts(100, sim.StaleBackup), lasts(1)}
)

func TestWhatAChannelHearsOfAnOutage(t *testing.T) {
	for name, c := range map[string]struct {
		channel v1alpha1.Notification
		phases  []phase
		want    []string
	}{
		"a cascade is one outage":        {phases: cascade, want: []string{"65 Failed critical CrashLoop", "500 Recovered critical CrashLoop"}},
		"also for a pager":               {pager, cascade, []string{"65 Failed critical CrashLoop", "500 Recovered critical CrashLoop"}},
		"its Unknown is no failure":      {onlyNodes, cascade, nil},
		"and what lingers is no warning": {onlyWarnings, cascade, nil},
		"an outage within its threshold": {phases: []phase{lasts(55, sim.EtcdOutage), lasts(2, sim.DeadNode("a")), lasts(1, sim.NodesUnread), lasts(100)}},
		"an Unknown by itself":           {phases: []phase{lasts(100, sim.NodesUnread)}, want: []string{"60 Failed warning ConditionCheckError"}},
		"writes that fail":               {phases: []phase{lasts(100, sim.EtcdFull)}, want: []string{"60 Failed critical EtcdFull"}},
		"what is left after a short outage": {
			phases: []phase{lasts(30, sim.NoAnswer), lasts(100, sim.DeadNode("a"))}, want: []string{"90 Failed warning NodeUnhealthy"},
		},
		"an etcd that has yet to show that it crashes no more is no new alert": {
			pager, []phase{lasts(100, sim.EtcdOutage), lasts(600, sim.EtcdFails), lasts(1)},
			[]string{"60 Failed critical CrashLoop", "700 Recovered critical CrashLoop"},
		},
		"nor is a client that crashed meanwhile": {
			pager, []phase{lasts(100, sim.EtcdOutage), lasts(100, sim.ManagerDown.As("DependencyUnreachable", "")), lasts(1)},
			[]string{"60 Failed critical CrashLoop", "200 Recovered critical CrashLoop"},
		},
		"nor a warning": {onlyWarnings, []phase{lasts(100, sim.EtcdOutage), lasts(600, sim.EtcdFails), lasts(1)}, nil},
		"unless it goes on crashing while the API serves": {
			phases: []phase{lasts(100, sim.EtcdOutage), lasts(1000, sim.EtcdFails)},
			want:   []string{"60 Failed critical CrashLoop", "1000 Changed warning CrashLoop"},
		},
		"worse, then milder": {phases: outageOverBackup, want: []string{
			"60 Failed warning EtcdUnhealthy", "160 Changed critical DeploymentUnhealthy", "260 Changed warning EtcdUnhealthy",
			"300 Recovered warning EtcdUnhealthy",
		}},
		"a pager gets an alert for each severity": {pager, outageOverBackup, []string{
			"60 Failed warning EtcdUnhealthy", "160 Recovered warning EtcdUnhealthy", "160 Failed critical DeploymentUnhealthy",
			"260 Recovered critical DeploymentUnhealthy", "260 Failed warning EtcdUnhealthy", "300 Recovered warning EtcdUnhealthy",
		}},
		"what is no longer critical has ended for a channel that wants no more": {
			onlyCritical, outageOverBackup, []string{"160 Failed critical DeploymentUnhealthy", "260 Recovered critical DeploymentUnhealthy"},
		},
		"a restart of the API server does not make a stale backup critical": {
			onlyCritical, []phase{lasts(100, sim.StaleBackup), lasts(30, sim.ServerOutage, sim.StaleBackup), lasts(100, sim.StaleBackup)}, nil,
		},
		"another cause": {
			phases: []phase{lasts(100, sim.EtcdOutage), lasts(100, sim.EtcdOutage.As("DiskFull", ""))},
			want:   []string{"60 Failed critical CrashLoop", "160 Changed critical DiskFull"},
		},
		"the evidence of a crash comes and goes": {
			phases: []phase{
				lasts(100, sim.ManagerDown.As("CrashLoop", "")), lasts(100, sim.ManagerDown), lasts(100, sim.ManagerDown.As("OutOfMemory", "")),
				lasts(1000, sim.ManagerDown.As("CrashLoop", "")), lasts(100, sim.ManagerDown.As("OutOfMemory", "")),
			},
			want: []string{"60 Failed warning CrashLoop", "260 Changed warning OutOfMemory"},
		},
		"a failure that lasts hides no other, however often that comes": {
			phases: []phase{lasts(100, sim.StaleBackup), lasts(100, sim.StaleBackup, sim.DeadNode("a")), lasts(100, sim.StaleBackup), lasts(100, sim.StaleBackup, sim.DeadNode("b"))},
			want: []string{
				"60 Failed warning EtcdUnhealthy", "160 Changed warning NodeUnhealthy", "260 Changed warning EtcdUnhealthy", "360 Changed warning NodeUnhealthy",
			},
		},
		"causes that take turns are news once, and then only if one stays": {
			phases: []phase{
				lasts(200, sim.DeadNode("a")), lasts(200, sim.NodesMissing), lasts(200, sim.DeadNode("b")), lasts(200, sim.NodesMissing), lasts(1000, sim.DeadNode("c")),
			},
			want: []string{"60 Failed warning NodeUnhealthy", "260 Changed warning MissingNodes", "1700 Changed warning NodeUnhealthy"},
		},
		"a short outage of the API does not end that of a node": {
			phases: []phase{lasts(100, sim.DeadNode("a")), lasts(50, sim.NoAnswer), lasts(200, sim.DeadNode("a"))}, want: []string{"60 Failed warning NodeUnhealthy"},
		},
		"an API that answers but takes no writes is not back": {
			phases: []phase{lasts(200, sim.NoAnswer), lasts(200, sim.EtcdFull)}, want: []string{"60 Failed critical HealthzRequestFailed", "260 Changed critical EtcdFull"},
		},
		"an API server that backs off is down": {
			phases: []phase{lasts(55, sim.EtcdOutage), lasts(300, sim.ServerOutage.As("BackingOff", "")), lasts(1)},
			want:   []string{"60 Failed critical BackingOff", "355 Recovered critical BackingOff"},
		},
		"the shoots of a shared cause start again within its incident": {
			pagerDuty, []phase{lasts(300, sim.SeedNodeDown), lasts(90, sim.EtcdOutage), lasts(1)},
			[]string{"60 Failed critical NodeDown", "360 Changed critical CrashLoop", "390 Recovered critical CrashLoop"},
		},
		"one that does not gets an incident of its own": {
			pagerDuty, []phase{lasts(300, sim.SeedNodeDown), lasts(1300, sim.EtcdOutage)},
			[]string{"60 Failed critical NodeDown", "360 Changed critical CrashLoop", "1500 Recovered critical CrashLoop", "1500 Failed critical CrashLoop"},
		},
		"a shared cause that is found late is no second page": {
			pagerDuty, []phase{lasts(100, sim.NoAnswer), lasts(2000, sim.SeedNodeDown)}, []string{"60 Failed critical HealthzRequestFailed", "160 Changed critical NodeDown"},
		},
		"a shoot that flaps stays open until it is calm": {
			phases: slices.Concat(slices.Repeat([]phase{lasts(70, sim.DeadNode("a")), lasts(30)}, 20), []phase{lasts(400)}),
			want: []string{
				"60 Failed warning NodeUnhealthy", "70 Recovered warning NodeUnhealthy", "160 Failed warning NodeUnhealthy", "170 Recovered warning NodeUnhealthy",
				"260 Failed warning NodeUnhealthy", "270 Recovered warning NodeUnhealthy", "360 Failed warning NodeUnhealthy", "2270 Recovered warning NodeUnhealthy",
			},
		},
		"a mute hides what comes and goes": {phases: []phase{muted(200, sim.EtcdOutage), muted(10), lasts(100)}},
		"what still fails after a mute":    {phases: []phase{muted(200, sim.EtcdOutage), lasts(1, sim.EtcdOutage)}, want: []string{"200 Failed critical CrashLoop"}},
		"a mute hides no recovery": {
			phases: []phase{lasts(100, sim.EtcdOutage), muted(100, sim.EtcdOutage.As("DiskFull", "")), muted(1)},
			want:   []string{"60 Failed critical CrashLoop", "200 Recovered critical CrashLoop"},
		},
		"nor that of the API alone": {
			phases: []phase{lasts(100, sim.ServerOutage, sim.StaleBackup), muted(100, sim.StaleBackup), lasts(1, sim.StaleBackup)},
			want:   []string{"60 Failed critical DeploymentUnhealthy", "160 Recovered critical DeploymentUnhealthy", "200 Failed warning EtcdUnhealthy"},
		},
		"what has got worse in a mute": {
			phases: []phase{lasts(100, sim.StaleBackup), muted(100, sim.EtcdOutage), lasts(1, sim.EtcdOutage)},
			want:   []string{"60 Failed warning EtcdUnhealthy", "200 Changed critical CrashLoop"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(NewWithT(t))
			w.Expect(strings.Join(told(w.live(c.channel, c.phases...)), "\n")).To(Equal(strings.Join(c.want, "\n")))
		})
	}
}

func TestAnOutageKeepsItsKeyAndEndsWithTheConditionThatOpenedIt(t *testing.T) {
	w := newWorld(NewWithT(t))
	changes := w.live(v1alpha1.Notification{}, outageOverBackup[0], outageOverBackup[1], lasts(1))
	w.Expect(changes).To(HaveEach(And(HaveField("Key", And(HaveLen(32), Equal(changes[0].Key))), HaveField("Since", changes[0].Time))))
	w.Expect(lo.Map(changes, func(c notify.Change, _ int) string { return notify.Single(c).Title() })).To(HaveExactElements(
		"Shoot garden-dev/web: EtcdUnhealthy etcd-main (ControlPlaneHealthy is False)",
		"[critical] Shoot garden-dev/web: now DeploymentUnhealthy kube-apiserver (APIServerAvailable is False)",
		"Shoot garden-dev/web: ControlPlaneHealthy has recovered"))
	w.Expect(changes[1].FailingConditions).To(HaveExactElements(gardencorev1beta1.ShootAPIServerAvailable, gardencorev1beta1.ShootControlPlaneHealthy))
	w.Expect(notify.Summary(changes[:2]).Changes).To(ConsistOf(HaveField("Type", notify.ConditionFailed)), "a summary opens what it is first to name")
}

func TestTheReturnOfTheAPIIsSaidAlsoIfSomethingElseStillFails(t *testing.T) {
	w := newWorld(NewWithT(t))
	milder := w.live(v1alpha1.Notification{}, outageOverBackup...)[2]
	w.Expect(notify.Single(milder).Title()).To(Equal(
		"Shoot garden-dev/web: the API is usable again, but EtcdUnhealthy etcd-main remains (ControlPlaneHealthy is False)"))
	w.Expect(milder.Notice(1000).Title).To(ContainSubstring("the API is usable again"))
	w.Expect(notify.Single(newWorld(w.WithT).live(pager, outageOverBackup...)[3]).Title()).To(ContainSubstring("the API is usable again"))
}

func TestAPagerHearsWhenAFailureIsNoLongerTheOwnersOwn(t *testing.T) {
	w, full := newWorld(NewWithT(t)), sim.DeadNode("a", gardencorev1beta1.ErrorConfigurationProblem)
	changes := w.live(pager, lasts(100, full), lasts(100, full, sim.ManagerDown))
	w.Expect(changes).To(HaveExactElements(
		HaveField("OwnersOwn", true),
		And(HaveField("Replaced", true), HaveField("Key", changes[0].Key), HaveField("OwnersOwn", true)),
		And(HaveField("OwnersOwn", false), HaveField("Key", Not(Equal(changes[0].Key))))))
	w.Expect(notify.Single(changes[0]).Body(1000)).To(ContainSubstring("To mend: by the owner\n"))
	w.Expect(notify.Single(changes[2]).Body(1000)).To(ContainSubstring("Also failing: NodeUnhealthy a\n"))
}

func TestAnOutageEndsInTheSeedInWhichItBegan(t *testing.T) {
	w := newWorld(NewWithT(t))
	w.Shoot.Spec.SeedName = new("old")
	w.observe()
	w.Shoot.Spec.SeedName = new("new")
	opened := w.live(pager, lasts(100, sim.EtcdOutage))[0]
	w.Expect(w.ledger.Firing(v1alpha1.Notification{Name: "ops"})).To(ConsistOf(And(HaveField("Shoot.Seed", "old"), HaveField("Key", opened.Key))))
	w.Shoot = nil
	w.ledger.Close(w.Observation, "It has left.", w.routes)
	w.Expect(w.ledger.Pending("ops")[1:]).To(ConsistOf(And(HaveField("Shoot", opened.Shoot), HaveField("Key", opened.Key))))
}

func TestAMuteEndsByTheClock(t *testing.T) {
	w := newWorld(NewWithT(t)).nodes("False Bad a")
	end := metav1.NewTime(w.Now.Add(time.Hour))
	w.Health.Status.Mutes = []v1alpha1.Pause{{Until: &end}}
	w.Repairs = []v1alpha1.NodeRemediation{repair("r", v1alpha1.RepairExhausted, start)}
	w.Expect(w.news("all")).To(BeEmpty())
	w.Expect(w.again).To(Equal(end.Time))
	w.Now = w.again
	w.Expect(w.news("all")).To(Equal("Failed RepairStarted RepairExhausted"))
}

func TestTheLinkLeadsToTheRunbooksEntry(t *testing.T) {
	for reason, entry := range map[string]string{"OutOfMemory": "outofmemory", "WorkerUnhealthyReport": "unhealthyreport", "x y#z": "findings"} {
		w := newWorld(NewWithT(t))
		changes := w.live(v1alpha1.Notification{RunbookURL: "https://wiki.example/care"}, lasts(100, sim.ManagerDown.As(reason, "")))
		w.Expect(changes).To(ConsistOf(HaveField("Runbook", "https://wiki.example/care#"+entry)))
	}
}

func TestOnlyTheOwnersMailHasTheirAddresses(t *testing.T) {
	w := newWorld(NewWithT(t))
	w.configure(v1alpha1.Notification{Name: "all"}, v1alpha1.Notification{Name: "owners", SMTP: &v1alpha1.SMTP{ToOwner: true}})
	w.Expect(w.nodes("False Bad a").news("owners")).To(BeEmpty())
	w.Shoot.Spec.Monitoring = &gardencorev1beta1.Monitoring{Alerting: &gardencorev1beta1.Alerting{EmailReceivers: []string{"a@example.com"}}}
	w.observe()
	w.nodes("True Fine").observe()
	w.Expect(w.ledger.Pending("owners")).To(And(HaveLen(2), HaveEach(And(HaveField("To", ConsistOf("a@example.com")), HaveField("Runbook", "")))))
	w.Expect(w.ledger.Pending("all")).To(And(HaveLen(2), HaveEach(HaveField("To", BeEmpty()))))
}

func TestARepairNamesTheConditionsReasonAndTheMachine(t *testing.T) {
	w := newWorld(NewWithT(t))
	w.configure(v1alpha1.Notification{Name: "all"}, v1alpha1.Notification{Name: "urgent", Severities: onlyCritical.Severities})
	w.Repairs = []v1alpha1.NodeRemediation{repair("r", v1alpha1.RepairRunning, start)}
	w.Repairs[0].Spec.ConditionReason, w.Repairs[0].Spec.ProviderID = "Xid79", "aws:///eu-west-1a/i-0a1b"
	w.observe()
	started := w.ledger.Pending("all")[0]
	w.Expect(notify.Single(started).Body(1000)).To(ContainSubstring("Condition's reason: Xid79\nProvider ID: aws:///eu-west-1a/i-0a1b\n"))
	w.Expect(w.ledger.Firing(v1alpha1.Notification{Name: "all"})).To(ConsistOf(And(HaveField("Key", started.Key), HaveField("Repair", started.Repair))))
	w.Expect(w.ledger.Pending("urgent")).To(BeEmpty())
}
