// Command demo breaks a shoot and follows its report and its repair, and exits with 0 only if every step was seen.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	carev1alpha1 "github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/story"
)

func main() {
	// Imported packages put flags of their own in the default set.
	flags := flag.NewFlagSet("demo", flag.ExitOnError)
	target := flags.String("target", string(carev1alpha1.TargetExtension), "conditions.target: extension or shoot")
	_ = flags.Parse(os.Args[1:]) // It exits on an error.

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := story.Run(ctx, carev1alpha1.Target(*target), os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "The demo failed:", err)
		os.Exit(1)
	}
}
