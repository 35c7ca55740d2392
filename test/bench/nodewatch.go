package main

import (
	"context"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/proxy"
)

// startNodeWatch watches the nodes that all shoots share, in protobuf and with compression on offer.
func (b *bench) startNodeWatch(ctx context.Context) (err error) {
	if b.nodeWatch, err = proxy.Start(b.model.API.Address); err != nil {
		return err
	}
	context.AfterFunc(ctx, b.nodeWatch.Refuse)
	nodes, err := b.model.API.Clientset.CoreV1().Nodes().List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return err
	}
	config := rest.CopyConfig(b.model.API.Config)
	config.Host = "https://" + b.nodeWatch.Address
	through, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	stream, err := through.CoreV1().RESTClient().Get().Resource("nodes").SetHeader("Accept", runtime.ContentTypeProtobuf).
		Param("watch", "true").Param("resourceVersion", nodes.ResourceVersion).Param("timeoutSeconds", "86400").Stream(ctx)
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, stream)
		b.nodeWatchEnded.Store(true)
	}()
	return nil
}
