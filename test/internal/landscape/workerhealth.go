package landscape

import (
	"context"
	"fmt"
	"strings"
	"time"

	extensionsconfigv1alpha1 "github.com/gardener/gardener/extensions/pkg/apis/config/v1alpha1"
	"github.com/gardener/gardener/extensions/pkg/controller/healthcheck"
	"github.com/gardener/gardener/extensions/pkg/controller/healthcheck/worker"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/gardener/gardener/pkg/client/kubernetes"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// providerSyncPeriod is how often a provider extension checks its Workers by default, and how long a check may take.
const providerSyncPeriod = 30 * time.Second

// StartWorkerHealthCheck runs the check by which a provider extension reports on every Worker, with that period. A
// failure whose text has the word "quota" gets ERR_INFRA_QUOTA_EXCEEDED. It ends with the landscape.
func (l *Landscape) StartWorkerHealthCheck(period time.Duration) error {
	mgr, err := newManager("provider", l.Seed, kubernetes.SeedScheme, cache.Options{})
	if err != nil {
		return err
	}
	if err := healthcheck.DefaultRegistration(provider, extensionsv1alpha1.SchemeGroupVersion.WithKind(extensionsv1alpha1.WorkerResource),
		func() client.ObjectList { return &extensionsv1alpha1.WorkerList{} },
		func() extensionsv1alpha1.Object { return &extensionsv1alpha1.Worker{} },
		mgr, healthcheck.DefaultAddArgs{HealthCheckConfig: extensionsconfigv1alpha1.HealthCheckConfig{SyncPeriod: metav1.Duration{Duration: period}}}, nil,
		[]healthcheck.ConditionTypeToHealthCheck{{
			ConditionType: string(gardencorev1beta1.ShootEveryNodeReady), HealthCheck: unhurriedCheck{worker.NewNodesChecker()}, ErrorCodeCheckFunc: errorCodes,
		}}, nil,
	); err != nil {
		return fmt.Errorf("setting up the Workers' health check: %w", err)
	}
	go logFailure(l.life, "the Workers' health check", mgr.Start)
	return nil
}

// unhurriedCheck keeps the real time limit. Gardener's is one period, which a test makes too short for a busy machine.
type unhurriedCheck struct{ *worker.DefaultHealthChecker }

func (c unhurriedCheck) Check(ctx context.Context, request types.NamespacedName) (*healthcheck.SingleCheckResult, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), providerSyncPeriod)
	defer cancel()
	return c.DefaultHealthChecker.Check(ctx, request)
}

func errorCodes(err error) []gardencorev1beta1.ErrorCode {
	if strings.Contains(strings.ToLower(err.Error()), "quota") {
		return []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorInfraQuotaExceeded}
	}
	return nil
}
