package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli"
)

// transcript runs the command in an 80-column terminal without colour.
func transcript(args []string) (string, error) {
	output, err := run(args...)
	return fmt.Sprintf("```console\n$ shootcare %s\n%s```", strings.Join(args, " "), output), err
}

func commands() (string, error) {
	var out strings.Builder
	for _, command := range cli.NewCommand().Commands() {
		help, err := run(command.Name(), "--help")
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&out, "### %s\n\n```text\n%s```\n\n", command.Name(), help)
	}
	return out.String(), nil
}

func run(args ...string) (string, error) {
	if err := errors.Join(os.Setenv("COLUMNS", "80"), os.Setenv("NO_COLOR", "1")); err != nil {
		return "", err
	}
	var out strings.Builder
	command := cli.NewCommand()
	command.SetArgs(args)
	command.SetOut(&out)
	command.SetErr(&out)
	if err := command.Execute(); err != nil && !errors.Is(err, cli.ErrUnhealthy) {
		return "", err
	}
	return out.String(), nil
}
