package shootclient

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

const (
	// maxEventBytes is client-go's limit too, and far more than etcd stores.
	maxEventBytes = 16 << 20
	// watchBytesPerSecond bounds the time that one watch can make us spend. 5,000 nodes send a tenth of it.
	watchBytesPerSecond = 4 << 20
)

// ErrWatchBroke says that a watch was cut off, instead of being ended by the server.
var ErrWatchBroke = errors.New("the connection was lost")

// NodeEvent is valid only during the call that it is passed to.
type NodeEvent struct {
	Type watch.EventType
	// Version is the resource version from which the watch can be resumed.
	Version string
	NodeReport
}

type streamKey struct{}

// WatchNodes passes on the events after a version, until the server ends the watch, which it is asked to do after the
// lifetime. Nearly all are kubelets' reports that change nothing, so it leaves decoding to the caller.
func (c *Connection) WatchNodes(ctx context.Context, version string, lifetime time.Duration, each func(NodeEvent) error) error {
	// No retries: a watch that began only after client-go's retries would end late, and be treated as dead.
	stream, err := c.rest.Get().AbsPath("/api/v1/nodes").MaxRetries(0).SetHeader("Accept", runtime.ContentTypeProtobuf).
		Param("watch", "true").Param("resourceVersion", version).Param("allowWatchBookmarks", "true").
		Param("timeoutSeconds", strconv.Itoa(int(lifetime.Seconds()))).Stream(context.WithValue(ctx, streamKey{}, true))
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	limiter := rate.NewLimiter(watchBytesPerSecond, maxEventBytes)
	for {
		var length uint32
		if err := binary.Read(stream, binary.BigEndian, &length); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return ErrWatchBroke
		}
		if length > maxEventBytes {
			return fmt.Errorf("an event is larger than the limit of %d MiB", maxEventBytes>>20)
		}
		// Count each event as at least 1 KiB, so that a flood of empty events is limited too.
		if err := limiter.WaitN(ctx, max(int(length), 1<<10)); err != nil {
			return context.DeadlineExceeded
		}
		if err := passEvent(stream, int64(length), each); err != nil {
			return err
		}
	}
}

// passEvent reads a metav1.WatchEvent. It holds a buffer only while it reads, so an idle watch holds none.
func passEvent(stream io.Reader, length int64, each func(NodeEvent) error) error {
	buffer := smallBuffers.borrow()
	defer smallBuffers.giveBack(buffer)
	if _, err := io.CopyN(buffer, stream, length); err != nil {
		return ErrWatchBroke
	}
	eventType, object := watch.EventType(field(buffer.Bytes(), watchEventType)), openEnvelope(field(field(buffer.Bytes(), watchEventObject), rawExtensionRaw))
	switch eventType {
	case watch.Added, watch.Modified, watch.Deleted, watch.Bookmark:
		version := string(field(field(object, objectMetadata), metadataResourceVersion))
		return each(NodeEvent{Type: eventType, Version: version, NodeReport: newNodeReport(object)})
	case watch.Error:
		status := &metav1.Status{}
		if err := status.Unmarshal(object); err != nil {
			return err
		}
		return apierrors.FromObject(status)
	}
	return errors.New("the watch sent something that is not an event")
}
