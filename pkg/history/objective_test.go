package history_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

func TestAnObjectiveIsAPercentage(t *testing.T) {
	g := NewWithT(t)
	for typed, want := range map[string]string{
		"99.9": "99.9", "99,95%": "99.95", "99.9 %": "99.9", "99": "99", "100": "100", "99.9999": "99.9999", "99.900000": "99.9", "095": "95",
	} {
		g.Expect(history.ParseObjective(typed)).To(WithTransform(history.Objective.String, Equal(want)), typed)
	}
	for _, typed := range []string{"", "0", "0.999", "1", "100.1", "999", "-99", "99.99999", "1e2", "NaN", "99.9.9", "three nines"} {
		g.Expect(history.ParseObjective(typed)).Error().To(HaveOccurred(), typed)
	}
}

func spent(good, down, unobserved int64) history.Spent {
	return history.Spent{Sums: v1alpha1.Sums{GoodSeconds: good, DownSeconds: down}, UnobservedSeconds: unobserved}
}

func TestAVerdictAndItsBudget(t *testing.T) {
	for name, c := range map[string]struct {
		history.Spent
		toCome time.Duration
		want   history.Budget
	}{
		"exactly at the objective":      {spent(99_900, 100, 0), 0, history.Budget{Verdict: history.Met, Seconds: 100}},
		"a second more":                 {spent(99_899, 101, 0), 0, history.Budget{Verdict: history.Missed, Seconds: 100, LeftSeconds: -1}},
		"what was not seen cannot harm": {spent(99_900, 60, 40), 0, history.Budget{Verdict: history.Met, Seconds: 100, LeftSeconds: 40}},
		"it could":                      {spent(99_899, 60, 41), 0, history.Budget{Verdict: history.Undecided, Seconds: 100, LeftSeconds: 40}},
		"minutes of observation":        {spent(150, 0, 99_850), 0, history.Budget{Verdict: history.Undecided, Seconds: 100, LeftSeconds: 100}},
		"it cannot save it":             {spent(0, 101, 99_899), 0, history.Budget{Verdict: history.Missed, Seconds: 100, LeftSeconds: -1}},
		"the rest of the month can":     {spent(9_950, 50, 0), 90_000 * time.Second, history.Budget{Verdict: history.Undecided, Seconds: 100, LeftSeconds: 50}},
		"hibernated throughout":         {history.Spent{Sums: v1alpha1.Sums{HibernatedSeconds: 1000}}, 0, history.Budget{Verdict: history.Met}},
	} {
		NewWithT(t).Expect(history.Objective(999_000).Judge(c.Spent, c.toCome)).To(Equal(c.want), name)
	}
}

func TestAVerdictIsUndecidedJustIfTheUnobservedTimeCouldChangeIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		objective := history.Objective(rapid.Int64Range(900_000, 1_000_000).Draw(t, "objective"))
		good, down := rapid.Int64Range(0, 2_600_000).Draw(t, "good"), rapid.Int64Range(0, 50_000).Draw(t, "down")
		unobserved := rapid.Int64Range(0, 50_000).Draw(t, "unobserved")
		meets := func(good int64, down int64) bool { return good*1_000_000 >= int64(objective)*(good+down) }
		want := history.Undecided
		if meets(good, down+unobserved) {
			want = history.Met
		} else if !meets(good+unobserved, down) {
			want = history.Missed
		}
		NewWithT(t).Expect(objective.Judge(spent(good, down, unobserved), 0).Verdict).To(Equal(want))
	})
}
