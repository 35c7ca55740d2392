// Package limits_test gives the operator and the command line input that exceeds their limits. The kernel caps their memory
// and CPU time meanwhile.
package limits_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	dto "github.com/prometheus/client_model/go"
	"golang.org/x/sys/unix"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/process"
)

const (
	period = 10 * time.Second
	// asCommandLine makes this binary shootcare.
	asCommandLine = "LIMITS_TEST_AS_SHOOTCARE"
)

func TestMain(m *testing.M) {
	if os.Getenv(asCommandLine) == "" {
		os.Exit(m.Run())
	}
	if err := capProcess(0, commandLineMemory, commandLineCPU); err != nil {
		panic(err)
	}
	os.Exit(cli.Main())
}

// capProcess has the kernel end a process, or this one for 0, that takes more.
func capProcess(pid int, memory uint64, cpu time.Duration) error {
	seconds := uint64(cpu.Seconds())
	return errors.Join(
		unix.Prlimit(pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: memory, Max: memory}, nil),
		unix.Prlimit(pid, unix.RLIMIT_CPU, &unix.Rlimit{Cur: seconds, Max: seconds}, nil),
	)
}

// stage is an operator, and one real, healthy shoot.
type stage struct {
	*WithT
	t         *testing.T
	ctx       context.Context
	land      *landscape.Landscape
	seed      *httpfault.Proxy
	operator  *landscape.Operator
	profiling string
	bystander *landscape.Shoot
}

func newStage(t *testing.T) *stage {
	s := stage{}.in(t)
	var err error
	s.land, err = landscape.Start(s.ctx, landscape.Options{})
	s.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { s.Expect(s.land.Stop()).To(Succeed()) })
	s.bystander, err = s.land.AddShoot(s.ctx, landscape.ShootOptions{Name: "bystander"})
	s.Expect(err).NotTo(HaveOccurred())

	port, err := process.FreePort()
	s.Expect(err).NotTo(HaveOccurred())
	s.profiling = process.Loopback(port)
	options := landscape.OperatorOptions{Config: fmt.Sprint("syncPeriod: ", period), Args: []string{"--profiling-bind-address=" + s.profiling}}
	s.seed, options.SeedKubeconfig, err = httpfault.ForCluster(s.land, s.land.Seed)
	s.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(s.seed.Close)
	s.operator, err = s.land.StartOperator(s.ctx, options)
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(capProcess(s.operator.PID(), operatorMemory, operatorCPU)).To(Succeed())
	s.Eventually(s.bystander.Health).WithContext(s.ctx).Should(HaveField("Status.Conditions", And(HaveLen(6), HaveEach(HaveField("Status", BeEquivalentTo("True"))))))
	return s
}

func TestExtensionsComeAndGo(t *testing.T) {
	newStage(t).churn()
}

// TestHostileTenants needs the machine to itself: short of CPU, reads time out before they meet their limits.
func TestHostileTenants(t *testing.T) {
	s := newStage(t)
	t.Run("each is told its limit", func(t *testing.T) { s.in(t).hostileTenants() })
	t.Run("a panic while one shoot is judged stops no other", func(t *testing.T) { s.in(t).reconcilerPanics() })
}

func (s stage) in(t *testing.T) *stage {
	s.WithT, s.t, s.ctx = NewWithT(t), t, t.Context()
	s.SetDefaultEventuallyTimeout(5 * time.Minute)
	s.EnforceDefaultTimeoutsWhenUsingContexts()
	s.SetDefaultEventuallyPollingInterval(250 * time.Millisecond)
	t.Cleanup(func() {
		if t.Failed() && s.operator != nil {
			t.Log(s.operator.Tail())
		}
	})
	return &s
}

// metrics collects the operator's garbage first, so that its heap is what it holds.
func (s *stage) metrics() map[string]*dto.MetricFamily {
	s.t.Helper()
	s.Expect(process.HTTPProbe(http.DefaultClient, "http://"+s.profiling+"/debug/pprof/heap?gc=1")(s.ctx)).To(Succeed())
	families, err := s.operator.Metrics(s.ctx)
	s.Expect(err).NotTo(HaveOccurred())
	return families
}
