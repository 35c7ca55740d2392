// Command sandbox keeps the demo's landscape up until Ctrl-C, says how to break things in it, and shows what its channels are sent.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"text/template"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/wait"

	carev1alpha1 "github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
	"github.com/shoot-care/gardener-extension-shoot-care/test/story"
)

//go:embed guide.txt
var guide string

func main() {
	// Imported packages put flags of their own in the default set.
	flags := flag.NewFlagSet("sandbox", flag.ExitOnError)
	target := flags.String("target", string(carev1alpha1.TargetExtension), "conditions.target: extension or shoot")
	path := flags.String("config", "", "a ControllerConfiguration, which is laid over the sandbox's own")
	check := flags.Bool("check", false, "only check the configuration")
	_ = flags.Parse(os.Args[1:]) // It exits on an error.
	if flags.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "The sandbox takes no arguments. Name a configuration with -config FILE.")
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *path, carev1alpha1.Target(*target), *check)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "The sandbox failed:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, path string, target carev1alpha1.Target, onlyCheck bool) error {
	messages, err := startReceiver()
	if err != nil {
		return err
	}
	defer messages.close()
	setup, err := configure(path, target, messages)
	if err != nil || onlyCheck {
		return err
	}
	kubectl, kubectlErr := repo.Tool("kubectl")
	root, rootErr := repo.Root()
	if err := errors.Join(kubectlErr, rootErr); err != nil {
		return err
	}
	stage, err := story.SetUp(ctx, story.Options{Config: setup.config, Prepare: setup.prepare}, os.Stdout)
	if err != nil {
		return err
	}
	_, pages, err := stage.Landscape.Serve(ctx, filepath.Join(root, "bin", "shootcare"), "--kubeconfig", stage.Landscape.Seed.Kubeconfig)
	if err != nil {
		return errors.Join(err, stage.Stop())
	}
	if err := template.Must(template.New("guide").Parse(guide)).Execute(os.Stdout, struct {
		*story.Stage
		Binaries, Tools, Receiver, Pages string
	}{stage, filepath.Join(root, "bin"), filepath.Dir(kubectl), messages.url(), pages}); err != nil {
		return errors.Join(err, stage.Stop())
	}
	go followFault(ctx, stage.Shoot)
	select {
	case <-ctx.Done():
	case <-stage.Operator.Exited():
	}
	fmt.Println("Stopping")
	return stage.Stop()
}

// prepare creates the channels' Secrets, and gives the Shoot an address for mail to its owner.
func (s setup) prepare(ctx context.Context, stage *story.Stage) error {
	for _, secret := range s.secrets {
		if err := stage.Landscape.Seed.Client.Create(ctx, secret); err != nil {
			return err
		}
	}
	return stage.Shoot.Update(ctx, func(shoot *gardencorev1beta1.Shoot) {
		shoot.Spec.Monitoring = &gardencorev1beta1.Monitoring{Alerting: &gardencorev1beta1.Alerting{EmailReceivers: []string{"owner@example.com"}}}
	})
}

// followFault cuts the seed off from the shoot's API server while the Shoot's annotation asks for that.
func followFault(ctx context.Context, shoot *landscape.Shoot) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		switch current, err := shoot.Get(ctx); {
		case err != nil:
		case current.Annotations[fleet.FaultAnnotation] == "unreachable":
			shoot.Proxy.Refuse()
		default:
			if err := shoot.Proxy.Pass(); err != nil {
				fmt.Fprintln(os.Stderr, "Connecting the shoot's API server:", err)
			}
		}
	}, time.Second)
}
