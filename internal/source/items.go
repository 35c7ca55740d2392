package source

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
)

type takerKey struct{}

// takingItems returns the context for a list whose items go to take as protobuf, which it may change but not keep,
// instead of into the list. Only a Connection obeys, so the caller must look at the list as well.
func takingItems(ctx context.Context, take func(item []byte) error) context.Context {
	return context.WithValue(ctx, takerKey{}, take)
}

// Whole returns a context in which a Connection puts every object into the list, for a reader that must see them all.
func Whole(ctx context.Context) context.Context {
	return context.WithValue(ctx, takerKey{}, nil)
}

// takenItems hands out the items of those lists whose context asks for it.
type takenItems struct{ next http.RoundTripper }

func (t takenItems) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	take, asked := request.Context().Value(takerKey{}).(func([]byte) error)
	if err != nil || !asked || response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), runtime.ContentTypeProtobuf) {
		return response, err
	}
	response.Body, response.ContentLength = &emptiedList{ReadCloser: response.Body, take: take}, -1
	return response, nil
}

// emptiedList does its work at the first Read. client-go repeats a request whose round trip has failed, but not one
// whose body has, so no item is taken twice.
type emptiedList struct {
	io.ReadCloser
	take func([]byte) error
	rest io.Reader
}

func (l *emptiedList) Read(into []byte) (int, error) {
	if l.rest == nil {
		buffer := borrowBuffer()
		defer giveBack(buffer)
		_, err := buffer.ReadFrom(l.ReadCloser)
		rest := inEnvelope(without(fields{2: func(item []byte) []byte {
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

// maxPooledBuffer holds a page of Leases. A page of Nodes is rare, and its buffer would stay in use for small answers.
const maxPooledBuffer = 256 << 10

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func borrowBuffer() *bytes.Buffer {
	return buffers.Get().(*bytes.Buffer)
}

func giveBack(buffer *bytes.Buffer) {
	if buffer.Reset(); buffer.Cap() <= maxPooledBuffer {
		buffers.Put(buffer)
	}
}
