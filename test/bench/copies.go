package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/proxy"
)

const (
	// modelName is as long as the names of its copies, so that replacing it leaves stored protobuf valid.
	modelName = "bench-xxx"
	maxShoots = 999
	// putsAtOnce keeps a transaction below etcd's limits.
	putsAtOnce = 16
)

// shoot is a copy of the model. Each loop reaches it through a proxy of its own.
type shoot struct {
	namespace    string
	ours, theirs *proxy.Proxy
}

type stored struct {
	key   string
	value []byte
}

var uidPattern = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}`)

// copyModel replaces the model's objects in the garden and the seed by copies, made in etcd from what the API servers
// have stored. Creating them one by one, each with its status, would take longer than all the measuring.
func (b *bench) copyModel(ctx context.Context) (err error) {
	etcd, err := clientv3.New(clientv3.Config{Endpoints: []string{b.land.Seed.EtcdURL()}, Logger: zap.NewNop()})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, etcd.Close()) }()
	model, err := takeModel(ctx, etcd)
	if err != nil {
		return err
	}
	size := 0
	for _, object := range model {
		size += len(object.value)
	}
	b.say("copying the model, %d objects of %d KiB together, %d times", len(model), size>>10, b.Shoots)

	for number := 1; number <= b.Shoots; number++ {
		name := fmt.Sprintf("bench-%03d", number)
		s := shoot{namespace: strings.Replace(b.model.Namespace, modelName, name, 1)}
		for _, p := range []**proxy.Proxy{&s.ours, &s.theirs} {
			if *p, err = proxy.Start(b.model.API.Address); err != nil {
				return err
			}
			context.AfterFunc(ctx, (*p).Refuse)
		}
		b.shoots = append(b.shoots, s)

		var puts []clientv3.Op
		for _, object := range model {
			address := s.ours.Address
			if strings.HasSuffix(object.key, "/"+v1beta1constants.SecretNameGardenerInternal) {
				address = s.theirs.Address
			}
			value := bytes.ReplaceAll(object.value, []byte(modelName), []byte(name))
			value = bytes.ReplaceAll(value, []byte(b.model.Proxy.Address), []byte(address))
			value = bytes.ReplaceAll(value, []byte(uidMark), fmt.Appendf(nil, "%08x", number))
			puts = append(puts, clientv3.OpPut(strings.ReplaceAll(object.key, modelName, name), string(value)))
		}
		for some := range slices.Chunk(puts, putsAtOnce) {
			if _, err := etcd.Txn(ctx).Then(some...).Commit(); err != nil {
				return err
			}
		}
	}
	return b.awaitWatchCaches(ctx)
}

// uidMark begins every UID in the model. Each copy has its number there.
const uidMark = "uuuuuuuu"

// takeModel removes the model's objects from the garden and the seed, and returns them without our verdict.
func takeModel(ctx context.Context, etcd *clientv3.Client) ([]stored, error) {
	var model []stored
	for _, prefix := range []string{"/garden/", "/seed/"} {
		all, err := etcd.Get(ctx, prefix, clientv3.WithPrefix())
		if err != nil {
			return nil, err
		}
		for _, kv := range all.Kvs {
			key := string(kv.Key)
			if !strings.Contains(key, modelName) {
				continue
			}
			if _, err := etcd.Delete(ctx, key); err != nil {
				return nil, err
			}
			if !strings.Contains(key, "/shoothealths/") {
				model = append(model, stored{key, uidPattern.ReplaceAllFunc(kv.Value, func(uid []byte) []byte { return append([]byte(uidMark), uid[len(uidMark):]...) })})
			}
		}
	}
	return model, nil
}

// awaitWatchCaches waits until the seed's API server has read the copies of the kinds that there are most of.
func (b *bench) awaitWatchCaches(ctx context.Context) error {
	for _, kind := range []metav1.TypeMeta{
		{APIVersion: "machine.sapcloud.io/v1alpha1", Kind: "MachineList"},
		{APIVersion: "resources.gardener.cloud/v1alpha1", Kind: "ManagedResourceList"},
	} {
		if err := wait.PollUntilContextTimeout(ctx, 500*time.Millisecond, patience, true, func(ctx context.Context) (bool, error) {
			list := &metav1.PartialObjectMetadataList{TypeMeta: kind}
			cached := &client.ListOptions{Namespace: b.shoots[b.Shoots-1].namespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}}
			err := b.land.Seed.Client.List(ctx, list, cached)
			return len(list.Items) > 0, err
		}); err != nil {
			return fmt.Errorf("waiting for the seed's %s: %w", kind.Kind, err)
		}
	}
	return nil
}
