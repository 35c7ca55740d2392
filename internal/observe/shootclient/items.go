package shootclient

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime"
)

type rawItemsKey struct{}

// withRawItems returns a context in which a Connection passes each item of a list to take, as protobuf, and leaves the
// list empty. take may change the bytes, but not keep them. Other readers, and a server that answers in JSON, fill the
// list as usual, so the caller must look at the list as well.
func withRawItems(ctx context.Context, take func(item []byte) error) context.Context {
	return context.WithValue(ctx, rawItemsKey{}, take)
}

// WithFullDecode undoes withRawItems, for a reader in between that must see every object, such as a dump's recorder.
func WithFullDecode(ctx context.Context) context.Context {
	return context.WithValue(ctx, rawItemsKey{}, nil)
}

// rawItems is the transport that implements withRawItems.
type rawItems struct{ next http.RoundTripper }

func (t rawItems) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	take, asked := request.Context().Value(rawItemsKey{}).(func([]byte) error)
	if err != nil || !asked || response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), runtime.ContentTypeProtobuf) {
		return response, err
	}
	buffers := lo.Ternary(strings.HasSuffix(request.URL.Path, "/nodes"), &nodePageBuffers, &smallBuffers)
	response.Body, response.ContentLength = &emptiedList{ReadCloser: response.Body, take: take, buffers: buffers}, -1
	return response, nil
}

// emptiedList is a response body that passes the list's items to take at the first Read, not during the round trip. client-go
// retries a failed round trip but not a failed body, so no item is taken twice.
type emptiedList struct {
	io.ReadCloser
	take    func([]byte) error
	buffers *bufferPool
	rest    io.Reader
}

func (l *emptiedList) Read(into []byte) (int, error) {
	if l.rest == nil {
		buffer := l.buffers.borrow()
		defer l.buffers.giveBack(buffer)
		_, err := buffer.ReadFrom(l.ReadCloser)
		rest := inEnvelope(without(fields{listItems: func(item []byte) []byte {
			if err == nil {
				err = l.take(item)
			}
			return nil
		}}))(buffer.Bytes())
		if err != nil {
			return 0, err
		}
		l.rest = bytes.NewReader(bytes.Clone(rest))
	}
	return l.rest.Read(into)
}

// Pages of Nodes are large, and rare once the operator has started. In a pool of their own, their buffers are freed when that
// time is over, and not kept for small answers.
var (
	smallBuffers    = bufferPool{maxBytes: 256 << 10}
	nodePageBuffers = bufferPool{maxBytes: 4 << 20}
)

// bufferPool reuses buffers up to a size.
type bufferPool struct {
	maxBytes int
	free     sync.Pool
}

func (p *bufferPool) borrow() *bytes.Buffer {
	if buffer, found := p.free.Get().(*bytes.Buffer); found {
		return buffer
	}
	return &bytes.Buffer{}
}

func (p *bufferPool) giveBack(buffer *bytes.Buffer) {
	if buffer.Reset(); buffer.Cap() <= p.maxBytes {
		p.free.Put(buffer)
	}
}
