// Package process runs child processes that cannot outlive their parent. It signals no process that it did not start.
package process

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
)

// The watchdog's input ends when the parent closes the group or dies, however it dies. A child that was just killed may
// still be writing to the directory, hence the second try.
const watchdogScript = `
trap '' HUP INT TERM
read -r _
kill -s KILL -- "-$1"
rm -rf "$2" || { sleep 1; rm -rf "$2"; }
`

// Group is a process group and a temporary directory, both of which a watchdog removes once the parent is gone. The
// group is not the terminal's, so Ctrl-C reaches only the parent.
type Group struct {
	// Dir is the temporary directory.
	Dir string
	// LogDir holds a log file for each process.
	LogDir string

	lifeline *os.File
	// anchor leads the group, so that its id is valid while no other child runs.
	anchor   *exec.Cmd
	watchdog *exec.Cmd

	mu       sync.Mutex
	closed   bool
	children []*Process
}

// NewGroup makes an empty group. Its logs go below keepLogsIn and stay there; if that is empty they go with the group.
func NewGroup(keepLogsIn string) (*Group, error) {
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = watched.Close() }()

	g := &Group{lifeline: lifeline}
	if err := g.open(watched, keepLogsIn); err != nil {
		return nil, errors.Join(fmt.Errorf("making a process group: %w", err), g.Close())
	}
	return g, nil
}

func (g *Group) open(watched *os.File, keepLogsIn string) (err error) {
	if g.anchor, err = startDetached(watched, "read -r _"); err != nil {
		return err
	}
	if g.Dir, err = os.MkdirTemp("", "shoot-care-landscape-"); err != nil {
		return err
	}
	if g.watchdog, err = startDetached(watched, watchdogScript, fmt.Sprint(g.anchor.Process.Pid), g.Dir); err != nil {
		return err
	}
	g.LogDir = filepath.Join(g.Dir, "logs")
	if keepLogsIn != "" {
		g.LogDir = filepath.Join(keepLogsIn, filepath.Base(g.Dir))
	}
	return os.MkdirAll(g.LogDir, 0o700)
}

func startDetached(stdin *os.File, script string, args ...string) (*exec.Cmd, error) {
	cmd := exec.Command("sh", append([]string{"-c", script, "landscape-watchdog"}, args...)...)
	cmd.Stdin = stdin
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return cmd, nil
}

// Start runs cmd in the group, and appends its output to the log file of that name.
func (g *Group) Start(name string, cmd *exec.Cmd) (*Process, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return nil, fmt.Errorf("starting %s: the process group is closed", name)
	}

	p := &Process{name: name, cmd: cmd, LogFile: filepath.Join(g.LogDir, name+".log"), exited: make(chan struct{})}
	log, err := os.OpenFile(p.LogFile, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()

	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.anchor.Process.Pid}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	go func() {
		p.exitErr = cmd.Wait()
		close(p.exited)
	}()
	g.children = append(g.children, p)
	return p, nil
}

// Close kills every process and removes the directory. It takes the path that a crash takes, and waits for the end.
func (g *Group) Close() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return nil
	}
	g.closed = true

	err := g.lifeline.Close()
	// The anchor is reaped after the watchdog, so that the group's id cannot be reused before the kill.
	for _, cmd := range []*exec.Cmd{g.watchdog, g.anchor} {
		if cmd != nil {
			_ = cmd.Wait()
		}
	}
	for _, p := range g.children {
		p.Kill()
	}
	return errors.Join(err, os.RemoveAll(g.Dir))
}
