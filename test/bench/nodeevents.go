package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"sort"
	"strconv"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/proxy"
)

// nodeEvents is one plain watch of the model's nodes, in protobuf and with compression on offer. The mirror replays it
// to every copy's watch, and its bytes are the least that a watch of one shoot's nodes takes.
type nodeEvents struct {
	// wire carries this watch, and nothing else.
	wire *proxy.Proxy

	mu     sync.Mutex
	events []nodeEvent
	// arrived is closed and replaced at each event.
	arrived chan struct{}
}

type nodeEvent struct {
	version int
	encoded []byte
}

// followNodes starts the watch. Its end ends the run.
func (b *bench) followNodes(ctx context.Context) (*nodeEvents, error) {
	wire, err := startProxy(ctx, b.model.API.Address)
	if err != nil {
		return nil, err
	}
	nodes, err := b.model.API.Clientset.CoreV1().Nodes().List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return nil, err
	}
	config := rest.CopyConfig(b.model.API.Config)
	config.Host = "https://" + wire.Address
	through, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	stream, err := through.CoreV1().RESTClient().Get().Resource("nodes").SetHeader("Accept", runtime.ContentTypeProtobuf).
		Param("watch", "true").Param("resourceVersion", nodes.ResourceVersion).Param("timeoutSeconds", "86400").Stream(ctx)
	if err != nil {
		return nil, err
	}
	n := &nodeEvents{wire: wire, arrived: make(chan struct{})}
	go func() { b.abort(fmt.Errorf("watching the model's nodes: %w", n.receive(stream))) }()
	return n, nil
}

// receive returns only if the stream ends or cannot be read.
func (n *nodeEvents) receive(stream io.Reader) error {
	for {
		var length uint32
		if err := binary.Read(stream, binary.BigEndian, &length); err != nil {
			return err
		}
		encoded := make([]byte, length)
		if _, err := io.ReadFull(stream, encoded); err != nil {
			return err
		}
		version, err := versionOf(encoded)
		if err != nil {
			return err
		}
		n.mu.Lock()
		n.events = append(n.events, nodeEvent{version, encoded})
		close(n.arrived)
		n.arrived = make(chan struct{})
		n.mu.Unlock()
	}
}

func versionOf(encoded []byte) (int, error) {
	var event metav1.WatchEvent
	if err := event.Unmarshal(encoded); err != nil {
		return 0, err
	}
	object, err := runtime.Decode(scheme.Codecs.UniversalDeserializer(), event.Object.Raw)
	if err != nil {
		return 0, err
	}
	node, isObject := object.(metav1.Object)
	if !isObject {
		return 0, fmt.Errorf("the API server sent %v", object)
	}
	return strconv.Atoi(node.GetResourceVersion())
}

// after returns the events after a resource version, and a channel that is closed when there are more.
func (n *nodeEvents) after(version int) ([]nodeEvent, <-chan struct{}) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.events[sort.Search(len(n.events), func(i int) bool { return n.events[i].version > version }):], n.arrived
}

// serve answers a watch as the API server does: each event is written after its length, and flushed.
func (n *nodeEvents) serve(w http.ResponseWriter, r *http.Request) {
	version, badVersion := strconv.Atoi(r.URL.Query().Get("resourceVersion"))
	seconds, badTimeout := strconv.Atoi(r.URL.Query().Get("timeoutSeconds"))
	if badVersion != nil || badTimeout != nil || r.Header.Get("Accept") != runtime.ContentTypeProtobuf {
		http.Error(w, "the mirror replays only a watch in protobuf, from a resource version, with a timeout", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", runtime.ContentTypeProtobuf+";stream=watch")
	for timeout := time.After(time.Duration(seconds) * time.Second); ; {
		events, arrived := n.after(version)
		for _, event := range events {
			_ = binary.Write(w, binary.BigEndian, uint32(len(event.encoded)))
			_, _ = w.Write(event.encoded)
			version = event.version
		}
		_ = http.NewResponseController(w).Flush()
		select {
		case <-arrived:
		case <-timeout:
			return
		case <-r.Context().Done():
			return
		}
	}
}
