package shootclient

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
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
