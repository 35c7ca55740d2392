// Command shootcare shows and checks the health of Gardener shoots. Named kubectl-shootcare, it is a kubectl plugin.
package main

import (
	"os"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
