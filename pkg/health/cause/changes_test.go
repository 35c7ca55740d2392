package cause_test

import (
	"encoding/json"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/evidence"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

func after(shoot *fixture.Shoot, changes ...v1alpha1.Change) *fixture.Shoot {
	return shoot.WithSnapshot(func(s *snapshot.Snapshot) { s.Changes = changes })
}

func imageOf(workload string, age time.Duration) v1alpha1.Change {
	return v1alpha1.Change{At: fixture.Ago(age), Kind: v1alpha1.ChangeImage, Name: workload, From: "app:v1", To: "app:v2"}
}

func TestWhichChangesCouldBearOnACause(t *testing.T) {
	edit := func(field string) v1alpha1.Change {
		return v1alpha1.Change{Kind: v1alpha1.ChangeSpec, Fields: []string{field}}
	}
	changes := map[string]v1alpha1.Change{
		"apiserver": imageOf("kube-apiserver", 0), "scheduler": imageOf("kube-scheduler", 0), "etcd": imageOf("etcd-main", 0),
		"gardener": {Kind: v1alpha1.ChangeGardener}, "kubernetes": {Kind: v1alpha1.ChangeKubernetes},
		"general's OS": {Kind: v1alpha1.ChangeMachineImage, Name: "general"}, "gpu's OS": {Kind: v1alpha1.ChangeMachineImage, Name: "gpu"},
		"apiserver's gates": edit("kubernetes.kubeAPIServer.featureGates"), "gpu's type": edit("provider.workers[gpu].machine"),
		"window": edit("maintenance.timeWindow.begin"), "pause": {Kind: v1alpha1.ChangePause}, "mute": {Kind: v1alpha1.ChangeMute},
		"CareConfig": edit("extensions[shoot-care].providerConfig"),
		"request":    {Kind: v1alpha1.ChangeRepairRequest, Name: "gpu1"}, "maintenance": {Kind: v1alpha1.ChangeMaintenance},
	}
	for name, c := range map[string]struct {
		shoot *fixture.Shoot
		want  []string
	}{
		"the API server crashes": {
			healthy().WithFailingDeployment("kube-apiserver", crashing),
			[]string{"apiserver", "etcd", "gardener", "kubernetes", "apiserver's gates"},
		},
		"one of its clients crashes": {
			healthy().WithFailingDeployment("kube-scheduler", crashing),
			[]string{"scheduler", "apiserver", "gardener", "kubernetes", "apiserver's gates"},
		},
		"a client has never run": {
			healthy().WithFailingDeployment("kube-scheduler", fixture.Waiting("ErrImagePull", "not found")),
			[]string{"scheduler", "gardener", "kubernetes"},
		},
		"etcd crashes":               {healthy().WithFailingEtcd("etcd-main", crashing), []string{"etcd", "gardener"}},
		"a node of the seed is dead": {healthy().WithSeedNodeDown("seed-1").WithFailingDeployment("kube-apiserver"), nil},
		"a node of the shoot is dead": {
			healthy().WithDeadNode("gpu1", time.Minute), []string{"gpu's OS", "gpu's type", "request", "gardener", "kubernetes"},
		},
		"the CareConfig is invalid": {healthy().WithCareConfig("nonsense: 1"), []string{"CareConfig"}},
		"a system component crashes": {
			healthy().WithFailingSystemComponent("coredns", crashing),
			[]string{"gardener", "kubernetes", "general's OS", "gpu's OS", "gpu's type"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			named := lo.PickBy(changes, func(_ string, change v1alpha1.Change) bool {
				change.At = fixture.Ago(4 * time.Minute)
				return len(judge(t, after(c.shoot, change)).Causes[0].Changes) > 0
			})
			NewWithT(t).Expect(lo.Keys(named)).To(ConsistOf(c.want))
		})
	}
}

func TestACauseNamesTheMostDirectChangesAndKeepsThem(t *testing.T) {
	g := NewWithT(t)
	failing := func() *fixture.Shoot { return healthy().WithFailingDeployment("kube-apiserver", crashing) }
	var (
		own      = imageOf("kube-apiserver", 50*time.Minute)
		gardener = v1alpha1.Change{At: fixture.Ago(55 * time.Minute), Kind: v1alpha1.ChangeGardener}
		edit     = v1alpha1.Change{At: fixture.Ago(0), Kind: v1alpha1.ChangeSpec, Fields: []string{"kubernetes.kubeAPIServer.logging", "purpose"}}
	)
	all := []v1alpha1.Change{imageOf("kube-apiserver", 61*time.Minute), gardener, own, imageOf("etcd-main", time.Minute), edit}
	first := judge(t, after(failing(), all...))
	edit.Fields = edit.Fields[:1]
	g.Expect(first.Causes[0].Changes).To(Equal([]v1alpha1.Change{own, edit, gardener}))

	g.Expect(judge(t, after(failing().WithHealth(first), all...)).Causes).To(BeComparableTo(first.Causes))
	g.Expect(judge(t, failing().WithHealth(first)).Causes).To(BeComparableTo(first.Causes), "after a restart")

	first.Causes[0].Since, first.Causes[0].Changes = new(fixture.Ago(10*time.Minute)), nil
	rollback := imageOf("kube-apiserver", 9*time.Minute)
	g.Expect(judge(t, after(failing().WithHealth(first), own, rollback)).Causes[0].Changes).To(Equal([]v1alpha1.Change{own}))
}

func podSpec(tag, config string, flags ...string) corev1.PodSpec {
	return corev1.PodSpec{
		NodeName:   "seed-1",
		Containers: []corev1.Container{{Name: "main", Image: "registry.example/main:" + tag, Command: []string{"/main"}, Args: flags}},
		Volumes:    []corev1.Volume{{Name: "config", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: config}}}},
	}
}

// replacing gives the workload a revision before the failing one, with a Pod that is ready.
func replacing(old, failing corev1.PodSpec, edits ...func(old, failing *appsv1.ReplicaSet)) fixture.PodFault {
	return func(w *fixture.Workload) {
		pod := w.Pod.DeepCopy()
		pod.Name, pod.Spec, pod.CreationTimestamp, w.Pod.Spec = pod.Name+"-old", old, fixture.Ago(9*time.Hour), failing
		pod.Labels[appsv1.ControllerRevisionHashLabelKey] = "old"
		pod.Status = corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
		w.Others = append(w.Others, pod)
		if set, is := w.Owner.(*appsv1.ReplicaSet); is {
			before := set.DeepCopy()
			before.Name, before.CreationTimestamp = set.Name+"0", pod.CreationTimestamp
			pod.OwnerReferences[0].Name, before.Spec.Template.Spec, set.Spec.Template.Spec = before.Name, old, failing
			for _, edit := range edits {
				edit(before, set)
			}
			w.Others = append(w.Others, before)
		}
	}
}

func TestACauseSaysHowNewPodsDiffer(t *testing.T) {
	var (
		old     = podSpec("v1", "config-a", "--v=2", "--token=hunter1", "--gone", "--password", "hunter2")
		failing = podSpec("v2", "config-b", "--token=hunter3", "--v=2", "--password", "-hunter4", "-phunter5", "--new=hunter6")
	)
	failing.Volumes = append(failing.Volumes, corev1.Volume{Name: "kms"}, corev1.Volume{Name: "kube-api-access-x2k9q"})
	const all = " Its new Pods differ from the old ones: image v1 became v2; flags added: --new; flags changed: --password, --token; " +
		"flags removed: --gone; volumes added: kms; volumes changed: config."
	scheduler := func(edits ...func(old, failing *appsv1.ReplicaSet)) *fixture.Shoot {
		return healthy().WithFailingDeployment("kube-scheduler", crashing, replacing(old, failing, edits...))
	}
	retired := func(old, _ *appsv1.ReplicaSet) { old.Spec.Replicas = new(int32(0)) }
	for name, c := range map[string]struct {
		shoot  *fixture.Shoot
		differ bool
	}{
		"a Deployment":            {scheduler(), true},
		"whose old Pods are gone": {scheduler(retired), true},
		"by its Pods alone": {scheduler(func(old, failing *appsv1.ReplicaSet) {
			old.Spec.Template, failing.Spec.Template = corev1.PodTemplateSpec{}, corev1.PodTemplateSpec{}
		}), true},
		"an Etcd":            {healthy().WithFailingEtcd("etcd-main", crashing, replacing(old, failing)), true},
		"a system component": {healthy().WithFailingSystemComponent("coredns", crashing, replacing(old, failing)), true},
		"not after a rollout that ended long ago": {scheduler(retired, func(_, failing *appsv1.ReplicaSet) {
			failing.CreationTimestamp = fixture.Ago(2 * time.Hour)
		}).With(fixture.Edit("kube-scheduler", func(d *appsv1.Deployment) {
			d.Status.Conditions = []appsv1.DeploymentCondition{
				{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionFalse},
				{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "NewReplicaSetAvailable"},
			}
		})), false},
		"not while they are being rolled back": {scheduler(func(old, failing *appsv1.ReplicaSet) {
			metav1.SetMetaDataAnnotation(&old.ObjectMeta, snapshot.AnnotationRevision, "10")
			metav1.SetMetaDataAnnotation(&failing.ObjectMeta, snapshot.AnnotationRevision, "9")
		}), false},
		"not after a mere restart": {healthy().WithFailingDeployment("kube-scheduler", crashing, replacing(old, old)), false},
	} {
		t.Run(name, func(t *testing.T) {
			g, status := NewWithT(t), judge(t, c.shoot)
			g.Expect(status.Causes[0].Reason).To(Equal("CrashLoop"))
			g.Expect(status.Causes[0].Message).To(lo.Ternary(c.differ, HaveSuffix(all), Not(ContainSubstring("differ"))))
			g.Expect(json.Marshal(status)).NotTo(ContainSubstring("hunter"))
			g.Expect(json.Marshal([]any{status.Conditions, summary.CauseForOwner(status.Causes[0])})).NotTo(ContainSubstring("differ"))
		})
	}
}

func TestTheDifferenceStaysWhileTheCauseDoes(t *testing.T) {
	g, rollout := NewWithT(t), replacing(podSpec("v1", "a"), podSpec("v2", "a"))
	readyAgain := func(w *fixture.Workload) { w.Pod.Status.Conditions[0].Status = corev1.ConditionTrue }
	first := judge(t, healthy().WithFailingDeployment("kube-scheduler", crashing, rollout))
	g.Expect(first.Causes[0].Message).To(HaveSuffix("image v1 became v2."))
	for name, later := range map[string]*fixture.Shoot{
		"between two crashes":  healthy().WithFailingDeployment("kube-scheduler", crashing, rollout, readyAgain),
		"without the old Pods": healthy().WithFailingDeployment("kube-scheduler", crashing),
	} {
		g.Expect(judge(t, later.WithHealth(first)).Causes[0].Message).To(Equal(first.Causes[0].Message), name)
	}
}

func TestSavedEvidenceShowsTheSameDifferenceWithoutTheValues(t *testing.T) {
	g := NewWithT(t)
	live := healthy().WithFailingDeployment("kube-scheduler", crashing,
		replacing(podSpec("v1", "a", "--v=2", "--token=hunter1"), podSpec("v1", "a", "--v=2", "--token=hunter2")))
	read, _ := live.Read(t)
	suspects := snapshot.Suspects{Seed: []snapshot.Workload{{Kind: "Deployment", Name: "kube-scheduler"}}}
	evidence.ReadOnce(t.Context(), read, suspects, live.Seed, live.Inside, fixture.Now)
	saved := healthy().WithUnavailable("kube-scheduler")
	for _, set := range read.SeedEvidence.ReplicaSets.Value {
		saved.InSeed(set)
	}
	for _, pod := range read.SeedEvidence.Pods.Value {
		saved.InSeed(pod)
	}
	g.Expect(json.Marshal(saved.Seed)).NotTo(ContainSubstring("hunter"))
	g.Expect(judge(t, saved).Causes[0].Message).To(And(HaveSuffix(": flags changed: --token."), Equal(judge(t, live).Causes[0].Message)))
}
