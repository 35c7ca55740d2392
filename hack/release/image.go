package main

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const (
	binaryPrefix = name + "-linux-"
	rootsFile    = "etc/ssl/certs/ca-certificates.crt"
)

// imageArchive returns an OCI layout, as a tar, with one image for each Linux binary of the operator. An image has no
// base, and holds the webhook too.
func imageArchive(binaries fs.FS, version string) ([]byte, error) {
	paths, err := fs.Glob(binaries, binaryPrefix+"*")
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("there is no %s* to put in an image", binaryPrefix)
	}
	var index v1.ImageIndex = empty.Index
	for _, path := range paths {
		platform := &v1.Platform{OS: "linux", Architecture: strings.TrimPrefix(path, binaryPrefix)}
		programs := files{}
		for _, program := range []string{name, admissionName} {
			if programs[program], err = fs.ReadFile(binaries, program+"-linux-"+platform.Architecture); err != nil {
				return nil, err
			}
		}
		image, err := imageOf(programs, platform, version)
		if err != nil {
			return nil, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform}})
	}

	dir, err := os.MkdirTemp("", "image-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if _, err := layout.Write(dir, mutate.AppendManifests(empty.Index, mutate.IndexAddendum{
		Add: index, Descriptor: v1.Descriptor{Annotations: map[string]string{"org.opencontainers.image.ref.name": version}},
	})); err != nil {
		return nil, err
	}
	tree, err := readTree(os.DirFS(dir), ".")
	if err != nil {
		return nil, err
	}
	return tarOf(tree, 0o644)
}

func imageOf(programs files, platform *v1.Platform, version string) (v1.Image, error) {
	roots, err := layerOf(files{rootsFile: caRoots()}, 0o644)
	if err != nil {
		return nil, err
	}
	program, err := layerOf(programs, 0o755)
	if err != nil {
		return nil, err
	}
	base, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON), &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{"/" + name}, User: "65532:65532",
			Labels: map[string]string{"org.opencontainers.image.version": version, "org.opencontainers.image.licenses": "Apache-2.0"},
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, roots, program)
}

func layerOf(contents files, mode int64) (v1.Layer, error) {
	archive, err := tarOf(contents, mode)
	if err != nil {
		return nil, err
	}
	return tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive)), nil },
		tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}

// caRoots are Mozilla's, without those that it trusts only under a condition, which PEM cannot express.
func caRoots() []byte {
	var roots []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return roots
}
