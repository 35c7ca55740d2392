package query

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	goruntime "runtime"
	"time"

	fastjson "github.com/goccy/go-json"
	"github.com/klauspost/compress/gzip"
	"github.com/samber/lo"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
)

// watchPeriod is how long one watch runs. It limits how long a dead connection can be mistaken for a cluster without changes.
const watchPeriod = time.Minute

// rawKind lists and watches a kind into types that hold only what a question needs. A landscape's histories are half a gigabyte
// of JSON, and Kubernetes' own decoder takes five times as long for them. It may be used by several goroutines.
type rawKind struct {
	api      rest.Interface
	kind     string
	resource string
	timeout  time.Duration
	compress bool
}

func (c *Cluster) raw(kind schema.GroupVersionKind) (rawKind, error) {
	mapping, err := c.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return rawKind{}, err
	}
	config := rest.CopyConfig(c.Config)
	config.APIPath, config.GroupVersion, config.QPS, config.Timeout = "/apis", new(kind.GroupVersion()), -1, 0
	config.NegotiatedSerializer = serializer.NewCodecFactory(observe.Scheme).WithoutConversion()
	config.WarningHandlerWithContext = rest.NoWarnings{}
	api, err := rest.RESTClientFor(config)
	return rawKind{
		api: api, kind: kind.Kind, resource: mapping.Resource.Resource, timeout: c.Config.Timeout, compress: !config.DisableCompression,
	}, err
}

func (r rawKind) request(namespace string, options metav1.ListOptions) *rest.Request {
	return r.api.Get().Namespace(namespace).Resource(r.resource).
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

// ping asks for one object, to see whether the server answers.
func (r rawKind) ping(ctx context.Context, namespace string) error {
	return r.request(namespace, metav1.ListOptions{Limit: 1}).Timeout(r.timeout).Do(ctx).Error()
}

// listRaw visits the objects in the namespace, or in all, one page at a time. It returns the version at which to watch.
// visit must make no request.
func listRaw[T any](ctx context.Context, r rawKind, namespace string, pageSize int64, visit func(*T)) (version string, err error) {
	// A T is no runtime.Object, so the pager gets only the token for the next page.
	readPage := func(ctx context.Context, next metav1.ListOptions) (runtime.Object, error) {
		request := r.request(namespace, next).Timeout(r.timeout)
		if r.compress {
			// With this header, the transport leaves the answer compressed.
			request.SetHeader("Accept-Encoding", "gzip")
		}
		result := request.Do(ctx)
		// result.Error, unlike result.Raw, returns the server's own error message.
		if err := result.Error(); err != nil {
			return nil, err
		}
		body, _ := result.Raw()
		var page struct {
			Metadata metav1.ListMeta `json:"metadata"`
			Items    []*T            `json:"items"`
		}
		buffer := <-pageBuffers
		defer func() { pageBuffers <- buffer }()
		if err := decodePage(body, buffer, &page); err != nil {
			return nil, fmt.Errorf("the answer cannot be decoded: %w", err)
		}
		for _, item := range lo.Compact(page.Items) {
			visit(item)
		}
		version = page.Metadata.ResourceVersion
		return &metav1.List{ListMeta: page.Metadata}, nil
	}
	_, _, err = (&pager.ListPager{PageSize: pageSize, PageFn: readPage}).List(ctx, metav1.ListOptions{})
	return version, observe.Wrap(err, "listing %s", r.resource)
}

// pageBuffers has one for each processor. The pages of the other seeds wait compressed, in a tenth of the memory.
var pageBuffers = func() chan *bytes.Buffer {
	buffers := make(chan *bytes.Buffer, goruntime.GOMAXPROCS(0))
	for range cap(buffers) {
		buffers <- &bytes.Buffer{}
	}
	return buffers
}()

// maxPageBytes is ten times a page of the largest objects.
const maxPageBytes = 256 << 20

// decodePage takes JSON, which kube-apiserver compresses only if it is large.
func decodePage[T any](body []byte, buffer *bytes.Buffer, page *T) error {
	if unpacked, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
		buffer.Reset()
		if _, err := buffer.ReadFrom(io.LimitReader(unpacked, maxPageBytes)); err != nil {
			return err
		}
		body = buffer.Bytes()
	}
	return fastjson.Unmarshal(body, page)
}

// watchRaw applies each change after the version, until a watch is refused or ctx ends. If the version has become too old, the
// error is apierrors.IsResourceExpired.
func watchRaw[T any](ctx context.Context, r rawKind, namespace, version string, apply func(object *T, deleted bool)) error {
	for {
		soonest := time.After(time.Second)
		err := r.watchOnce(ctx, namespace, &version, func(encoded []byte, deleted bool) error {
			object := new(T)
			if err := fastjson.Unmarshal(encoded, object); err != nil {
				return fmt.Errorf("a %s cannot be decoded: %w", r.kind, err)
			}
			apply(object, deleted)
			return nil
		})
		if err != nil {
			return fmt.Errorf("watching %s: %w", r.resource, err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-soonest:
		}
	}
}

// watchOnce moves the version on. A stream that breaks is no error: the next watch tells whether the server is still there.
func (r rawKind) watchOnce(ctx context.Context, namespace string, version *string, apply func(encoded []byte, deleted bool) error) error {
	ctx, cancel := context.WithTimeout(ctx, watchPeriod+probePeriod)
	defer cancel()
	stream, err := r.request(namespace, metav1.ListOptions{
		Watch: true, ResourceVersion: *version, AllowWatchBookmarks: true, TimeoutSeconds: new(int64(watchPeriod / time.Second)),
	}).Stream(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	for events, event := json.NewDecoder(stream), (metav1.WatchEvent{}); events.Decode(&event) == nil; {
		var object struct {
			Metadata metav1.ListMeta `json:"metadata"`
		}
		switch kind := watch.EventType(event.Type); {
		case kind == watch.Error:
			refusal := &apierrors.StatusError{}
			if err := json.Unmarshal(event.Object.Raw, &refusal.ErrStatus); err != nil {
				return err
			}
			return refusal
		case kind != watch.Bookmark:
			if err := apply(event.Object.Raw, kind == watch.Deleted); err != nil {
				return err
			}
		}
		if err := fastjson.Unmarshal(event.Object.Raw, &object); err != nil {
			return err
		}
		*version = object.Metadata.ResourceVersion
	}
	return nil
}
