// Command sandbox keeps the demo's landscape up until Ctrl-C, and says how to break things in it.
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

	carev1alpha1 "github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
	"github.com/shoot-care/gardener-extension-shoot-care/test/story"
)

//go:embed guide.txt
var guide string

func main() {
	// Imported packages put flags of their own in the default set.
	flags := flag.NewFlagSet("sandbox", flag.ExitOnError)
	target := flags.String("target", string(carev1alpha1.TargetExtension), "conditions.target: extension or shoot")
	_ = flags.Parse(os.Args[1:]) // It exits on an error.

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, carev1alpha1.Target(*target))
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "The sandbox failed:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, target carev1alpha1.Target) error {
	kubectl, err := repo.Tool("kubectl")
	if err != nil {
		return err
	}
	stage, err := story.SetUp(ctx, target, os.Stdout)
	if err != nil {
		return err
	}
	if err := template.Must(template.New("guide").Parse(guide)).Execute(os.Stdout, struct {
		*story.Stage
		Tools string
	}{stage, filepath.Dir(kubectl)}); err != nil {
		return errors.Join(err, stage.Stop())
	}
	select {
	case <-ctx.Done():
	case <-stage.Operator.Exited():
	}
	fmt.Println("Stopping")
	return stage.Stop()
}
