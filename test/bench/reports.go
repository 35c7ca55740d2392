package main

import (
	"context"
	"fmt"
	"regexp"
	"time"

	nodeagentv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	clientv3 "go.etcd.io/etcd/client/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// startReports makes the writes that a healthy seed never stops making, for the rest of the run. An error ends the run.
func (b *bench) startReports(ctx context.Context) error {
	go func() { b.abort(b.reportAsAgents(ctx, b.model)) }()
	for _, s := range b.own {
		go func() { b.abort(b.reportAsAgents(ctx, s)) }()
	}
	go func() { b.abort(b.reportAsDruid(ctx)) }()
	return nil
}

// reportAsAgents stamps each node's SystemdUnitsReady every two periods, which at full size is the node agent's minute.
func (b *bench) reportAsAgents(ctx context.Context, s *landscape.Shoot) error {
	nodes := &corev1.NodeList{}
	if err := s.API.Client.List(ctx, nodes); err != nil {
		return err
	}
	return inTurn(ctx, nodes.Items, 2*b.period, func(node corev1.Node, now string) error {
		patch := fmt.Appendf(nil, `{"status":{"conditions":[{"type":%q,"lastHeartbeatTime":%q}]}}`, nodeagentv1alpha1.ConditionTypeSystemdUnitsReady, now)
		return s.API.Client.Status().Patch(ctx, node.DeepCopy(), client.RawPatch(types.StrategicMergePatchType, patch))
	})
}

var lastUpdateTime = regexp.MustCompile(`"lastUpdateTime":"[^"]*"`)

// reportAsDruid stamps the conditions of each Etcd twice a period, which at full size is etcd-druid's 15 s. It writes
// to the seed's storage: watchers get the same events, and the API server does not spend our cores on validating them.
func (b *bench) reportAsDruid(ctx context.Context) error {
	etcds, err := b.etcd.Get(ctx, "/seed/registry/druid.gardener.cloud/etcds/", clientv3.WithPrefix())
	if err != nil {
		return err
	}
	var objects []stored
	for _, kv := range etcds.Kvs {
		if lastUpdateTime.Match(kv.Value) {
			objects = append(objects, stored{string(kv.Key), kv.Value})
		}
	}
	if len(objects) != 2*b.Shoots {
		return fmt.Errorf("the seed has %d Etcds with conditions, for %d shoots", len(objects), b.Shoots)
	}
	return inTurn(ctx, objects, b.period/2, func(etcd stored, now string) error {
		_, err := b.etcd.Put(ctx, etcd.key, lastUpdateTime.ReplaceAllString(string(etcd.value), `"lastUpdateTime":"`+now+`"`))
		return err
	})
}

// inTurn stamps each item once in every interval, evenly spread, until ctx ends.
func inTurn[T any](ctx context.Context, items []T, interval time.Duration, stamp func(item T, now string) error) error {
	began, gap := time.Now(), interval/time.Duration(len(items))
	for i := 0; ; i++ {
		if err := sleep(ctx, time.Until(began.Add(time.Duration(i)*gap))); err != nil {
			return err
		}
		if err := stamp(items[i%len(items)], time.Now().UTC().Format(time.RFC3339)); err != nil {
			return fmt.Errorf("stamping a status: %w", err)
		}
	}
}
