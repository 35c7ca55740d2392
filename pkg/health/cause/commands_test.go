package cause_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
)

func TestTheNextCommandNamesNothingThatPasses(t *testing.T) {
	const kubectl = "kubectl -n " + fixture.Namespace
	for want, shoot := range map[string]*fixture.Shoot{
		" logs etcd-main-0 -c main --previous --tail=50":                           healthy().WithFailingEtcd("etcd-main", outOfMemory),
		" logs -l app=kube-scheduler -c main --previous --tail=50 --ignore-errors": healthy().WithFailingDeployment("kube-scheduler", crashing),
		" describe resourcequota":                                                  healthy().WithFailingEtcd("etcd-main", fixture.Rejected(quota)),
		" describe deployment kube-scheduler":                                      healthy().WithUnavailable("kube-scheduler"),
	} {
		NewWithT(t).Expect(judge(t, shoot).Causes).To(ConsistOf(And(HaveField("Next", kubectl+want), HaveField("NextInShoot", false))))
	}
}

func TestACommandForTheShootIsOnlyACommand(t *testing.T) {
	const kubectl = "kubectl -n kube-system "
	coreDNS := func(faults ...fixture.PodFault) *fixture.Shoot {
		return healthy().WithFailingSystemComponent("coredns", faults...)
	}
	container := func(name string) fixture.PodFault {
		return func(w *fixture.Workload) { w.Container().Name = name }
	}
	selecting := func(expressions ...metav1.LabelSelectorRequirement) fixture.PodFault {
		return func(w *fixture.Workload) {
			w.Owner.(*appsv1.ReplicaSet).Spec.Selector = &metav1.LabelSelector{MatchExpressions: expressions}
		}
	}
	noImage := fixture.Waiting("ErrImagePull", "")
	for name, c := range map[string]struct {
		shoot *fixture.Shoot
		want  string
	}{
		"a node": {healthy().WithDeadNode("a1", time.Minute), "kubectl describe node a1"},
		"Pods":   {coreDNS(noImage), kubectl + "describe pod -l app=coredns"},
		"a selector with expressions": {
			coreDNS(noImage, selecting(metav1.LabelSelectorRequirement{Key: "app", Operator: "In", Values: []string{"coredns", "dns"}}, metav1.LabelSelectorRequirement{Key: "canary", Operator: "DoesNotExist"})),
			kubectl + "describe pod -l 'app in (coredns,dns),!canary'",
		},
		"no selector":             {coreDNS(noImage, selecting()), kubectl + "describe replicaset coredns-6f8d"},
		"a name with a quote":     {coreDNS(crashing, container("a'; b")), kubectl + `logs -l app=coredns -c 'a'\''; b' --previous --tail=50 --ignore-errors`},
		"a name like a flag":      {coreDNS(crashing, container(" --all-pods")), kubectl + "describe replicaset coredns-6f8d"},
		"a name that gets it cut": {coreDNS(crashing, container(strings.Repeat("a b", 170))), kubectl + "describe replicaset coredns-6f8d"},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(judge(t, c.shoot).Causes).To(ConsistOf(And(HaveField("Next", c.want), HaveField("NextInShoot", true))))
		})
	}
}
