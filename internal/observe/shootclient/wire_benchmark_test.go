package shootclient

import (
	"context"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
)

func managedBy(manager string, bytes int) metav1.ManagedFieldsEntry {
	return metav1.ManagedFieldsEntry{
		Manager: manager, Operation: "Update", APIVersion: "v1", Time: new(metav1.Now()), FieldsType: "FieldsV1",
		FieldsV1: metav1.NewFieldsV1(strings.Repeat("x", bytes)),
	}
}

// usualNode has the 40 images and 12 conditions of a node in docs/performance.md.
func usualNode(name string) corev1.Node {
	node := corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{}, Annotations: map[string]string{}}}
	for i := range 6 {
		node.Annotations[fmt.Sprint("node.example.com/annotation-", i)] = strings.Repeat("x", 60)
		node.ManagedFields = append(node.ManagedFields, managedBy("kubelet", 700))
	}
	for i := range 22 {
		node.Labels[fmt.Sprint("worker.gardener.cloud/label-", i)] = "some-value"
	}
	for i := range 12 {
		node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{
			Type: corev1.NodeConditionType(fmt.Sprint("Problem", i)), Status: corev1.ConditionFalse, Reason: "NoProblem",
			Message: "There is no sign of this problem", LastHeartbeatTime: metav1.Now(), LastTransitionTime: metav1.Now(),
		})
	}
	for range 40 {
		node.Status.Images = append(node.Status.Images, corev1.ContainerImage{Names: []string{strings.Repeat("x", 120), strings.Repeat("x", 55)}})
	}
	node.Status.Capacity = corev1.ResourceList{"cpu": resource.MustParse("2"), "memory": resource.MustParse("8Gi"), "pods": resource.MustParse("110")}
	node.Status.Allocatable = node.Status.Capacity
	return node
}

func usualLease(name string) coordinationv1.Lease {
	const uid = "0b1c2d3e-0b1c-0b1c-0b1c-0b1c2d3e4f5a"
	return coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Namespace: corev1.NamespaceNodeLease, UID: uid, ResourceVersion: "12345678", CreationTimestamp: metav1.Now(),
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: name, UID: uid}},
			ManagedFields:   []metav1.ManagedFieldsEntry{managedBy("kubelet", 190)},
		},
		Spec: coordinationv1.LeaseSpec{HolderIdentity: &name, LeaseDurationSeconds: new(int32(40)), RenewTime: new(metav1.NowMicro())},
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkReading compares our reading of protobuf with the typed client's. Both include the server's CPU time.
func BenchmarkReading(b *testing.B) {
	g := NewWithT(b)
	encode := func(object runtime.Object) []byte {
		data, err := runtime.Encode(protobuf.NewSerializer(observe.Scheme, observe.Scheme), object)
		g.Expect(err).NotTo(HaveOccurred())
		return data
	}
	for _, count := range []int{3, 100, 250} {
		nodes := &corev1.NodeList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "NodeList"}}
		leases := &coordinationv1.LeaseList{TypeMeta: metav1.TypeMeta{APIVersion: "coordination.k8s.io/v1", Kind: "LeaseList"}}
		var events []byte
		for i := range count {
			name := fmt.Sprintf("ip-10-250-10-%d.eu-west-1.compute.internal", i)
			node := usualNode(name)
			node.APIVersion, node.Kind = "v1", "Node"
			nodes.Items, leases.Items = append(nodes.Items, node), append(leases.Items, usualLease(name))
			event, err := (&metav1.WatchEvent{Type: string(watch.Modified), Object: runtime.RawExtension{Raw: encode(&node)}}).Marshal()
			g.Expect(err).NotTo(HaveOccurred())
			events = append(binary.BigEndian.AppendUint32(events, uint32(len(event))), event...)
		}
		nodeList, leaseList := encode(nodes), encode(leases)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			answer := leaseList
			if r.URL.Query().Has("watch") {
				answer = events
			} else if strings.HasSuffix(r.URL.Path, "/nodes") {
				answer = nodeList
			}
			w.Header().Set("Content-Type", runtime.ContentTypeProtobuf)
			_, _ = w.Write(answer)
		}))
		defer server.Close()
		connection, err := Connect(&rest.Config{Host: server.URL})
		g.Expect(err).NotTo(HaveOccurred())
		measure := func(name string, read func(context.Context) error) {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				b.ReportAllocs()
				before := cpuTime()
				for b.Loop() {
					if err := read(b.Context()); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64((cpuTime()-before).Microseconds())/float64(b.N), "cpu-µs/op")
			})
		}
		for way, reader := range map[string]client.Reader{"ours": connection, "typed": typed{connection}} {
			measure("leases/"+way, func(ctx context.Context) error { return ListLeases(ctx, reader, "a", func(Lease) {}) })
			measure("nodes/"+way, func(ctx context.Context) error {
				_, _, err := ListNodes(ctx, reader)
				return err
			})
		}
		measure("watch/ours", func(ctx context.Context) error {
			return connection.WatchNodes(ctx, "1", time.Minute, func(NodeEvent) error { return nil })
		})
		measure("watch/typed", func(ctx context.Context) error {
			watcher, err := connection.Watch(ctx, &corev1.NodeList{})
			if err != nil {
				return err
			}
			for event := range watcher.ResultChan() {
				SnapshotNode(event.Object.(*corev1.Node))
			}
			return nil
		})
	}
}

type typed struct{ client.Reader }

func (t typed) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	return t.Reader.List(WithFullDecode(ctx), list, options...)
}
