package seeds

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// Gardener is released every two weeks, with a new image for each workload. The last release has just reached every shoot. The
// operator is updated as often, and is away for two minutes then.
const (
	updatePeriod = 14 * history.Day
	updateTime   = 2 * time.Minute
	workloads    = 25
)

var (
	conditions = append(slices.Clone(checker.StandardTypes), v1alpha1.NodeRemediationHealthy)
	projects   = strings.Fields("payments search ledger mobile ml-platform retail logistics identity analytics support")
	names      = strings.Fields("prod staging canary edge batch")
)

type fault struct {
	conditions []gardencorev1beta1.ConditionType
	v1alpha1.Cause
}

var (
	apiServer    = []gardencorev1beta1.ConditionType{gardencorev1beta1.ShootAPIServerAvailable, gardencorev1beta1.ShootControlPlaneHealthy}
	controlPlane = apiServer[1:]
	nodes        = []gardencorev1beta1.ConditionType{gardencorev1beta1.ShootEveryNodeReady}

	seedNodeDown = fault{apiServer, v1alpha1.Cause{
		Reason: reason.NodeDown, Kind: "Node", Name: "ip-10-250-7-41", Root: "ip-10-250-7-41", Next: "kubectl describe node ip-10-250-7-41",
		Message: `The seed's node "ip-10-250-7-41" is not ready: Kubelet stopped posting node status. It runs etcd-main-0 and kube-apiserver.`,
	}}
	faults = []fault{
		{apiServer, v1alpha1.Cause{
			Reason: reason.OutOfMemory, Kind: "Deployment", Name: "kube-apiserver", Next: "kubectl describe pods -l role=apiserver",
			Message: `Container "kube-apiserver" was killed for lack of memory, with a limit of 8Gi, and has been restarted 4 times.`,
		}},
		{controlPlane, v1alpha1.Cause{
			Reason: reason.ImagePullFailed, Kind: "Deployment", Name: "cloud-controller-manager", Root: "registry.example",
			Message: `The image of container "cloud-controller-manager" cannot be pulled from registry.example: 429 Too Many Requests.`,
		}},
		{controlPlane, v1alpha1.Cause{
			Reason: reason.EtcdFull, Kind: "Etcd", Name: "etcd-main", Next: "kubectl logs etcd-main-0 -c etcd --tail=50",
			Message: "It has exceeded its quota, and refuses every write: alarm raised … NOSPACE.",
		}},
		{nodes, v1alpha1.Cause{
			Reason: reason.NodeUnhealthy, Kind: "Node", Name: "general-3", Next: "kubectl describe node general-3", NextInShoot: true,
			Message: `Node "general-3" of pool "general" is unhealthy: Ready=Unknown: Kubelet stopped posting node status.`,
		}},
	}
)

// shoot is one that is being made up.
type shoot struct {
	*rand.Rand
	now     time.Time
	health  v1alpha1.ShootHealthStatus
	history v1alpha1.ShootHistoryStatus
}

// newShoot returns a ShootHealth and a ShootHistory. A shoot has had about twelve outages. One in a hundred has one now, and so has
// every tenth of the third seed, through a dead node. One in twenty is at risk.
func newShoot(seedName string, seed, index, perSeed int, now time.Time) []client.Object {
	number := seed*perSeed + index
	s := &shoot{Rand: rand.New(rand.NewPCG(uint64(seed), uint64(index))), now: now}
	namespace := fmt.Sprintf("shoot--%s--%s-%d", projects[number%len(projects)], names[s.IntN(len(names))], number)
	s.health.Shoot = &v1alpha1.ShootIdentity{UID: types.UID("uid-" + namespace), Labels: map[string]string{
		"tier": lo.Ternary(number%4 == 0, "gold", "standard"), "name.seed.gardener.cloud/" + seedName: "true",
		"provider.extensions.gardener.cloud/aws": "true", "extensions.extensions.gardener.cloud/shoot-care": "true",
	}}
	s.history.Shoot = s.health.Shoot
	s.beWell()
	s.addChanges(seedName)
	for at := history.OldestDay(now).Add(s.upTo(updatePeriod)); at.Before(now.Add(-3 * time.Hour)); at = at.Add(2*time.Hour + s.upTo(updatePeriod)) {
		s.addOutage(faults[s.IntN(len(faults))], at, at.Add(30*time.Second+s.upTo(s.upTo(s.upTo(time.Hour)))))
	}
	switch {
	case seed == 2 && index%10 == 0:
		s.fail(seedNodeDown, now.Add(-17*time.Minute))
	case number%100 == 1:
		s.fail(faults[s.IntN(len(faults))], now.Add(-time.Minute-s.upTo(time.Hour)))
	case number%20 == 2:
		s.health.Risks = []v1alpha1.Risk{{
			Reason: reason.EtcdNearlyFull, Kind: "Etcd", Name: "etcd-main", Since: metav1.NewTime(now.Add(-s.upTo(history.Day))),
			Message: "Its database takes 86% of its quota of 8Gi. When it is full, the cluster refuses every write.",
		}}
	}
	meta := func(kind string) metav1.ObjectMeta {
		return metav1.ObjectMeta{
			Namespace: namespace, Name: v1alpha1.ShootHealthName, UID: types.UID(kind + namespace),
			CreationTimestamp: metav1.NewTime(history.OldestDay(now)), ManagedFields: s.managedFields(),
		}
	}
	return []client.Object{
		&v1alpha1.ShootHealth{ObjectMeta: meta("health"), Status: s.health}, &v1alpha1.ShootHistory{ObjectMeta: meta("history"), Status: s.history},
	}
}

func (s *shoot) upTo(most time.Duration) time.Duration {
	return time.Duration(s.Int64N(int64(most/time.Second)+1)) * time.Second
}

func (s *shoot) managedFields() []metav1.ManagedFieldsEntry {
	fields := lo.Times(40, func(i int) string { return fmt.Sprintf(`"f:field%d":{}`, i) })
	return []metav1.ManagedFieldsEntry{{
		Manager: "gardener-extension-shoot-care", Operation: metav1.ManagedFieldsOperationUpdate, FieldsType: "FieldsV1",
		Time: new(metav1.NewTime(s.now)), FieldsV1: metav1.NewFieldsV1(`{"f:status":{` + strings.Join(fields, ",") + `}}`),
	}}
}

// beWell sums up every day but today, which is the most that a history stores.
func (s *shoot) beWell() {
	today, since := s.now.Truncate(history.Day), metav1.NewTime(history.OldestDay(s.now))
	s.health.Remediation = &v1alpha1.RemediationStatus{Phase: v1alpha1.PhaseEnabled, Reason: "Enabled", ObservedNodes: 12, HealthyNodes: 12}
	for _, condition := range conditions {
		s.health.Conditions = append(s.health.Conditions, gardencorev1beta1.Condition{
			Type: condition, Status: gardencorev1beta1.ConditionTrue, Reason: "ComponentsRunning", Message: "All components are healthy.",
			LastTransitionTime: since, LastUpdateTime: since,
		})
		s.history.Conditions = append(s.history.Conditions, v1alpha1.ConditionHistory{
			Type: condition, State: v1alpha1.TimeGood, Since: metav1.NewTime(today),
			Days: lo.Times(history.RetentionDays, func(i int) v1alpha1.DaySums {
				good := history.Day - lo.Ternary(time.Duration(i+1)*history.Day%updatePeriod == 0, updateTime, 0)
				return v1alpha1.DaySums{Date: since.AddDate(0, 0, i).Format(time.DateOnly), Sums: v1alpha1.Sums{GoodSeconds: int64(good / time.Second)}}
			}),
		})
	}
}

func (s *shoot) addChanges(seedName string) {
	const lastRelease = 155
	image := func(workload, release int) string {
		return fmt.Sprintf("registry.example/gardener-project/releases/gardener/component-%d:v1.%d.0", workload, release)
	}
	last := s.now.Add(-time.Hour - s.upTo(8*time.Hour))
	for back := int(history.RetentionDays * history.Day / updatePeriod); back >= 0; back-- {
		at, release := last.Add(-time.Duration(back)*updatePeriod), lastRelease-back
		s.history.Changes = append(s.history.Changes, v1alpha1.Change{
			At: metav1.NewTime(at), Kind: v1alpha1.ChangeGardener, From: fmt.Sprintf("v1.%d.0", release-1), To: fmt.Sprintf("v1.%d.0", release),
		})
		for i := range workloads {
			at = at.Add(s.upTo(20 * time.Second))
			s.history.Changes = append(s.history.Changes, v1alpha1.Change{
				At: metav1.NewTime(at), Kind: v1alpha1.ChangeImage, Name: fmt.Sprint("component-", i), Container: fmt.Sprint("component-", i),
				From: image(i, release-1), To: image(i, release),
			})
		}
	}
	baseline := &v1alpha1.ChangeBaseline{Since: metav1.NewTime(history.OldestDay(s.now)), Spec: map[string]string{}}
	for i := range 40 {
		name := fmt.Sprint("component-", i)
		baseline.Values = append(baseline.Values, v1alpha1.PresentValue{Kind: v1alpha1.ChangeImage, Name: name, Container: name, Value: image(i, lastRelease)})
		baseline.Spec[fmt.Sprint("field", i)] = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, s.Int())))
	}
	baseline.Values = append(baseline.Values, v1alpha1.PresentValue{Kind: v1alpha1.ChangeMigration, Value: seedName})
	s.history.Baseline = baseline
}

// addOutage records one that goes on if the end is zero. All its down time counts for the day on which it started.
func (s *shoot) addOutage(f fault, start, end time.Time) {
	since, seconds := metav1.NewTime(start), int64(end.Sub(start)/time.Second)
	until := lo.Ternary(end.IsZero(), nil, new(metav1.NewTime(end)))
	for _, condition := range f.conditions {
		s.history.Incidents = append(s.history.Incidents, v1alpha1.Incident{
			Condition: condition, Start: since, End: until, Recovered: until != nil, Causes: []v1alpha1.IncidentCause{{
				Reason: f.Reason, Name: f.Name, Root: f.Root, Message: f.Message, Summary: summaryOf(f), Since: &since, End: until,
			}},
		})
		c := &s.history.Conditions[slices.Index(conditions, condition)]
		s.sumUp(c, start)
		day := &c.Days[start.Sub(history.OldestDay(s.now))/history.Day].Sums
		if day.Incidents++; until == nil {
			c.State = v1alpha1.TimeDown
			continue
		}
		s.sumUp(c, end)
		day.GoodSeconds, day.DownSeconds = day.GoodSeconds-seconds, day.DownSeconds+seconds
		day.Recoveries, day.RecoverySeconds = day.Recoveries+1, day.RecoverySeconds+seconds
	}
	if f.Reason == reason.NodeUnhealthy {
		s.history.Repairs = append(s.history.Repairs, v1alpha1.RepairRecord{
			Name: fmt.Sprint(f.Name, "-", start.Unix()), Node: f.Name, By: v1alpha1.RepairerShootCare, Start: since, End: until,
			Steps: []v1alpha1.StepKind{v1alpha1.StepRestartServices}, Phase: lo.Ternary(until == nil, v1alpha1.RepairRunning, v1alpha1.RepairSucceeded),
		})
	}
}

// sumUp adds today's good time up to the end.
func (s *shoot) sumUp(c *v1alpha1.ConditionHistory, end time.Time) {
	if len(c.Days) == history.RetentionDays {
		c.Days = append(c.Days, v1alpha1.DaySums{Date: s.now.Format(time.DateOnly)})
	}
	if end.After(c.Since.Time) {
		c.Days[history.RetentionDays].GoodSeconds += int64(end.Sub(c.Since.Time) / time.Second)
		c.Since = metav1.NewTime(end)
	}
}

func summaryOf(f fault) string {
	return lo.Ternary(f.Root == "", f.Message, "A part of the infrastructure that runs the control plane has failed.")
}

// fail gives the shoot the fault now.
func (s *shoot) fail(f fault, start time.Time) {
	s.addOutage(f, start, time.Time{})
	cause := f.Cause
	cause.Since, cause.Summary = new(metav1.NewTime(start)), summaryOf(f)
	for _, condition := range f.conditions {
		finding := v1alpha1.Finding{
			Condition: condition, Status: gardencorev1beta1.ConditionFalse, Reason: reason.DeploymentUnhealthy, Kind: "Deployment",
			Name: "kube-apiserver", Message: `Deployment "kube-apiserver" is unhealthy: Available=False: no replica is ready.`,
		}
		if f.Kind != "Deployment" && f.Root == "" {
			finding.Reason, finding.Kind, finding.Name, finding.Message = f.Reason, f.Kind, f.Name, f.Message
		}
		s.health.Findings, cause.Explains = append(s.health.Findings, finding), append(cause.Explains, finding.Reference())
		s.health.Conditions[slices.Index(conditions, condition)] = gardencorev1beta1.Condition{
			Type: condition, Status: gardencorev1beta1.ConditionFalse, Reason: finding.Reason, Message: cause.Summary,
			LastTransitionTime: *cause.Since, LastUpdateTime: *cause.Since,
		}
	}
	s.health.Causes = []v1alpha1.Cause{cause}
}
