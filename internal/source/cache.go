package source

import (
	"context"
	"reflect"
	"strings"
	"sync"
	"time"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// bulkyPageSize is for Clusters, each of which holds a whole CloudProfile, and for extension resources, which hold files.
const bulkyPageSize = 20

// NewInformer is for a cache with Transform, on a server that cannot stream lists. It lists in pages and projects each
// at once. An informer would hold every object of the kind whole, several times over, before it transforms the first.
func NewInformer(upstream toolscache.ListerWatcher, kind runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
	whole := toolscache.ToListerWatcherWithContext(upstream)
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		page, err := whole.ListWithContext(ctx, options)
		if err != nil {
			return nil, err
		}
		return page, meta.EachListItem(page, func(item runtime.Object) error {
			_, err := Transform(item)
			return err
		})
	})
	switch kind.(type) {
	case *extensionsv1alpha1.Cluster, extensionsv1alpha1.Object:
		pages.PageSize = bulkyPageSize
	default:
		pages.PageSize = pageSize
	}
	return toolscache.NewSharedIndexInformer(&toolscache.ListWatch{
		WatchFuncWithContext: whole.WatchWithContext,
		// The newest state satisfies any resource version that is asked for, and with one a server would not page.
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			list, _, err := pages.ListWithAlloc(ctx, metav1.ListOptions{})
			return list, err
		},
	}, kind, resync, indexers)
}

// held is a list option by which Sharing hands out the cache's own objects, and leaves the list empty. A list has room
// only for copies of them, which were most of what an evaluation allocated. Other readers ignore the option.
type held struct {
	objects []any
}

func (*held) ApplyToList(*client.ListOptions) {}

// Sharing returns the cache as a reader from which a Collector lists without copying.
func Sharing(c cache.Cache) client.Reader {
	return &sharing{Reader: c, informers: c}
}

type sharing struct {
	client.Reader
	informers cache.Informers
	// indexers has those of the synced informers, by the type of their list.
	indexers sync.Map
}

func (s *sharing) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	only := (&client.ListOptions{}).ApplyOptions(options)
	if len(options) == 0 || only.Namespace == "" || only.LabelSelector != nil || only.FieldSelector != nil {
		return s.Reader.List(ctx, list, options...)
	}
	into, asked := options[len(options)-1].(*held)
	if !asked {
		return s.Reader.List(ctx, list, options...)
	}
	indexer := s.indexer(ctx, list)
	if indexer == nil {
		// The cache knows how to wait, and what to say if it cannot.
		return s.Reader.List(ctx, list, options...)
	}
	var err error
	into.objects, err = indexer.ByIndex(toolscache.NamespaceIndex, only.Namespace)
	return err
}

// indexer returns nil unless the kind's informer has synced.
func (s *sharing) indexer(ctx context.Context, list client.ObjectList) toolscache.Indexer {
	if known, ok := s.indexers.Load(reflect.TypeOf(list)); ok {
		return known.(toolscache.Indexer)
	}
	kind, err := apiutil.GVKForObject(list, Scheme)
	if err != nil {
		return nil
	}
	kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	found, err := s.informers.GetInformerForKind(ctx, kind, cache.BlockUntilSynced(false))
	informer, indexed := found.(toolscache.SharedIndexInformer)
	if err != nil || !indexed || !informer.HasSynced() {
		return nil
	}
	s.indexers.Store(reflect.TypeOf(list), informer.GetIndexer())
	return informer.GetIndexer()
}
