package dump

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
)

// Recorder is a client.Reader that remembers what it is asked for, so that a dump holds exactly what a check has read.
// It is not safe for concurrent use.
type Recorder struct {
	Receipt Receipt

	cluster client.Reader
	objects map[string]client.Object
}

// NewRecorder returns a Recorder for a cluster that is read at that time.
func NewRecorder(cluster client.Reader, at time.Time) *Recorder {
	r := &Recorder{Receipt: Receipt{TakenAt: metav1.NewMicroTime(at)}, cluster: cluster, objects: map[string]client.Object{}}
	r.Receipt.SetGroupVersionKind(receiptKind)
	return r
}

// Get implements client.Reader.
func (r *Recorder) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	kind, err := apiutil.GVKForObject(into, source.Scheme)
	if err != nil {
		return err
	}
	if err = r.cluster.Get(ctx, key, into, options...); err == nil {
		r.keep(kind, into)
	} else if !apierrors.IsNotFound(err) {
		r.failed(getRequest(kind, key), err)
	}
	return err
}

// List implements client.Reader.
func (r *Recorder) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	kind, err := itemKind(into)
	if err != nil {
		return err
	}
	if err := r.cluster.List(source.Whole(ctx), into, options...); err != nil {
		r.failed(listRequest(kind, (&client.ListOptions{}).ApplyOptions(options)), err)
		return err
	}
	return meta.EachListItem(into, func(item runtime.Object) error {
		r.keep(kind, item)
		return nil
	})
}

func (r *Recorder) keep(kind schema.GroupVersionKind, read runtime.Object) {
	object := read.DeepCopyObject().(client.Object)
	object.GetObjectKind().SetGroupVersionKind(kind)
	key := strings.Join([]string{kind.Kind, kind.Group, object.GetNamespace(), object.GetName()}, " ")
	// A custom check may need more of an object than the built-in ones, which read it as a Go type.
	if _, whole := r.objects[key].(*unstructured.Unstructured); !whole {
		r.objects[key] = object
	}
}

func (r *Recorder) failed(request Request, err error) {
	failure := Failure{Request: request, NotInstalled: meta.IsNoMatchError(err) || apierrors.IsNotFound(err)}
	if !failure.NotInstalled {
		failure.Error = source.Explain(err).Error()
	}
	if !slices.Contains(r.Receipt.Failures, failure) {
		r.Receipt.Failures = append(r.Receipt.Failures, failure)
	}
}

// Len returns how many objects were read.
func (r *Recorder) Len() int { return len(r.objects) }

// Encode returns the receipt and the redacted objects as a List. checked are the kinds that custom checks read.
func (r *Recorder) Encode(checked []schema.GroupVersionKind) ([]byte, error) {
	items := []any{r.Receipt}
	for _, key := range slices.Sorted(maps.Keys(r.objects)) {
		object := r.objects[key]
		fields, err := redacted(object, slices.Contains(checked, object.GetObjectKind().GroupVersionKind()))
		if err != nil {
			return nil, err
		}
		items = append(items, fields)
	}
	// Keys are sorted, so kind comes last and a file that is cut off shows it.
	return yaml.Marshal(map[string]any{"apiVersion": "v1", "items": items, "kind": "List"})
}
