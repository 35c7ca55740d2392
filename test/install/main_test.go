package install

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

const (
	name     = "gardener-extension-shoot-care"
	root     = "../../"
	chartDir = root + "charts/" + name
)

func newGomega(t *testing.T) *WithT {
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(2 * time.Minute)
	g.EnforceDefaultTimeoutsWhenUsingContexts()
	g.SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	return g
}

// must unwraps a result that the test cannot go on without: must(f())(g).
func must[T any](value T, err error) func(Gomega) T {
	return func(g Gomega) T {
		g.ExpectWithOffset(1, err).NotTo(HaveOccurred())
		return value
	}
}

// run runs helm or kubectl, which keep what they cache out of the user's home. The error has what they complained of.
func run(t *testing.T, tool string, args ...string) (string, error) {
	path, err := repo.Tool(tool)
	if err != nil {
		return "", err
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Env, cmd.Stderr = []string{"HOME=" + t.TempDir()}, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s%s", tool, err, out, &stderr)
	}
	return string(out), nil
}

func writeFile(g Gomega, dir, name, content string) string {
	path := filepath.Join(dir, name)
	g.Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
	g.Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

func readFile(g Gomega, path string) string { return string(must(os.ReadFile(path))(g)) }

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

// refresh polls an object, and reads into it.
func refresh(ctx context.Context, c *cluster.Cluster, object client.Object) func() error {
	return func() error { return c.Client.Get(ctx, client.ObjectKeyFromObject(object), object) }
}

func edit(ctx context.Context, c *cluster.Cluster, object client.Object, change func()) error {
	if err := refresh(ctx, c, object)(); err != nil {
		return err
	}
	patch := client.MergeFrom(object.DeepCopyObject().(client.Object))
	change()
	return c.Client.Patch(ctx, object, patch)
}

func beNotFound() OmegaMatcher  { return MatchError(apierrors.IsNotFound, "not found") }
func beForbidden() OmegaMatcher { return MatchError(apierrors.IsForbidden, "forbidden") }
