// Package cli is the shootcare command line: its flags and the terminal. status, describe, history, availability and gate print
// what package query answers. Results go to stdout and notes to stderr. Only pause, mute, their opposites and repair
// write to a cluster.
// It may not import Gardener's clients or its extension library, which would double the binary's size.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/version"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	name = "shootcare"

	exitUnhealthy   = 1
	exitError       = 2
	exitUndecided   = 3
	exitInterrupted = 130

	maxMessageBytes = 2000
)

var (
	// ErrUnhealthy gives exit code 1: the command worked, but a condition is not True, a repair did not succeed, a rollout
	// should stop, or an objective is missed.
	ErrUnhealthy = errors.New("not every condition is True")
	// ErrUndecided gives exit code 3: the gate can neither stop a rollout nor let it pass, or an objective is undecided.
	ErrUndecided = errors.New("it is too early to decide")
	// errReported ends a command that has printed its errors itself.
	errReported = errors.New("failed")
)

// Main runs the command in os.Args and returns the exit code.
func Main() int {
	// Silence the client libraries. They would log the errors that the commands report themselves, without removing control
	// characters.
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard())

	root := NewCommand()
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl-") {
		asPlugin(root)
	}
	return exitCode(root.ExecuteContextC(context.Background()))
}

// exitCode returns the code for how the command ended, and prints an error that has not been printed.
func exitCode(cmd *cobra.Command, err error) int {
	switch root := cmd.Root(); {
	case err == nil:
		return 0
	case errors.Is(err, ErrUnhealthy):
		return exitUnhealthy
	case errors.Is(err, ErrUndecided):
		return exitUndecided
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	case cmd == root && len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-"):
		complain(cmd, unknownCommand(root, os.Args[1]))
	case !errors.Is(err, errReported):
		complain(cmd, err)
	}
	return exitError
}

// unknownCommand replaces cobra's error, which is written for several lines.
func unknownCommand(root *cobra.Command, typed string) error {
	if similar := root.SuggestionsFor(typed); len(similar) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", typed, strings.Join(similar, " or "))
	}
	return fmt.Errorf("unknown command %q; see %s --help", typed, root.CommandPath())
}

// NewCommand returns the root command.
func NewCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   name,
		Short: "Show why Gardener shoots are unhealthy, and what is being done about it",
		Long: `Show why Gardener shoots are unhealthy, and what is being done about it.

Exit codes: 0 success, 1 check found a condition that is not True, repair --wait
did not succeed, gate says stop or an objective is missed, 2 bad input or any
other error, 3 gate or availability cannot decide.`,
		Example: `  # Which shoots of this seed need attention, and why?
  shootcare status --unhealthy
  shootcare describe demo/web

  # Try it on a shoot, with nothing installed
  shootcare check demo/web --shoot-kubeconfig shoot.kubeconfig`,
		Version:       version.Get(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(newStatus(), newDescribe(), newHistory(), newAvailability(), newServe(), newGate(), newCheck(), newDump(),
		newPause(), newResume(), newMute(), newUnmute(), newRepair(), newValidate(), newVersion())
	return root
}

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  shootcare version",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return say(cmd, "%s %s", name, version.Get()) },
	}
}

// asPlugin changes the help and the examples to say "kubectl shootcare".
func asPlugin(root *cobra.Command) {
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl " + name}
	for _, cmd := range append(root.Commands(), root) {
		cmd.Example = strings.ReplaceAll(cmd.Example, " "+name+" ", " kubectl "+name+" ")
	}
}

// interruptible returns a context that SIGINT and SIGTERM cancel, for a command that has work to finish before it exits.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
}

// note prints one line on stderr. Like all output, the line is cleared of terminal control characters.
func note(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln("note: " + text.Line(fmt.Sprintf(format, args...), maxMessageBytes))
}

// tell prints the notes.
func tell(cmd *cobra.Command, notes query.Notes) {
	for _, sentence := range notes {
		note(cmd, "%s", sentence)
	}
}

func complain(cmd *cobra.Command, err error) {
	cmd.PrintErrln("error: " + text.Line(err.Error(), maxMessageBytes))
}

// say prints one line of the result.
func say(cmd *cobra.Command, format string, args ...any) error {
	_, err := fmt.Fprintln(cmd.OutOrStdout(), text.Line(fmt.Sprintf(format, args...), maxMessageBytes))
	return err
}
