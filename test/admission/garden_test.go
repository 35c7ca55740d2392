// Package admission tests the webhook against a real gardener-apiserver. It is installed by its charts, as
// docs/install.md says, and has only their rights.
package admission

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/process"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

const (
	name             = "gardener-extension-admission-shoot-care"
	root             = "../../"
	runtimeChart     = root + "charts/" + name + "-runtime"
	applicationChart = root + "charts/" + name + "-application"

	runtimeNamespace = "garden"
	gardenNamespace  = "extension-shoot-care"
	projectNamespace = "garden-demo"
)

// garden is a garden, and the runtime cluster that hosts it.
type garden struct {
	*WithT
	t                *testing.T
	processes        *process.Group
	virtual, runtime *cluster.Cluster
}

// must unwraps a result that the test cannot go on without: must(f())(g).
func must[T any](value T, err error) func(Gomega) T {
	return func(g Gomega) T {
		g.ExpectWithOffset(1, err).NotTo(HaveOccurred())
		return value
	}
}

func startGarden(t *testing.T) *garden {
	g, ctx := &garden{WithT: NewWithT(t), t: t}, t.Context()
	g.SetDefaultEventuallyTimeout(2 * time.Minute)
	g.SetDefaultEventuallyPollingInterval(500 * time.Millisecond)
	g.processes = must(process.NewGroup(""))(g)
	t.Cleanup(func() { g.Expect(g.processes.Close()).To(Succeed()) })
	etcd := must(cluster.StartEtcd(ctx, g.processes))(g)
	g.runtime, g.virtual = must(etcd.StartCluster(ctx, "runtime"))(g), must(etcd.StartCluster(ctx, "garden"))(g)
	g.Expect(g.virtual.StartGardenerAPIServer(ctx)).To(Succeed())
	g.Expect(g.virtual.EnsureNamespace(ctx, projectNamespace)).To(Succeed())
	g.Expect(g.runtime.EnsureNamespace(ctx, runtimeNamespace)).To(Succeed())
	must(g.run(g.runtime, "", "kubectl", "label", "namespace", runtimeNamespace, "pod-security.kubernetes.io/warn=restricted"))(g)
	return g
}

// run runs helm or kubectl, and returns all that it printed.
func (g *garden) run(c *cluster.Cluster, stdin, tool string, args ...string) (string, error) {
	cmd := exec.CommandContext(g.t.Context(), must(repo.Tool(tool))(g), args...)
	cmd.Env, cmd.Stdin = []string{"HOME=" + g.processes.Dir, "KUBECONFIG=" + c.Kubeconfig}, strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", tool, err, out)
	}
	return string(out), nil
}

func (g *garden) kubeconfigOf(c *cluster.Cluster, namespace, serviceAccount string) string {
	return must(c.WriteKubeconfig(c.Address, must(c.ServiceAccountToken(g.t.Context(), namespace, serviceAccount))(g)))(g)
}

func (g *garden) installCharts() {
	must(g.run(g.virtual, "", "helm", "install", "shoot-care", applicationChart, "--namespace="+gardenNamespace, "--create-namespace"))(g)
	must(g.run(g.runtime, "", "kubectl", "create", "secret", "generic", "admission-shoot-care-garden", "--namespace="+runtimeNamespace,
		"--from-file=kubeconfig="+g.kubeconfigOf(g.virtual, gardenNamespace, name)))(g)
	g.Expect(g.run(g.runtime, "", "helm", "install", "admission-shoot-care", runtimeChart, "--namespace="+runtimeNamespace,
		"--set=standalone.gardenKubeconfigSecret=admission-shoot-care-garden", "--set=standalone.gardenNamespace="+gardenNamespace,
	)).NotTo(ContainSubstring("PodSecurity"))
}

// startPod stands in for a kubelet. It runs the real binary with the Deployment's command, environment, volumes and
// ServiceAccount. Only the addresses, the mount paths and the period of the certificate controllers differ.
func (g *garden) startPod() (pod *process.Process, address string) {
	ctx, dir, deployment := g.t.Context(), g.t.TempDir(), &appsv1.Deployment{}
	g.Expect(g.runtime.Client.Get(ctx, client.ObjectKey{Namespace: runtimeNamespace, Name: name}, deployment)).To(Succeed())
	spec := deployment.Spec.Template.Spec
	container := spec.Containers[0]

	binaries := filepath.Dir(os.Getenv(landscape.BinaryEnv))
	if os.Getenv(landscape.BinaryEnv) == "" {
		binaries = dir
		must(repo.Go(ctx, "build", "-o", dir, "./cmd/"+name))(g)
	}
	port, health := must(process.FreePort())(g), process.Loopback(must(process.FreePort())(g))
	address = process.Loopback(port)
	cmd := exec.Command(filepath.Join(binaries, container.Command[0]), append(container.Args,
		"--kubeconfig="+g.kubeconfigOf(g.runtime, runtimeNamespace, spec.ServiceAccountName),
		"--webhook-config-url="+address, "--webhook-config-server-host=127.0.0.1", fmt.Sprint("--webhook-config-server-port=", port),
		"--health-bind-address="+health, "--metrics-bind-address=0", "--certificate-sync-period=1s",
	)...)
	for _, mount := range container.VolumeMounts {
		path := filepath.Join(dir, mount.MountPath)
		g.Expect(os.MkdirAll(path, 0o700)).To(Succeed())
		volume := spec.Volumes[slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]
		if volume.Secret == nil {
			g.Expect(g.help(cmd.Path)).To(ContainSubstring(`(default %q)`, mount.MountPath), "the only writable directory is for the certificates")
			cmd.Args = append(cmd.Args, "--webhook-config-cert-dir="+path)
			continue
		}
		secret := &corev1.Secret{}
		g.Expect(g.runtime.Client.Get(ctx, client.ObjectKey{Namespace: runtimeNamespace, Name: volume.Secret.SecretName}, secret)).To(Succeed())
		for file, content := range secret.Data {
			g.Expect(os.WriteFile(filepath.Join(path, file), content, 0o600)).To(Succeed())
		}
	}
	for _, env := range container.Env {
		value := filepath.Join(dir, env.Value)
		if env.ValueFrom != nil {
			g.Expect(env.ValueFrom.FieldRef).To(HaveField("FieldPath", "metadata.namespace"))
			value = runtimeNamespace
		}
		cmd.Env = append(cmd.Env, env.Name+"="+value)
	}

	pod = must(g.processes.Start(name, cmd))(g)
	g.t.Cleanup(func() {
		if g.t.Failed() {
			g.t.Logf("The webhook's log ends:\n%s", pod.Tail())
		}
	})
	g.Expect(pod.WaitUntil(ctx, process.HTTPProbe(http.DefaultClient, "http://"+health+container.ReadinessProbe.HTTPGet.Path))).To(Succeed())
	return pod, address
}

func (g *garden) help(binary string) string {
	return string(must(exec.CommandContext(g.t.Context(), binary, "--help").Output())(g))
}
