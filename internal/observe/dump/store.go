package dump

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gardener/gardener/pkg/apis/core"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/document"
)

// Store is the saved objects of one cluster, as a client.Reader. A kind that it does not hold has no objects.
type Store struct {
	// Notes say which files were left out, and why.
	Notes []string
	// Receipt is nil unless a Recorder saved the objects.
	Receipt *Receipt
	// Configurations counts the CareConfigs and ControllerConfigurations that were passed over.
	Configurations int
	// Directories may have metrics.txt and logs/NAMESPACE/POD/CONTAINER.log. Logs are logs that have not been written yet.
	Directories []string
	Logs        map[string][]byte

	objects   map[schema.GroupKind]map[client.ObjectKey]*entry
	keptBytes int
	decode    func(data []byte, maxText int) ([]any, error)
	// reduce, if set, removes from each object what need not be kept.
	reduce func(*unstructured.Unstructured)
}

func newStore() *Store {
	return &Store{objects: map[schema.GroupKind]map[client.ObjectKey]*entry{}, decode: document.Decode}
}

// Has reports whether there is an object of the kind in the namespace, or anywhere if that is empty.
func (s *Store) Has(kind schema.GroupKind, namespace string) bool {
	for key := range s.objects[kind] {
		if namespace == "" || key.Namespace == namespace {
			return true
		}
	}
	return false
}

// HasFrom reports whether an object of the kind was read from that path of Load.
func (s *Store) HasFrom(kind schema.GroupKind, path string) bool {
	for _, e := range s.objects[kind] {
		if below, err := filepath.Rel(Name(path), e.file); err == nil && filepath.IsLocal(below) {
			return true
		}
	}
	return false
}

// Get implements client.Reader.
func (s *Store) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	kind, err := apiutil.GVKForObject(into, observe.Scheme)
	if err != nil {
		return err
	}
	if err := s.Receipt.replay(getRequest(kind, key)); err != nil {
		return err
	}
	e := s.objects[kind.GroupKind()][key]
	if e == nil {
		resource, _ := meta.UnsafeGuessKindToResource(kind)
		return apierrors.NewNotFound(resource.GroupResource(), key.Name)
	}
	return e.decode(kind, into)
}

// List implements client.Reader. It answers in one page, sorted by namespace and name.
func (s *Store) List(_ context.Context, into client.ObjectList, options ...client.ListOption) error {
	kind, err := observe.ItemKind(into)
	if err != nil {
		return err
	}
	query := (&client.ListOptions{}).ApplyOptions(options)
	if err := s.Receipt.replay(listRequest(kind, query)); err != nil {
		return err
	}
	var items []runtime.Object
	for _, e := range slices.SortedFunc(maps.Values(s.objects[kind.GroupKind()]), byKey) {
		// An API server ignores the namespace for a kind that has none.
		if query.Namespace != "" && e.meta.Namespace != "" && e.meta.Namespace != query.Namespace ||
			query.LabelSelector != nil && !query.LabelSelector.Matches(labels.Set(e.meta.Labels)) {
			continue
		}
		item := newItem(into, kind)
		if err := e.decode(kind, item); err != nil {
			return err
		}
		if query.FieldSelector == nil || query.FieldSelector.Matches(selectable(e, item)) {
			items = append(items, item)
		}
	}
	return meta.SetList(into, items)
}

func (e *entry) decode(kind schema.GroupVersionKind, into runtime.Object) error {
	if _, metadataOnly := into.(*metav1.PartialObjectMetadata); e.kind != kind && !metadataOnly {
		return fmt.Errorf("%s is saved as %s, but %s is needed", e, e.kind.GroupVersion(), kind.GroupVersion())
	}
	err := utiljson.Unmarshal(e.json, into)
	restoreReplicas(into)
	return err
}

func byKey(a, b *entry) int {
	return cmp.Or(strings.Compare(a.meta.Namespace, b.meta.Namespace), strings.Compare(a.meta.Name, b.meta.Name))
}

func newItem(list client.ObjectList, kind schema.GroupVersionKind) runtime.Object {
	switch list.(type) {
	case *unstructured.UnstructuredList:
		return &unstructured.Unstructured{}
	case *metav1.PartialObjectMetadataList:
		return &metav1.PartialObjectMetadata{}
	}
	// The scheme has named the list's kind, so it knows the item's.
	item, _ := observe.Scheme.New(kind)
	return item
}

func selectable(e *entry, object runtime.Object) fields.Set {
	set := fields.Set{metav1.ObjectNameField: e.meta.Name}
	if installation, ok := object.(*gardencorev1beta1.ControllerInstallation); ok && installation.Spec.SeedRef != nil {
		set[core.SeedRefName] = installation.Spec.SeedRef.Name
	}
	if event, ok := object.(*corev1.Event); ok {
		set["involvedObject.kind"] = event.InvolvedObject.Kind
	}
	return set
}
