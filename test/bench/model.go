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

// buildModel makes one shoot through the API servers, and has the operator and the resource manager set up its access.
func (b *bench) buildModel(ctx context.Context) (err error) {
	b.say("building a model shoot of %d nodes", b.Nodes)
	if b.model, err = b.land.AddShoot(ctx, landscape.ShootOptions{
		Name: modelName, Customize: toRealSize,
		Pools: []landscape.Pool{
			{Name: generalPool, Nodes: b.Nodes - b.Nodes/5, Zones: []string{"eu-west-1a", "eu-west-1b", "eu-west-1c"}},
			{Name: memoryPool, Nodes: b.Nodes / 5},
		},
	}); err != nil {
		return err
	}
	all, allCtx := errgroup.WithContext(ctx)
	for _, step := range []func(context.Context) error{b.completeControlPlane, b.addOSConfigs, b.addCloudProfile, b.completeNodes} {
		all.Go(func() error { return step(allCtx) })
	}
	if err := all.Wait(); err != nil {
		return err
	}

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
func (b *bench) completeControlPlane(ctx context.Context) error {
	errs := []error{
		b.model.AddDeployment(ctx, "cloud-controller-manager", v1beta1constants.GardenRoleControlPlane),
		b.model.AddDeployment(ctx, "csi-driver-controller", v1beta1constants.GardenRoleControlPlane),
		b.model.AddDeployment(ctx, "vpn-seed-server", v1beta1constants.GardenRoleControlPlane),
		b.model.AddDeployment(ctx, "plutono", v1beta1constants.GardenRoleMonitoring),
	}
	for i := range 36 {
		class := ""
		if i%3 == 0 {
			class = v1beta1constants.SeedResourceManagerClass
		}
		errs = append(errs, b.model.AddManagedResource(ctx, fmt.Sprint("shoot-core-component-", i), class))
	}
	return errors.Join(errs...)
}

// addOSConfigs gives each pool its configuration: as a resource in the seed, and in its Secret in the shoot.
func (b *bench) addOSConfigs(ctx context.Context) error {
	registration := &gardencorev1beta1.ControllerRegistration{ObjectMeta: metav1.ObjectMeta{Name: "provider-aws"}}
	if err := change(ctx, b.land.Garden.Client, registration, func() {
		registration.Spec.Resources = append(registration.Spec.Resources, gardencorev1beta1.ControllerResource{Kind: extensionsv1alpha1.OperatingSystemConfigResource, Type: osType})
	}); err != nil {
		return err
	}
	secrets := &corev1.SecretList{}
	if err := b.model.API.Client.List(ctx, secrets, client.MatchingLabels{v1beta1constants.GardenRole: v1beta1constants.GardenRoleOperatingSystemConfig}); err != nil {
		return err
	}
	for _, secret := range secrets.Items {
		config := osConfig(metav1.ObjectMeta{Namespace: b.model.Namespace, Name: secret.Name})
		data, err := json.Marshal(config)
		if err != nil {
			return err
		}
		secret.Data = map[string][]byte{"osc.yaml": data}
		if err := errors.Join(b.model.API.Client.Update(ctx, &secret), b.land.Seed.Client.Create(ctx, config)); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) addCloudProfile(ctx context.Context) error {
	cluster := &extensionsv1alpha1.Cluster{ObjectMeta: metav1.ObjectMeta{Name: b.model.Namespace}}
	return change(ctx, b.land.Seed.Client, cluster, func() { cluster.Spec.CloudProfile = runtime.RawExtension{Object: cloudProfile()} })
}

// completeNodes adds what others put on a node that has registered, and spreads the kubelets' reports evenly.
func (b *bench) completeNodes(ctx context.Context) error {
	nodes := &corev1.NodeList{}
	if err := b.model.API.Client.List(ctx, nodes); err != nil {
		return err
	}
	all, ctx := errgroup.WithContext(ctx)
	all.SetLimit(8)
	now := time.Now()
	for i, node := range nodes.Items {
		all.Go(func() error {
			errs := []error{b.model.Nodes.ReportAt(node.Name, now.Add(reportPeriod*time.Duration(i)/time.Duration(len(nodes.Items))))}
			for _, condition := range problemConditions() {
				errs = append(errs, b.model.Nodes.SetCondition(ctx, node.Name, condition))
			}
			owner := metav1.OwnerReference{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: node.UID}
			for namespace, name := range map[string]string{corev1.NamespaceNodeLease: node.Name, metav1.NamespaceSystem: gardenerutils.NodeAgentLeaseName(node.Name)} {
				lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
				errs = append(errs, change(ctx, b.model.API.Client, lease, func() { lease.OwnerReferences = []metav1.OwnerReference{owner} }))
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
