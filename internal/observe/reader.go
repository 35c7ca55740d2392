package observe

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Router is a client.Reader that passes each request on to the reader that it returns for the object or list. If it
// returns an error, the request fails with that.
type Router func(runtime.Object) (client.Reader, error)

// Failing stands in for a cluster that cannot be read. Its every request fails with the reason.
func Failing(reason error) Router {
	return func(runtime.Object) (client.Reader, error) { return nil, reason }
}

// Get implements client.Reader.
func (route Router) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	reader, err := route(object)
	if err != nil {
		return err
	}
	return reader.Get(ctx, key, object, options...)
}

// List implements client.Reader.
func (route Router) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	reader, err := route(list)
	if err != nil {
		return err
	}
	return reader.List(ctx, list, options...)
}

// Bounded gives each of the reader's requests a timeout, so that a cluster that hangs leaves time for the others.
func Bounded(reader client.Reader, timeout time.Duration) client.Reader {
	return bounded{reader, timeout}
}

type bounded struct {
	reader  client.Reader
	timeout time.Duration
}

func (b bounded) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	ctx, cancel := context.WithTimeout(ctx, b.timeout)
	defer cancel()
	return b.reader.Get(ctx, key, object, options...)
}

func (b bounded) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	ctx, cancel := context.WithTimeout(ctx, b.timeout)
	defer cancel()
	return b.reader.List(ctx, list, options...)
}
