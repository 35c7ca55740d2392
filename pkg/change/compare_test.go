package change_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

var (
	now       = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	errUnread = errors.New("unread")
)

// world is a shoot whose Cluster resource is up to date.
type world struct {
	snapshot.Snapshot
	pauses []v1alpha1.Pause
}

func newWorld() *world {
	w := &world{}
	w.Shoot = &gardencorev1beta1.Shoot{
		Spec: gardencorev1beta1.ShootSpec{
			SeedName: new("aws-1"), Kubernetes: gardencorev1beta1.Kubernetes{Version: "1.33.4"},
			Provider: gardencorev1beta1.Provider{
				InfrastructureConfig: raw("hunter2"), Workers: []gardencorev1beta1.Worker{pool("general"), pool("gpu")},
			},
		},
		Status: gardencorev1beta1.ShootStatus{
			Gardener:      gardencorev1beta1.Gardener{Version: "v1.155.2"},
			LastOperation: &gardencorev1beta1.LastOperation{State: gardencorev1beta1.LastOperationStateSucceeded},
		},
	}
	w.pool(1).Kubernetes = &gardencorev1beta1.WorkerKubernetes{Version: new("1.32.9")}
	w.Cluster.UID = "cluster-1"
	w.deploy("kube-apiserver", "v1.33.4")
	w.StatefulSets.Value = []*appsv1.StatefulSet{{
		ObjectMeta: metav1.ObjectMeta{Name: "etcd-main"}, Spec: appsv1.StatefulSetSpec{Template: template("backup-restore", "v1")},
	}}
	return w
}

func raw(password string) *runtime.RawExtension {
	return &runtime.RawExtension{Raw: fmt.Appendf(nil, `{"password":%q}`, password)}
}

func pool(name string) gardencorev1beta1.Worker {
	image := &gardencorev1beta1.ShootMachineImage{Name: "gardenlinux", Version: new("1877.3.0")}
	return gardencorev1beta1.Worker{Name: name, Maximum: 3, Machine: gardencorev1beta1.Machine{Type: "m5.large", Image: image}}
}

func template(container, tag string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: container, Image: "r.example/app:" + tag}}}}
}

func (w *world) pool(i int) *gardencorev1beta1.Worker { return &w.Shoot.Spec.Provider.Workers[i] }

func (w *world) deploy(name, tag string) {
	w.Deployments.Value = append(lo.Reject(w.Deployments.Value, func(d *appsv1.Deployment, _ int) bool { return d.Name == name }),
		&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: appsv1.DeploymentSpec{Template: template(name, tag)}})
}

func (w *world) maintain(description string) {
	w.Shoot.Status.LastMaintenance = &gardencorev1beta1.LastMaintenance{Description: description, LastUpdateTime: &metav1.Time{Time: now}}
}

func (w *world) ask(annotations map[string]string) {
	w.Inside.Nodes.Value = []*snapshot.Node{snapshot.NewNode(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "gpu-1", Annotations: annotations}})}
}

// compare is done by a new process, with a baseline that has been stored.
func (w *world) compare(g Gomega, before *v1alpha1.ChangeBaseline) (_ []v1alpha1.Change, _ *v1alpha1.ChangeBaseline, written bool) {
	s, stored := w.Snapshot, (*v1alpha1.ChangeBaseline)(nil)
	if s.Cluster.Shoot == nil {
		s.Cluster.Shoot = s.Shoot
	}
	encoded, err := json.Marshal(before)
	g.Expect(errors.Join(err, json.Unmarshal(encoded, &stored))).To(Succeed())
	changes, after := new(change.Observer).Observe(&s, w.pauses).Compare(stored, now)
	return changes, after, after != stored
}

func TestWhatIsAChange(t *testing.T) {
	type steps = []func(*world)
	hibernate := func(on bool) func(*world) {
		return func(w *world) { w.Shoot.Spec.Hibernation = &gardencorev1beta1.Hibernation{Enabled: &on} }
	}
	for name, c := range map[string]struct {
		steps steps
		want  []string
	}{
		"a new gardenlet": {
			steps{func(w *world) { w.Shoot.Status.Gardener.Version = "v1.156.0" }}, []string{"Gardener went from v1.155.2 to v1.156.0"},
		},
		"not the Cluster's older copy while the garden is down": {steps{
			func(w *world) { w.Garden.Err, w.Shoot.Status.Gardener.Version = errUnread, "v1.154.0" },
			func(w *world) { w.Garden.Err, w.Shoot.Status.Gardener.Version = nil, "v1.155.2" },
		}, nil},
		"not an edit that gardenlet has yet to take up": {steps{func(w *world) {
			w.Cluster.Shoot = w.Shoot.DeepCopy()
			w.Shoot.Spec.Kubernetes.Version, w.pool(0).Maximum = "1.34.1", 9
		}}, nil},
		"an upgrade, once for the pools that go with it": {
			steps{func(w *world) { w.Shoot.Spec.Kubernetes.Version = "1.34.1" }}, []string{"own: Kubernetes went from 1.33.4 to 1.34.1"},
		},
		"a pool that is no longer held back": {
			steps{func(w *world) { w.pool(1).Kubernetes = nil }}, []string{"own: pool gpu's Kubernetes went from 1.32.9 to 1.33.4"},
		},
		"maintenance, and an edit that it has held back": {steps{func(w *world) {
			w.maintain(`Worker pool "gpu": Updated machine image "gardenlinux" from "1877.3.0" to "1877.4.0". ` +
				`Removed feature gates from "spec.provider.workers[1].kubernetes.kubelet.featureGates"`)
			w.pool(1).Machine.Image.Version, w.pool(1).Kubernetes.Kubelet = new("1877.4.0"), &gardencorev1beta1.KubeletConfig{}
			w.pool(0).Maximum = 9
		}}, []string{
			"maintenance updated the Shoot",
			"pool gpu's machine image went from gardenlinux 1877.3.0 to gardenlinux 1877.4.0 in maintenance",
			"the spec was edited at provider.workers[gpu].kubernetes in maintenance",
			"own: the spec was edited at provider.workers[general].maximum",
		}},
		"maintenance whose status arrives before its spec": {steps{
			func(w *world) { w.maintain(`Updated Kubernetes version from "1.33.4" to "1.33.5"`) },
			func(w *world) { w.Shoot.Spec.Kubernetes.Version = "1.33.5" },
		}, []string{"maintenance updated the Shoot", "Kubernetes went from 1.33.4 to 1.33.5 in maintenance"}},
		"a version beside a maintenance that does not name it is nobody's": {
			steps{func(w *world) { w.maintain("Rotated"); w.Shoot.Spec.Kubernetes.Version = "1.33.5" }},
			[]string{"maintenance updated the Shoot", "Kubernetes went from 1.33.4 to 1.33.5"},
		},
		"not a maintenance with nothing to do": {steps{func(w *world) {
			w.Shoot.Status.LastMaintenance = &gardencorev1beta1.LastMaintenance{TriggeredTime: metav1.NewTime(now)}
		}}, nil},
		"edits, by their fields and not their keys": {steps{func(w *world) {
			w.Shoot.Spec.Provider.InfrastructureConfig = raw("hunter3")
			w.Shoot.Spec.Kubernetes.KubeAPIServer = &gardencorev1beta1.KubeAPIServerConfig{}
			w.Shoot.Spec.Kubernetes.KubeAPIServer.FeatureGates = map[string]bool{"Secret": true}
			w.Shoot.Spec.Provider.Workers = []gardencorev1beta1.Worker{*w.pool(1), pool("general"), pool("new")}
		}}, []string{
			"own: the spec was edited at kubernetes.kubeAPIServer.featureGates, provider.infrastructureConfig, provider.workers[new]",
		}},
		"the nodes' range, once gardenlet has filled it in": {steps{
			func(w *world) { w.Shoot.Spec.Networking = &gardencorev1beta1.Networking{Nodes: new("10.0.0.0/24")} },
			func(w *world) { w.Shoot.Spec.Networking.Nodes = new("10.0.0.0/16") },
		}, []string{"own: the spec was edited at networking.nodes"}},
		"very many pools are one field": {steps{func(w *world) {
			for i := range 500 {
				w.Shoot.Spec.Provider.Workers = append(w.Shoot.Spec.Provider.Workers, pool(fmt.Sprint("p", i)))
			}
		}}, []string{"own: the spec was edited at provider.workers"}},
		"images": {steps{func(w *world) {
			w.deploy("kube-apiserver", "v1.34.1")
			w.StatefulSets.Value[0].Spec.Template = template("backup-restore", "v2")
		}}, []string{"kube-apiserver's image went from v1.33.4 to v1.34.1", "etcd-main's backup-restore image went from v1 to v2"}},
		"not a workload that comes, is scaled, gets a new certificate and goes": {steps{
			func(w *world) { w.deploy("vpa-updater", "v1") },
			func(w *world) { w.Deployments.Value[1].Spec.Replicas = new(int32(4)) },
			func(w *world) { w.Deployments.Value[1].Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "ca-2"}} },
			func(w *world) { w.Deployments.Value = w.Deployments.Value[:1] },
			func(w *world) { w.deploy("vpa-updater", "v2") },
		}, nil},
		"an image that changed while the workloads could not be read": {steps{
			func(w *world) { w.Deployments.Value, w.Deployments.Err = nil, errUnread },
			func(w *world) { w.Deployments.Err = nil; w.deploy("kube-apiserver", "v1.34.1") },
		}, []string{"kube-apiserver's image went from v1.33.4 to v1.34.1"}},
		"a wake-up with another image": {steps{
			hibernate(true), func(w *world) { w.Deployments.Value, w.Shoot.Status.IsHibernated = nil, true },
			hibernate(false), func(w *world) { w.deploy("kube-apiserver", "v1.34.1") },
		}, []string{"own: the shoot began to hibernate", "own: the shoot began to wake up", "kube-apiserver's image went from v1.33.4 to v1.34.1"}},
		"a migration once, although the digests get another key": {steps{
			func(w *world) {
				w.Shoot.Spec.SeedName, w.Shoot.Status.SeedName, w.Deployments.Value = new("aws-2"), new("aws-1"), nil
			},
			func(w *world) { w.Cluster.UID = "cluster-2"; w.deploy("kube-apiserver", "v1.33.4") },
		}, []string{"the control plane's seed went from aws-1 to aws-2"}},
		"a pause without its reason": {steps{
			func(w *world) {
				w.pauses = []v1alpha1.Pause{{Reason: "hunter2", Source: v1alpha1.PauseInSeed, By: "jo"}}
			},
			func(w *world) { w.Garden.Err, w.pauses = errUnread, nil },
			func(w *world) { w.Garden.Err = nil },
		}, []string{"repairs were paused in the Seed by jo", "jo's pause in the Seed ended"}},
		"requests for a repair": {steps{
			func(w *world) { w.ask(map[string]string{v1alpha1.AnnotationRepair: "hunter2"}) },
			func(w *world) {
				w.ask(map[string]string{v1alpha1.AnnotationRepair: "replaceMachine", v1alpha1.AnnotationRepairBy: "al\x1b[2J"})
			},
			func(w *world) { w.Inside.Nodes.Err = errUnread },
			func(w *world) { w.Inside.Nodes.Err = nil },
			func(w *world) { w.ask(nil) },
			func(w *world) {
				w.Health = &v1alpha1.ShootHealth{}
				w.Health.Annotations = map[string]string{v1alpha1.AnnotationRepairBy: "gpu-1 jo"}
				w.ask(map[string]string{v1alpha1.AnnotationRepair: "replaceMachine", v1alpha1.AnnotationRepairBy: v1alpha1.ByOperator})
			},
		}, []string{"replaceMachine was requested for node gpu-1 by al [2J", "replaceMachine was requested for node gpu-1 by jo"}},
	} {
		t.Run(name, func(t *testing.T) {
			g, w := NewWithT(t), newWorld()
			changes, baseline, _ := w.compare(g, nil)
			g.Expect(changes).To(BeEmpty(), "the first sight")
			var got []string
			for _, step := range c.steps {
				step(w)
				changes, baseline, _ = w.compare(g, baseline)
				for _, found := range changes {
					got = append(got, lo.Ternary(found.OwnersOwn, "own: ", "")+change.Clause(found))
				}
				_, _, written := w.compare(g, baseline)
				g.Expect(written).To(BeFalse(), "the same state again")
				g.Expect(json.Marshal([]any{changes, baseline})).To(And(Not(ContainSubstring("hunter")), Not(ContainSubstring("Secret"))))
				g.Expect(len(baseline.Values) + len(baseline.Spec)).To(BeNumerically("<", 300))
			}
			g.Expect(got).To(Equal(c.want))
		})
	}
}

func TestADigestCannotBeRecomputedFromTheValueAlone(t *testing.T) {
	g, w := NewWithT(t), newWorld()
	_, here, _ := w.compare(g, nil)
	w.Cluster.UID = "cluster-2"
	_, there, _ := w.compare(g, nil)
	g.Expect(there.Spec).To(HaveKeyWithValue("provider.infrastructureConfig", Not(Equal(here.Spec["provider.infrastructureConfig"]))))
	w.Cluster.UID = ""
	_, unkeyed, _ := w.compare(g, nil)
	g.Expect(unkeyed.Spec).To(BeEmpty())
}

func TestTheRecordedImagesFormAChainWhateverIsMissed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, w := NewWithT(t), newWorld()
		_, baseline, _ := w.compare(g, nil)
		recorded := "r.example/app:v1.33.4"
		for _, tag := range rapid.SliceOfN(rapid.SampledFrom([]string{"v1", "v2", "v3", ""}), 1, 12).Draw(t, "tags") {
			w.deploy("kube-apiserver", tag)
			if w.Shoot.Status.IsHibernated = tag == ""; tag == "" {
				w.Deployments.Value = nil
			}
			if rapid.Bool().Draw(t, "missed") {
				continue
			}
			var changes []v1alpha1.Change
			changes, baseline, _ = w.compare(g, baseline)
			for _, c := range changes {
				g.Expect(c.From).To(And(Equal(recorded), Not(Equal(c.To))))
				recorded = c.To
			}
			g.Expect(recorded).To(HaveSuffix(tag))
		}
	})
}
