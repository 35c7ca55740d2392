package landscape

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/process"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

// BinaryEnv names an operator binary to run. Without it the checkout is built.
const BinaryEnv = "SHOOT_CARE_BINARY"

// OperatorBinary returns the path of the operator, which the first call builds if need be.
var OperatorBinary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv(BinaryEnv); path != "" {
		return filepath.Abs(path)
	}
	root, err := repo.Root()
	if err != nil {
		return "", err
	}
	// At a lasting path, so that go can skip the link when nothing has changed.
	path := filepath.Join(root, "bin", "test", "gardener-extension-shoot-care")
	_, err = repo.Go(context.Background(), "build", "-buildvcs=false", "-o", path, "./cmd/gardener-extension-shoot-care")
	return path, err
})

// OperatorOptions are for StartOperator. The zero value runs the default configuration as an administrator.
type OperatorOptions struct {
	// Config is the ControllerConfiguration, as YAML.
	Config string
	// LeaderElection is off by default, so that a restart does not wait for a lease.
	LeaderElection bool
	// SeedKubeconfig and GardenKubeconfig are paths.
	SeedKubeconfig, GardenKubeconfig string
	// Namespace is where the operator keeps its Leases: OperatorNamespace by default.
	Namespace string
	// Args and Env come after the landscape's own, and so win.
	Args, Env []string
	// NoWait returns as soon as the process has started.
	NoWait bool
}

// Operator is the real operator, in a process of its own.
type Operator struct {
	// Process is the current run, to Stop, Kill or read the Log of. The log covers earlier runs too.
	*process.Process
	// Options may be changed before a Restart.
	Options OperatorOptions
	// MetricsAddress and HealthAddress are a host and port, the same for every run.
	MetricsAddress, HealthAddress string

	landscape *Landscape
	name      string
}

// StartOperator starts an operator and waits until it is ready. If it exits instead, the error quotes its log.
func (l *Landscape) StartOperator(ctx context.Context, options OperatorOptions) (*Operator, error) {
	metricsPort, err := process.FreePort()
	if err != nil {
		return nil, err
	}
	healthPort, err := process.FreePort()
	if err != nil {
		return nil, err
	}
	o := &Operator{
		Options: options, MetricsAddress: process.Loopback(metricsPort), HealthAddress: process.Loopback(healthPort),
		landscape: l, name: fmt.Sprint("operator-", healthPort),
	}
	if err := o.start(ctx); err != nil {
		return nil, err
	}
	return o, nil
}

// Restart kills the operator if it still runs, and starts it again.
func (o *Operator) Restart(ctx context.Context) error {
	o.Kill()
	return o.start(ctx)
}

// WaitUntilReady waits for /readyz, and for /metrics, whose server may start a moment later.
func (o *Operator) WaitUntilReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := o.WaitUntil(ctx, process.HTTPProbe(http.DefaultClient, "http://"+o.HealthAddress+"/readyz")); err != nil {
		return err
	}
	return o.WaitUntil(ctx, process.HTTPProbe(http.DefaultClient, "http://"+o.MetricsAddress+"/metrics"))
}

// Metrics returns what the operator serves at /metrics, by name.
func (o *Operator) Metrics(ctx context.Context) (map[string]*dto.MetricFamily, error) {
	text, err := process.Get(ctx, http.DefaultClient, "http://"+o.MetricsAddress+"/metrics")
	if err != nil {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	return parser.TextToMetricFamilies(bytes.NewReader(text))
}

func (o *Operator) start(ctx context.Context) error {
	binary, err := OperatorBinary()
	if err != nil {
		return err
	}
	l, options := o.landscape, o.Options
	cmd := exec.Command(binary,
		"--kubeconfig="+cmp.Or(options.SeedKubeconfig, l.Seed.Kubeconfig),
		fmt.Sprint("--leader-election=", options.LeaderElection),
		"--metrics-bind-address="+o.MetricsAddress,
		"--health-bind-address="+o.HealthAddress,
	)
	if options.Config != "" {
		path := filepath.Join(l.Processes.Dir, o.name+".yaml")
		if err := os.WriteFile(path, []byte(options.Config), 0o600); err != nil {
			return err
		}
		cmd.Args = append(cmd.Args, "--config="+path)
	}
	cmd.Args = append(cmd.Args, options.Args...)
	cmd.Dir = l.Processes.Dir
	cmd.Env = append(os.Environ(),
		// It collects its garbage as it does in a seed, whatever the tests' own setting.
		"GOGC=",
		"GARDEN_KUBECONFIG="+cmp.Or(options.GardenKubeconfig, l.Garden.Kubeconfig),
		"SEED_NAME="+SeedName,
		"LEADER_ELECTION_NAMESPACE="+cmp.Or(options.Namespace, OperatorNamespace),
	)
	cmd.Env = slices.Concat(cmd.Env, l.Services.Env(), options.Env)

	started, err := l.Processes.Start(o.name, cmd)
	if err != nil {
		return err
	}
	o.Process = started
	if options.NoWait {
		return nil
	}
	if err := o.WaitUntilReady(ctx); err != nil {
		o.Kill()
		return err
	}
	return nil
}
