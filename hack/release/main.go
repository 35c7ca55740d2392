// Command release makes what is derived from the chart and the binaries. Run it in the repository's root. Its output
// depends on nothing but its input: no clock, no user, no network.
//
//	release generate    the chart's CRDs, schema and version, and the registrations in example/
//	release pack DIR    the packaged chart, and an image of the operator binaries in DIR
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	name     = "gardener-extension-shoot-care"
	chartDir = "charts/" + name
)

// files holds contents by slash-separated path.
type files map[string][]byte

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	root := os.DirFS(".")
	switch {
	case len(args) == 1 && args[0] == "generate":
		generated, err := generate(root)
		if err != nil {
			return err
		}
		return generated.write(".")
	case len(args) == 2 && args[0] == "pack":
		packed, err := pack(root, os.DirFS(args[1]))
		if err != nil {
			return err
		}
		return packed.write(args[1])
	}
	return errors.New("usage: release generate | release pack DIR")
}

func pack(root, binaries fs.FS) (files, error) {
	version, err := readVersion(root)
	if err != nil {
		return nil, err
	}
	chart, _, err := currentChart(root, version)
	if err != nil {
		return nil, err
	}
	archive, err := chartArchive(chart)
	if err != nil {
		return nil, err
	}
	if archive, err = compress(archive); err != nil {
		return nil, err
	}
	image, err := imageArchive(binaries, version)
	return files{
		name + "-" + strings.TrimPrefix(version, "v") + ".tgz": archive,
		name + "-" + version + ".oci.tar":                      image,
	}, err
}

func readVersion(root fs.FS) (string, error) {
	version, err := fs.ReadFile(root, "VERSION")
	return strings.TrimSpace(string(version)), err
}

func readTree(root fs.FS, dir string) (files, error) {
	tree := files{}
	return tree, fs.WalkDir(root, dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			tree[strings.TrimPrefix(path, dir+"/")], err = fs.ReadFile(root, path)
		}
		return err
	})
}

func (f files) under(dir string) files {
	moved := files{}
	for path, content := range f {
		moved[dir+"/"+path] = content
	}
	return moved
}

func (f files) write(dir string) error {
	for path, content := range f {
		if err := os.WriteFile(filepath.Join(dir, path), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
