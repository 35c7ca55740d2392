// Package repo finds files that the tests need: the checkout, the tools, and the source of dependencies. It downloads
// nothing.
package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// Root returns the checkout that the working directory was in at the first call.
var Root = sync.OnceValues(func() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("no go.mod above the working directory: run this inside the checkout")
})

// Tool returns the path of a program in $KUBEBUILDER_ASSETS or else in bin/tools.
func Tool(name string) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	for _, dir := range []string{os.Getenv("KUBEBUILDER_ASSETS"), filepath.Join(root, "bin", "tools")} {
		if dir == "" {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("%s is neither in $KUBEBUILDER_ASSETS nor in bin/tools: run make tools", name)
}

// ModuleDir returns where the source of a module that go.mod requires is.
func ModuleDir(ctx context.Context, module string) (string, error) {
	return Go(ctx, "list", "-m", "-f", "{{.Dir}}", module)
}

// Go runs the go command in the checkout and returns what it printed.
func Go(ctx context.Context, args ...string) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = root, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
