package shootclient

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// The limits on one read do not bound the process, because every shoot of a seed may be at its limit at once. So a read
// that grows past these sizes in memory must first get a slot in a Pool. Small reads, which are nearly all, never wait.
const (
	mediumRead = 2 << 20
	largeRead  = 32 << 20
	// maxListBytes bounds all pages of one list.
	maxListBytes = 512 << 20
)

// There are two pools because an owner can serve custom kinds from a server of their own, as slowly as they like. Such
// reads must not take the slots that other shoots' Nodes and Leases need.
var (
	builtInReads = Pool{medium: semaphore.NewWeighted(4), large: semaphore.NewWeighted(1)}
	// CustomReads is for the objects of custom checks and of remediators.
	CustomReads = Pool{medium: semaphore.NewWeighted(6), large: semaphore.NewWeighted(2)}
)

// Pool limits how many big reads run at once. A read takes a medium slot before a large one, so two never deadlock.
type Pool struct {
	medium, large *semaphore.Weighted
}

// Meter counts what one read, in one goroutine, holds in memory. The Connection charges it before an answer is decoded.
type Meter struct {
	// AdmittedAt is when the read first got a slot, or zero.
	AdmittedAt time.Time

	pool Pool
	held []*semaphore.Weighted
	// weight is what the answers since the last Release take in memory, and received is the size of all answers.
	weight, received int
}

type meterKey struct{}

// Enter returns a context whose requests are metered. The caller must release the meter.
func (p Pool) Enter(ctx context.Context) (context.Context, *Meter) {
	m := &Meter{pool: p}
	return context.WithValue(ctx, meterKey{}, m), m
}

func (m *Meter) charge(ctx context.Context, received, weight int) (err error) {
	if m.received += received; m.received > maxListBytes {
		return snapshot.Limitf("the list is larger than the limit of %d MiB", maxListBytes>>20)
	}
	if m.weight += weight; m.weight > mediumRead {
		err = m.acquire(ctx, m.pool.medium)
	}
	if err == nil && m.weight > largeRead {
		err = m.acquire(ctx, m.pool.large)
	}
	return err
}

func (m *Meter) acquire(ctx context.Context, slots *semaphore.Weighted) error {
	if slices.Contains(m.held, slots) {
		return nil
	}
	if err := slots.Acquire(ctx, 1); err != nil {
		return err
	}
	m.held, m.AdmittedAt = append(m.held, slots), cmp.Or(m.AdmittedAt, time.Now())
	return nil
}

// Release gives back the slots. Call it when what has been read so far is no longer held in memory.
func (m *Meter) Release() {
	for _, slots := range m.held {
		slots.Release(1)
	}
	m.held, m.weight = nil, 0
}

// JSONWeight is about what JSON takes as Go's maps and slices, which is up to 45 times its size.
func JSONWeight(data []byte) int {
	count := func(token string) int { return bytes.Count(data, []byte(token)) }
	return len(data) + 32*count(",") + 48*(count("{")+count("[")) + 288*count(`{"`)
}

// protobufWeight estimates the decoded size of the API server's protobuf, by the densest objects that it stores.
func protobufWeight(data []byte) int {
	return 10 * len(data)
}

// worstWeight estimates the decoded size of whatever an owner's own server may send: two bytes of protobuf can stand for an empty
// object.
func worstWeight(data []byte) int {
	return 160 * len(data)
}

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
