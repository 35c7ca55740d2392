package notify_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gardener/gardener/pkg/api"
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	"github.com/gardener/gardener/pkg/apis/core"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	coreinformers "github.com/gardener/gardener/pkg/client/core/informers/externalversions"
	"github.com/gardener/gardener/pkg/controllermanager/controller/shoot/conditions"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"github.com/gardener/gardener/plugin/pkg/shoot/validator"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authentication/user"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

func TestTheConstraintBlocksNothingInGardener(t *testing.T) {
	g := begin(t)
	g.Expect(land.StartControllerManager(g.ctx)).To(Succeed())
	plain, err := land.AddShoot(g.ctx, landscape.ShootOptions{Name: "plain", ShareWith: shoot, Workerless: true, NoExtension: true})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(plain.Stop)
	get := func() (*gardencorev1beta1.Shoot, error) { return plain.Get(g.ctx) }
	constraint, _ := summary.RisksAcceptable(v1alpha1.ShootHealthStatus{Risks: []v1alpha1.Risk{{Reason: "DrainWillBlock", Summary: "Yours."}}})
	g.Expect(plain.Update(g.ctx, func(s *gardencorev1beta1.Shoot) {
		s.Status.Constraints, s.Status.Conditions = []gardencorev1beta1.Condition{constraint}, nil
		for _, of := range gardenerutils.GetShootConditionTypes(true) {
			s.Status.Conditions = append(s.Status.Conditions, gardencorev1beta1.Condition{Type: of, Status: gardencorev1beta1.ConditionTrue})
		}
		metav1.SetMetaDataLabel(&s.ObjectMeta, v1beta1constants.ShootStatus, "outdated")
	})).To(Succeed())

	t.Log("The status label is healthy")
	g.Eventually(get).Should(HaveField("Labels", HaveKeyWithValue(v1beta1constants.ShootStatus, "healthy")))

	t.Log("Admission allows hibernation, which Gardener's own constraint would forbid")
	current, err := get()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(g.admitHibernation(current)).To(Succeed())
	current.Status.Constraints[0].Type = gardencorev1beta1.ShootHibernationPossible
	g.Expect(g.admitHibernation(current)).To(MatchError(ContainSubstring("constraint is 'False'")))

	t.Log("The controller that drops foreign conditions keeps it")
	g.Expect(plain.Update(g.ctx, func(s *gardencorev1beta1.Shoot) {
		s.Status.Conditions = v1beta1helper.MergeConditions(s.Status.Conditions, gardencorev1beta1.Condition{Type: "Foreign", Status: "False"})
		s.Status.LastOperation.State = gardencorev1beta1.LastOperationStateFailed
	})).To(Succeed())
	g.Eventually((&conditions.Reconciler{Client: land.Garden.Client}).Reconcile).
		WithArguments(g.ctx, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(current)}).Should(BeZero())
	before, err := get()
	g.Expect(before, err).To(HaveField("Status.Constraints", ConsistOf(constraint)))

	t.Log("Maintenance retries the Failed Shoot, which gardener-apiserver turns into a new generation")
	now := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, v1beta1constants.GardenerOperation, v1beta1constants.ShootOperationMaintain)
	g.Expect(land.Garden.Client.Patch(g.ctx, before.DeepCopy(), client.RawPatch(types.MergePatchType, now))).To(Succeed())
	g.Eventually(get).Should(HaveField("Generation", BeNumerically(">", before.Generation)))
}

// admitHibernation runs Gardener's admission plugin ShootValidator, which is off in the landscape's garden.
func (g *test) admitHibernation(awake *gardencorev1beta1.Shoot) error {
	profile, seed := &gardencorev1beta1.CloudProfile{}, &gardencorev1beta1.Seed{}
	g.Expect(land.Garden.Client.Get(g.ctx, client.ObjectKey{Name: awake.Spec.CloudProfile.Name}, profile)).To(Succeed())
	g.Expect(land.Garden.Client.Get(g.ctx, client.ObjectKey{Name: landscape.SeedName}, seed)).To(Succeed())
	project := &gardencorev1beta1.Project{ObjectMeta: metav1.ObjectMeta{Name: "demo"}, Spec: gardencorev1beta1.ProjectSpec{Namespace: &awake.Namespace}}

	informers, plugin := coreinformers.NewSharedInformerFactory(nil, 0), validator.New()
	plugin.AssignReadyFunc(func() bool { return true })
	plugin.SetCoreInformerFactory(informers)
	known := informers.Core().V1beta1()
	g.Expect(known.CloudProfiles().Informer().GetStore().Add(profile)).To(Succeed())
	g.Expect(known.Seeds().Informer().GetStore().Add(seed)).To(Succeed())
	g.Expect(known.Projects().Informer().GetStore().Add(project)).To(Succeed())

	before := &core.Shoot{}
	g.Expect(api.Scheme.Convert(awake, before, nil)).To(Succeed())
	after := before.DeepCopy()
	after.Spec.Hibernation = &core.Hibernation{Enabled: new(true)}
	return plugin.Validate(g.ctx, admission.NewAttributesRecord(after, before, core.Kind("Shoot").WithVersion("v1beta1"), awake.Namespace, awake.Name,
		core.Resource("shoots").WithVersion("v1beta1"), "", admission.Update, &metav1.UpdateOptions{}, false, &user.DefaultInfo{}), nil)
}

// When this fails after an upgrade of Gardener, read the new file, and see whether it tells constraints apart by their type.
func TestNoAlertOfGardenersReadsAConstraint(t *testing.T) {
	g := NewWithT(t)
	gardener, err := repo.ModuleDir(t.Context(), "github.com/gardener/gardener")
	g.Expect(err).NotTo(HaveOccurred())
	var users []string
	g.Expect(filepath.WalkDir(filepath.Join(gardener, "pkg", "component"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		if strings.Contains(string(source), "garden_shoot_constraint") {
			users = append(users, path)
		}
		return err
	})).To(Succeed())
	g.Expect(users).To(ConsistOf(HaveSuffix("gardenermetricsexporter/servicemonitor.go")), "it is scraped, and nothing else")
}
