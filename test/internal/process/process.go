package process

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

const (
	probeInterval = 100 * time.Millisecond
	probeTimeout  = 10 * time.Second
	tailLines     = 20
)

// Process is a child in a Group.
type Process struct {
	// LogFile receives the standard output and error.
	LogFile string

	name    string
	cmd     *exec.Cmd
	exited  chan struct{}
	exitErr error
}

// PID returns the process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Exited is closed once the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// WaitUntil polls probe until it succeeds. It gives up at once if the process ends, and then quotes the log.
func (p *Process) WaitUntil(ctx context.Context, probe func(context.Context) error) error {
	for {
		probeCtx, cancel := context.WithTimeout(ctx, probeTimeout)
		err := probe(probeCtx)
		cancel()
		if err == nil {
			return nil
		}
		select {
		case <-p.exited:
			return fmt.Errorf("%s ended (%s) before it was ready. Its log ends:\n%s", p.name, p.cmd.ProcessState, p.Tail())
		case <-ctx.Done():
			return fmt.Errorf("%s is not ready: %w: %w. Its log ends:\n%s", p.name, ctx.Err(), err, p.Tail())
		case <-time.After(probeInterval):
		}
	}
}

// Stop sends SIGTERM and waits. It fails unless the process exits with 0 before ctx ends; either way it is gone.
func (p *Process) Stop(ctx context.Context) error {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // It may have ended already; the exit status tells.
	select {
	case <-p.exited:
	case <-ctx.Done():
		p.Kill()
		return fmt.Errorf("%s ignored SIGTERM and was killed: %w", p.name, ctx.Err())
	}
	if p.exitErr != nil {
		return fmt.Errorf("%s: %w. Its log ends:\n%s", p.name, p.exitErr, p.Tail())
	}
	return nil
}

// Kill sends SIGKILL and waits.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// Log returns everything that the process has written.
func (p *Process) Log() string {
	log, err := os.ReadFile(p.LogFile)
	if err != nil {
		return fmt.Sprintf("(no log: %v)", err)
	}
	return string(log)
}

// Tail returns the last lines of the log.
func (p *Process) Tail() string {
	lines := strings.Split(strings.TrimSpace(p.Log()), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}

// HTTPProbe is a probe for WaitUntil that wants the status 200.
func HTTPProbe(client *http.Client, url string) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := Get(ctx, client, url)
		return err
	}
}

// Get returns what is served at the URL. Any status but 200 is an error.
func Get(ctx context.Context, client *http.Client, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		why, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("%s answered %s: %s", url, response.Status, why)
	}
	return io.ReadAll(response.Body)
}
