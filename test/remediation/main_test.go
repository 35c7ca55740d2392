// Package remediation_test runs repairs end to end, with one landscape and one operator. Every request of the operator
// to the seed and to a shoot is logged, which is how a test knows what the operator, and not MCM, has done.
//
// Tests that kill the operator or silence its watches of the seed take turns. The others run in parallel.
package remediation_test

import (
	"context"
	"flag"
	"testing"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// operatorConfig keeps the real syncPeriod, so a test passes in time only if events wake the operator. Its policy repairs
// a broken node at once, and leaves alone one that an overloaded machine has let fall silent.
const operatorConfig = `
remediation:
  policies:
  - name: fallback
    healthyDelay: 1s
    stormCooldown: 0s
    unhealthyConditions:
    - {type: Broken, status: "True", duration: 0s}
    - {type: Ready, status: Unknown, duration: 1h}
`

var (
	land     *landscape.Landscape
	operator *landscape.Operator
	seed     *httpfault.Proxy
)

func TestMain(m *testing.M) {
	landscape.RunSuite(m, func(ctx context.Context, l *landscape.Landscape) (err error) {
		land = l
		options := landscape.OperatorOptions{Config: operatorConfig}
		if seed, options.SeedKubeconfig, err = httpfault.ForCluster(land, land.Seed); err != nil {
			return err
		}
		if operator, err = land.StartOperator(ctx, options); err != nil {
			return err
		}
		// The tests mostly wait, so the number of cores is no limit. The command line still wins.
		return flag.Set("test.parallel", "32")
	})
}
