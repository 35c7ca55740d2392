package source

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net/http"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// Three quarters of a Node and of a Lease are never looked at, and decoding them would be most of the work on a quiet
// seed. So those fields are cut from the bytes first. The numbers are those in the types' protobuf tags.
var (
	slimNode = without(fields{
		1: without(fields{17: nil}),                                                  // metadata: managedFields
		3: without(fields{1: nil, 2: nil, 5: nil, 8: nil, 9: nil, 10: nil, 12: nil}), // status: resources, addresses, images, volumes, runtimes
	})
	slimLease = without(fields{
		1: without(fields{3: nil, 5: nil, 6: nil, 8: nil, 13: nil, 17: nil}), // metadata: namespace, uid, version, creation, owners, managedFields
	})
)

// maxSlimmedEvent is more than etcd stores. A larger event is left to client-go, which has a limit of its own.
const maxSlimmedEvent = 2 << 20

// A cut shortens a protobuf message in place, or returns nil to remove it. What it cannot parse it leaves for the decoder to refuse.
type cut func(message []byte) []byte

// fields has the cut for each field that gets one, and nil for each that goes whole.
type fields map[protowire.Number]cut

func without(cuts fields) cut {
	return func(rest []byte) []byte {
		kept := rest[:0]
		for len(rest) > 0 {
			number, kind, size := protowire.ConsumeField(rest)
			if size < 0 {
				return append(kept, rest...)
			}
			if inner, named := cuts[number]; !named || kind != protowire.BytesType {
				kept = append(kept, rest[:size]...)
			} else if inner != nil {
				_, _, tagSize := protowire.ConsumeTag(rest)
				value, _ := protowire.ConsumeBytes(rest[tagSize:])
				if value = inner(value); value != nil {
					kept = protowire.AppendBytes(protowire.AppendTag(kept, number, kind), value)
				}
			}
			rest = rest[size:]
		}
		return kept
	}
}

// inEnvelope cuts the object in Kubernetes' envelope: four magic bytes and a runtime.Unknown.
func inEnvelope(object cut) cut {
	const magic = "k8s\x00"
	unknown := without(fields{2: object})
	return func(message []byte) []byte {
		if !bytes.HasPrefix(message, []byte(magic)) {
			return message
		}
		return message[:len(magic)+len(unknown(message[len(magic):]))]
	}
}

// inEvent cuts the object in a metav1.WatchEvent, unless that is the Status of an error.
func inEvent(object cut) cut {
	failure := protowire.AppendString(protowire.AppendTag(nil, 1, protowire.BytesType), string(watch.Error))
	event := without(fields{2: without(fields{1: inEnvelope(object)})})
	return func(message []byte) []byte {
		if bytes.HasPrefix(message, failure) {
			return message
		}
		return event(message)
	}
}

// slimming is the cuts for the lists and watches of one kind.
type slimming struct{ list, event cut }

func slimmingOf(object cut) *slimming {
	return &slimming{list: inEnvelope(without(fields{2: object})), event: inEvent(object)}
}

var nodeSlimming = slimmingOf(slimNode)

type slimmingKey struct{}

// ForProjectedNodes returns the context for a list or a watch of Nodes that are only going to be projected.
func ForProjectedNodes(ctx context.Context) context.Context {
	return context.WithValue(ctx, slimmingKey{}, nodeSlimming)
}

// takingLeases returns the context for a list whose Leases go to take as they are decoded, one after another into the
// same object, instead of into the list. Only a Connection obeys, so the caller must look at the list as well.
func takingLeases(ctx context.Context, take func(*coordinationv1.Lease)) context.Context {
	lease := &coordinationv1.Lease{}
	return context.WithValue(ctx, slimmingKey{}, slimmingOf(func(message []byte) []byte {
		lease.Reset()
		if message = slimLease(message); lease.Unmarshal(message) != nil {
			return message
		}
		take(lease)
		return nil
	}))
}

// slimAnswers cuts the answers to those requests whose context asks for it.
type slimAnswers struct{ next http.RoundTripper }

func (s slimAnswers) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := s.next.RoundTrip(request)
	kind, asked := request.Context().Value(slimmingKey{}).(*slimming)
	if err != nil || !asked || response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), runtime.ContentTypeProtobuf) {
		return response, err
	}
	body := &slimBody{ReadCloser: response.Body, slimming: kind}
	if body.fill = body.fillWithList; request.URL.Query().Get("watch") == "true" {
		body.fill = body.fillWithEvent
	}
	response.Body, response.ContentLength = body, -1
	return response, nil
}

// maxPooledBuffer holds a page of Leases. A page of Nodes is rare, and its buffer would stay in use for small answers.
const maxPooledBuffer = 256 << 10

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// slimBody holds a buffer only while it has bytes to hand out, so that a watch that waits holds none.
type slimBody struct {
	io.ReadCloser
	*slimming
	// fill sets ready, and returns the error that follows those bytes.
	fill  func() error
	ready *bytes.Buffer
	err   error
	// uncut is what is left of an event that is passed on as it is.
	uncut int
}

func (b *slimBody) Read(into []byte) (int, error) {
	if b.ready == nil && b.uncut > 0 {
		n, err := b.ReadCloser.Read(into[:min(len(into), b.uncut)])
		b.uncut -= n
		return n, err
	}
	if b.ready == nil && b.err == nil {
		b.err = b.fill()
	}
	if b.ready == nil {
		return 0, b.err
	}
	n := copy(into, b.ready.Next(len(into)))
	if b.ready.Len() == 0 {
		if b.ready.Reset(); b.ready.Cap() <= maxPooledBuffer {
			buffers.Put(b.ready)
		}
		b.ready = nil
	}
	return n, nil
}

func (b *slimBody) fillWithList() error {
	buffer := buffers.Get().(*bytes.Buffer)
	if _, err := buffer.ReadFrom(b.ReadCloser); err != nil {
		return err
	}
	buffer.Truncate(len(b.list(buffer.Bytes())))
	b.ready = buffer
	return io.EOF
}

// fillWithEvent reads one frame of a watch: a length, and an event of that length.
func (b *slimBody) fillWithEvent() error {
	var length [4]byte
	if _, err := io.ReadFull(b.ReadCloser, length[:]); err != nil {
		return err
	}
	buffer, size := buffers.Get().(*bytes.Buffer), int(binary.BigEndian.Uint32(length[:]))
	buffer.Write(length[:])
	if size > maxSlimmedEvent {
		b.ready, b.uncut = buffer, size
		return nil
	}
	if _, err := io.CopyN(buffer, b.ReadCloser, int64(size)); err != nil {
		return err
	}
	size = len(b.event(buffer.Bytes()[len(length):]))
	binary.BigEndian.PutUint32(buffer.Bytes(), uint32(size))
	buffer.Truncate(len(length) + size)
	b.ready = buffer
	return nil
}

// Whole returns a context in which a Connection puts every object into the list, for a reader that must see them all.
func Whole(ctx context.Context) context.Context {
	return context.WithValue(ctx, slimmingKey{}, nil)
}
