// Package cli_test runs the built command line through the scripts in testdata: on files, and against a landscape.
package cli_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

const patience = 3 * time.Minute

var root, binary string

func TestMain(m *testing.M) {
	var err error
	if root, err = repo.Root(); err == nil {
		// At a lasting path, so that go can skip the link when nothing has changed.
		binary = filepath.Join(root, "bin", "test", "shootcare")
		_, err = repo.Go(context.Background(), "build", "-buildvcs=false", "-o", binary, "./cmd/shootcare")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func TestFiles(t *testing.T) {
	t.Parallel()
	runScripts(t, "files", nil, nil)
}

type command = func(ts *testscript.TestScript, negated bool, args []string)

// runScripts gives the scripts no kubeconfig but those in env.
func runScripts(t *testing.T, directory string, env map[string]string, more map[string]command) {
	commands := map[string]command{"exits": exits, "eventually": eventually, "verdict": verdict, "grown": grown, "documented": documented}
	for name, command := range more {
		commands[name] = command
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", directory), Cmds: commands, RequireExplicitExec: true,
		Setup: func(e *testscript.Env) error {
			e.Setenv("PATH", filepath.Dir(binary)+string(filepath.ListSeparator)+e.Getenv("PATH"))
			e.Setenv("SHOOTCARE", binary)
			e.Setenv("EXAMPLE", filepath.Join(root, "example"))
			e.Setenv("BROKEN", filepath.Join(root, "example", "broken-shoot"))
			for name, value := range env {
				e.Setenv(name, value)
			}
			return nil
		},
	})
}

// exits CODE ARGS... runs shootcare, and wants that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, failure := 0, &exec.ExitError{}
	if err := ts.Exec(binary, args[1:]...); errors.As(err, &failure) {
		code = failure.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// eventually PATTERN ARGS... runs shootcare until its stdout matches.
func eventually(ts *testscript.TestScript, _ bool, args []string) {
	await(ts, args[0], func() string {
		_ = ts.Exec(binary, args[1:]...)
		return ts.ReadFile("stdout")
	})
}

// grown PATTERN FILE waits until the file matches.
func grown(ts *testscript.TestScript, _ bool, args []string) {
	await(ts, args[0], func() string {
		data, _ := os.ReadFile(ts.MkAbs(args[1]))
		return string(data)
	})
}

func await(ts *testscript.TestScript, pattern string, read func() string) {
	wanted, err := regexp.Compile("(?m)" + pattern)
	ts.Check(err)
	for deadline := time.Now().Add(patience); ; time.Sleep(300 * time.Millisecond) {
		if got := read(); wanted.MatchString(got) {
			return
		} else if time.Now().After(deadline) {
			ts.Fatalf("no match for %s in:\n%s", pattern, got)
		}
	}
}

// verdict FILE saves the status in the JSON on stdout.
func verdict(ts *testscript.TestScript, _ bool, args []string) {
	var printed struct{ Status json.RawMessage }
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &printed))
	if len(printed.Status) < len(`{"conditions":[]}`) {
		ts.Fatalf("there is no status on stdout")
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), append(printed.Status, '\n'), 0o600))
}
