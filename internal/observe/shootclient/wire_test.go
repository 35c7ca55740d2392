package shootclient

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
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
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"
	"sigs.k8s.io/randfill"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
)

func filled[T any](seed int64) *T {
	object := new(T)
	randfill.NewWithSeed(seed).NilChance(0.1).NumElements(1, 3).MaxDepth(8).Fill(object)
	return object
}

func encoded(t *testing.T, object interface{ Marshal() ([]byte, error) }) []byte {
	data, err := object.Marshal()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return data
}

func TestTheShortWayGivesWhatDecodingWould(t *testing.T) {
	g := NewWithT(t)
	for seed := range int64(200) {
		data, node := encoded(t, filled[corev1.Node](seed)), &corev1.Node{}
		g.Expect(node.Unmarshal(data)).To(Succeed())
		report := newNodeReport(data)
		g.Expect(report.Name).To(Equal(node.Name))
		want := SnapshotNode(node)
		want.Digest = report.Digest
		g.Expect(report.Decode()).To(Equal(want))

		data, whole := encoded(t, filled[coordinationv1.Lease](seed)), &coordinationv1.Lease{}
		g.Expect(whole.Unmarshal(data)).To(Succeed())
		got, err := decodeLease(data)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect([]any{got.Name, string(got.Holder), got.Expires}).To(HaveExactElements(whole.Name, ptr.Deref(whole.Spec.HolderIdentity, ""), observe.Expiry(whole)))
	}
}

func TestNoBytesLengthenACutOrPanicADecoder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := rapid.SliceOf(rapid.SampledFrom([]byte{0, 1, 2, 4, 0x0a, 0x10, 0x12, 0x1a, 0x22, 0x42, 0x80, 0xff})).Draw(t, "data")
		if got := slimNode(bytes.Clone(data)); len(got) > len(data) {
			t.Fatalf("%x became %x", data, got)
		}
		_, _ = decodeLease(data)
		_, _ = newNodeReport(bytes.Clone(data)).Decode()
		_ = passEvent(bytes.NewReader(data), int64(len(data)), func(NodeEvent) error { return nil })
	})
}

func TestWhatChangesAProjectionAndItsDigest(t *testing.T) {
	for name, c := range map[string]struct {
		change             func(*corev1.Node)
		projection, digest bool
	}{
		"a kubelet's report": {change: func(n *corev1.Node) {
			n.ResourceVersion, n.ManagedFields, n.Status.Images = "2", []metav1.ManagedFieldsEntry{{Manager: "kubelet"}}, []corev1.ContainerImage{{SizeBytes: 1}}
			n.Status.Conditions[0].LastHeartbeatTime = metav1.Now()
		}},
		"a foreign annotation":    {func(n *corev1.Node) { n.Annotations = map[string]string{"x": "y"} }, false, true},
		"the order of conditions": {func(n *corev1.Node) { slices.Reverse(n.Status.Conditions) }, false, false},
		"two that swap statuses":  {func(n *corev1.Node) { n.Status.Conditions[0].Status, n.Status.Conditions[1].Status = "False", "True" }, true, true},
		"the name":                {func(n *corev1.Node) { n.Name = "x" }, true, true},
		"the UID":                 {func(n *corev1.Node) { n.UID = "x" }, true, true},
		"its deletion":            {func(n *corev1.Node) { n.DeletionTimestamp = new(metav1.Now()) }, true, true},
		"a label":                 {func(n *corev1.Node) { n.Labels = map[string]string{"x": ""} }, true, true},
		"a label that names it":   {func(n *corev1.Node) { n.Labels = map[string]string{corev1.LabelHostname: "x"} }, true, true},
		"an annotation we read":   {func(n *corev1.Node) { n.Annotations = map[string]string{"node.machine.sapcloud.io/preserve": "now"} }, true, true},
		"a cordon":                {func(n *corev1.Node) { n.Spec.Unschedulable = true }, true, true},
		"a taint's key":           {func(n *corev1.Node) { n.Spec.Taints[0].Key = "y" }, true, true},
		"a taint's value":         {func(n *corev1.Node) { n.Spec.Taints[0].Value = "y" }, true, true},
		"a taint's time":          {func(n *corev1.Node) { n.Spec.Taints[0].TimeAdded = new(metav1.Now()) }, true, true},
		"the version":             {func(n *corev1.Node) { n.Status.NodeInfo.KubeletVersion = "x" }, true, true},
		"a status":                {func(n *corev1.Node) { n.Status.Conditions[1].Status = "x" }, true, true},
		"a message":               {func(n *corev1.Node) { n.Status.Conditions[1].Message = "x" }, true, true},
		"a transition":            {func(n *corev1.Node) { n.Status.Conditions[1].LastTransitionTime = metav1.Now() }, true, true},
	} {
		t.Run(name, func(t *testing.T) {
			before := &corev1.Node{
				Spec:   corev1.NodeSpec{Taints: []corev1.Taint{{Key: "x"}}},
				Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: "A", Status: "True"}, {Type: "B", Status: "False"}}},
			}
			g, after := NewWithT(t), before.DeepCopy()
			c.change(after)
			g.Expect(!SnapshotNode(before).Same(SnapshotNode(after))).To(Equal(c.projection), "the projection")
			g.Expect(newNodeReport(encoded(t, before)).Digest != newNodeReport(encoded(t, after)).Digest).To(Equal(c.digest), "the digest")
		})
	}
}

func TestLeasesAreTakenFromProtobufAndFromJSONAlike(t *testing.T) {
	list := &coordinationv1.LeaseList{TypeMeta: metav1.TypeMeta{APIVersion: "coordination.k8s.io/v1", Kind: "LeaseList"}, Items: []coordinationv1.Lease{
		{ObjectMeta: metav1.ObjectMeta{Name: "live"}, Spec: coordinationv1.LeaseSpec{RenewTime: new(metav1.NowMicro()), LeaseDurationSeconds: new(int32(3600))}},
		{ObjectMeta: metav1.ObjectMeta{Name: "empty"}},
	}}
	for contentType, encoder := range map[string]runtime.Encoder{
		runtime.ContentTypeProtobuf: protobuf.NewSerializer(observe.Scheme, observe.Scheme), runtime.ContentTypeJSON: unstructured.UnstructuredJSONScheme,
	} {
		g := NewWithT(t)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			_ = encoder.Encode(list, w)
		}))
		t.Cleanup(server.Close)
		connection, err := Connect(&rest.Config{Host: server.URL})
		g.Expect(err).NotTo(HaveOccurred())
		live := map[string]bool{}
		g.Expect(ListLeases(t.Context(), connection, corev1.NamespaceNodeLease, func(lease Lease) {
			live[lease.Name] = lease.Expires.After(time.Now()) && lease.Expires.Sub(lease.Renewed) == time.Hour
		})).To(Succeed())
		g.Expect(live).To(Equal(map[string]bool{"empty": false, "live": true}), contentType)
	}
}

func TestHowAWatchOfNodesEnds(t *testing.T) {
	frame := func(eventType watch.EventType, object runtime.Object) string {
		raw, err := runtime.Encode(protobuf.NewSerializer(observe.Scheme, observe.Scheme), object)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		event := encoded(t, &metav1.WatchEvent{Type: string(eventType), Object: runtime.RawExtension{Raw: raw}})
		return string(append(binary.BigEndian.AppendUint32(nil, uint32(len(event))), event...))
	}
	node := func(name string, imageBytes int) *corev1.Node {
		return &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: "7"},
			Status:     corev1.NodeStatus{Images: []corev1.ContainerImage{{Names: []string{strings.Repeat("x", imageBytes)}}}},
		}
	}
	events := frame(watch.Added, node("small", 1)) + frame(watch.Modified, node("large", 2<<20)) + frame(watch.Bookmark, node("", 0))
	for name, c := range map[string]struct {
		then string
		want OmegaMatcher
	}{
		"on time":          {"", Succeed()},
		"within a length":  {"\x00\x00", MatchError(ErrWatchBroke)},
		"within an event":  {frame(watch.Added, node("cut", 1))[:20], MatchError(ErrWatchBroke)},
		"expired":          {frame(watch.Error, new(apierrors.NewResourceExpired("too old").Status())), MatchError(apierrors.IsResourceExpired, "expired")},
		"past the limit":   {"\x01\x00\x00\x01", MatchError(ContainSubstring("limit of 16 MiB"))},
		"with other bytes": {"\x00\x00\x00\x02{}", MatchError(ContainSubstring("not an event"))},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, events+c.then) }))
			defer server.Close()
			connection, err := Connect(&rest.Config{Host: server.URL})
			g.Expect(err).NotTo(HaveOccurred())
			var got []string
			g.Expect(connection.WatchNodes(t.Context(), "1", time.Minute, func(event NodeEvent) error {
				got = append(got, fmt.Sprint(event.Type, " ", event.Name, "@", event.Version))
				return nil
			})).To(c.want)
			g.Expect(got).To(HaveExactElements("ADDED small@7", "MODIFIED large@7", "BOOKMARK @7"))
		})
	}
}

func TestAThrottledWatchIsNotRepeatedBehindTheCallersBack(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer server.Close()
	g := NewWithT(t)
	connection, err := Connect(&rest.Config{Host: server.URL})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(connection.WatchNodes(t.Context(), "1", time.Minute, nil)).To(MatchError(apierrors.IsTooManyRequests, "throttled"))
	g.Expect(requests.Load()).To(BeEquivalentTo(1))
}
