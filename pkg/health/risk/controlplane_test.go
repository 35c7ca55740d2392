package risk_test

import (
	"fmt"
	"testing"
	"time"

	druidcorev1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// filled gives etcd-main and then etcd-events those percentages of 8Gi.
func filled(percents ...float64) *fixture.Shoot {
	s := healthy()
	for i, percent := range percents {
		s.Metrics += fmt.Sprintf("apiserver_storage_size_bytes{storage_cluster_id=\"etcd-%d\"} %g\n", i, percent/100*(8<<30))
	}
	return s
}

func TestEtcdNearlyFull(t *testing.T) {
	const main = "EtcdNearlyFull etcd-main"
	quota := func(size string) fixture.Change {
		return fixture.Edit("etcd-main", func(e *druidcorev1alpha1.Etcd) { e.Spec.Etcd.Quota = new(resource.MustParse(size)) })
	}
	cases{
		"room":                           {filled(79.9, 3), "", ""},
		"four fifths":                    {filled(80.1, 3), main, "80% of its quota of 8Gi"},
		"etcd-events":                    {filled(3, 90.5, 90.5), "EtcdNearlyFull etcd-events", "refuses every Event"},
		"whose size is missing":          {after(t, filled(3, 90.5), filled(3)), "EtcdNearlyFull etcd-events", "90%"},
		"a larger quota":                 {filled(90).With(quota("16Gi")), "", ""},
		"a smaller one":                  {filled(45.2).With(quota("4Gi")), main, "90% of its quota of 4Gi"},
		"a quota of zero is the default": {filled(10).With(quota("0")), "", ""},
		"a smaller member":               {after(t, filled(81.5), filled(76.5)), main, "76%"},
		"a little growth is no news":     {after(t, filled(81.5), filled(83.5)), main, "81%"},
		"more is":                        {after(t, filled(81.5), filled(84.5)), main, "84%"},
		"a defragmentation":              {after(t, filled(81.5), filled(74)), "", ""},
		"hibernated":                     {after(t, filled(90), filled(90).WithHibernation()), "", ""},
	}.run(t)
}

// members gives etcd-main three members, of which so many have been ready for that long.
func members(ready int32, age time.Duration) *fixture.Shoot {
	return healthy().With(fixture.Edit("etcd-main", func(e *druidcorev1alpha1.Etcd) {
		all := druidcorev1alpha1.Condition{Type: druidcorev1alpha1.ConditionTypeAllMembersReady, Status: "False", LastTransitionTime: fixture.Ago(age)}
		if ready == 3 {
			all.Status = "True"
		}
		e.Spec.Replicas, e.Status.ReadyReplicas, e.Status.Ready = 3, ready, new(ready == 3)
		e.Status.Conditions = append(e.Status.Conditions, all)
	}))
}

func apiServers(ready, wanted int32, age time.Duration) *fixture.Shoot {
	return healthy().With(fixture.Edit("kube-apiserver", func(d *appsv1.Deployment) {
		d.Spec.Replicas, d.Status.ReadyReplicas = &wanted, ready
		d.Status.Conditions = []appsv1.DeploymentCondition{{Type: appsv1.DeploymentAvailable, Status: "False", LastTransitionTime: fixture.Ago(age)}}
	}))
}

// turned gives the Pod's condition Ready that status, so long ago.
func turned(ready corev1.ConditionStatus, age time.Duration) fixture.PodFault {
	return func(w *fixture.Workload) {
		w.Pod.Status.Conditions[0].Status, w.Pod.Status.Conditions[0].LastTransitionTime = ready, fixture.Ago(age)
	}
}

func TestRedundancyLost(t *testing.T) {
	const etcd, apiServer = "RedundancyLost etcd-main", "RedundancyLost kube-apiserver"
	highlyAvailable := func(s *gardencorev1beta1.Shoot) {
		s.Spec.ControlPlane = &gardencorev1beta1.ControlPlane{HighAvailability: &gardencorev1beta1.HighAvailability{}}
	}
	cases{
		"a member is lost":            {members(2, 5*time.Minute), etcd, "its 3 members"},
		"a member restarts":           {members(2, 4*time.Minute), "", ""},
		"it is ready between crashes": {after(t, members(2, time.Hour), members(3, 30*time.Second)), etcd, ""},
		"and crashes again":           {after(t, members(2, time.Hour), members(2, time.Second)), etcd, ""},
		"it is back":                  {after(t, members(2, time.Hour), members(3, time.Minute)), "", ""},
		"no quorum is a failure":      {members(1, time.Hour), "", ""},
		"one API server of three":     {apiServers(1, 3, time.Hour), apiServer, "Only one"},
		"for a moment":                {apiServers(1, 3, time.Minute), "", ""},
		"a second replica restarts":   {apiServers(1, 3, time.Hour).WithPodsOf("kube-apiserver", turned("False", time.Second)), "", ""},
		"it does not come back":       {apiServers(1, 3, time.Hour).WithPodsOf("kube-apiserver", turned("False", 5*time.Minute)), apiServer, ""},
		"it is up between crashes":    {after(t, apiServers(1, 3, time.Hour), apiServers(2, 3, time.Hour).WithPodsOf("kube-apiserver", turned("True", time.Second))), apiServer, ""},
		"it stays up":                 {after(t, apiServers(1, 3, time.Hour), apiServers(2, 3, time.Hour).WithPodsOf("kube-apiserver", turned("True", time.Minute))), "", ""},
		"two of three":                {apiServers(2, 3, time.Hour), "", ""},
		"none is a failure":           {apiServers(0, 3, time.Hour), "", ""},
		"one of two":                  {apiServers(1, 2, time.Hour), "", ""},
		"where the owner wants more":  {apiServers(1, 2, time.Hour).WithShoot(highlyAvailable), apiServer, ""},
	}.run(t)
}

func TestARiskThatHasYetToLastIsLookedAtAgainInTime(t *testing.T) {
	g := NewWithT(t)
	g.Expect(evaluate(t, members(2, 299*time.Second), 0).Next).To(Equal(fixture.Now.Add(time.Second)))
	g.Expect(evaluate(t, members(2, 299*time.Second), time.Second).Status.Risks).To(HaveLen(1))
}

// rolling has kube-scheduler's old Pod serve beside a new one with those faults. The rollout last made progress so long ago.
func rolling(stalled time.Duration, faults ...fixture.PodFault) *fixture.Shoot {
	return healthy().WithPodsOf("kube-scheduler", faults...).With(fixture.Edit("kube-scheduler", func(d *appsv1.Deployment) {
		d.Status.Replicas, d.Status.UpdatedReplicas, d.Status.ReadyReplicas = 2, 1, 1
		d.Status.Conditions = []appsv1.DeploymentCondition{
			{Type: appsv1.DeploymentAvailable, Status: "True"},
			{Type: appsv1.DeploymentProgressing, Status: "True", Reason: "ReplicaSetUpdated", LastUpdateTime: fixture.Ago(stalled)},
		}
	}))
}

func TestRolloutFailing(t *testing.T) {
	const scheduler = "RolloutFailing kube-scheduler"
	var (
		badImage = fixture.Waiting("ImagePullBackOff", "not found")
		noRoom   = fixture.Unschedulable("0/3 nodes are available: 3 Insufficient cpu.")
		starting = fixture.Waiting("ContainerCreating", "")
		noAPI    = func(s *snapshot.Snapshot) { s.Inside.Healthz.Value = snapshot.Healthz{Failure: "connection refused"} }
		isNew    = func(w *fixture.Workload) { w.Pod.CreationTimestamp = fixture.Ago(time.Second) }
	)
	stateful := func(faults ...fixture.PodFault) *fixture.Shoot {
		return healthy().WithFailingStatefulSet("vpn-seed-server", faults...).With(fixture.Edit("vpn-seed-server", func(set *appsv1.StatefulSet) {
			set.Labels = map[string]string{"gardener.cloud/role": "controlplane"}
			set.Status.ReadyReplicas, set.Status.CurrentRevision, set.Status.UpdateRevision = 1, "a", "b"
		}))
	}
	evictedBefore := func(s *fixture.Shoot) {
		old := fixture.Find[*appsv1.ReplicaSet](s, "kube-scheduler-6f8d").DeepCopy()
		pod := fixture.Find[*corev1.Pod](s, "kube-scheduler-6f8d-x2k9q").DeepCopy()
		old.Name, old.Spec.Replicas, pod.Name, pod.OwnerReferences[0].Name = "kube-scheduler-1", new(int32), "kube-scheduler-1-a", "kube-scheduler-1"
		pod.Status = corev1.PodStatus{Phase: corev1.PodFailed, Reason: "Evicted", Conditions: []corev1.PodCondition{{LastTransitionTime: fixture.Ago(time.Second)}}}
		s.InSeed(old, pod)
	}
	cases{
		"an image that is missing":       {rolling(time.Minute, badImage), scheduler, "[ImagePullFailed]"},
		"a pull may fail once":           {rolling(50*time.Second, badImage), "", ""},
		"a crash":                        {rolling(time.Minute, fixture.Crashing("OOMKilled", 137)), scheduler, "[OutOfMemory]"},
		"an old Pod's fault is no cause": {rolling(time.Minute, fixture.Crashing("Error", 1)).With(evictedBefore), scheduler, "[CrashLoop]"},
		"the seed is growing":            {rolling(4*time.Minute, noRoom), "", ""},
		"the seed does not grow":         {rolling(5*time.Minute, noRoom), scheduler, "[InsufficientResources]"},
		"refused Pods":                   {rolling(time.Hour, fixture.Rejected("exceeded quota: few")), scheduler, "[QuotaExceeded]"},
		"a slow start":                   {rolling(time.Hour, turned("False", 4*time.Minute)), "", ""},
		"one that shows no fault":        {rolling(time.Hour, turned("False", 5*time.Minute)), scheduler, "do not become ready"},
		"a start":                        {rolling(time.Minute, starting, isNew), "", ""},
		"between two attempts":           {after(t, rolling(time.Hour, badImage), rolling(time.Second, starting, isNew)), scheduler, "[ImagePullFailed]"},
		"another fault":                  {after(t, rolling(time.Hour, badImage), rolling(time.Hour, noRoom)), scheduler, "[InsufficientResources]"},
		"rolled back":                    {after(t, rolling(time.Hour, badImage), healthy()), "", ""},
		"without an API server":          {rolling(time.Hour, fixture.Crashing("Error", 1)).WithSnapshot(noAPI), "", ""},
		"a StatefulSet":                  {stateful(badImage), "RolloutFailing vpn-seed-server", "[ImagePullFailed]"},
		"whose Pod is new":               {stateful(badImage, isNew), "", ""},
	}.run(t)

	g, status := NewWithT(t), statusOf(t, rolling(time.Hour, badImage))
	g.Expect(status.Conditions).To(HaveEach(HaveField("Status", BeEquivalentTo("True"))))
	g.Expect(status.Risks[0]).To(And(HaveField("Summary", ""), HaveField("Cause.Reason", "ImagePullFailed"), HaveField("Cause.Evidence", BeEmpty())))
	justEnded := func(w *fixture.Workload) { w.Container().State = w.Container().LastTerminationState }
	waiting := statusOf(t, rolling(time.Hour, fixture.Crashing("Error", 1)))
	g.Expect(statusOf(t, rolling(time.Hour, fixture.Crashing("Error", 1), justEnded).WithHealth(waiting)).Risks).To(Equal(waiting.Risks))
	g.Expect(evaluate(t, rolling(50*time.Second, starting), 0).Suspects.Seed).To(BeEmpty(), "a rollout that moves costs no read")
}

func TestAnEditOfAFailingRolloutIsNoFailure(t *testing.T) {
	failing := func() *fixture.Shoot { return rolling(time.Hour, fixture.Waiting("InvalidImageName", "no")) }
	g, before := NewWithT(t), statusOf(t, failing())
	edited := statusOf(t, failing().WithHealth(before).With(fixture.Edit("kube-scheduler", func(d *appsv1.Deployment) { d.Generation++ })))
	g.Expect(edited.Causes).To(ConsistOf(HaveField("Reason", "DeploymentUnhealthy")))
	g.Expect(edited.Conditions).To(HaveEach(HaveField("Status", Not(BeEquivalentTo("False")))))
	g.Expect(edited.Risks).To(And(HaveLen(1), Equal(before.Risks)))
}

func TestAFailingRolloutIsTheOwnersOnlyAfterTheirOwnChange(t *testing.T) {
	var (
		edit     = v1alpha1.Change{Kind: v1alpha1.ChangeSpec, Fields: []string{"kubernetes.kubeScheduler.featureGates"}, OwnersOwn: true}
		version  = v1alpha1.Change{Kind: v1alpha1.ChangeKubernetes, OwnersOwn: true}
		wakeUp   = v1alpha1.Change{Kind: v1alpha1.ChangeHibernation, To: v1alpha1.StateAwake, OwnersOwn: true}
		image    = v1alpha1.Change{Kind: v1alpha1.ChangeImage, Name: "kube-scheduler"}
		gardener = v1alpha1.Change{Kind: v1alpha1.ChangeGardener}
	)
	for name, c := range map[string]struct {
		changes []v1alpha1.Change
		owners  bool
	}{
		"none":                       {nil, false},
		"an edit":                    {[]v1alpha1.Change{edit}, true},
		"a version, with its image":  {[]v1alpha1.Change{image, version}, true},
		"a wake-up":                  {[]v1alpha1.Change{wakeUp}, false},
		"an edit beside a new image": {[]v1alpha1.Change{image, edit}, false},
		"an edit beside Gardener":    {[]v1alpha1.Change{edit, gardener}, false},
	} {
		// The Pod shows nothing new, so the cause stays.
		refused := &v1alpha1.Cause{Reason: "ConfigurationRejected", Kind: "Deployment", Name: "kube-scheduler", Changes: c.changes}
		shoot := rolling(time.Hour, turned("False", 0)).WithHealth(v1alpha1.ShootHealthStatus{Risks: []v1alpha1.Risk{
			{Reason: "RolloutFailing", Kind: "Deployment", Name: "kube-scheduler", Cause: refused},
		}})
		NewWithT(t).Expect(statusOf(t, shoot).Risks[0].Summary != "").To(Equal(c.owners), name)
	}
}
