package notify_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest" //nolint:staticcheck // The tables read as stories.
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

// A phase is a number of seconds for which a shoot has some troubles.
type phase struct {
	seconds  int
	troubles []Trouble
	muted    bool
}

func lasts(seconds int, troubles ...Trouble) phase {
	return phase{seconds: seconds, troubles: troubles}
}
func muted(seconds int, troubles ...Trouble) phase { return phase{seconds, troubles, true} }

// live takes a healthy shoot through the phases, and returns the changes for the channel. Like the controller, it observes the
// shoot only when the status changes, or when the ledger has asked for it.
func (w *world) live(channel v1alpha1.Notification, phases ...phase) []notify.Change {
	channel.Name = "ops"
	w.configure(channel)
	w.Health.Status = Verdict(v1alpha1.ShootHealthStatus{}, w.Now)
	for _, p := range phases {
		for range p.seconds {
			before, wasMuted := w.Health.Status.Conditions, len(w.Health.Status.Mutes) > 0
			causes := w.Health.Status.Causes
			if w.Health.Status = Verdict(w.Health.Status, w.Now, p.troubles...); p.muted {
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

	cascade = []phase{
		lasts(5, EtcdFails), lasts(200, EtcdOutage), lasts(3, ServerOutage), lasts(70, NoAnswer), lasts(100, EtcdOutage),
		lasts(1, ManagerDown, NodesUnread), lasts(2, BackingOff, DeadNode("a")), lasts(119, BackingOff), lasts(200),
	}
	outageOverBackup = []phase{lasts(100, StaleBackup), lasts(100, ServerOutage, StaleBackup), lasts(100, StaleBackup), lasts(1)}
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
		"an outage within its threshold": {phases: []phase{lasts(55, EtcdOutage), lasts(2, DeadNode("a")), lasts(1, NodesUnread), lasts(100)}},
		"an Unknown by itself":           {phases: []phase{lasts(100, NodesUnread)}, want: []string{"60 Failed warning ConditionCheckError"}},
		"writes that fail":               {phases: []phase{lasts(100, EtcdFull)}, want: []string{"60 Failed critical EtcdFull"}},
		"what is left after a short outage": {
			phases: []phase{lasts(30, NoAnswer), lasts(100, DeadNode("a"))}, want: []string{"90 Failed warning NodeUnhealthy"},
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
			onlyCritical, []phase{lasts(100, StaleBackup), lasts(30, ServerOutage, StaleBackup), lasts(100, StaleBackup)}, nil,
		},
		"another cause": {
			phases: []phase{lasts(100, EtcdOutage), lasts(100, EtcdOutage.As("DiskFull", ""))},
			want:   []string{"60 Failed critical CrashLoop", "160 Changed critical DiskFull"},
		},
		"the evidence of a crash comes and goes": {
			phases: []phase{
				lasts(100, ManagerDown.As("CrashLoop", "")), lasts(100, ManagerDown), lasts(100, ManagerDown.As("OutOfMemory", "")),
				lasts(1000, ManagerDown.As("CrashLoop", "")), lasts(100, ManagerDown.As("OutOfMemory", "")),
			},
			want: []string{"60 Failed warning CrashLoop", "260 Changed warning OutOfMemory"},
		},
		"a failure that lasts hides no other, however often that comes": {
			phases: []phase{lasts(100, StaleBackup), lasts(100, StaleBackup, DeadNode("a")), lasts(100, StaleBackup), lasts(100, StaleBackup, DeadNode("b"))},
			want: []string{
				"60 Failed warning EtcdUnhealthy", "160 Changed warning NodeUnhealthy", "260 Changed warning EtcdUnhealthy", "360 Changed warning NodeUnhealthy",
			},
		},
		"causes that take turns are news once, and then only if one stays": {
			phases: []phase{
				lasts(200, DeadNode("a")), lasts(200, NodesMissing), lasts(200, DeadNode("b")), lasts(200, NodesMissing), lasts(1000, DeadNode("c")),
			},
			want: []string{"60 Failed warning NodeUnhealthy", "260 Changed warning MissingNodes", "1700 Changed warning NodeUnhealthy"},
		},
		"a short outage of the API does not end that of a node": {
			phases: []phase{lasts(100, DeadNode("a")), lasts(50, NoAnswer), lasts(200, DeadNode("a"))}, want: []string{"60 Failed warning NodeUnhealthy"},
		},
		"a mute hides what comes and goes": {phases: []phase{muted(200, EtcdOutage), muted(10), lasts(100)}},
		"what still fails after a mute":    {phases: []phase{muted(200, EtcdOutage), lasts(1, EtcdOutage)}, want: []string{"200 Failed critical CrashLoop"}},
		"a mute hides no recovery": {
			phases: []phase{lasts(100, EtcdOutage), muted(100, EtcdOutage.As("DiskFull", "")), muted(1)},
			want:   []string{"60 Failed critical CrashLoop", "200 Recovered critical CrashLoop"},
		},
		"nor that of the API alone": {
			phases: []phase{lasts(100, ServerOutage, StaleBackup), muted(100, StaleBackup), lasts(1, StaleBackup)},
			want:   []string{"60 Failed critical DeploymentUnhealthy", "160 Recovered critical DeploymentUnhealthy", "200 Failed warning EtcdUnhealthy"},
		},
		"what has got worse in a mute": {
			phases: []phase{lasts(100, StaleBackup), muted(100, EtcdOutage), lasts(1, EtcdOutage)},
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

func TestAPagerHearsWhenAFailureIsNoLongerTheOwnersOwn(t *testing.T) {
	w, full := newWorld(NewWithT(t)), DeadNode("a", gardencorev1beta1.ErrorConfigurationProblem)
	changes := w.live(pager, lasts(100, full), lasts(100, full, ManagerDown))
	w.Expect(changes).To(HaveExactElements(
		HaveField("OwnersOwn", true),
		And(HaveField("Replaced", true), HaveField("Key", changes[0].Key), HaveField("OwnersOwn", true)),
		And(HaveField("OwnersOwn", false), HaveField("Key", Not(Equal(changes[0].Key))))))
	w.Expect(notify.Single(changes[0]).Body(1000)).To(ContainSubstring("To mend: by the owner\n"))
	w.Expect(notify.Single(changes[2]).Body(1000)).To(ContainSubstring("Also failing: DeploymentUnhealthy kube-controller-manager\n"))
}

func TestAnOutageEndsInTheSeedInWhichItBegan(t *testing.T) {
	w := newWorld(NewWithT(t))
	w.Shoot.Spec.SeedName = new("old")
	opened := w.live(pager, lasts(100, EtcdOutage))[0]
	w.Shoot.Spec.SeedName = new("new")
	w.observe()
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
		changes := w.live(v1alpha1.Notification{RunbookURL: "https://wiki.example/care"}, lasts(100, ManagerDown.As(reason, "")))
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
