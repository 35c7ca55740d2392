// Package version says which release a binary is.
package version

import "runtime/debug"

// Version is stamped by the linker, from the file VERSION.
var Version string

// Get returns the stamped version, or else the one that Go recorded for the module.
func Get() string {
	if Version != "" {
		return Version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
