package scale_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/seeds"
)

func decoded[T any](u user, code int, line string) (answer T) {
	u.t.Helper()
	printed, _ := u.run(code, line+" -o json")
	u.Expect(json.Unmarshal([]byte(printed), &answer)).To(Succeed())
	return answer
}

func apiServers(a query.Availability) []query.AvailabilityItem {
	return lo.Filter(a.Items, func(i query.AvailabilityItem, _ int) bool {
		return i.Condition == gardencorev1beta1.ShootAPIServerAvailable
	})
}

func seedOf(i query.AvailabilityItem, _ int) string { return i.Seed }

func TestShootsAreChosenByProjectLabelAndSeed(t *testing.T) {
	t.Parallel()
	u := begin(t, seeds.Options{Seeds: 3, Shoots: 120})
	for choice, want := range map[string]int{
		"": 360, "payments/": 36, "-n garden-payments": 36, "payments/ search/": 72, "-l tier=gold": 90, "--on-seed seed-02": 120,
		"payments/ -l tier=gold --on-seed *[12]": 12,
	} {
		chosen := lo.Map(apiServers(decoded[query.Availability](u, 0, "availability "+choice)), func(i query.AvailabilityItem, _ int) string {
			return i.Namespace
		})
		u.Expect(chosen).To(HaveLen(want), choice)
		listed := decoded[v1alpha1.ShootHealthList](u, 0, "status "+choice).Items
		u.Expect(lo.Map(listed, func(h v1alpha1.ShootHealth, _ int) string { return h.Namespace })).To(ConsistOf(chosen), choice)
		changes := decoded[query.Timeline](u, 0, "history --since 12h "+choice).Changes
		u.Expect(lo.Uniq(lo.Map(changes, func(c history.ShootChange, _ int) string { return c.Namespace }))).To(ConsistOf(chosen), choice)
	}
	for line, want := range map[string]string{
		"availability -l tier=none":                       "no shoot matches, out of 360",
		"history search/prod-1 -n garden-payments":        "give only one",
		"status -l shoot.gardener.cloud/status=unhealthy": "only a garden has the label",
		"history -l shoot.gardener.cloud/status!=healthy": "only a garden has the label",
	} {
		_, complaint := u.run(2, line)
		u.Expect(complaint).To(ContainSubstring(want), line)
	}
}

// moved returns the history of a shoot that was down for an hour in the last month, and has been in that state since.
func moved(shoot types.UID, object types.UID, state v1alpha1.TimeState, since time.Time) *v1alpha1.ShootHistory {
	start := thisMonth.Add(-history.Day)
	return &v1alpha1.ShootHistory{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shoot--demo--web", Name: v1alpha1.ShootHealthName, UID: object},
		Status: v1alpha1.ShootHistoryStatus{
			Shoot: &v1alpha1.ShootIdentity{UID: shoot},
			Conditions: []v1alpha1.ConditionHistory{{
				Type: gardencorev1beta1.ShootAPIServerAvailable, State: state, Since: metav1.NewTime(since),
				Days: []v1alpha1.DaySums{{Date: start.Format(time.DateOnly), Sums: v1alpha1.Sums{DownSeconds: 3600, Incidents: 1}}},
			}},
			Incidents: []v1alpha1.Incident{{
				Condition: gardencorev1beta1.ShootAPIServerAvailable, Start: metav1.NewTime(start), End: new(metav1.NewTime(start.Add(time.Hour))),
			}},
		},
	}
}

func TestAShootThatHasMigratedCountsOnce(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ from, to int }{{0, 1}, {1, 0}} {
		u, left := begin(t, seeds.Options{Seeds: 2}), thisMonth.Add(-2*time.Hour)
		u.Seeds[c.from].Put(moved("web", "old", v1alpha1.TimeUnobserved, left))
		u.Seeds[c.to].Put(moved("web", "new", v1alpha1.TimeGood, left.Add(time.Hour)))
		month := decoded[query.Availability](u, 0, "availability --month "+lastMonth)
		u.Expect(month.Items).To(ConsistOf(And(HaveField("Seed", u.Seeds[c.to].Name), HaveField("GoodSeconds", BeNumerically(">", 3000)))))
		u.Expect(month.APIServer).To(HaveField("DownSeconds", int64(3600)))
		u.Expect(decoded[query.Timeline](u, 0, "history web --since 40d").Entries).To(ConsistOf(HaveField("Seed", u.Seeds[c.to].Name)))

		// Another garden's shoot of the same name is another shoot.
		u.Seeds[c.from].Put(moved("namesake", "old", v1alpha1.TimeGood, left))
		u.Expect(decoded[query.Availability](u, 0, "availability --month "+lastMonth).Items).To(HaveLen(2))
	}
}

func TestAShootIsNotJudgedForAMonthBeforeItsCreation(t *testing.T) {
	t.Parallel()
	u, young := begin(t, seeds.Options{Seeds: 1, Shoots: 2}), moved("web", "web", v1alpha1.TimeGood, thisMonth)
	young.Status.Shoot.Created = new(metav1.NewTime(thisMonth.Add(time.Second)))
	u.Seeds[0].Put(young)
	u.Expect(decoded[query.Availability](u, 0, "availability --slo 90 --month "+lastMonth).Objective).To(HaveField("Met", 2))
	u.Expect(apiServers(decoded[query.Availability](u, 0, "availability"))).To(HaveLen(3))
	_, complaint := u.run(2, "availability demo/web --month "+lastMonth)
	u.Expect(complaint).To(ContainSubstring("no shoot had been created by the end of"))
}

func TestAnUnreadSeedIsShownAndImprovesNoFigure(t *testing.T) {
	t.Parallel()
	u := begin(t, seeds.Options{Seeds: 2, Shoots: 5})
	u.Seeds[1].Put(moved("web", "web", v1alpha1.TimeGood, thisMonth))
	question := "availability --slo 90 --month " + lastMonth
	whole := decoded[query.Availability](u, 3, question)
	u.Expect(whole.Objective).To(Equal(&query.ObjectiveCount{Percent: 90, Met: 10, Undecided: 1}))

	for state, flags := range map[seeds.State]string{seeds.Failing: "", seeds.Hanging: " --request-timeout 5s"} {
		u.Seeds[1].SetState(state)
		partial := decoded[query.Availability](u, 2, question+flags)
		u.Expect(partial.APIServer).To(BeNil())
		u.Expect(partial.Unreachable).To(ConsistOf(HaveField("Seed", "seed-02")))
		u.Expect(partial.Items).To(Equal(slices.DeleteFunc(slices.Clone(whole.Items), func(i query.AvailabilityItem) bool { return i.Seed == "seed-02" })))
	}
	u.Seeds[1].SetState(seeds.Failing)
	for line, want := range map[string]string{
		question:             `\AAPI server: no overall figure, with 1 seed unread\n(.*\n)+all +seed-02 +unread\n`,
		question + " -o csv": `,seed-02,unread,`,
		"history":            `\n- +- +all +seed-02 +unread `,
		"history " + whole.Items[lo.IndexOf(lo.Map(whole.Items, seedOf), "seed-01")].Namespace: `Unread seed-02: `,
		// The shoot may well be there.
		"history demo/web":      `seed-02 +unread `,
		"availability demo/web": `seed-02 +unread`,
	} {
		printed, complaint := u.run(2, line)
		u.Expect(printed).To(MatchRegexp(want), line)
		u.Expect(complaint).To(HavePrefix("error: seed seed-02: "), line)
	}
	u.run(1, "availability --slo 100 --month "+lastMonth)
}
