// Package landscape is a small Gardener on loopback: a garden, a seed and any number of shoots, with real API servers
// and controllers. It serves tests and plain programs alike, and imports nothing of the operator but its API.
package landscape

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"golang.org/x/sync/errgroup"

	carev1alpha1 "github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/components"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/process"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/services"
)

const (
	// SeedName is the name of the one Seed.
	SeedName = "aws-eu1"
	// ProjectNamespace holds the Shoots in the garden.
	ProjectNamespace = "garden-" + project
	// ExtensionType is the type and the name of our Extension resources.
	ExtensionType = carev1alpha1.ExtensionType
	// OperatorNamespace holds the operator's Leases in the seed.
	OperatorNamespace = "extension-" + ourInstallation
	// LogsEnv names a directory in which all logs are kept. Without it they are removed with the landscape.
	LogsEnv = "LANDSCAPE_LOGS"

	project = "demo"
	// startTimeout bounds each start of something. It allows for an overloaded machine.
	startTimeout = 5 * time.Minute
)

// Options are for Start. The zero value is a landscape in which the extension is registered.
type Options struct {
	// NotInstalled leaves out our CRDs, ControllerRegistration, ControllerInstallation and OperatorNamespace.
	NotInstalled bool
	// GardenFlags and SeedFlags go to that kube-apiserver. Each --name=value replaces the default of that name, such as
	// --authorization-mode=RBAC, but feature gates add up.
	GardenFlags, SeedFlags []string
}

// Landscape is a running garden and seed. Its methods and its shoots' may be called concurrently.
type Landscape struct {
	Garden, Seed *cluster.Cluster
	// Processes runs further programs so that they end with the landscape, and has its temporary directory.
	Processes *process.Group
	// Services is the seed's network, in which an operator reaches the shoots.
	Services *services.Network

	life      context.Context
	end       context.CancelFunc
	etcd      *cluster.Etcd
	seed      *gardencorev1beta1.Seed
	deletions *deletions
	gardener  *components.ControlPlane
	serial    atomic.Int32
	closeLog  func() error
	shoots    sync.Map // by name
}

// Start brings up the garden and the seed. ctx bounds only the start: the landscape runs until Stop, or until this
// process ends in any way.
func Start(ctx context.Context, options Options) (*Landscape, error) {
	for _, tool := range []string{"etcd", "kube-apiserver", "kube-controller-manager"} {
		if _, err := repo.Tool(tool); err != nil {
			return nil, err
		}
	}
	group, err := process.NewGroup(os.Getenv(LogsEnv))
	if err != nil {
		return nil, err
	}
	l := &Landscape{Processes: group}
	if l.closeLog, err = logTo(group.LogDir); err != nil {
		return nil, errors.Join(err, group.Close())
	}
	l.Services = services.Start()
	l.life, l.end = context.WithCancel(context.WithoutCancel(ctx))
	if err := l.start(ctx, options); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the landscape: %w", err), l.Stop())
	}
	return l, nil
}

func (l *Landscape) start(ctx context.Context, options Options) (err error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if l.etcd, err = cluster.StartEtcd(ctx, l.Processes); err != nil {
		return err
	}
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() (err error) {
		l.gardener, err = components.Load()
		return err
	})
	both.Go(func() error { return l.startGarden(ctx, options) })
	both.Go(func() error { return l.startSeed(ctx, options) })
	return both.Wait()
}

// StartCluster starts one more bare API server, such as a second seed's.
func (l *Landscape) StartCluster(ctx context.Context, name string, flags ...string) (*cluster.Cluster, error) {
	return l.etcd.StartCluster(ctx, name, flags...)
}

// Stop ends every process, operators included, and removes the temporary directory.
func (l *Landscape) Stop() error {
	l.end()
	l.Services.Close()
	return errors.Join(l.Processes.Close(), l.closeLog())
}
