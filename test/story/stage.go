// Package story is the demo: a shoot fails, and the real operator reports and repairs it. It acts and looks only as a user
// could, through the API servers.
package story

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	carev1alpha1 "github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/gardenlet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

const (
	shootName = "web"
	// threshold is both ours and gardenlet's.
	threshold = 5 * time.Second
	// gardenerPeriod is how often gardenlet and the provider extension look at the shoot.
	gardenerPeriod = 3 * time.Second
)

// configuration is the built-in behaviour, with seconds in place of minutes.
const configuration = `
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: ControllerConfiguration
syncPeriod: 3s
conditions:
  target: %[1]s
  thresholds: {APIServerAvailable: %[2]s, ControlPlaneHealthy: %[2]s, ObservabilityComponentsHealthy: %[2]s,
               SystemComponentsHealthy: %[2]s, EveryNodeReady: %[2]s}
remediation:
  policies:
  - name: demo
    unhealthyConditions:
    - {type: Ready, status: "False", duration: 10s, restartAfter: 4s, poweredOffAfter: 1s}
    - {type: Ready, status: Unknown, duration: 10s, restartAfter: 4s, poweredOffAfter: 1s}
    healthyDelay: 2s
    stormCooldown: 10s
    steps:
    - {restartServices: {}, timeout: 6s}
    - {replaceMachine: {}, timeout: 5m}
`

// Configuration returns the demo's ControllerConfiguration.
func Configuration(target carev1alpha1.Target) (string, error) {
	if target != carev1alpha1.TargetShoot && target != carev1alpha1.TargetExtension {
		return "", fmt.Errorf("the target must be shoot or extension, not %q", target)
	}
	return fmt.Sprintf(configuration, target, threshold), nil
}

// Options are for SetUp.
type Options struct {
	// Config is the ControllerConfiguration, as YAML.
	Config string
	// Prepare, if set, is called before the operator starts.
	Prepare func(context.Context, *Stage) error
}

// Stage is a landscape with one full shoot and the operator.
type Stage struct {
	Landscape *landscape.Landscape
	Shoot     *landscape.Shoot
	Operator  *landscape.Operator

	config        *config.Operator
	out           io.Writer
	began         time.Time
	stopGardenlet func() error
}

// Run sets up a stage, tells the story and takes the stage down. It fails unless every step was seen.
func Run(ctx context.Context, target carev1alpha1.Target, out io.Writer) error {
	yaml, err := Configuration(target)
	if err != nil {
		return err
	}
	s, err := SetUp(ctx, Options{Config: yaml}, out)
	if err != nil {
		return err
	}
	if err = s.tell(ctx); err != nil && ctx.Err() == nil {
		err = fmt.Errorf("%w\nThe operator's log ends:\n%s", err, s.Operator.Tail())
	}
	return errors.Join(err, s.Stop())
}

// SetUp returns once the operator has found the shoot healthy. Progress goes to out.
func SetUp(ctx context.Context, options Options, out io.Writer) (*Stage, error) {
	decoded, err := config.DecodeOperator([]byte(options.Config))
	if err != nil {
		return nil, err
	}
	s := &Stage{config: decoded, out: out, began: time.Now()}
	s.say("Preparing the operator binary")
	if _, err := landscape.OperatorBinary(); err != nil {
		return nil, err
	}
	s.say("Starting a garden and a seed")
	if s.Landscape, err = landscape.Start(ctx, landscape.Options{}); err != nil {
		return nil, err
	}
	if err := s.populate(ctx, options); err != nil {
		return nil, errors.Join(err, s.Landscape.Stop())
	}
	return s, nil
}

func (s *Stage) populate(ctx context.Context, options Options) (err error) {
	s.say("Starting Gardener's controllers: gardenlet's care loop (a stand-in), the Workers' health check, the status label and maintenance")
	s.stopGardenlet = s.Landscape.StartGardenlet(gardenlet.Options{Period: gardenerPeriod, Thresholds: gardenlet.ShortThresholds(threshold)})
	if err := errors.Join(s.Landscape.StartWorkerHealthCheck(gardenerPeriod), s.Landscape.StartControllerManager(ctx)); err != nil {
		return err
	}
	s.say("Starting the shoot %q: etcd, an API server, kube-controller-manager, machine-controller-manager and 6 nodes", shootName)
	if s.Shoot, err = s.Landscape.AddShoot(ctx, landscape.ShootOptions{
		Name: shootName, Full: true, AgentRestartsAfter: fleet.AgentRestartsAfter, APIServer: s.startAPIServer,
	}); err != nil {
		return err
	}
	if options.Prepare != nil {
		if err := options.Prepare(ctx, s); err != nil {
			return err
		}
	}
	s.say("Starting the operator, with conditions.target: %s and seconds in place of minutes", s.config.Conditions.Target)
	if s.Operator, err = s.Landscape.StartOperator(ctx, landscape.OperatorOptions{Config: options.Config}); err != nil {
		return err
	}
	if err := s.await(ctx, "The Shoot is healthy", s.healthy); err != nil {
		return fmt.Errorf("%w\nThe operator's log ends:\n%s", err, s.Operator.Tail())
	}
	return nil
}

// Stop ends everything. It fails if the operator does not shut down cleanly.
func (s *Stage) Stop() error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return errors.Join(s.Operator.Stop(ctx), s.stopGardenlet(), s.Landscape.Stop())
}

func (s *Stage) say(format string, args ...any) {
	_, _ = fmt.Fprintf(s.out, "%4.0fs  %s\n", time.Since(s.began).Seconds(), fmt.Sprintf(format, args...))
}
