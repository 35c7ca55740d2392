package landscape

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	druidcrds "github.com/gardener/etcd-druid/api/core/v1alpha1/crds"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/gardener/gardener/pkg/extensions"
	kubernetesutils "github.com/gardener/gardener/pkg/utils/kubernetes"
	coordinationv1 "k8s.io/api/coordination/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

const heartbeatPeriod = 10 * time.Second

// seedCRDs are those of Gardener's that the care of a shoot reads. All of them would take half a minute to install.
var seedCRDs = []string{
	"extensions.gardener.cloud_backupentries", "extensions.gardener.cloud_clusters",
	"extensions.gardener.cloud_containerruntimes", "extensions.gardener.cloud_controlplanes",
	"extensions.gardener.cloud_dnsrecords", "extensions.gardener.cloud_extensions",
	"extensions.gardener.cloud_infrastructures", "extensions.gardener.cloud_networks",
	"extensions.gardener.cloud_operatingsystemconfigs", "extensions.gardener.cloud_workers",
	"machine.sapcloud.io_machineclasses", "machine.sapcloud.io_machinedeployments",
	"machine.sapcloud.io_machines", "machine.sapcloud.io_machinesets",
	"resources.gardener.cloud_managedresources",
}

func (l *Landscape) startSeed(ctx context.Context, options Options) (err error) {
	if l.Seed, err = l.etcd.StartCluster(ctx, "seed", options.SeedFlags...); err != nil {
		return err
	}
	if err := installSeedCRDs(ctx, l.Seed, options); err != nil {
		return fmt.Errorf("installing the seed's CRDs: %w", err)
	}
	namespaces := []string{v1beta1constants.GardenNamespace, "extension-" + providerInstallation}
	if !options.NotInstalled {
		namespaces = append(namespaces, OperatorNamespace)
	}
	for _, name := range namespaces {
		if err := l.Seed.EnsureNamespace(ctx, name); err != nil {
			return err
		}
	}
	if l.deletions, err = watchDeletions(ctx, l.life, l.Seed); err != nil {
		return err
	}
	return l.startProviderHeartbeat(ctx)
}

func installSeedCRDs(ctx context.Context, seed *cluster.Cluster, options Options) error {
	gardener, err := repo.ModuleDir(ctx, "github.com/gardener/gardener")
	if err != nil {
		return err
	}
	var paths []string
	for _, name := range seedCRDs {
		paths = append(paths, filepath.Join(gardener, "example", "seed-crds", "10-crd-"+name+".yaml"))
	}
	if !options.NotInstalled {
		root, err := repo.Root()
		if err != nil {
			return err
		}
		paths = append(paths, filepath.Join(root, "pkg", "apis", "care", "v1alpha1", "crds"))
	}
	druid, err := druidcrds.GetAll(kubernetesVersion)
	if err != nil {
		return err
	}
	etcd, err := kubernetesutils.DecodeCRD(druid[druidcrds.ResourceNameEtcd])
	if err != nil {
		return err
	}
	_, err = envtest.InstallCRDs(seed.Config, envtest.CRDInstallOptions{
		Paths: paths, ErrorIfPathMissing: true, CRDs: []*apiextensionsv1.CustomResourceDefinition{etcd}, MaxTime: startTimeout,
	})
	return err
}

func (l *Landscape) startProviderHeartbeat(ctx context.Context) error {
	lease := &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: "extension-" + providerInstallation, Name: extensions.HeartBeatResourceName},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity: new(extensions.HeartBeatResourceName), LeaseDurationSeconds: new(int32(30)), RenewTime: new(metav1.NowMicro()),
		},
	}
	if err := l.Seed.Client.Create(ctx, lease); err != nil {
		return err
	}
	go wait.UntilWithContext(l.life, func(ctx context.Context) {
		patch := client.MergeFrom(lease.DeepCopy())
		lease.Spec.RenewTime = new(metav1.NowMicro())
		if err := l.Seed.Client.Patch(ctx, lease, patch); err != nil {
			logf.Log.Error(err, "Could not renew the provider's heartbeat")
		}
	}, heartbeatPeriod)
	return nil
}
