// Package operator is the extension's process: its flags, its manager, and the wiring of the controllers.
package operator

import (
	"errors"
	"os"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/gardener/gardener/pkg/logger"
	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/metrics"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/version"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

const name = "gardener-extension-shoot-care"

type options struct {
	configFile                    string
	kubeconfig, gardenKubeconfig  string
	seedName, namespace           string
	leaderElection                bool
	metricsAddress, healthAddress string
	profilingAddress              string
	logLevel, logFormat           string
}

// NewCommand returns the operator's command line.
func NewCommand() *cobra.Command {
	o := &options{}
	command := &cobra.Command{
		Use:           name,
		Short:         "Computes the health conditions of a seed's shoots, and repairs their nodes.",
		Version:       version.Get(),
		Args:          cobra.NoArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(command *cobra.Command, _ []string) error {
			log, err := logger.NewZapLogger(o.logLevel, o.logFormat)
			if err != nil {
				return err
			}
			logf.SetLogger(log)
			klog.SetLogger(log)
			operatorConfig := loadConfig(log, o.configFile)
			if err := o.validate(); err != nil {
				return err
			}
			if o.withoutSeed() {
				log.Info("Starting in a self-hosted shoot that is not a seed, where there is nothing to care for", "version", version.Get())
				return runWithoutSeed(command.Context(), o)
			}
			log.Info("Starting", "version", version.Get(), "seed", o.seedName, "target", operatorConfig.Conditions.Target, "mode", operatorConfig.Remediation.Mode)
			return run(command.Context(), o, operatorConfig)
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.configFile, "config", "", "a ControllerConfiguration; without it, the defaults apply")
	flags.StringVar(&o.kubeconfig, "kubeconfig", os.Getenv("KUBECONFIG"), "the seed's kubeconfig ($KUBECONFIG); not needed in a pod")
	flags.StringVar(&o.gardenKubeconfig, "garden-kubeconfig", os.Getenv("GARDEN_KUBECONFIG"), "the garden's kubeconfig ($GARDEN_KUBECONFIG)")
	flags.StringVar(&o.seedName, "seed-name", os.Getenv("SEED_NAME"), "this seed's name in the garden ($SEED_NAME)")
	flags.StringVar(&o.namespace, "namespace", os.Getenv("LEADER_ELECTION_NAMESPACE"), "the namespace of our Leases and of the notifications' Secrets ($LEADER_ELECTION_NAMESPACE)")
	flags.BoolVar(&o.leaderElection, "leader-election", true, "work only while this replica is the leader")
	flags.StringVar(&o.metricsAddress, "metrics-bind-address", ":8080", `where /metrics is served, or "0" for nowhere`)
	flags.StringVar(&o.healthAddress, "health-bind-address", ":8081", `where /healthz and /readyz are served, or "0" for nowhere`)
	flags.StringVar(&o.profilingAddress, "profiling-bind-address", "0", `where /debug/pprof is served, or "0" for nowhere`)
	flags.StringVar(&o.logLevel, "log-level", logger.InfoLevel, "debug, info or error")
	flags.StringVar(&o.logFormat, "log-format", logger.FormatJSON, "json or text")
	return command
}

// withoutSeed reports whether gardenlet has installed us in a self-hosted shoot that is not a seed. It then names the shoot.
func (o *options) withoutSeed() bool {
	return o.seedName == "" && os.Getenv(v1beta1constants.EnvShootName) != ""
}

func (o *options) validate() error {
	switch {
	case o.gardenKubeconfig == "" && !o.withoutSeed():
		return errors.New("no garden: set GARDEN_KUBECONFIG or --garden-kubeconfig (gardenlet does, given injectGardenKubeconfig)")
	case o.seedName == "" && !o.withoutSeed():
		return errors.New("no seed name: set SEED_NAME or --seed-name")
	case o.namespace == "":
		return errors.New("no namespace for our Leases: set LEADER_ELECTION_NAMESPACE or --namespace")
	}
	return nil
}

// envValuesError is set by the chart to a mistake in its values that the configuration does not show.
const envValuesError = "VALUES_ERROR"

// loadConfig never fails. While our rollout has not ended, Gardener neither reconciles nor deletes any Shoot that uses us,
// so a mistake must not keep the process from becoming ready.
func loadConfig(log logr.Logger, path string) *config.Operator {
	var (
		data   []byte
		loaded *config.Operator
		err    error
	)
	if path != "" {
		data, err = os.ReadFile(path)
	}
	if err == nil {
		loaded, err = config.DecodeOperator(data)
	}
	if mistake := os.Getenv(envValuesError); mistake != "" {
		err = errors.Join(err, errors.New(mistake))
	}
	if err == nil {
		metrics.ConfigurationValid.Set(1)
		return loaded
	}
	salvaged := config.SalvageOperator(data, err)
	log.Error(err, "The ControllerConfiguration is invalid. No node is repaired until it is corrected, and only its valid parts apply",
		"file", path, "target", salvaged.Conditions.Target, "checks", len(salvaged.Checks), "channels", len(salvaged.Notifications))
	return salvaged
}
