package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// dryRunFlag is kubectl's --dry-run. The forecast reads the clusters and writes nothing, so client and server are the same.
type dryRunFlag bool

func (d *dryRunFlag) Set(typed string) error {
	on, err := strconv.ParseBool(typed)
	switch {
	case typed == "client", typed == "server":
		on = true
	case err != nil && typed != "none":
		return errors.New(`must be "none", "client" or "server"`)
	}
	*d = dryRunFlag(on)
	return nil
}

func (d *dryRunFlag) String() string { return strconv.FormatBool(bool(*d)) }

// Type is that of a flag which needs no value.
func (*dryRunFlag) Type() string { return "bool" }

// nodeArg returns the name in NAME or in kubectl's node/NAME.
func nodeArg(arg string) (string, error) {
	kind, name, qualified := strings.Cut(arg, "/")
	if !qualified {
		return arg, nil
	}
	if !slices.Contains([]string{"node", "nodes", "no"}, strings.ToLower(kind)) {
		return "", fmt.Errorf("%q is not a node; give NAME or node/NAME", arg)
	}
	return name, nil
}
