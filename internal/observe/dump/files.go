// Package dump reads saved objects as if they were a cluster, and saves what was read from a real one. It judges
// nothing, and never writes to a cluster.
package dump

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/document"
)

// MaxBytes is the size of the largest dump of one cluster.
const MaxBytes = 256 << 20

// Stdin is the path that stands for standard input.
const Stdin = "-"

var errTooLarge = fmt.Errorf("the dump is larger than the limit of %d MiB; save one shoot's namespace only, or use shootcare dump", MaxBytes>>20)

// Load reads one cluster's objects from files, directory trees and standard input. Its errors name the file.
func Load(stdin io.Reader, paths ...string) (*Store, error) {
	var (
		files []file
		store = newStore()
	)
	for _, path := range paths {
		if filepath.Base(path) == metricsFile && hasLogsOrMetrics(filepath.Dir(path)) {
			store.Directories = append(store.Directories, filepath.Dir(path))
			continue
		} else if hasLogsOrMetrics(path) {
			store.Directories = append(store.Directories, path)
		}
		found, err := find(path)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	var size int64
	for _, f := range files {
		if size += f.size; size > MaxBytes {
			return nil, fmt.Errorf("%s: %w", f.path, errTooLarge)
		}
	}

	left := int64(MaxBytes)
	for _, f := range files {
		data, err := Read(stdin, f.path, left)
		if err != nil {
			return nil, err
		}
		if left -= int64(len(data)); left < 0 {
			err = errTooLarge
		} else {
			err = store.addFile(f, data, dumpLimits)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", Name(f.path), err)
		}
	}
	return store, nil
}

// Parse is Load for one file that has been read already.
func Parse(path string, data []byte) (*Store, error) {
	store := newStore()
	if err := store.addFile(file{path: path}, data, dumpLimits); err != nil {
		return nil, fmt.Errorf("%s: %w", Name(path), err)
	}
	return store, nil
}

// Read returns a file or standard input. It stops one byte past the limit, so that the caller can tell.
func Read(stdin io.Reader, path string, limit int64) ([]byte, error) {
	if path == Stdin {
		return io.ReadAll(io.LimitReader(stdin, limit+1))
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, limit+1))
}

// Name returns what to call the path in a message.
func Name(path string) string {
	return lo.Ternary(path == Stdin, "standard input", path)
}

type file struct {
	path string
	size int64
	// inTree is true for a file that was found in a directory and not named by the user. Such a file may not be part of the dump.
	inTree bool
}

func find(path string) ([]file, error) {
	if path == Stdin {
		return []file{{path: path}}, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []file{{path: path, size: info.Size()}}, nil
	}
	var files []file
	// WalkDir does not follow a root that is a symbolic link, unless the path ends in a separator.
	root := path + string(filepath.Separator)
	err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		hidden := err == nil && name != root && strings.HasPrefix(entry.Name(), ".")
		switch {
		case hidden && entry.IsDir():
			return filepath.SkipDir
		case err != nil, hidden, !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			return err
		}
		info, err := os.Stat(name)
		if err == nil && info.Mode().IsRegular() {
			files = append(files, file{path: name, size: info.Size(), inTree: true})
		}
		return err
	})
	if err == nil && len(files) == 0 && !hasLogsOrMetrics(path) {
		err = fmt.Errorf("%s: the directory has no .yaml, .yml or .json files", path)
	}
	return files, err
}

// manifestLimits leave room for 512 MiB of Shoots as kubectl prints them.
var manifestLimits = fileLimits{values: 20_000_000, weight: 2 << 30, advice: "validate the Shoots of one project at a time"}

// ParseManifests is Parse for objects that someone may have written by hand, so it refuses YAML's tags. It also takes a list that is
// far larger than a dump, since it keeps of each object only what reduce leaves.
func ParseManifests(path string, data []byte, reduce func(*unstructured.Unstructured)) (*Store, error) {
	store := newStore()
	store.reduce, store.decode = reduce, document.DecodeWithoutTags
	if err := store.addFile(file{path: path}, data, manifestLimits); err != nil {
		return nil, fmt.Errorf("%s: %w", Name(path), err)
	}
	return store, nil
}
