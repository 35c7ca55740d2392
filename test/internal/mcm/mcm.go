// Package mcm runs machine-controller-manager's real controllers in process, on a cloud whose machines are a fleet's.
// It writes no Machine itself.
package mcm

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/Masterminds/semver/v3"
	manageroptions "github.com/gardener/machine-controller-manager/cmd/machine-controller-manager/app/options"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/client/clientset/versioned"
	machineinformers "github.com/gardener/machine-controller-manager/pkg/client/informers/externalversions"
	manager "github.com/gardener/machine-controller-manager/pkg/controller"
	provideroptions "github.com/gardener/machine-controller-manager/pkg/util/provider/app/options"
	provider "github.com/gardener/machine-controller-manager/pkg/util/provider/machinecontroller"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machineutils"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
)

const workers = 4

// Options say which shoot's machines to manage.
type Options struct {
	Seed, Shoot *cluster.Cluster
	// Namespace is the control-plane namespace.
	Namespace string
	Fleet     *fleet.Fleet
	// NewNode returns the Node that a new machine of that class will register.
	NewNode func(*machinev1alpha1.MachineClass) *corev1.Node
	// BootDelay is asked for each new machine: how long after its creation does it register?
	BootDelay func() time.Duration
	// CreateError, if set, is asked for each new machine. An error is the cloud's refusal.
	CreateError func() error
}

// Start runs both controllers until life ends.
func Start(life context.Context, o Options) error {
	ignoreMetrics()
	machineClient, err := versioned.NewForConfig(o.Seed.Config)
	if err != nil {
		return err
	}
	serverVersion, err := o.Shoot.Clientset.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	version, err := semver.NewVersion(serverVersion.GitVersion)
	if err != nil {
		return fmt.Errorf("reading the shoot's version: %w", err)
	}

	var (
		machineFactory = machineinformers.NewSharedInformerFactoryWithOptions(machineClient, 0, machineinformers.WithNamespace(o.Namespace))
		seedFactory    = informers.NewSharedInformerFactoryWithOptions(o.Seed.Clientset, 0, informers.WithNamespace(o.Namespace))
		shootFactory   = informers.NewSharedInformerFactory(o.Shoot.Clientset, 0)
		kinds          = machineFactory.Machine().V1alpha1()
		noEvents       = &record.FakeRecorder{}
		vms            = newCloud(life, o)
	)
	if _, err := kinds.Machines().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		UpdateFunc: func(_, obj any) { vms.bootIfAwaited(obj.(*machinev1alpha1.Machine)) },
	}); err != nil {
		return err
	}

	m := manageroptions.NewMCMServer()
	setsClient := cachingClient{machineClient.MachineV1alpha1(), kinds.Machines().Lister()}
	sets, err := manager.NewController(o.Namespace, setsClient, o.Seed.Clientset, o.Shoot.Clientset, shootFactory,
		kinds.Machines(), kinds.MachineSets(), kinds.MachineDeployments(), noEvents, m.SafetyOptions, m.AutoscalerScaleDownAnnotationDuringRollout)
	if err != nil {
		return err
	}
	p := provideroptions.NewMCServer()
	machines, err := provider.NewController(o.Namespace, machineClient.MachineV1alpha1(), o.Seed.Clientset, o.Shoot.Clientset, vms, shootFactory,
		seedFactory.Core().V1().Secrets(), kinds.MachineClasses(), eagerMachines{kinds.Machines()}, noEvents, p.SafetyOptions, p.NodeConditions,
		p.BootstrapTokenAuthExtraGroups, version, machineutils.LongRetry)
	if err != nil {
		return err
	}

	machineFactory.Start(life.Done())
	seedFactory.Start(life.Done())
	shootFactory.Start(life.Done())
	go sets.Run(workers, life.Done())
	go machines.Run(workers, life.Done())
	return nil
}

// Each controller registers itself with the default registry when it runs, and the second of a kind would panic.
var ignoreMetrics = sync.OnceFunc(func() { prometheus.DefaultRegisterer = lenientRegisterer{prometheus.DefaultRegisterer} })

type lenientRegisterer struct{ prometheus.Registerer }

func (lenientRegisterer) MustRegister(...prometheus.Collector) {}
