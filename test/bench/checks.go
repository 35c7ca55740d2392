package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

// cost is that of one operation in a Go benchmark.
type cost struct {
	Nanoseconds float64 `json:"nanoseconds"`
	Bytes       float64 `json:"bytes"`
}

// growth is the cost of one evaluation at two sizes.
type growth struct {
	Small cost `json:"of500Nodes"`
	Large cost `json:"of5000Nodes"`
}

func (g growth) time() float64   { return g.Large.Nanoseconds / g.Small.Nanoseconds }
func (g growth) memory() float64 { return g.Large.Bytes / g.Small.Bytes }

// measureChecks runs the Go benchmarks of pkg/health, before any server competes with them.
func (b *bench) measureChecks(ctx context.Context) error {
	b.say("running the Go benchmarks")
	output, err := b.runBenchmarks(ctx)
	if err != nil {
		return err
	}
	// Whatever else uses the machine can only add time, so the fastest runs count. The medians show how much that matters.
	var median figures
	if err := errors.Join(b.figures.readChecks(output, 0), median.readChecks(output, b.benchCount/2)); err != nil {
		return err
	}
	b.figures.MedianGrowth = median.Growth
	b.say("nodeCheckRatio %.1f, growth %.1f", b.figures.NodeCheckRatio, b.figures.Growth)
	return nil
}

// readChecks takes each benchmark's run of that rank, counted from the fastest.
func (f *figures) readChecks(output string, rank int) (err error) {
	for name, into := range map[string]*cost{
		"NodeChecks/gardener": &f.BaselineNodeCheck, "NodeChecks/ours": &f.NodeCheck,
		"Evaluate/dead=0%/nodes=501": &f.Healthy.Small, "Evaluate/dead=0%/nodes=5001": &f.Healthy.Large,
		"Evaluate/dead=30%/nodes=501": &f.Ailing.Small, "Evaluate/dead=30%/nodes=5001": &f.Ailing.Large,
	} {
		if *into, err = costOf(output, name, rank); err != nil {
			return err
		}
	}
	f.NodeCheckRatio = f.BaselineNodeCheck.Nanoseconds / f.NodeCheck.Nanoseconds
	f.Growth = max(f.Healthy.time(), f.Healthy.memory(), f.Ailing.time(), f.Ailing.memory())
	return nil
}

// runBenchmarks takes them in turn, round after round, so that a slow spell of the machine falls on no single one.
func (b *bench) runBenchmarks(ctx context.Context) (string, error) {
	root, err := repo.Root()
	if err != nil {
		return "", err
	}
	binary := filepath.Join(root, "bin", "test", "checks.test")
	if _, err := repo.Go(ctx, "test", "-c", "-vet=off", "-ldflags=-s", "-o", binary, "./pkg/health"); err != nil {
		return "", err
	}
	var all strings.Builder
	for range b.benchCount {
		cmd := exec.CommandContext(ctx, binary, "-test.run=^$", "-test.bench=^Benchmark(NodeChecks|Evaluate)$", "-test.benchmem", "-test.benchtime="+b.benchtime)
		cmd.Stdout, cmd.Stderr = &all, &all
		if err := cmd.Run(); err != nil {
			return "", fmt.Errorf("running the Go benchmarks: %w\n%s", err, &all)
		}
	}
	return all.String(), nil
}

func costOf(output, name string, rank int) (cost, error) {
	line := regexp.MustCompile(`(?m)^Benchmark` + regexp.QuoteMeta(name) + `(?:-\d+)?\s+\d+\s+(\S+) ns/op.*\s(\S+) B/op`)
	var runs []cost
	for _, match := range line.FindAllStringSubmatch(output, -1) {
		nanoseconds, timeErr := strconv.ParseFloat(match[1], 64)
		bytes, bytesErr := strconv.ParseFloat(match[2], 64)
		if err := errors.Join(timeErr, bytesErr); err != nil {
			return cost{}, err
		}
		runs = append(runs, cost{Nanoseconds: nanoseconds, Bytes: bytes})
	}
	if len(runs) <= rank {
		return cost{}, fmt.Errorf("go test has not run Benchmark%s:\n%s", name, output)
	}
	slices.SortFunc(runs, func(a, b cost) int { return cmp.Compare(a.Nanoseconds, b.Nanoseconds) })
	return runs[rank], nil
}
