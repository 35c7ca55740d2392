// Command gardener-extension-shoot-care is the operator that runs in a seed.
package main

import (
	"fmt"
	"os"

	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/operator"
)

func main() {
	if err := operator.NewCommand().ExecuteContext(signals.SetupSignalHandler()); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}
