package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli"
)

// sharedFrom is how many commands must have a flag, with the same meaning, for it to be listed once for all of them.
const sharedFrom = 3

// transcript runs the command in an 80-column terminal without colour.
func transcript(args []string) (string, error) {
	if err := errors.Join(os.Setenv("COLUMNS", "80"), os.Unsetenv("LINES"), os.Setenv("NO_COLOR", "1")); err != nil {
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
	return fmt.Sprintf("```console\n$ shootcare %s\n%s```", strings.Join(args, " "), out.String()), nil
}

// commands gives the help of the named command, without the flags that it shares. Without a name it gives those flags, and
// a link to each command's section, so that the test of links fails while a command has none.
func commands(names ...string) (string, error) {
	root := cli.NewCommand()
	users := map[flagHelp][]string{}
	var links []string
	for _, command := range root.Commands() {
		links = append(links, fmt.Sprintf("[`%s`](#%[1]s)", command.Name()))
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			users[helpOf(flag)] = append(users[helpOf(flag)], command.Name())
		})
	}
	maps.DeleteFunc(users, func(_ flagHelp, commands []string) bool { return len(commands) < sharedFrom })

	if len(names) > 0 {
		command, _, err := root.Find(names)
		if err != nil {
			return "", err
		}
		return commandHelp(command, users), nil
	}
	var rows []string
	for flag, commands := range users {
		rows = append(rows, tableRow("`"+flag.syntax+"`", flag.meaning, strings.Join(commands, ", ")))
	}
	slices.Sort(rows)
	return fmt.Sprintf("The commands are %s. They share these flags:\n\n%s%s",
		strings.Join(links, ", "), tableHeader("Flag", "Meaning", "Commands"), strings.Join(rows, "")), nil
}

func commandHelp(command *cobra.Command, shared map[flagHelp][]string) string {
	own := pflag.NewFlagSet("", pflag.ContinueOnError)
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if shared[helpOf(flag)] == nil {
			own.AddFlag(flag)
		}
	})
	description := strings.TrimSpace(cmp.Or(command.Long, command.Short))
	help := strings.Join([]string{command.UseLine(), description, own.FlagUsages()}, "\n\n")
	return "```text\n" + strings.TrimSpace(help) + "\n```"
}

// flagHelp is the two columns that --help prints for a flag.
type flagHelp struct{ syntax, meaning string }

func helpOf(flag *pflag.Flag) flagHelp {
	alone := pflag.NewFlagSet("", pflag.ContinueOnError)
	alone.AddFlag(flag)
	syntax, meaning, _ := strings.Cut(strings.TrimSpace(alone.FlagUsages()), "   ")
	return flagHelp{syntax, meaning}
}
