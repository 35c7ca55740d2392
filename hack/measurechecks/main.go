// Command measurechecks compares the verdicts of a check without expressions with the labels of Argo CD's health tests.
// Its argument is the directory resource_customizations of a checkout of Argo CD. See docs/custom-checks.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/expression"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/customcheck"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

const healthy = "healthy"

// tally counts objects by Argo CD's label, and then by our verdict.
type tally map[string]map[string]int

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 1 {
		return errors.New("usage: measurechecks DIR")
	}
	compiled, errs := expression.Compile(v1alpha1.Check{}, v1alpha1.OriginOwner, nil)
	if len(errs) > 0 {
		return errs.ToAggregate()
	}
	check, counts := customcheck.All(compiled)[0], tally{}
	if err := filepath.WalkDir(args[0], func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "health_test.yaml" {
			return err
		}
		return counts.add(check, path)
	}); err != nil {
		return err
	}
	for _, label := range slices.Sorted(maps.Keys(counts)) {
		fmt.Print(label)
		for _, verdict := range []string{healthy, reason.CheckInProgress, reason.CheckFailed, reason.CheckError} {
			fmt.Printf("\t%s=%d", verdict, counts[label][verdict])
		}
		fmt.Println()
	}
	return nil
}

// add judges each object that the test file names, by itself and for the first time, as `shootcare check` would.
func (t tally) add(check *customcheck.Check, testFile string) error {
	var file struct {
		Tests []struct {
			InputPath    string
			HealthStatus struct{ Status string }
		}
	}
	if err := read(testFile, &file); err != nil {
		return err
	}
	for _, test := range file.Tests {
		label := test.HealthStatus.Status
		if test.InputPath == "" || label == "" {
			continue
		}
		objects := make([]unstructured.Unstructured, 1)
		if err := read(filepath.Join(filepath.Dir(testFile), test.InputPath), &objects[0].Object); err != nil {
			return err
		}
		findings, err := check.Judge(context.Background(), objects, time.Now())
		if err != nil {
			return err
		}
		verdict := healthy
		if findings = check.ApplyProgressDeadline(findings, &v1alpha1.ShootHealthStatus{}, deadline.New(time.Now())); len(findings) > 0 {
			verdict = findings[0].Reason
		}
		if t[label] == nil {
			t[label] = map[string]int{}
		}
		t[label][verdict]++
	}
	return nil
}

func read(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := yaml.Unmarshal(data, into); err != nil {
		return fmt.Errorf("reading %s: %w", path, err)
	}
	return nil
}
