package evidence

import (
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	// maxListed is how many objects of one kind are read in a namespace at most. maxKeptBytes limits all that are kept there.
	maxListed    = 10_000
	maxKeptBytes = 1 << 20
	// maxMessageBytes has room for a registry's answer, before which the kubelet repeats the image's name three times.
	maxMessageBytes = 1024
)

type objects[T any] = snapshot.Part[[]T]

type sized interface {
	client.Object
	Size() int
}

// selection says which objects of a kind are kept.
type selection[T sized] struct {
	// scope, if set, is where to list, in place of the workloads' namespace.
	scope []client.ListOption
	// labels, if set, narrows the request.
	labels []labels.Requirement
	wanted func(T) bool
	// group, if set, divides the wanted objects. Of each group, only the most that come first in the order are kept.
	group func(T) string
	most  int
	order func(a, b T) int
}

// listed builds a row for objects that are listed. choose returns nil if none is needed, which saves the request.
// trim returns a new object with only the fields that explain a fault: no environment variables, and no flag's value.
// redact, if set, removes in place what a dump must not hold even of those.
func listed[T sized](
	row Kind, choose func(context.Context, *reading) *selection[T], trim func(T) T, redact func(T),
	field func(*snapshot.Evidence) *objects[T],
) Kind {
	read := func(ctx context.Context, r *reading) ([]T, error) { return list(ctx, r, choose(ctx, r), trim) }
	return kind(row, read, saveObjects(redact), field)
}

// list returns the selected objects, trimmed and sorted by name. If it fails, it uses up none of the reading's bytes.
func list[T sized](ctx context.Context, r *reading, s *selection[T], trim func(T) T) ([]T, error) {
	if s == nil {
		return nil, nil
	}
	groups, bytes := map[string][]T{}, r.keptBytes
	options := []client.ListOption{client.InNamespace(r.namespace), client.MatchingLabelsSelector{Selector: labels.NewSelector().Add(s.labels...)}}
	err := each(ctx, r.source, func(whole T) error {
		if !s.wanted(whole) {
			return nil
		}
		object, key := trim(whole), ""
		// Keep the labels by which the object was selected, so that it is found again in a dump.
		for _, label := range s.labels {
			object.SetLabels(labels.Merge(object.GetLabels(), observe.Only(whole.GetLabels(), label.Key())))
		}
		if s.group != nil {
			key = s.group(object)
		}
		groups[key], bytes = append(groups[key], object), bytes+object.Size()
		if group := groups[key]; s.group != nil && len(group) > s.most {
			slices.SortFunc(group, s.order)
			groups[key], bytes = group[:s.most], bytes-group[s.most].Size()
		}
		if bytes > maxKeptBytes {
			return snapshot.Limitf("the evidence is larger than the limit of %d MiB", maxKeptBytes>>20)
		}
		return nil
	}, append(options, s.scope...)...)
	if err != nil {
		return nil, err
	}
	r.keptBytes = bytes
	return snapshot.SortByName(slices.Concat(slices.Collect(maps.Values(groups))...)), nil
}

// each visits the objects of a kind, with one page in memory at a time.
func each[T client.Object](ctx context.Context, source Source, visit func(T) error, options ...client.ListOption) error {
	kind, count := observe.KindOf[T](), 0
	// The owner controls what is in kube-system, so do not take the slots that other shoots need for their nodes.
	_, err := shootclient.EachItem(ctx, shootclient.CustomReads, source, observe.NewList(kind), func(object T) error {
		if count++; count > maxListed {
			return snapshot.Limitf("there are more than the limit of %d %ss", maxListed, kind.Kind)
		}
		return visit(object)
	}, options...)
	return err
}

func saveObjects[T client.Object](redact func(T)) func(objects[T], Sink) {
	return func(part objects[T], to Sink) {
		var copies []client.Object
		for _, object := range part.Value {
			object := object.DeepCopyObject().(T)
			if redact != nil {
				redact(object)
			}
			copies = append(copies, object)
		}
		to.AddObjects(observe.KindOf[T](), copies, part.Err)
	}
}

func trimMeta(meta *metav1.ObjectMeta, keys ...string) metav1.ObjectMeta {
	trimmed := metav1.ObjectMeta{
		Namespace: meta.Namespace, Name: meta.Name, UID: meta.UID, Generation: meta.Generation,
		CreationTimestamp: meta.CreationTimestamp, DeletionTimestamp: meta.DeletionTimestamp, Labels: observe.Only(meta.Labels, keys...),
	}
	if controller := metav1.GetControllerOf(meta); controller != nil {
		trimmed.OwnerReferences = []metav1.OwnerReference{*controller}
	}
	return trimmed
}
