package observe

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// maxPages stops a server that continues a list without end.
const maxPages = 1000

// EachItem lists in pages, each a copy of the empty list, and returns the resource version from which to watch. It asks for
// a page only when the last has been visited, so one page is in memory at a time, unless visit keeps a pointer into it. A
// list that expires between two pages fails: it is never fetched again in one answer.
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
		if err := reader.List(ctx, page, append(options, client.Limit(next.Limit), client.Continue(next.Continue))...); err != nil {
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
