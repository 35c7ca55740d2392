// Package admission is the webhook that validates a Shoot's CareConfig when its owner applies it to the garden. It runs
// in the garden's runtime cluster, and reads nothing but the request. pkg/config decides what is valid.
package admission

import (
	"context"
	"errors"
	"fmt"
	"os"

	extensionscmd "github.com/gardener/gardener/extensions/pkg/controller/cmd"
	extensionswebhook "github.com/gardener/gardener/extensions/pkg/webhook"
	"github.com/gardener/gardener/extensions/pkg/webhook/certificates"
	webhookcmd "github.com/gardener/gardener/extensions/pkg/webhook/cmd"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/gardener/gardener/pkg/client/kubernetes"
	"github.com/spf13/cobra"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/version"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

const (
	// name is used in the names of the ValidatingWebhookConfiguration, the Lease and the certificates. The charts repeat those
	// names.
	name        = "admission-" + v1alpha1.ExtensionType
	webhookName = "validator"
	// webhookTimeout is how many seconds the API server waits for us, before it goes on without an answer.
	webhookTimeout = 8
)

type options struct {
	gardenKubeconfig string
	runtime          extensionscmd.RESTOptions
	manager          extensionscmd.ManagerOptions
	webhook          *webhookcmd.AddToManagerOptions
}

// NewCommand returns the webhook's command line. Most of its flags are those of Gardener's webhook library.
func NewCommand() *cobra.Command {
	namespace := os.Getenv("LEADER_ELECTION_NAMESPACE")
	o := &options{
		manager: extensionscmd.ManagerOptions{
			LeaderElection: true, LeaderElectionID: extensionswebhook.NamePrefix + name, LeaderElectionNamespace: namespace,
			WebhookServerPort: 10250, WebhookCertDir: "/tmp/certificates",
		},
		webhook: webhookcmd.NewAddToManagerOptions(name, "", nil, nil, &webhookcmd.ServerOptions{Namespace: namespace},
			webhookcmd.NewSwitchOptions(webhookcmd.Switch(webhookName, newWebhook))),
	}
	library := extensionscmd.NewOptionAggregator(&o.runtime, &o.manager, o.webhook)
	command := &cobra.Command{
		Use:           extensionswebhook.NamePrefix + name,
		Short:         "Validates the CareConfig of each Shoot that is applied to the garden.",
		Version:       version.Get(),
		Args:          cobra.NoArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(command *cobra.Command, _ []string) error {
			if o.gardenKubeconfig == "" {
				return errors.New("no garden: set GARDEN_KUBECONFIG or --garden-kubeconfig (gardener-operator does)")
			}
			if err := library.Complete(); err != nil {
				return fmt.Errorf("reading the flags: %w", err)
			}
			return o.run(command.Context())
		},
	}
	flags := command.Flags()
	library.AddFlags(flags)
	flags.StringVar(&o.gardenKubeconfig, "garden-kubeconfig", os.Getenv(v1beta1constants.EnvGenericGardenKubeconfig), "the garden's kubeconfig ($GARDEN_KUBECONFIG)")
	flags.DurationVar(&certificates.DefaultSyncPeriod, "certificate-sync-period", certificates.DefaultSyncPeriod, "how often certificates are renewed if they are due, and reloaded")
	return command
}

func (o *options) run(ctx context.Context) error {
	managerOptions, runtimeConfig := o.manager.Completed().Options(), o.runtime.Completed().Config
	logf.SetLogger(managerOptions.Logger)
	klog.SetLogger(managerOptions.Logger)
	managerOptions.Logger.Info("Starting", "version", version.Get())

	gardenConfig, err := clientcmd.BuildConfigFromFlags("", o.gardenKubeconfig)
	if err != nil {
		return fmt.Errorf("reading the garden's kubeconfig: %w", err)
	}
	managerOptions.Scheme, managerOptions.NewClient = kubernetes.GardenScheme, newUncachedClient
	managerOptions.LeaderElectionConfig, managerOptions.LeaderElectionReleaseOnCancel = runtimeConfig, true
	mgr, err := manager.New(gardenConfig, managerOptions)
	if err != nil {
		return fmt.Errorf("connecting to the garden: %w", err)
	}
	// The certificates are Secrets in the runtime cluster.
	runtimeCluster, err := cluster.New(runtimeConfig, func(o *cluster.Options) { o.NewClient = newUncachedClient })
	if err != nil {
		return fmt.Errorf("connecting to the runtime cluster: %w", err)
	}
	if _, err := o.webhook.Completed().AddToManager(ctx, mgr, runtimeCluster); err != nil {
		return fmt.Errorf("setting up the webhook and its certificates: %w", err)
	}
	if err := errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("webhook", mgr.GetWebhookServer().StartedChecker())); err != nil {
		return fmt.Errorf("adding the probes: %w", err)
	}
	return mgr.Start(ctx)
}

// newUncachedClient returns a client without a cache, which is enough for the few reads of the certificate controllers. A cache
// would need the right to list and watch every Namespace and webhook of the garden, and would hold the Secrets of Gardener's
// other components.
func newUncachedClient(config *rest.Config, options client.Options) (client.Client, error) {
	options.Cache = nil
	return client.New(config, options)
}

// newWebhook brings its own handler, because the library's Validator cannot return warnings.
func newWebhook(manager.Manager) (*extensionswebhook.Webhook, error) {
	return &extensionswebhook.Webhook{
		Name: webhookName, Path: "/webhooks/validate", Action: extensionswebhook.ActionValidating,
		// To the library, the "seed" is the manager's cluster, which here is the garden.
		Target: extensionswebhook.TargetSeed,
		Types:  []extensionswebhook.Type{{Obj: &gardencorev1beta1.Shoot{}}},
		// gardener-apiserver sets this label before it calls us.
		ObjectSelector: &metav1.LabelSelector{MatchLabels: map[string]string{v1beta1constants.LabelExtensionExtensionTypePrefix + v1alpha1.ExtensionType: "true"}},
		// Shoots can still be edited while the webhook is down. The extension in the seed reports an invalid CareConfig that gets
		// through.
		FailurePolicy:  new(admissionregistrationv1.Ignore),
		TimeoutSeconds: new(int32(webhookTimeout)),
		// A recovered panic would be a refusal. Without recovery the request is aborted, and the failure policy applies.
		Webhook: &admission.Webhook{Handler: &validator{validate: config.ValidateShoot}, RecoverPanic: new(false)},
	}, nil
}
