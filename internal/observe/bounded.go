package observe

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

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
