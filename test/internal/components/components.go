// Package components asks Gardener's component packages what they would deploy for a shoot, so that the landscape's
// fixtures are Gardener's own. It deploys into memory, and talks to no server.
package components

import (
	"context"
	"errors"
	"fmt"
	"sync"

	resourcemanagerv1alpha1 "github.com/gardener/gardener/pkg/apis/config/resourcemanager/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	"github.com/gardener/gardener/pkg/client/kubernetes"
	"github.com/gardener/gardener/pkg/utils/managedresources"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"
)

// ControlPlane is what Gardener deploys in a shoot's namespace in the seed. All callers share it, and must not change it.
type ControlPlane struct {
	// Workloads are the Deployments and Prometheus's StatefulSet, by name.
	Workloads map[string]Workload
	// ResourceManager is the configuration of the shoot's gardener-resource-manager, with its defaults.
	ResourceManager resourcemanagerv1alpha1.ResourceManagerConfiguration
}

// Workload has the labels by which a Deployment or a StatefulSet and its Pods are found.
type Workload struct {
	Labels, Selector, PodLabels map[string]string
}

// Load runs the components the first time that it is called.
var Load = sync.OnceValues(func() (*ControlPlane, error) {
	ctx, seed := context.Background(), fake.NewClientBuilder().WithScheme(kubernetes.SeedScheme).Build()
	deployers, err := newDeployers(seed)
	if err != nil {
		return nil, fmt.Errorf("setting up Gardener's components: %w", err)
	}
	for _, deployer := range deployers {
		if err := deployer.Deploy(ctx); err != nil {
			return nil, fmt.Errorf("running Gardener's component %T: %w", deployer, err)
		}
	}
	c := &ControlPlane{Workloads: restatedWorkloads()}
	if err := errors.Join(c.readWorkloads(ctx, seed), c.readResourceManager(ctx, seed)); err != nil {
		return nil, fmt.Errorf("reading what Gardener's components deployed: %w", err)
	}
	return c, nil
})

// readWorkloads also looks into the seed's ManagedResources, through which some components deploy.
func (c *ControlPlane) readWorkloads(ctx context.Context, seed client.Client) error {
	deployments, resources := &appsv1.DeploymentList{}, &resourcesv1alpha1.ManagedResourceList{}
	if err := errors.Join(seed.List(ctx, deployments), seed.List(ctx, resources)); err != nil {
		return err
	}
	for _, deployment := range deployments.Items {
		c.addWorkload(&deployment)
	}
	for _, resource := range resources.Items {
		if resource.Spec.Class == nil {
			continue
		}
		objects, err := managedresources.GetObjects(ctx, seed, resource.Namespace, resource.Name)
		if err != nil {
			return err
		}
		for _, object := range objects {
			c.addWorkload(object)
		}
	}
	return nil
}

func (c *ControlPlane) addWorkload(object client.Object) {
	switch o := object.(type) {
	case *appsv1.Deployment:
		c.Workloads[o.Name] = Workload{Labels: o.Labels, Selector: o.Spec.Selector.MatchLabels, PodLabels: o.Spec.Template.Labels}
	case *monitoringv1.Prometheus:
		// prometheus-operator makes the StatefulSet, and gives it the labels of the Prometheus.
		pods := o.Spec.PodMetadata.Labels
		c.Workloads["prometheus-"+o.Name] = Workload{Labels: o.Labels, Selector: pods, PodLabels: pods}
	}
}

func (c *ControlPlane) readResourceManager(ctx context.Context, seed client.Client) error {
	configMaps := &corev1.ConfigMapList{}
	if err := seed.List(ctx, configMaps); err != nil {
		return err
	}
	for _, configMap := range configMaps.Items {
		var kind metav1.TypeMeta
		data := []byte(configMap.Data["config.yaml"])
		if yaml.Unmarshal(data, &kind) == nil && kind.Kind == "ResourceManagerConfiguration" {
			err := yaml.UnmarshalStrict(data, &c.ResourceManager)
			resourcemanagerv1alpha1.SetObjectDefaults_ResourceManagerConfiguration(&c.ResourceManager)
			return err
		}
	}
	return errors.New("no ConfigMap has the resource manager's configuration")
}
