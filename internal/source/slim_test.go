package source

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	"pgregory.net/rapid"
	"sigs.k8s.io/randfill"
)

func filled[T any](seed int64) *T {
	object := new(T)
	randfill.NewWithSeed(seed).NilChance(0.1).NumElements(1, 3).MaxDepth(8).Fill(object)
	return object
}

func throughCut[T any, P interface {
	*T
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}](g Gomega, object P, slim cut) (whole, slimmed P) {
	data, err := object.Marshal()
	g.Expect(err).NotTo(HaveOccurred())
	whole, slimmed = new(T), new(T)
	g.Expect(whole.Unmarshal(data)).To(Succeed())
	g.Expect(slimmed.Unmarshal(slim(data))).To(Succeed())
	return whole, slimmed
}

func TestCutsKeepAllThatIsLookedAt(t *testing.T) {
	g := NewWithT(t)
	for seed := range int64(100) {
		node, slimmedNode := throughCut(g, filled[corev1.Node](seed), slimNode)
		g.Expect(ProjectNode(slimmedNode)).To(Equal(ProjectNode(node)))
		g.Expect(slimmedNode.ResourceVersion).To(Equal(node.ResourceVersion))
		g.Expect(slimmedNode.Status.Images).To(BeEmpty())
		g.Expect(slimmedNode.ManagedFields).To(BeEmpty())

		lease, slimmedLease := throughCut(g, filled[coordinationv1.Lease](seed), slimLease)
		g.Expect(slimmedLease.Name).To(Equal(lease.Name))
		g.Expect(slimmedLease.Spec).To(Equal(lease.Spec))
		g.Expect(slimmedLease.OwnerReferences).To(BeEmpty())
	}
}

func TestCutsNeverLengthenAnyBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := rapid.SliceOf(rapid.SampledFrom([]byte{0, 1, 2, 4, 0x0a, 0x12, 0x1a, 0x42, 0x80, 0xff})).Draw(t, "data")
		for _, slim := range []cut{slimNode, slimLease, nodeSlimming.event} {
			if got := slim(bytes.Clone(data)); len(got) > len(data) {
				t.Fatalf("%x became %x", data, got)
			}
		}
	})
}

func TestSameNodeAgreesWithDeepEquality(t *testing.T) {
	g := NewWithT(t)
	for seed := range int64(100) {
		g.Expect(SameNode(ProjectNode(filled[corev1.Node](seed)), Compact(ProjectNode(filled[corev1.Node](seed))))).To(BeTrue())
	}
	base := &corev1.Node{Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: "A"}, {Type: "B"}}}}
	same := func(change func(*corev1.Node)) bool {
		node := base.DeepCopy()
		change(node)
		return SameNode(ProjectNode(base), ProjectNode(node))
	}
	for name, change := range map[string]func(*corev1.Node){
		"name":       func(n *corev1.Node) { n.Name = "x" },
		"uid":        func(n *corev1.Node) { n.UID = "x" },
		"deletion":   func(n *corev1.Node) { n.DeletionTimestamp = new(metav1.Now()) },
		"label":      func(n *corev1.Node) { n.Labels = map[string]string{"x": ""} },
		"annotation": func(n *corev1.Node) { n.Annotations = map[string]string{"node.machine.sapcloud.io/preserve": "now"} },
		"cordon":     func(n *corev1.Node) { n.Spec.Unschedulable = true },
		"taint":      func(n *corev1.Node) { n.Spec.Taints = []corev1.Taint{{Key: "x"}} },
		"version":    func(n *corev1.Node) { n.Status.NodeInfo.KubeletVersion = "x" },
		"status":     func(n *corev1.Node) { n.Status.Conditions[1].Status = "x" },
		"message":    func(n *corev1.Node) { n.Status.Conditions[1].Message = "x" },
		"transition": func(n *corev1.Node) { n.Status.Conditions[1].LastTransitionTime = metav1.Now() },
	} {
		g.Expect(same(change)).To(BeFalse(), name)
	}
	g.Expect(same(func(n *corev1.Node) {
		n.Status.Conditions = []corev1.NodeCondition{{Type: "B", LastHeartbeatTime: metav1.Now()}, {Type: "A"}}
	})).To(BeTrue(), "a report that only moves conditions and stamps them")
}

func TestLeasesAreTakenFromProtobufAndFromJSONAlike(t *testing.T) {
	list := &coordinationv1.LeaseList{TypeMeta: metav1.TypeMeta{APIVersion: "coordination.k8s.io/v1", Kind: "LeaseList"}, Items: []coordinationv1.Lease{
		{ObjectMeta: metav1.ObjectMeta{Name: "live"}, Spec: coordinationv1.LeaseSpec{RenewTime: new(metav1.NowMicro()), LeaseDurationSeconds: new(int32(3600))}},
		{ObjectMeta: metav1.ObjectMeta{Name: "empty"}},
	}}
	for contentType, encoder := range map[string]runtime.Encoder{
		runtime.ContentTypeProtobuf: protobuf.NewSerializer(Scheme, Scheme), runtime.ContentTypeJSON: unstructured.UnstructuredJSONScheme,
	} {
		g := NewWithT(t)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			_ = encoder.Encode(list, w)
		}))
		t.Cleanup(server.Close)
		connection, err := Connect(&rest.Config{Host: server.URL})
		g.Expect(err).NotTo(HaveOccurred())
		leases := Shoot{Reader: connection, Clock: clock.RealClock{}}.Leases(t.Context(), Wants{Nodes: true})
		g.Expect(leases.Err).NotTo(HaveOccurred())
		g.Expect(leases.Value.Kubelet).To(Equal(map[string]bool{"live": true, "empty": false}), contentType)
	}
}

func TestASlimWatchKeepsEventsOfEverySizeAndErrors(t *testing.T) {
	g := NewWithT(t)
	node := func(name string, imageBytes int) *corev1.Node {
		return &corev1.Node{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Node"}, ObjectMeta: metav1.ObjectMeta{Name: name},
			Status: corev1.NodeStatus{Images: []corev1.ContainerImage{{Names: []string{strings.Repeat("x", imageBytes)}}}},
		}
	}
	expired := apierrors.NewResourceExpired("too old a resource version").Status()
	expired.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	var stream []byte
	for _, event := range []watch.Event{
		{Type: watch.Added, Object: node("small", 100_000)}, {Type: watch.Modified, Object: node("huge", maxSlimmedEvent)},
		{Type: watch.Deleted, Object: node("last", 1)}, {Type: watch.Error, Object: &expired},
	} {
		raw, err := runtime.Encode(protobuf.NewSerializer(Scheme, Scheme), event.Object)
		g.Expect(err).NotTo(HaveOccurred())
		frame, err := (&metav1.WatchEvent{Type: string(event.Type), Object: runtime.RawExtension{Raw: raw}}).Marshal()
		g.Expect(err).NotTo(HaveOccurred())
		stream = append(binary.BigEndian.AppendUint32(stream, uint32(len(frame))), frame...)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", runtime.ContentTypeProtobuf+";stream=watch")
		_, _ = io.Copy(w, bytes.NewReader(stream))
	}))
	defer server.Close()

	connection, err := Connect(&rest.Config{Host: server.URL})
	g.Expect(err).NotTo(HaveOccurred())
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	watcher, err := connection.Watch(ForProjectedNodes(ctx), &corev1.NodeList{})
	g.Expect(err).NotTo(HaveOccurred())
	var got []runtime.Object
	for event := range watcher.ResultChan() {
		got = append(got, event.Object)
	}
	g.Expect(got).To(HaveExactElements(
		And(HaveField("Name", "small"), HaveField("Status.Images", BeEmpty())),
		And(HaveField("Name", "huge"), HaveField("Status.Images", HaveLen(1))),
		HaveField("Name", "last"),
		And(HaveField("Message", expired.Message), HaveField("Reason", expired.Reason)),
	))
}
