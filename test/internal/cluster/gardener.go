package cluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/gardener/gardener/cmd/gardener-apiserver/app"
	"github.com/gardener/gardener/pkg/apiserver"
	"github.com/gardener/gardener/pkg/apiserver/features"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/process"
)

const (
	gardenerService = "gardener-apiserver"
	// gardenerEnv turns any program that links this package into gardener-apiserver. Gardener releases no binary of it,
	// and in process it would take over the loggers and feature gates.
	gardenerEnv = "LANDSCAPE_BE_GARDENER_APISERVER"
	// These need Projects, CloudProfiles, credentials and DNS, which no test here is about.
	disabledAdmission = "DeletionConfirmation,ResourceReferenceManager,ExtensionValidator,ShootDNS,ShootQuotaValidator," +
		"ShootTolerationRestriction,ShootValidator,ShootMutator"
)

func init() {
	if os.Getenv(gardenerEnv) == "" {
		return
	}
	features.RegisterFeatureGates()
	if err := app.NewCommand().ExecuteContext(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// StartGardenerAPIServer makes the cluster a garden.
func (c *Cluster) StartGardenerAPIServer(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	port, err := process.FreePort()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, append(c.servingFlags(port),
		"--etcd-prefix=/"+c.name+"/gardener",
		"--cluster-identity=landscape",
		"--kubeconfig="+c.Kubeconfig,
		"--authentication-kubeconfig="+c.Kubeconfig,
		"--authorization-kubeconfig="+c.Kubeconfig,
		"--disable-admission-plugins="+disabledAdmission,
	)...)
	cmd.Args[0] = gardenerService
	cmd.Env = append(os.Environ(), gardenerEnv+"=true")
	p, err := c.etcd.group.Start(gardenerService, cmd)
	if err != nil {
		return err
	}
	c.processes = append(c.processes, p)

	// Registering a server that is not up yet would put the aggregator into back-off.
	direct := rest.CopyConfig(c.Config)
	direct.Host = "https://" + process.Loopback(port)
	httpClient, err := rest.HTTPClientFor(direct)
	if err != nil {
		return err
	}
	if err := p.WaitUntil(ctx, process.HTTPProbe(httpClient, direct.Host+"/readyz")); err != nil {
		return err
	}
	if err := c.registerGardenerAPIs(ctx, int32(port)); err != nil {
		return fmt.Errorf("registering Gardener's APIs: %w", err)
	}
	return p.WaitUntil(ctx, c.servesGardenerAPIs)
}

func (c *Cluster) registerGardenerAPIs(ctx context.Context, port int32) error {
	service := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: gardenerService},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "localhost"},
	}
	if err := c.Client.Create(ctx, service); err != nil {
		return err
	}
	for _, gv := range apiserver.AllGardenerAPIGroupVersions {
		if err := c.Client.Create(ctx, &apiregistrationv1.APIService{
			ObjectMeta: metav1.ObjectMeta{Name: gv.Version + "." + gv.Group},
			Spec: apiregistrationv1.APIServiceSpec{
				Group: gv.Group, Version: gv.Version, GroupPriorityMinimum: 100, VersionPriority: 100, CABundle: c.Config.CAData,
				Service: &apiregistrationv1.ServiceReference{Namespace: service.Namespace, Name: service.Name, Port: &port},
			},
		}); err != nil {
			return err
		}
	}
	return nil
}

// servesGardenerAPIs asks both ways that clients discover a group, since the aggregator updates them separately.
func (c *Cluster) servesGardenerAPIs(context.Context) error {
	_, lists, err := c.Clientset.Discovery().ServerGroupsAndResources()
	if err != nil {
		return err
	}
	served := map[string]bool{}
	for _, list := range lists {
		served[list.GroupVersion] = len(list.APIResources) > 0
	}
	for _, gv := range apiserver.AllGardenerAPIGroupVersions {
		if !served[gv.String()] {
			return fmt.Errorf("%s is not in discovery", gv)
		}
		if _, err := c.Clientset.Discovery().ServerResourcesForGroupVersion(gv.String()); err != nil {
			return err
		}
	}
	return nil
}
