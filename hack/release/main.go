// Command release makes what is derived from the charts and the binaries. Run it in the repository's root. Its output
// depends on nothing but its input: no clock, no user, no network.
//
//	release generate    the charts' versions, CRDs and schema, and the registrations in example/
//	release pack DIR    the packaged charts, and an image of the operator's and the webhook's binaries in DIR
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
	name          = "gardener-extension-shoot-care"
	admissionName = "gardener-extension-admission-shoot-care"
)

// charts are the names of the charts, and of their directories in charts/.
var charts = []string{name, admissionName + "-runtime", admissionName + "-application"}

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
	packed := files{}
	for _, chartName := range charts {
		chart, _, err := currentChart(root, chartName, version)
		if err != nil {
			return nil, err
		}
		archive, err := chartArchive(chartName, chart)
		if err != nil {
			return nil, err
		}
		if packed[chartName+"-"+strings.TrimPrefix(version, "v")+".tgz"], err = compress(archive); err != nil {
			return nil, err
		}
	}
	packed[name+"-"+version+".oci.tar"], err = imageArchive(binaries, version)
	return packed, err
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
