package main

import (
	"archive/tar"
	"bytes"
	"crypto/x509"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	. "github.com/onsi/gomega"
)

var root = os.DirFS("../..")

func TestGeneratedFilesAreCurrent(t *testing.T) {
	generated, err := generate(root)
	NewWithT(t).Expect(generated, err).To(HaveKey(registrationFile))
	for path, want := range generated {
		if got, err := fs.ReadFile(root, path); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is not current: run make generate", path)
		}
	}
}

func TestAChangeToTheChartChangesTheRegistration(t *testing.T) {
	g := NewWithT(t)
	chart, _, err := currentChart(root, name, "v1.2.3")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(chart["Chart.yaml"])).To(ContainSubstring("version: 1.2.3\nappVersion: v1.2.3\n"))
	encoded, err := encodeChart(root, chart)
	g.Expect(err).NotTo(HaveOccurred())
	registration, err := fs.ReadFile(root, registrationFile)
	g.Expect(bytes.Contains(registration, []byte(encoded)), err).To(BeFalse())
}

func TestImage(t *testing.T) {
	g := NewWithT(t)
	binaries := fstest.MapFS{binaryPrefix + "amd64": {Data: []byte("amd64")}, binaryPrefix + "arm64": {Data: []byte("arm64")}}
	g.Expect(imageArchive(binaries, "v1.2.3")).Error().To(MatchError(ContainSubstring(admissionName)))
	for _, architecture := range []string{"amd64", "arm64"} {
		binaries[admissionName+"-linux-"+architecture] = &fstest.MapFile{Data: []byte("webhook for " + architecture)}
	}
	g.Expect(pack(root, binaries)).To(And(HaveLen(4), HaveKey(HavePrefix(admissionName+"-runtime-")), HaveKey(HavePrefix(admissionName+"-application-"))))
	archive, err := imageArchive(binaries, "v1.2.3")
	g.Expect(err).NotTo(HaveOccurred())
	again, err := imageArchive(binaries, "v1.2.3")
	g.Expect(bytes.Equal(archive, again), err).To(BeTrue(), "the image is not reproducible")

	dir := filepath.Join(t.TempDir(), "layout")
	g.Expect(os.CopyFS(dir, untar(g, bytes.NewReader(archive)))).To(Succeed())
	outer, err := layout.ImageIndexFromPath(dir)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(validate.Index(outer)).To(Succeed())
	tags, err := outer.IndexManifest()
	g.Expect(err).NotTo(HaveOccurred())
	index, err := outer.ImageIndex(tags.Manifests[0].Digest)
	g.Expect(err).NotTo(HaveOccurred())
	platforms, err := index.IndexManifest()
	g.Expect(platforms, err).To(HaveField("Manifests", HaveLen(2)))

	for _, entry := range platforms.Manifests {
		image, err := index.Image(entry.Digest)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(image.ConfigFile()).To(And(HaveField("Config.User", "65532:65532"), HaveField("Config.Entrypoint", ConsistOf("/"+name))))
		contents := untar(g, mutate.Extract(image))
		g.Expect(contents[name]).To(Equal(&fstest.MapFile{Data: []byte(entry.Platform.Architecture), Mode: 0o755}))
		g.Expect(contents[admissionName]).To(Equal(&fstest.MapFile{Data: []byte("webhook for " + entry.Platform.Architecture), Mode: 0o755}))
		g.Expect(x509.NewCertPool().AppendCertsFromPEM(contents[rootsFile].Data)).To(BeTrue())
	}

	g.Expect(imageArchive(fstest.MapFS{}, "v1.2.3")).Error().To(MatchError(ContainSubstring(binaryPrefix)))
}

func untar(g Gomega, archive io.Reader) fstest.MapFS {
	contents, reader := fstest.MapFS{}, tar.NewReader(archive)
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return contents
		}
		g.Expect(err).NotTo(HaveOccurred())
		data, err := io.ReadAll(reader)
		g.Expect(err).NotTo(HaveOccurred())
		contents[header.Name] = &fstest.MapFile{Data: data, Mode: fs.FileMode(header.Mode)}
	}
}
