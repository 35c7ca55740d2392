package shootcache

import (
	"errors"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func readyNode(change func(*corev1.Node)) *snapshot.Node {
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: "a", UID: "1", ResourceVersion: "1"},
		Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{
			{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Unix(1e9, 0)},
		}},
	}
	if change != nil {
		change(node)
	}
	return shootclient.SnapshotNode(node)
}

func storeOf(node *snapshot.Node) *nodeStore {
	store := &nodeStore{}
	store.replace([]*snapshot.Node{node}, "1", time.Now())
	return store
}

func TestOnlyARelevantChangeOfANodeIsNews(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*corev1.Node)
		news   bool
	}{
		"a heartbeat":  {func(n *corev1.Node) { n.ResourceVersion, n.Status.Conditions[0].LastHeartbeatTime = "2", metav1.Now() }, false},
		"a new UID":    {func(n *corev1.Node) { n.UID = "2" }, true},
		"a transition": {func(n *corev1.Node) { n.Status.Conditions[0].Status = corev1.ConditionFalse }, true},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(storeOf(readyNode(nil)).put(readyNode(c.change))).To(Equal(c.news), "in a watch")
			g.Expect(storeOf(readyNode(nil)).replace([]*snapshot.Node{readyNode(c.change)}, "2", time.Now())).To(Equal(c.news), "in a new list")
		})
	}
}

func TestANewListShowsWhichNodesAreGone(t *testing.T) {
	g, store := NewWithT(t), storeOf(readyNode(nil))
	g.Expect(store.view(time.Minute).Value).To(HaveLen(1))
	g.Expect(store.replace(nil, "2", time.Now())).To(BeTrue())
	g.Expect(store.view(time.Minute).Value).To(BeEmpty())
}

func TestATransitionThatWeSawHappenCannotLieLongAgo(t *testing.T) {
	g, store := NewWithT(t), storeOf(readyNode(nil))
	failedAt := func(at time.Time) time.Time {
		_, err := store.put(readyNode(func(n *corev1.Node) {
			n.Status.Conditions[0].Status, n.Status.Conditions[0].LastTransitionTime = corev1.ConditionFalse, metav1.NewTime(at)
		}))
		g.Expect(err).NotTo(HaveOccurred())
		ready, _ := store.byName["a"].Condition(corev1.NodeReady)
		return ready.LastTransitionTime.Time
	}
	seen, claimed := time.Now().Truncate(time.Second), time.Now().Add(-3*time.Hour)
	corrected := failedAt(claimed)
	g.Expect(corrected).To(BeTemporally(">=", seen))
	g.Expect(failedAt(claimed)).To(Equal(corrected), "its next report changes nothing")

	store, claimed = storeOf(readyNode(nil)), seen.Add(-20*time.Second)
	g.Expect(failedAt(claimed)).To(BeTemporally("==", claimed), "a clock that is about right is believed")
}

func TestAnAnswerOutlivesThreePolls(t *testing.T) {
	const period = time.Hour
	refused := errors.New("refused")
	for name, c := range map[string]struct {
		age  time.Duration
		then error
		key  string
		want error
	}{
		"a lost request changes nothing":      {age: 2 * period, then: refused},
		"then the error shows":                {age: 3*period + time.Second, then: refused, want: refused},
		"as does a poller that never returns": {age: 4 * period, want: errStale},
		"a limit shows at once":               {then: &snapshot.LimitError{}, want: &snapshot.LimitError{}},
		"another question is still open":      {key: "other", want: snapshot.ErrPending},
	} {
		t.Run(name, func(t *testing.T) {
			var r reading[int]
			r.note("", time.Now().Add(-c.age), snapshot.Part[int]{Value: 7})
			if c.then != nil {
				r.note("", time.Now(), snapshot.Part[int]{Err: c.then})
			}
			want := snapshot.Part[int]{Value: 7}
			if c.want != nil {
				want = snapshot.Part[int]{Err: c.want}
			}
			NewWithT(t).Expect(r.view(c.key, period)).To(Equal(want))
		})
	}
}

func TestAShootIsReachedByItsServiceWhateverHostTheKubeconfigNames(t *testing.T) {
	for _, server := range []string{"https://api.b.a.internal.example.com", "https://kube-apiserver", "kube-apiserver", "https://127.0.0.1:6443", ""} {
		kubeconfig := fmt.Sprintf(`{current-context: c, contexts: [{name: c, context: {cluster: k}}], clusters: [{name: k, cluster: {server: %q, certificate-authority-data: Y2E=}}]}`, server)
		NewWithT(t).Expect(endpointIn([]byte("# generic\n"+kubeconfig), "shoot--a--b")).To(Equal(endpoint{server: "https://kube-apiserver.shoot--a--b.svc", ca: "ca"}))
	}
}
