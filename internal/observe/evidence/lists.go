package evidence

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

type sized interface {
	client.Object
	Size() int
}

// keep returns the wanted objects of a kind, trimmed and sorted by name.
func keep[T sized](ctx context.Context, r *reading, empty client.ObjectList, wanted func(T) bool, trim func(T) T, options ...client.ListOption) ([]T, error) {
	var kept []T
	err := each(ctx, r.Namespace, empty, func(object T) error {
		if !wanted(object) {
			return nil
		}
		kept = append(kept, trim(object))
		return r.charge(kept[len(kept)-1].Size())
	}, options...)
	return snapshot.SortByName(kept), err
}

// each visits the objects of a kind, with one page in memory at a time.
func each[T client.Object](ctx context.Context, in Namespace, empty client.ObjectList, visit func(T) error, options ...client.ListOption) error {
	listed := 0
	newPage := func() client.ObjectList { return empty.DeepCopyObject().(client.ObjectList) }
	// The owner controls what is in kube-system, so use the pool for custom reads, not the slots that other shoots need for their
	// nodes.
	return shootclient.EachPageIn(ctx, shootclient.CustomReads, in.Cluster, newPage, func(page client.ObjectList) error {
		if listed += meta.LenList(page); listed > maxListed {
			return snapshot.Limitf("there are more than the limit of %d %ss", maxListed, strings.TrimSuffix(strings.TrimPrefix(fmt.Sprintf("%T", empty), "*v1."), "List"))
		}
		return meta.EachListItem(page, func(item runtime.Object) error { return visit(item.(T)) })
	}, append(options, client.InNamespace(in.Name))...)
}

// shortlist keeps the few items that sort first among those offered to it, whatever the order of the offers.
type shortlist[T sized] struct {
	length int
	order  func(a, b T) int
	items  []T
}

// offer returns by how many bytes the list has grown.
func (s *shortlist[T]) offer(item T) int {
	i, _ := slices.BinarySearchFunc(s.items, item, s.order)
	if s.items = slices.Insert(s.items, i, item); len(s.items) <= s.length {
		return item.Size()
	}
	dropped := s.items[s.length]
	s.items = slices.Delete(s.items, s.length, s.length+1)
	return item.Size() - dropped.Size()
}
