package remediation_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machineutils"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// A race changes the world after the operator has decided to replace a Machine. Its watches are silent from then on, so
// only reading again can save the Machine.
type race struct {
	// at returns the request at which the operator is stopped, once the repair has been opened.
	at     func(s *stage, node string) httpfault.Match
	change func(s *stage, node string)
	// outcome is how the repair stands afterwards, and hold is why, if it is still open.
	outcome, hold string
}

const (
	aborted    = "Aborted: replaceMachine=Cancelled"
	superseded = "Superseded: replaceMachine=Cancelled"
	waiting    = "Running: replaceMachine=Pending"
)

func firstRead(s *stage, _ string) httpfault.Match {
	return httpfault.Reads("/clusters/" + s.Namespace + "$")
}

// signature comes after the operator has read everything once.
func signature(s *stage, node string) httpfault.Match {
	return httpfault.On(http.MethodPatch, s.machinePath(node))
}

func deletion(s *stage, node string) httpfault.Match {
	return httpfault.On(http.MethodDelete, s.machinePath(node))
}

func TestTheWorldChangesBetweenDecisionAndAct(t *testing.T) {
	races := map[string]race{
		"heals":        {firstRead, (*stage).mendNode, aborted, ""},
		"name-reused":  {firstRead, (*stage).reuseName, superseded, ""},
		"rolls-early":  {firstRead, (*stage).startRollout, waiting, "Upgrade"},
		"rolls-late":   {signature, (*stage).startRollout, waiting, "Upgrade"},
		"scaled-early": {firstRead, (*stage).scaleDown, superseded, ""},
		"scaled-last":  {deletion, (*stage).scaleDownAndWait, superseded, ""},
		"paused-late":  {signature, func(s *stage, _ string) { s.pause(`["stop"]`) }, waiting, "Paused"},
	}
	options := replacing(append(slices.Collect(maps.Keys(races)), "undisturbed")...)
	options.Full, options.GracePeriod = true, neverSilent
	s := newStage(t, options)
	s.SetBootDelay(time.Hour)

	for pool, r := range races {
		t.Run(pool, func(t *testing.T) { s.in(t).run(r, pool+"-1", httpfault.Watches("/machine|/shoothealths")) })
	}

	t.Run("the Machine is deleted if nothing changes, even while old history cannot be", func(t *testing.T) {
		const node = "undisturbed-1"
		s := s.in(t)
		refusal := seed.Add(httpfault.Rule{Match: httpfault.On(http.MethodDelete, s.path("noderemediations")), Status: http.StatusForbidden})
		defer refusal.Release()
		s.Expect(land.Seed.Client.Create(s.ctx, &v1alpha1.NodeRemediation{
			ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: "old"},
			Spec: v1alpha1.NodeRemediationSpec{
				NodeName: "old-1", StartedAt: metav1.NewTime(time.Now().AddDate(0, 0, -8)), UnhealthySince: metav1.NewTime(time.Now().AddDate(0, 0, -8)),
				Steps: []v1alpha1.Step{{ReplaceMachine: &v1alpha1.ReplaceMachine{}}},
			},
			Status: v1alpha1.NodeRemediationStatus{Phase: v1alpha1.RepairSucceeded},
		})).To(Succeed())
		s.Eventually(refusal.Hits).ShouldNot(BeZero())

		machine := s.machinePath(node)
		s.breakNode(node)
		s.awaitCourse(node, "Running: replaceMachine=Running")
		s.Expect(deletions(machine)).To(HaveLen(1))
		refusal.Release()
		s.pause(`["wake up"]`)
		s.awaitCourse("old-1", "")
	})
}

// MCM copies a node's conditions to its Machine, and deletes the Machine of a Node that is deleted. Either change makes
// the operator's next write conflict. Here no MCM runs, so only reading the node again can save the Machine.
func TestTheNodeChangesBeforeMCMNotices(t *testing.T) {
	t.Parallel()
	races := map[string]race{
		"heals-early":  {firstRead, (*stage).mendNode, aborted, ""},
		"heals-late":   {signature, (*stage).mendNode, aborted, ""},
		"reused-early": {firstRead, (*stage).reuseName, superseded, ""},
		"reused-late":  {signature, (*stage).reuseName, superseded, ""},
	}
	s := newStage(t, replacing(append(slices.Collect(maps.Keys(races)), "unanswered")...))
	for pool, r := range races {
		t.Run(pool, func(t *testing.T) { s.in(t).run(r, pool+"-1", func(httpfault.Request) bool { return false }) })
	}

	t.Run("a deletion that got no answer cannot strike after the node has recovered", func(t *testing.T) {
		const node = "unanswered-1"
		s := s.in(t)
		machine, err := s.MachineOf(s.ctx, node)
		s.Expect(err).NotTo(HaveOccurred())
		lost := seed.Add(httpfault.Rule{Match: deletion(s, node), Drop: true})
		defer lost.Release()
		s.breakNode(node)
		s.Eventually(lost.Hits).ShouldNot(BeZero())
		s.mendNode(node)
		s.awaitCourse(node, aborted)

		for _, request := range seed.Requests(deletion(s, node)) {
			var late metav1.DeleteOptions
			s.Expect(json.Unmarshal(request.Body, &late)).To(Succeed())
			s.Expect(land.Seed.Client.Delete(s.ctx, machine, client.Preconditions(*late.Preconditions))).To(MatchError(apierrors.IsConflict, "IsConflict"))
		}
	})

	s.Expect(s.DeletedMachines()).To(BeEmpty())
}

// replacing has pools of one node, which is replaced as soon as it breaks.
func replacing(pools ...string) landscape.ShootOptions {
	var policies []string
	for _, pool := range pools {
		policies = append(policies, policy(pool, replace))
	}
	return landscape.ShootOptions{Pools: singles(pools...), ProviderConfig: careConfig(policies...)}
}

// run silences the watch of the nodes, and the matching watches of the seed.
func (s *stage) run(r race, node string, seedWatches httpfault.Match) {
	machine, at := s.machinePath(node), r.at(s, node)
	holds := make(chan *httpfault.Fault, 1)
	seed.Add(httpfault.Rule{Match: httpfault.On(http.MethodPost, s.path("noderemediations")), Times: 1, After: func(httpfault.Request) {
		holds <- seed.Add(httpfault.Rule{Match: at, Hold: true})
	}})
	s.breakNode(node)
	var hold *httpfault.Fault
	s.Eventually(holds).Should(Receive(&hold))
	defer hold.Release()
	s.Eventually(hold.Hits).ShouldNot(BeZero())

	silentShoot, silentSeed := s.inside.Silence(httpfault.Watches("/nodes")), seed.Silence(seedWatches)
	defer silentShoot.Release()
	defer silentSeed.Release()
	r.change(s, node)
	passes := func() int { return len(seed.Requests(firstRead(s, node))) }
	before := passes()
	hold.Release()
	if r.outcome == waiting {
		// The caches still call for the deletion, so the operator keeps reading. A pass reads at most twice.
		s.Eventually(passes).Should(BeNumerically(">", before+2))
	}
	s.Eventually(func() (string, error) {
		if len(deletions(machine)) > 0 {
			return "", StopTrying("The operator has deleted the Machine.")
		}
		return s.course(node)
	}).Should(Equal(r.outcome))

	silentShoot.Release()
	silentSeed.Release()
	if r.outcome == waiting {
		s.Eventually(s.listed(node)).Should(held(r.hold))
		s.Expect(s.MachineOf(s.ctx, node)).To(HaveField("Annotations", Not(HaveKey(v1alpha1.AnnotationRemediation))))
		s.mendNode(node)
		s.awaitCourse(node, aborted)
		s.pause("null")
	}
	s.Eventually(s.listed(node)).Should(BeZero())
	s.Expect(deletions(machine)).To(BeEmpty())
}

func (s *stage) reuseName(node string) { s.Expect(s.Nodes.Reregister(s.ctx, node)).To(Succeed()) }

// startRollout gives the node's MachineDeployment a new class, as the Worker controller does.
func (s *stage) startRollout(node string) {
	s.patchDeployment(node, func(deployment *machinev1alpha1.MachineDeployment) {
		class, reference := &machinev1alpha1.MachineClass{}, &deployment.Spec.Template.Spec.Class
		s.Expect(land.Seed.Client.Get(s.ctx, client.ObjectKey{Namespace: s.Namespace, Name: reference.Name}, class)).To(Succeed())
		reference.Name += "-new"
		class.ObjectMeta = metav1.ObjectMeta{Namespace: s.Namespace, Name: reference.Name, Labels: class.Labels}
		s.Expect(land.Seed.Client.Create(s.ctx, class)).To(Succeed())
	})
}

// scaleDown asks MCM to remove the node's Machine, as the cluster autoscaler does.
func (s *stage) scaleDown(node string) {
	machine, err := s.MachineOf(s.ctx, node)
	s.Expect(err).NotTo(HaveOccurred())
	s.patchDeployment(node, func(deployment *machinev1alpha1.MachineDeployment) {
		metav1.SetMetaDataAnnotation(&deployment.ObjectMeta, machineutils.TriggerDeletionByMCM, machine.Name+"~"+time.Now().Format(time.RFC3339))
		deployment.Spec.Replicas--
	})
}

// scaleDownAndWait leaves the Machine terminating, as a long drain does.
func (s *stage) scaleDownAndWait(node string) {
	s.keepTerminating(node)
	s.scaleDown(node)
	s.Eventually(s.DeletedMachines).Should(ContainElement(HaveField("Node", node)))
}

func (s *stage) patchDeployment(node string, mutate func(*machinev1alpha1.MachineDeployment)) {
	deployment := &machinev1alpha1.MachineDeployment{}
	name := fmt.Sprintf("%s-%s-z1", s.Namespace, strings.TrimSuffix(node, "-1"))
	s.Expect(land.Seed.Client.Get(s.ctx, client.ObjectKey{Namespace: s.Namespace, Name: name}, deployment)).To(Succeed())
	patch := client.MergeFrom(deployment.DeepCopy())
	mutate(deployment)
	s.Expect(land.Seed.Client.Patch(s.ctx, deployment, patch)).To(Succeed())
}

// keepTerminating keeps the node's Machine from going until the returned function is called.
func (s *stage) keepTerminating(node string) (letGo func()) {
	set := func(change func(client.Object, string) bool) {
		s.Eventually(func() error {
			machine, err := s.MachineOf(s.ctx, node)
			if err != nil {
				return err
			}
			change(machine, "landscape.test/draining")
			return land.Seed.Client.Update(s.ctx, machine)
		}).Should(Succeed())
	}
	set(controllerutil.AddFinalizer)
	return func() { set(controllerutil.RemoveFinalizer) }
}
