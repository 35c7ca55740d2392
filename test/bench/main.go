// Command bench measures the operator beside the gardenlet stand-in on a full seed. docs/performance.md says what each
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
	// In each round, Faults are timed twice, each on a shoot of its own. The second time, the last Hanging shoots hang.
	Faults        int `json:"faults"`
	Hanging       int `json:"hangingShoots"`
	HangingRounds int `json:"hangingRounds"`
	// period is the sync period of both loops. The quiet window lasts quietPeriods of them.
	period time.Duration
	// Each Go benchmark runs benchCount times, for benchtime.
	benchtime      string
	benchCount     int
	leaderElection bool
	// hold repeats the first quiet window without end, for a profiler, and holdWithAgents the second.
	hold, holdWithAgents bool
}

func main() {
	p := plan{HangingRounds: 3, period: 30 * time.Second, benchtime: "300ms", benchCount: 15, leaderElection: true}
	flag.IntVar(&p.Shoots, "shoots", 250, "shoots on the seed; four in five get a fault, and the others hang")
	flag.IntVar(&p.Nodes, "nodes", 100, "nodes in each shoot")
	flag.BoolVar(&p.hold, "hold", false, "repeat the quiet window until Ctrl-C, for profiling")
	flag.BoolVar(&p.holdWithAgents, "hold-with-agents", false, "the same, while the node agents report too")
	out := flag.String("o", "bin/bench.json", "where the figures are written")
	flag.Parse()
	p.hold = p.hold || p.holdWithAgents
	p.Hanging = p.Shoots / 5
	p.Faults = p.Shoots - p.Hanging

	if err := benchmark(p, *out); err != nil {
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
