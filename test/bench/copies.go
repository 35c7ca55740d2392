package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/proxy"
)

const (
	// modelName is as long as the names of its copies, so that replacing it leaves stored protobuf valid.
	modelName = "bench-xxx"
	maxShoots = 999
	// putsAtOnce keeps a transaction below etcd's limits.
	putsAtOnce = 16
)

// shoot is one of the seed's shoots. Each loop reaches it through a proxy of its own.
type shoot struct {
	namespace, seedNode string
	ours, theirs        *proxy.Proxy
	// own is nil for a copy of the model.
	own *landscape.Shoot
}

type stored struct {
	key   string
	value []byte
}

var uidPattern = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}`)

// copyModel replaces the model's objects in the garden and the seed by copies, made in etcd from what the API servers
// have stored. Creating them one by one, each with its status, would take longer than all the measuring.
func (b *bench) copyModel(ctx context.Context) error {
	model, err := takeModel(ctx, b.etcd)
	if err != nil {
		return err
	}
	var (
		plain []stored
		size  int
	)
	for _, object := range model {
		size += len(object.value)
		if strings.Contains(object.key, landscape.ExtensionType) {
			b.extension = append(b.extension, object)
		} else {
			plain = append(plain, object)
		}
	}
	copies := b.Shoots - b.OwnAPIServers
	b.say("copying the model, %d objects of %d KiB together, %d times", len(model), size>>10, copies)

	var namespaces []string
	for i := range copies {
		namespaces = append(namespaces, strings.Replace(b.model.Namespace, modelName, copyName(i), 1))
	}
	if b.mirror, err = b.startMirror(ctx, namespaces); err != nil {
		return err
	}

	for i := range b.Shoots {
		s := shoot{namespace: strings.Replace(b.model.Namespace, modelName, copyName(i), 1), seedNode: b.seedNodeOf(i)}
		server := b.mirror.address
		if i >= copies {
			s.own = b.own[i-copies]
			s.namespace, s.theirs, server = s.own.Namespace, s.own.Proxy, s.own.API.Address
		} else if s.theirs, err = startProxy(ctx, server); err != nil {
			return err
		}
		if s.ours, err = startProxy(ctx, server); err != nil {
			return err
		}
		b.shoots = append(b.shoots, s)
		b.land.Services.Route(landscape.ServiceHost(s.namespace), s.ours.Address)
	}
	return errors.Join(b.putCopies(ctx, plain), b.setSeedNodes(ctx, b.shoots, corev1.ConditionTrue), b.awaitWatchCaches(ctx))
}

// enableExtension gives every shoot the extension. The copies get its token and rights with it, ready to use.
func (b *bench) enableExtension(ctx context.Context) error {
	errs := []error{b.putCopies(ctx, b.extension)}
	for _, s := range b.own {
		errs = append(errs, s.CreateExtension(ctx))
	}
	return errors.Join(errs...)
}

func copyName(index int) string { return fmt.Sprintf("bench-%03d", index+1) }

func (p plan) seedNodeOf(index int) string { return seedNode(index / p.ShootsPerSeedNode) }

func startProxy(ctx context.Context, server string) (*proxy.Proxy, error) {
	p, err := proxy.Start(server)
	if err == nil {
		context.AfterFunc(ctx, p.Refuse)
	}
	return p, err
}

// putCopies stores those objects of the model for each copy.
func (b *bench) putCopies(ctx context.Context, objects []stored) error {
	for i, s := range b.shoots[:b.Shoots-b.OwnAPIServers] {
		replacer := strings.NewReplacer(modelName, copyName(i), seedNode(0), s.seedNode, b.model.Proxy.Address, s.theirs.Address, uidMark, fmt.Sprintf("%08x", i+1))
		var puts []clientv3.Op
		for _, object := range objects {
			puts = append(puts, clientv3.OpPut(replacer.Replace(object.key), replacer.Replace(string(object.value))))
		}
		for some := range slices.Chunk(puts, putsAtOnce) {
			if _, err := b.etcd.Txn(ctx).Then(some...).Commit(); err != nil {
				return err
			}
		}
	}
	return nil
}

// uidMark begins every UID in the model. Each copy has its number there.
const uidMark = "uuuuuuuu"

// takeModel removes the model's objects from the garden and the seed, and returns them without those of our own kinds.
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
			if !strings.Contains(key, "/"+v1alpha1.SchemeGroupVersion.Group+"/") {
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
			cached := &client.ListOptions{Namespace: b.shoots[b.Shoots-b.OwnAPIServers-1].namespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}}
			err := b.land.Seed.Client.List(ctx, list, cached)
			return len(list.Items) > 0, err
		}); err != nil {
			return fmt.Errorf("waiting for the seed's %s: %w", kind.Kind, err)
		}
	}
	return nil
}
