// Package tools_test runs hack/tools.sh against a local mirror of its makers' releases.
package tools_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

var defaultTools = []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl", "helm"}

type fixture struct {
	*WithT
	dir, mirror string
	files       map[string][]byte
	requests    atomic.Int32
}

// newFixture serves releases laid out as their makers' are. Each program's content is its name.
func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{WithT: NewWithT(t), dir: filepath.Join(t.TempDir(), "my tools"), files: map[string][]byte{}}
	for _, tool := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"} {
		release := "/dl.k8s.io/release/v1.34.3/bin/linux/" + runtime.GOARCH + "/" + tool
		f.files[release] = []byte(tool)
		f.files[release+".sha256"] = fmt.Appendf(nil, "%x", sha256.Sum256([]byte(tool)))
	}
	f.addArchive("/get.helm.sh/helm-v4.2.0-linux-ARCH.tar.gz", "helm-v4.2.0-linux-ARCH.tar.gz.sha256sum", "linux-ARCH/helm")
	f.addArchive("/github.com/etcd-io/etcd/releases/download/v3.5.21/etcd-v3.5.21-linux-ARCH.tar.gz", "SHA256SUMS", "etcd-v3.5.21-linux-ARCH/etcd")
	f.addArchive("/github.com/prometheus/prometheus/releases/download/v3.5.0/prometheus-3.5.0.linux-ARCH.tar.gz",
		"sha256sums.txt", "prometheus-3.5.0.linux-ARCH/promtool")
	f.addArchive("/github.com/prometheus/alertmanager/releases/download/v0.28.1/alertmanager-0.28.1.linux-ARCH.tar.gz",
		"sha256sums.txt", "alertmanager-0.28.1.linux-ARCH/alertmanager")
	f.addArchive("/github.com/golangci/golangci-lint/releases/download/v2.12.2/golangci-lint-2.12.2-linux-ARCH.tar.gz",
		"golangci-lint-2.12.2-checksums.txt", "golangci-lint-2.12.2-linux-ARCH/golangci-lint")

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.requests.Add(1)
		content, ok := f.files[r.URL.Path]
		if !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write(content)
	}))
	t.Cleanup(server.Close)
	f.mirror = server.URL
	return f
}

func (f *fixture) addArchive(release, sums, member string) {
	here := strings.NewReplacer("ARCH", runtime.GOARCH).Replace
	release, tool := here(release), path.Base(member)
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	f.Expect(files.WriteHeader(&tar.Header{Name: here(member), Mode: 0o755, Size: int64(len(tool))})).To(Succeed())
	f.Expect(files.Write([]byte(tool))).To(Equal(len(tool)))
	f.Expect(files.Close()).To(Succeed())
	f.Expect(zipped.Close()).To(Succeed())
	f.files[release] = archive.Bytes()
	f.files[path.Join(path.Dir(release), here(sums))] = fmt.Appendf(nil, "0123  another.tar.gz\n%x  %s\n", sha256.Sum256(archive.Bytes()), path.Base(release))
}

func (f *fixture) run(assets string, tools ...string) error {
	root, err := repo.Root()
	f.Expect(err).NotTo(HaveOccurred())
	cmd := exec.Command(filepath.Join(root, "hack", "tools.sh"), tools...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "TOOLS_DIR=" + f.dir, "TOOLS_MIRROR=" + f.mirror, "KUBEBUILDER_ASSETS=" + assets}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func (f *fixture) expectTool(tool, content string) {
	f.Expect(exec.LookPath(filepath.Join(f.dir, tool))).Error().NotTo(HaveOccurred())
	f.Expect(os.ReadFile(filepath.Join(f.dir, tool))).To(BeEquivalentTo(content))
}

func TestDownloadsEachToolOnce(t *testing.T) {
	f := newFixture(t)
	f.Expect(f.run("")).To(Succeed())
	f.Expect(filepath.Join(f.dir, "promtool")).NotTo(BeAnExistingFile())
	f.Expect(f.run("", "promtool", "alertmanager", "golangci-lint")).To(Succeed())
	for _, tool := range append([]string{"promtool", "alertmanager", "golangci-lint"}, defaultTools...) {
		f.expectTool(tool, tool)
	}

	requests := f.requests.Load()
	f.Expect(f.run("")).To(Succeed())
	f.Expect(f.requests.Load()).To(Equal(requests))
}

func TestTakesWhatTheAssetsHaveAndDownloadsTheRest(t *testing.T) {
	f, assets := newFixture(t), t.TempDir()
	f.Expect(os.WriteFile(filepath.Join(assets, "etcd"), []byte("own etcd"), 0o700)).To(Succeed())
	f.Expect(f.run(assets)).To(Succeed())
	f.expectTool("etcd", "own etcd")
	f.expectTool("helm", "helm")

	f.Expect(f.run(f.dir)).To(Succeed(), "the assets may be the tools' own directory")
	f.expectTool("helm", "helm")

	f.Expect(f.run("")).To(Succeed())
	f.expectTool("etcd", "etcd")
	f.Expect(os.ReadFile(filepath.Join(assets, "etcd"))).To(BeEquivalentTo("own etcd"))
}

func TestRefusesADamagedDownload(t *testing.T) {
	f := newFixture(t)
	for name, content := range f.files {
		if strings.HasSuffix(name, "/kubectl") || strings.HasSuffix(name, ".tar.gz") {
			f.files[name] = content[:len(content)-1]
		}
	}
	f.Expect(f.run("", "kubectl")).To(MatchError(ContainSubstring("kubectl has the checksum")))
	f.Expect(f.run("", "helm")).To(MatchError(ContainSubstring(".tar.gz has the checksum")))
	f.Expect(os.ReadDir(f.dir)).To(BeEmpty())
}

func TestNamesWhatItCannotGet(t *testing.T) {
	f := newFixture(t)
	clear(f.files)
	f.Expect(f.run("", "etcd")).To(MatchError(ContainSubstring("cannot download " + f.mirror + "/github.com/etcd-io")))
	f.Expect(f.run("", "hammer")).To(MatchError(ContainSubstring(`unknown tool "hammer"`)))
}
