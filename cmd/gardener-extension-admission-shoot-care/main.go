// Command gardener-extension-admission-shoot-care is the webhook that validates the CareConfig of a Shoot in the garden.
package main

import (
	"fmt"
	"os"

	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/admission"
)

func main() {
	if err := admission.NewCommand().ExecuteContext(signals.SetupSignalHandler()); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}
