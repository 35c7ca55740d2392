package history_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

func (w *world) sight(pauses ...v1alpha1.Pause) {
	w.Cluster.Shoot = w.Shoot
	history.Sighting{State: new(change.Observer).Observe(&w.Snapshot, pauses), At: w.now}.Apply(&w.status)
}

func TestAFloodOfChangesStaysUnderTheCapAndPushesOutNoVersion(t *testing.T) {
	w := newWorld(t)
	for _, w.Shoot.Status.Gardener.Version = range []string{"v1", "v2"} {
		w.sight()
	}
	for i := range 400 {
		w.now = w.now.Add(time.Minute)
		w.sight(v1alpha1.Pause{Source: v1alpha1.PauseInShoot, By: fmt.Sprint(i, strings.Repeat("x", 200))})
	}
	w.Expect(json.Marshal(w.status.Changes)).To(WithTransform(func(b []byte) int { return len(b) }, BeNumerically("~", 56<<10, 8<<10)))
	w.Expect(w.status.Changes[0].Kind).To(Equal(v1alpha1.ChangeGardener))
	w.Expect(w.status.ChangesDroppedBefore.Time).To(BeTemporally("~", w.status.Changes[1].At.Time, time.Minute))
	w.Expect(w.status.DroppedBefore).To(BeNil())

	w.spend(off, 92*history.Day).spend(healthy, time.Minute)
	w.Expect(w.status).To(And(HaveField("Changes", BeEmpty()), HaveField("ChangesDroppedBefore", BeNil())))
}

func TestAnIncidentIsTheOwnersOwnOnlyIfItAlwaysWas(t *testing.T) {
	for name, c := range map[string]struct {
		looks []look
		want  bool
	}{
		"throughout":          {[]look{failedByOwner, healthy}, true},
		"only at first":       {[]look{failedByOwner, failed, failedByOwner}, false},
		"only later":          {[]look{failed, failedByOwner}, false},
		"but for its relapse": {[]look{failedByOwner, healthy, failed}, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t).because("CrashLoop", "api")
			for _, l := range c.looks {
				w.spend(l, time.Minute)
			}
			w.Expect(w.status.Incidents).To(ConsistOf(HaveField("OwnersOwn", c.want)))
		})
	}
}

func TestAnIncidentNamesAChangeThatBecameKnownLateOrCameBeforeARelapse(t *testing.T) {
	w := newWorld(t).because("CrashLoop", "kube-apiserver")
	image := func(to string) []v1alpha1.Change {
		return []v1alpha1.Change{{At: metav1.NewTime(w.now), Kind: v1alpha1.ChangeImage, To: to}}
	}
	cause, first := &w.causes[0], image("v2")
	cause.Since, cause.Root = &first[0].At, "registry"
	w.spend(failed, time.Minute)
	cause.Changes = first
	w.spend(failed, time.Minute).spend(healthy, time.Minute)
	cause.Since = new(metav1.NewTime(w.now))
	w.spend(failed, time.Minute).spend(healthy, time.Minute)
	second := image("v3")
	cause.Since, cause.Changes = &second[0].At, second
	w.spend(failed, time.Minute).spend(failed, time.Minute)
	w.Expect(w.incidents()).To(Equal([]string{"0-4 relapse", "5-"}))
	w.Expect(w.status.Incidents).To(HaveExactElements(
		HaveField("Causes", ConsistOf(And(HaveField("Changes", first), HaveField("Root", "registry")))),
		HaveField("Causes", ConsistOf(HaveField("Changes", second)))))
}

func TestARolloutOverASeedIsOneWave(t *testing.T) {
	histories := make([]v1alpha1.ShootHistory, 250)
	add := func(shoot, minute int, c v1alpha1.Change) {
		c.At = metav1.NewTime(start.Add(time.Duration(minute) * time.Minute))
		stored := &histories[shoot]
		stored.Namespace, stored.Status.Changes = fmt.Sprint("shoot-", shoot), append(stored.Status.Changes, c)
		slices.SortStableFunc(stored.Status.Changes, func(a, b v1alpha1.Change) int { return a.At.Compare(b.At.Time) })
	}
	images := func(shoot, minute, count int, to string) {
		for i := range count {
			add(shoot, minute+i, v1alpha1.Change{Kind: v1alpha1.ChangeImage, Name: fmt.Sprint("w", i), From: "a:v0", To: to})
		}
	}
	for shoot := range 250 {
		add(shoot, shoot, v1alpha1.Change{Kind: v1alpha1.ChangeGardener, From: fmt.Sprint("v1.155.", shoot%2), To: "v1.156.0"})
		images(shoot, shoot, 15-shoot%3, "a:v1")
		images(shoot, 600+shoot, 2+shoot%3, "a:v2")
		for _, pool := range []string{"general", "gpu"} {
			add(shoot, 1000+shoot, v1alpha1.Change{Kind: v1alpha1.ChangeMachineImage, Name: pool, From: "os 1", To: "os 2"})
		}
	}
	images(7, 25, 1, "a:v0")
	parts := lo.FlatMap(histories, func(stored v1alpha1.ShootHistory, _ int) []*history.WavePart {
		return lo.ToSlicePtr(history.WaveParts(&stored, history.Span{From: start, To: start.Add(history.Day)}))
	})
	NewWithT(t).Expect(lo.Map(history.Waves(parts), func(w history.Wave, _ int) string {
		return fmt.Sprintf("%d shoots, %d workloads: %s %s>%s", len(w.Namespaces), len(w.Workloads), w.Kind, w.From, w.To)
	})).To(Equal([]string{
		"250 shoots, 15 workloads: Gardener >v1.156.0", "1 shoots, 0 workloads: Image a:v0>a:v0",
		"250 shoots, 4 workloads: Image >", "250 shoots, 0 workloads: MachineImage os 1>os 2",
	}))
}

func TestTheOrderOfTimeIsThatOfAStableSort(t *testing.T) {
	type item struct {
		at    time.Time
		place int
	}
	rapid.Check(t, func(t *rapid.T) {
		items := lo.Map(rapid.SliceOf(rapid.IntRange(-5, 5)).Draw(t, "seconds"), func(second, i int) item {
			return item{start.Add(time.Duration(second) * time.Second), i}
		})
		want := slices.Clone(items)
		slices.SortStableFunc(want, func(a, b item) int { return a.at.Compare(b.at) })
		NewWithT(t).Expect(history.InOrderOfTime(items, func(i *item) time.Time { return i.at })).To(Equal(want))
	})
}
