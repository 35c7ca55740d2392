package landscape

import (
	"context"
	"errors"
	"fmt"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/apis/utils/timewindow"
	"github.com/gardener/gardener/pkg/client/kubernetes"
	"github.com/gardener/gardener/pkg/controllermanager/controller/shoot/maintenance"
	"github.com/gardener/gardener/pkg/controllermanager/controller/shoot/statuslabel"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
)

// StartControllerManager runs the controllers of gardener-controller-manager that read a Shoot's conditions. One sets the
// label shoot.gardener.cloud/status. The other is maintenance, which retries a Failed Shoot if all its conditions are
// True; the annotation gardener.cloud/operation=maintain starts it. They end with the landscape.
func (l *Landscape) StartControllerManager(ctx context.Context) error {
	if err := l.Garden.Client.Create(ctx, cloudProfile()); err != nil {
		return fmt.Errorf("creating the CloudProfile: %w", err)
	}
	mgr, err := newManager("controller-manager", l.Garden, kubernetes.GardenScheme, cache.Options{})
	if err != nil {
		return err
	}
	if err := errors.Join((&statuslabel.Reconciler{}).AddToManager(mgr), (&maintenance.Reconciler{}).AddToManager(mgr)); err != nil {
		return fmt.Errorf("setting up gardener-controller-manager: %w", err)
	}
	go logFailure(l.life, "gardener-controller-manager", mgr.Start)
	return nil
}

// cloudProfile has only the versions that the shoots run, so maintenance updates nothing.
func cloudProfile() *gardencorev1beta1.CloudProfile {
	return &gardencorev1beta1.CloudProfile{
		ObjectMeta: metav1.ObjectMeta{Name: provider},
		Spec: gardencorev1beta1.CloudProfileSpec{
			Type:         provider,
			Regions:      []gardencorev1beta1.Region{{Name: region}},
			Kubernetes:   gardencorev1beta1.KubernetesSettings{Versions: []gardencorev1beta1.ExpirableVersion{{Version: kubernetesVersion}, {Version: olderKubernetesVersion}}},
			MachineTypes: []gardencorev1beta1.MachineType{{Name: machineType, CPU: resource.MustParse("2"), Memory: resource.MustParse("8Gi"), Architecture: new("amd64")}},
			MachineImages: []gardencorev1beta1.MachineImage{{Name: imageName, Versions: []gardencorev1beta1.MachineImageVersion{{
				ExpirableVersion: gardencorev1beta1.ExpirableVersion{Version: imageVersion},
				CRI:              []gardencorev1beta1.CRI{{Name: gardencorev1beta1.CRINameContainerD}},
				Architectures:    []string{"amd64"},
			}}}},
		},
	}
}

// laterMaintenance is a window that begins in twelve hours. Gardener's default is a random hour, which might be this one.
func laterMaintenance() *gardencorev1beta1.Maintenance {
	hour := func(from time.Duration) string {
		return timewindow.NewMaintenanceTime(time.Now().UTC().Add(from).Hour(), 0, 0).Formatted()
	}
	return &gardencorev1beta1.Maintenance{TimeWindow: &gardencorev1beta1.MaintenanceTimeWindow{Begin: hour(12 * time.Hour), End: hour(13 * time.Hour)}}
}
