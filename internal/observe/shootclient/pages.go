package shootclient

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// EachItem is observe.EachItem for a shoot: a big page takes a slot in the pool until it has been visited. It is for a caller
// that keeps little of a page.
func EachItem[T client.Object](
	ctx context.Context, pool Pool, cluster client.Reader, empty client.ObjectList, visit func(T) error, options ...client.ListOption,
) (version string, err error) {
	ctx, meter := pool.Enter(ctx)
	defer meter.Release()
	releasing := observe.Router(func(runtime.Object) (client.Reader, error) {
		meter.Release()
		return cluster, nil
	})
	return observe.EachItem(ctx, releasing, empty, observe.PageSize, visit, options...)
}

// UnstructuredList returns an empty list of the kind.
func UnstructuredList(kind schema.GroupVersionKind) *unstructured.UnstructuredList {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	return list
}

// EachPage reads a list in pages, so that only one page of a shoot's objects is in memory at a time.
func EachPage[L client.ObjectList](ctx context.Context, reader client.Reader, newList func() L, each func(L) error, options ...client.ListOption) error {
	next := ""
	for range 1000 {
		page := newList()
		if err := reader.List(ctx, page, append(options, client.Limit(observe.PageSize), client.Continue(next))...); err != nil {
			return err
		}
		if err := each(page); err != nil {
			return err
		}
		if next = page.GetContinue(); next == "" {
			return nil
		}
	}
	return snapshot.Limitf("the list has more than the limit of %d pages", 1000)
}

// EachPageIn is EachPage with a meter that is released after each page. It is for a caller that keeps little of a page.
func EachPageIn[L client.ObjectList](ctx context.Context, pool Pool, reader client.Reader, newList func() L, each func(L) error, options ...client.ListOption) error {
	ctx, meter := pool.Enter(ctx)
	defer meter.Release()
	return EachPage(ctx, reader, newList, func(page L) error {
		defer meter.Release()
		return each(page)
	}, options...)
}
