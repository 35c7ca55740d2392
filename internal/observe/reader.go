package observe

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// Router is a client.Reader that passes each request on to the reader that it returns for the object or list. If it
// returns an error, the request fails with that.
type Router func(runtime.Object) (client.Reader, error)

// Failing stands in for a cluster that cannot be read. Its every request fails with the reason.
func Failing(reason error) Router {
	return func(runtime.Object) (client.Reader, error) { return nil, reason }
}

// Get implements client.Reader.
func (route Router) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	reader, err := route(object)
	if err != nil {
		return err
	}
	return reader.Get(ctx, key, object, options...)
}

// List implements client.Reader.
func (route Router) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	reader, err := route(list)
	if err != nil {
		return err
	}
	return reader.List(ctx, list, options...)
}

// Bounded gives each of the reader's requests a timeout, so that a cluster that hangs leaves time for the others.
func Bounded(reader client.Reader, timeout time.Duration) client.Reader {
	return bounded{reader, timeout}
}

type bounded struct {
	reader  client.Reader
	timeout time.Duration
}

func (b bounded) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	ctx, cancel := context.WithTimeout(ctx, b.timeout)
	defer cancel()
	return b.reader.Get(ctx, key, object, options...)
}

func (b bounded) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	ctx, cancel := context.WithTimeout(ctx, b.timeout)
	defer cancel()
	return b.reader.List(ctx, list, options...)
}

// maxPages stops a server that continues a list without end.
const maxPages = 1000

// EachItem lists in pages, each a copy of the empty list, and returns the resource version from which to watch. It asks for
// a page only when the last has been visited, so one page is in memory at a time, unless visit keeps a pointer into it. A
// list that expires between two pages fails: it is never fetched again in one answer. A client.Limit among the options
// takes the place of pageSize.
func EachItem[T client.Object](
	ctx context.Context, reader client.Reader, empty client.ObjectList, pageSize int64, visit func(T) error, options ...client.ListOption,
) (version string, err error) {
	count := 0
	// The pager's own EachListItem reads ahead in another goroutine, even without a buffer. So the items are visited here,
	// and the pager gets only the token for the next page.
	readPage := func(ctx context.Context, next metav1.ListOptions) (runtime.Object, error) {
		if count++; count > maxPages {
			return nil, snapshot.Limitf("the list has more than the limit of %d pages", maxPages)
		}
		page := empty.DeepCopyObject().(client.ObjectList)
		if err := reader.List(ctx, page, append([]client.ListOption{client.Limit(next.Limit), client.Continue(next.Continue)}, options...)...); err != nil {
			return nil, err
		}
		version = page.GetResourceVersion()
		err := meta.EachListItem(page, func(item runtime.Object) error { return visit(item.(T)) })
		return &metav1.List{ListMeta: metav1.ListMeta{Continue: page.GetContinue()}}, err
	}
	pages := pager.ListPager{PageSize: pageSize, PageFn: readPage, FullListIfExpired: false}
	_, _, err = pages.List(ctx, metav1.ListOptions{})
	return version, err
}
