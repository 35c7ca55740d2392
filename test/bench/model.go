package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"golang.org/x/sync/errgroup"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

const (
	generalPool = "general"
	memoryPool  = "memory"
	// minNodes gives each pool a node in each zone.
	minNodes = 5
	// reportPeriod is how often a kubelet posts a status that has not changed.
	reportPeriod = 5 * time.Minute
)

// buildShoots makes the model and the shoots that are no copies.
func (b *bench) buildShoots(ctx context.Context) (err error) {
	b.say("building a model shoot of %d nodes, and %d more with API servers of their own", b.Nodes, b.OwnAPIServers)
	if err := b.registerOSConfigs(ctx); err != nil {
		return err
	}
	if b.model, err = b.buildShoot(ctx, landscape.ShootOptions{Name: modelName}, seedNode(0)); err != nil {
		return err
	}
	if err := b.grantModelAccess(ctx); err != nil {
		return err
	}
	for i := b.Shoots - b.OwnAPIServers; i < b.Shoots; i++ {
		// Both loops list Leases, so how often one is renewed costs only the API server, which shares our cores.
		s, err := b.buildShoot(ctx, landscape.ShootOptions{Name: copyName(i), NoExtension: true, LeaseDuration: 4 * time.Minute}, b.seedNodeOf(i))
		if err != nil {
			return err
		}
		b.own = append(b.own, s)
	}
	return nil
}

// buildShoot makes one shoot of real size through the API servers.
func (b *bench) buildShoot(ctx context.Context, options landscape.ShootOptions, seedNode string) (*landscape.Shoot, error) {
	options.Customize, options.Pools = toRealSize, []landscape.Pool{
		{Name: generalPool, Nodes: b.generalNodes(), Zones: []string{"eu-west-1a", "eu-west-1b", "eu-west-1c"}},
		{Name: memoryPool, Nodes: b.Nodes - b.generalNodes()},
	}
	s, err := b.land.AddShoot(ctx, options)
	if err != nil {
		return nil, err
	}
	all, allCtx := errgroup.WithContext(ctx)
	for _, step := range []func(context.Context, *landscape.Shoot) error{completeControlPlane, b.addOSConfigs, b.addCloudProfile, completeNodes} {
		all.Go(func() error { return step(allCtx, s) })
	}
	if err := all.Wait(); err != nil {
		return nil, err
	}
	return s, b.addPods(ctx, s, seedNode)
}

// grantModelAccess has an operator and the resource manager set up the model's token and rights.
func (b *bench) grantModelAccess(ctx context.Context) error {
	operator, err := b.land.StartOperator(ctx, landscape.OperatorOptions{Config: b.config()})
	if err != nil {
		return err
	}
	var seen conditions
	if err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, patience, true, func(ctx context.Context) (bool, error) {
		health, err := b.model.Health(ctx)
		seen = health.Status.Conditions
		return healthy(seen), client.IgnoreNotFound(err)
	}); err != nil {
		return fmt.Errorf("waiting for a healthy model, which has %+v: %w", seen, err)
	}
	return operator.Stop(ctx)
}

// completeControlPlane brings the landscape's 11 Deployments to 15, and its 4 ManagedResources to 40.
func completeControlPlane(ctx context.Context, s *landscape.Shoot) error {
	errs := []error{
		s.AddDeployment(ctx, "cloud-controller-manager", v1beta1constants.GardenRoleControlPlane),
		s.AddDeployment(ctx, "csi-driver-controller", v1beta1constants.GardenRoleControlPlane),
		s.AddDeployment(ctx, "vpn-seed-server", v1beta1constants.GardenRoleControlPlane),
		s.AddDeployment(ctx, "plutono", v1beta1constants.GardenRoleMonitoring),
	}
	for i := range 36 {
		class := ""
		if i%3 == 0 {
			class = v1beta1constants.SeedResourceManagerClass
		}
		errs = append(errs, s.AddManagedResource(ctx, fmt.Sprint("shoot-core-component-", i), class))
	}
	return errors.Join(errs...)
}

func (b *bench) registerOSConfigs(ctx context.Context) error {
	registration := &gardencorev1beta1.ControllerRegistration{ObjectMeta: metav1.ObjectMeta{Name: "provider-aws"}}
	return change(ctx, b.land.Garden.Client, registration, func() {
		registration.Spec.Resources = append(registration.Spec.Resources, gardencorev1beta1.ControllerResource{Kind: extensionsv1alpha1.OperatingSystemConfigResource, Type: osType})
	})
}

// addOSConfigs gives each pool its configuration: as a resource in the seed, and in its Secret in the shoot.
func (b *bench) addOSConfigs(ctx context.Context, s *landscape.Shoot) error {
	secrets := &corev1.SecretList{}
	if err := s.API.Client.List(ctx, secrets, client.MatchingLabels{v1beta1constants.GardenRole: v1beta1constants.GardenRoleOperatingSystemConfig}); err != nil {
		return err
	}
	for _, secret := range secrets.Items {
		config := osConfig(metav1.ObjectMeta{Namespace: s.Namespace, Name: secret.Name})
		data, err := json.Marshal(config)
		if err != nil {
			return err
		}
		secret.Data = map[string][]byte{"osc.yaml": data}
		if err := errors.Join(s.API.Client.Update(ctx, &secret), b.land.Seed.Client.Create(ctx, config)); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) addCloudProfile(ctx context.Context, s *landscape.Shoot) error {
	cluster := &extensionsv1alpha1.Cluster{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}}
	return change(ctx, b.land.Seed.Client, cluster, func() { cluster.Spec.CloudProfile = runtime.RawExtension{Object: cloudProfile()} })
}

// completeNodes adds what others put on a node that has registered, and spreads the kubelets' reports evenly.
func completeNodes(ctx context.Context, s *landscape.Shoot) error {
	nodes := &corev1.NodeList{}
	if err := s.API.Client.List(ctx, nodes); err != nil {
		return err
	}
	all, ctx := errgroup.WithContext(ctx)
	all.SetLimit(8)
	now := time.Now()
	for i, node := range nodes.Items {
		all.Go(func() error {
			errs := []error{s.Nodes.ReportAt(node.Name, now.Add(reportPeriod*time.Duration(i)/time.Duration(len(nodes.Items))))}
			for _, condition := range problemConditions() {
				errs = append(errs, s.Nodes.SetCondition(ctx, node.Name, condition))
			}
			owner := metav1.OwnerReference{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: node.UID}
			for namespace, name := range map[string]string{corev1.NamespaceNodeLease: node.Name, metav1.NamespaceSystem: gardenerutils.NodeAgentLeaseName(node.Name)} {
				lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
				errs = append(errs, change(ctx, s.API.Client, lease, func() { lease.OwnerReferences = []metav1.OwnerReference{owner} }))
			}
			return errors.Join(errs...)
		})
	}
	return all.Wait()
}

func change(ctx context.Context, c client.Client, object client.Object, mutate func()) error {
	if err := c.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
		return err
	}
	patch := client.MergeFrom(object.DeepCopyObject().(client.Object))
	mutate()
	return c.Patch(ctx, object, patch)
}
