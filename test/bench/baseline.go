package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/gardenlet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/process"
)

// baselineEnv turns this program, or its test, into the baseline.
const baselineEnv = "BENCH_BE_BASELINE"

// baseline is the gardenlet stand-in, in a process of its own. It runs alone at first, and then beside the operator.
type baseline struct {
	*process.Process
	// address serves its work so far.
	address string
}

// work is what the baseline has done in shoots.
type work struct {
	// Bytes are those of the answers, after decompression.
	Bytes, Rounds int64
}

func init() {
	if os.Getenv(baselineEnv) != "" {
		fmt.Fprintln(os.Stderr, beBaseline(os.Args[1], os.Args[2], os.Args[3], os.Args[4]))
		os.Exit(1)
	}
}

func (b *bench) startBaseline(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	port, err := process.FreePort()
	if err != nil {
		return err
	}
	b.baseline = &baseline{address: process.Loopback(port)}
	cmd := exec.Command(self, b.land.Garden.Kubeconfig, b.land.Seed.Kubeconfig, b.period.String(), b.baseline.address)
	cmd.Env = append(os.Environ(), baselineEnv+"=true", "GOGC=")
	judged, began := b.onShoot.expect(healthy, b.shoots...), time.Now()
	if b.baseline.Process, err = b.land.Processes.Start("baseline", cmd); err != nil {
		return err
	}
	if b.figures.BaselineColdStartSeconds, err = judged.secondsSince(ctx, began); err != nil {
		return fmt.Errorf("%w. The baseline's log ends:\n%s", err, b.baseline.Tail())
	}
	b.say("every shoot has the baseline's verdict after %.1f s", b.figures.BaselineColdStartSeconds)
	return nil
}

// beBaseline returns only if it fails.
func beBaseline(gardenKubeconfig, seedKubeconfig, period, address string) error {
	logf.SetLogger(zap.New())
	var (
		read, rounds atomic.Int64
		errs         [3]error
		options      = gardenlet.Options{
			SeedName: landscape.SeedName, Thresholds: gardenlet.Thresholds{},
			WrapShoots: func(next http.RoundTripper) http.RoundTripper { return countingTransport{next, &read, &rounds} },
		}
	)
	options.Garden, errs[0] = clientcmd.BuildConfigFromFlags("", gardenKubeconfig)
	options.Seed, errs[1] = clientcmd.BuildConfigFromFlags("", seedKubeconfig)
	options.Period, errs[2] = time.ParseDuration(period)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	options.Garden.QPS, options.Seed.QPS = -1, -1

	ended := make(chan error)
	go func() { ended <- gardenlet.Run(context.Background(), options) }()
	go func() {
		ended <- http.ListenAndServe(address, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_ = json.NewEncoder(w).Encode(work{Bytes: read.Load(), Rounds: rounds.Load()})
		}))
	}()
	return <-ended
}

type countingTransport struct {
	next         http.RoundTripper
	read, rounds *atomic.Int64
}

func (t countingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Path == "/healthz" {
		t.rounds.Add(1)
	}
	response, err := t.next.RoundTrip(request)
	if err == nil {
		response.Body = countingBody{response.Body, t.read}
	}
	return response, err
}

type countingBody struct {
	io.ReadCloser
	read *atomic.Int64
}

func (b countingBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	b.read.Add(int64(n))
	return n, err
}
