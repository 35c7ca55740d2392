package seed

import (
	"context"
	"reflect"
	"sync"
	"time"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/watchguard"
)

// bulkyPageSize is for Clusters, each of which holds a whole CloudProfile, and for extension resources, which hold files.
const bulkyPageSize = 20

// CacheOptions returns the options for a cache of the seed that holds only what Kinds select, trimmed.
func CacheOptions(watches *watchguard.Guard) cache.Options {
	options := cache.Options{DefaultTransform: Transform, NewInformer: watches.Informers(NewInformer), ByObject: map[client.Object]cache.ByObject{}}
	for _, kind := range Kinds {
		if kind.Selector.Label != nil || kind.Selector.Field != nil {
			options.ByObject[kind.Object] = kind.Selector
		}
	}
	return options
}

// CacheReader returns the reader for a cache that was made with CacheOptions. Reading a stale kind fails, except for the kinds
// that identify the shoot. Those are then read live, so that the shoot's conditions can still say what could not be read.
func CacheReader(c cache.Cache, machines *Machines, live client.Reader, watches *watchguard.Guard) client.Reader {
	identifying := lo.FilterMap(Kinds, func(k Kind, _ int) (client.Object, bool) { return k.Object, k.NeededFor == ForIdentity })
	ofMachines, ofOthers := &noCopyReader{Reader: machines.Cache, informers: machines.Cache}, &noCopyReader{Reader: c, informers: c}
	both := observe.Router(func(object runtime.Object) (client.Reader, error) {
		if IsMachine(object) {
			return ofMachines, machines.Unfilled()
		}
		return ofOthers, nil
	})
	return watches.Reader(both, observe.Bounded(live, liveTimeout), identifying...)
}

const liveTimeout = 10 * time.Second

// NewInformer is for a cache with Transform, on a server that cannot stream lists. It lists in pages, and trims each
// page before it asks for the next. The usual informer holds all objects of the kind untrimmed before it trims the first.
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
	// If the server no longer has the next page, the informer starts over. The pager would fetch all objects in one answer.
	pages.FullListIfExpired = false
	switch kind.(type) {
	case *extensionsv1alpha1.Cluster, extensionsv1alpha1.Object:
		pages.PageSize = bulkyPageSize
	default:
		pages.PageSize = observe.PageSize
	}
	return toolscache.NewSharedIndexInformer(&toolscache.ListWatch{
		WatchFuncWithContext: whole.WatchWithContext,
		ListWithContextFunc: func(ctx context.Context, asked metav1.ListOptions) (runtime.Object, error) {
			// Without a resource version the server pages, and gives the newest state, which satisfies any informer.
			var options metav1.ListOptions
			if asked.ResourceVersion == "0" {
				// The first list may come from the server's own cache, which saves it from decoding every object from etcd.
				// "Not older than 1" asks for that as "0" does, but with "0" the server would ignore the page size.
				options = metav1.ListOptions{ResourceVersion: "1", ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan}
			}
			list, _, err := pages.ListWithAlloc(ctx, options)
			return list, err
		},
	}, kind, resync, indexers)
}

// held is a list option that receives pointers to the cache's own objects, instead of the list's Items. Items can only hold
// copies, which would be most of what an evaluation allocates. Only a noCopyReader supports the option.
type held struct {
	objects []any
}

func (*held) ApplyToList(*client.ListOptions) {}

// noCopyReader is a cache from which a Collector lists without copying.
type noCopyReader struct {
	client.Reader
	informers cache.Informers
	// indexers holds the indexers of the informers that have synced, by the type of their list.
	indexers sync.Map
}

func (s *noCopyReader) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) (err error) {
	only := (&client.ListOptions{}).ApplyOptions(options)
	for _, option := range options {
		if into, asked := option.(*held); asked && only.Namespace != "" && only.LabelSelector == nil && only.FieldSelector == nil {
			// Until the informer has synced, the cache waits for it, or returns the right error.
			if indexer := s.indexer(ctx, list); indexer != nil {
				into.objects, err = indexer.ByIndex(toolscache.NamespaceIndex, only.Namespace)
				return err
			}
		}
	}
	return s.Reader.List(ctx, list, options...)
}

// indexer returns nil unless the kind's informer has synced.
func (s *noCopyReader) indexer(ctx context.Context, list client.ObjectList) toolscache.Indexer {
	if known, ok := s.indexers.Load(reflect.TypeOf(list)); ok {
		return known.(toolscache.Indexer)
	}
	kind, err := observe.ItemKind(list)
	if err != nil {
		return nil
	}
	found, err := s.informers.GetInformerForKind(ctx, kind, cache.BlockUntilSynced(false))
	informer, indexed := found.(toolscache.SharedIndexInformer)
	if err != nil || !indexed || !informer.HasSynced() {
		return nil
	}
	s.indexers.Store(reflect.TypeOf(list), informer.GetIndexer())
	return informer.GetIndexer()
}
