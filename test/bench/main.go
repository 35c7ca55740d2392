// Command bench measures the operator beside the gardenlet stand-in on a full seed. README.md here says what each
// figure means. It judges the operator from outside: by its process, its connections and the objects that it writes.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// plan is the size and the pace of a run.
type plan struct {
	Shoots int `json:"shoots"`
	Nodes  int `json:"nodesPerShoot"`
	// The shoots are of three kinds. In each round, each of the first Faults has a fault in its control plane, twice. The
	// second time, the next Hanging shoots hang. The last OwnAPIServers share no API server, so that single nodes can fail.
	Faults            int `json:"faults"`
	Hanging           int `json:"hangingShoots"`
	OwnAPIServers     int `json:"ownAPIServers"`
	Rounds            int `json:"rounds"`
	ShootsPerSeedNode int `json:"shootsPerSeedNode"`
	// period is the sync period of both loops. The quiet window lasts quietPeriods of them.
	period time.Duration
	// Each Go benchmark runs benchCount times, for benchtime.
	benchtime  string
	benchCount int
	// hold repeats the quiet window without end, for a profiler.
	hold bool
}

// divided shares the shoots out. Of 250, 50 hang, 4 have their own API server, and 30 are on each seed node.
func (p plan) divided() plan {
	p.Hanging, p.OwnAPIServers, p.ShootsPerSeedNode = p.Shoots/5, max(1, p.Shoots/60), max(2, p.Shoots*3/25)
	p.Faults = p.Shoots - p.Hanging - p.OwnAPIServers
	return p
}

func (p plan) generalNodes() int { return p.Nodes - p.Nodes/5 }

func main() {
	p := plan{period: 30 * time.Second, benchtime: "300ms", benchCount: 15}
	flag.IntVar(&p.Shoots, "shoots", 250, "shoots on the seed")
	flag.IntVar(&p.Nodes, "nodes", 100, "nodes in each shoot")
	flag.IntVar(&p.Rounds, "rounds", 3, "rounds of faults, each of about four minutes")
	flag.BoolVar(&p.hold, "hold", false, "repeat the quiet window until Ctrl-C, for profiling")
	out := flag.String("o", "bin/bench.json", "where the figures are written")
	flag.Parse()

	if err := benchmark(p.divided(), *out); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func benchmark(p plan, out string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	figures, err := run(ctx, p, os.Stdout)
	if err != nil {
		return err
	}
	if err := figures.save(out); err != nil {
		return err
	}
	return figures.print(os.Stdout)
}
