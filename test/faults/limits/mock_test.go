package limits_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	nodeagentv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/pki"
)

const checksum = "sum"

// mockShoot is a shoot's API server that makes its objects up as they are asked for. That costs far less than storing them.
type mockShoot struct {
	nodes, spareLeases int
	// shape changes a node that is healthy and small.
	shape func(i int, node *corev1.Node)
	// event returns the next event of a watch, or nil for no more.
	event func(in *mockShoot, count int) *corev1.Node
	// There are so many Widgets with that spec. With a negative number, empty pages follow each other without end.
	widgets    int
	widgetSpec string

	watches, connections atomic.Int64
}

type endpoint struct {
	address string
	ca      []byte
}

// serve starts a server that answers for any shoot.
func (s *stage) serve(in *mockShoot) endpoint {
	mux := http.NewServeMux()
	mux.HandleFunc("/healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("/api/v1/nodes", in.serveNodes)
	mux.HandleFunc("/api/v1/nodes/", func(w http.ResponseWriter, r *http.Request) {
		i, _ := strconv.Atoi(strings.TrimPrefix(path.Base(r.URL.Path), "node-"))
		sendProtobuf(w, in.node(i))
	})
	mux.HandleFunc("/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases", in.serveLeases)
	mux.HandleFunc("/apis/example.com/v1/widgets", in.serveWidgets)
	for pattern, answer := range map[string]string{
		"/apis/example.com/v1":                       `{"resources":[{"name":"widgets","kind":"Widget"}]}`,
		"/api/v1/namespaces/kube-system/events":      `{"apiVersion":"v1","kind":"Event"}`,
		"/api/v1/namespaces/kube-system/configmaps/": `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"namespace":"kube-system","name":"shoot-care"}}`,
		"/api/v1/namespaces/kube-system/secrets/": fmt.Sprintf(`{"apiVersion":"meta.k8s.io/v1","kind":"PartialObjectMetadata","metadata":{"annotations":{%q:%q}}}`,
			nodeagentv1alpha1.AnnotationKeyChecksumDownloadedOperatingSystemConfig, checksum),
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", runtime.ContentTypeJSON)
			_, _ = io.WriteString(w, answer)
		})
	}

	authority, err := pki.New()
	s.Expect(err).NotTo(HaveOccurred())
	server := httptest.NewUnstartedServer(mux)
	server.TLS = authority.ServerConfig()
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		in.connections.Add(map[http.ConnState]int64{http.StateNew: 1, http.StateClosed: -1}[state])
	}
	server.StartTLS()
	s.t.Cleanup(func() { _ = server.Config.Close() })
	return endpoint{server.Listener.Addr().String(), authority.CertPEM}
}

var started = metav1.Now()

func (in *mockShoot) node(i int) *corev1.Node {
	name := fmt.Sprint("node-", i)
	node := &corev1.Node{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Node"},
		ObjectMeta: metav1.ObjectMeta{
			Name: name, UID: types.UID(name), ResourceVersion: "1", Labels: map[string]string{v1beta1constants.LabelWorkerPool: "general"},
			Annotations: map[string]string{nodeagentv1alpha1.AnnotationKeyChecksumAppliedOperatingSystemConfig: checksum},
		},
		Status: corev1.NodeStatus{
			NodeInfo:   corev1.NodeSystemInfo{KubeletVersion: "v1.33.4"},
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastTransitionTime: started}},
		},
	}
	if in.shape != nil {
		in.shape(i, node)
	}
	return node
}

// page returns the part of a list that the request asks for.
func page(r *http.Request, total int) (from, to int, list metav1.ListMeta) {
	from, _ = strconv.Atoi(r.FormValue("continue"))
	to, list.ResourceVersion = total, "1"
	if limit, _ := strconv.Atoi(r.FormValue("limit")); limit > 0 && from+limit < total {
		to, list.Continue = from+limit, strconv.Itoa(from+limit)
	}
	return from, to, list
}

func sendProtobuf(w http.ResponseWriter, object runtime.Object) {
	w.Header().Set("Content-Type", runtime.ContentTypeProtobuf)
	_ = protobuf.NewSerializer(scheme.Scheme, scheme.Scheme).Encode(object, w)
}

func (in *mockShoot) serveNodes(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("watch") == "true" {
		in.serveWatch(w, r)
		return
	}
	from, to, meta := page(r, in.nodes)
	list := &corev1.NodeList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "NodeList"}, ListMeta: meta}
	for i := from; i < to; i++ {
		list.Items = append(list.Items, *in.node(i))
	}
	sendProtobuf(w, list)
}

func (in *mockShoot) serveWatch(w http.ResponseWriter, r *http.Request) {
	in.watches.Add(1)
	seconds, _ := strconv.Atoi(r.FormValue("timeoutSeconds"))
	end := time.Now().Add(time.Duration(seconds) * time.Second)
	w.Header().Set("Content-Type", runtime.ContentTypeProtobuf+";stream=watch")
	frames := protobuf.LengthDelimitedFramer.NewFrameWriter(w)
	for count := 0; in.event != nil && time.Now().Before(end); count++ {
		node := in.event(in, count)
		if node == nil {
			break
		}
		raw, _ := runtime.Encode(protobuf.NewSerializer(scheme.Scheme, scheme.Scheme), node)
		frame, _ := (&metav1.WatchEvent{Type: "MODIFIED", Object: runtime.RawExtension{Raw: raw}}).Marshal()
		if _, err := frames.Write(frame); err != nil {
			return
		}
	}
	w.(http.Flusher).Flush()
	select {
	case <-r.Context().Done():
	case <-time.After(time.Until(end)):
	}
}

func (in *mockShoot) serveLeases(w http.ResponseWriter, r *http.Request) {
	prefix := map[string]string{metav1.NamespaceSystem: "gardener-node-agent-"}[r.PathValue("namespace")]
	from, to, meta := page(r, in.nodes+in.spareLeases)
	list := &coordinationv1.LeaseList{TypeMeta: metav1.TypeMeta{APIVersion: "coordination.k8s.io/v1", Kind: "LeaseList"}, ListMeta: meta}
	for i := from; i < to; i++ {
		list.Items = append(list.Items, coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(prefix, "node-", i)},
			Spec:       coordinationv1.LeaseSpec{RenewTime: new(metav1.NowMicro()), LeaseDurationSeconds: new(int32(40))},
		})
	}
	sendProtobuf(w, list)
}

func (in *mockShoot) serveWidgets(w http.ResponseWriter, r *http.Request) {
	from, to, meta := page(r, in.widgets)
	if in.widgets < 0 {
		meta.Continue = "0"
	}
	encoded, _ := json.Marshal(meta)
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	_, err := fmt.Fprintf(w, `{"apiVersion":"example.com/v1","kind":"WidgetList","metadata":%s,"items":[`, encoded)
	for i, comma := from, ""; i < to && err == nil; i, comma = i+1, "," {
		_, err = fmt.Fprintf(w, `%s{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"w%d"},"spec":%s}`, comma, i, in.widgetSpec)
	}
	_, _ = io.WriteString(w, "]}")
}
