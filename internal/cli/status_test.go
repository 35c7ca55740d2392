package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// These tests are about many clusters and large ones, so the servers are mocks. test/cli and test/history use real ones.

// serve answers discovery for one kind, and lists its items in pages.
func serve(groupVersion, kind string, count int, item func(i int) string) http.HandlerFunc {
	plural := strings.ToLower(kind) + "s"
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/apis/" + groupVersion:
			fmt.Fprintf(w, `{"resources":[{"name":%q,"kind":%q,"namespaced":true}]}`, plural, kind)
		case "/apis/" + groupVersion + "/" + plural:
			from, _ := strconv.Atoi(r.FormValue("continue"))
			limit, _ := strconv.Atoi(r.FormValue("limit"))
			next := ""
			if from+limit < count {
				next = strconv.Itoa(from + limit)
			}
			fmt.Fprintf(w, `{"apiVersion":%q,"kind":"%sList","metadata":{"continue":%q},"items":[`, groupVersion, kind, next)
			for i := from; i < min(from+limit, count); i++ {
				if i > from {
					fmt.Fprint(w, ",")
				}
				fmt.Fprint(w, item(i))
			}
			fmt.Fprint(w, "]}")
		default:
			http.NotFound(w, r)
		}
	}
}

// seedWith has one shoot for each cause, which is given as "Reason root".
func seedWith(project string, causes ...string) http.HandlerFunc {
	return serve("care.extensions.gardener.cloud/v1alpha1", "ShootHealth", len(causes), func(i int) string {
		reason, root, _ := strings.Cut(causes[i], " ")
		return fmt.Sprintf(`{"metadata":{"name":"shoot","namespace":"shoot--%s--s%d","uid":"%[1]s%[2]d"},"status":{
			"conditions":[{"type":"ControlPlaneHealthy","status":"False"}],
			"causes":[{"reason":%q,"name":"x","root":%q,"since":"2026-03-02T03:1%[2]d:00Z"}]}}`, project, i, reason, root)
	})
}

func kubeconfigFor(t testing.TB, servers map[string]http.HandlerFunc) string {
	config := clientcmdapi.NewConfig()
	for name, handler := range servers {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		config.Clusters[name], config.Contexts[name], config.CurrentContext = &clientcmdapi.Cluster{Server: server.URL}, &clientcmdapi.Context{Cluster: name}, name
	}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	NewWithT(t).Expect(clientcmd.WriteToFile(*config, path)).To(Succeed())
	return path
}

func runStatus(t testing.TB, out io.Writer, kubeconfig string, args ...string) error {
	command := NewCommand()
	command.SetArgs(append([]string{"status", "--kubeconfig", kubeconfig}, args...))
	command.SetOut(out)
	command.SetErr(io.Discard)
	return command.ExecuteContext(t.Context())
}

func TestCausesAreTheSameIfTheirRootsAre(t *testing.T) {
	g, out := NewWithT(t), &bytes.Buffer{}
	eu := seedWith("eu", "OutOfMemory", "OutOfMemory", "NodeDown n7", "NodeDown n7", "ImagePullFailed registry.example")
	kubeconfig := kubeconfigFor(t, map[string]http.HandlerFunc{
		"seeds/eu": eu, "seeds/eu-internal": eu, "other": seedWith("other", "NodeDown n7"),
		"seeds/us": seedWith("us", "NodeDown n7", "ImagePullFailed registry.example", "ImagePullFailed registry.example"),
	})
	g.Expect(runStatus(t, out, kubeconfig, "--context", "seed*", "--by-cause")).To(Succeed())
	g.Expect(out.String()).To(Equal(`SHOOTS  SINCE (UTC)  CAUSE
3       Mar 2 03:11  ImagePullFailed registry.example
2       Mar 2 03:12  NodeDown n7 in seed seeds/eu
1       Mar 2 03:10  OutOfMemory x in eu/s0
1       Mar 2 03:11  OutOfMemory x in eu/s1
1       Mar 2 03:10  NodeDown n7 in us/s0
`))

	out.Reset()
	g.Expect(runStatus(t, out, kubeconfig, "--context", "other", "--context", "seeds/us", "--reason", "nodedown", "-o", "json")).To(Succeed())
	var list v1alpha1.ShootHealthList
	g.Expect(json.Unmarshal(out.Bytes(), &list)).To(Succeed())
	g.Expect(list.Items).To(HaveExactElements(HaveField("Namespace", "shoot--other--s0"), HaveField("Annotations", ContainElement("seeds/us"))))
}

func TestASeedThatHangsDelaysNoOtherAndIsARow(t *testing.T) {
	g, out, release, ended := NewWithT(t), gbytes.NewBuffer(), make(chan struct{}), make(chan error, 1)
	kubeconfig := kubeconfigFor(t, map[string]http.HandlerFunc{"b": seedWith("b", "NodeDown n7"), "a": func(w http.ResponseWriter, _ *http.Request) {
		<-release
		http.Error(w, "down", http.StatusBadGateway)
	}})
	answer := sync.OnceFunc(func() { close(release) })
	defer answer()
	go func() { ended <- runStatus(t, out, kubeconfig, "--context", "*") }()
	g.Eventually(out, "1m").Should(gbytes.Say(`\ASHOOT +SEED .*\nb/s0 +b +Unhealthy .*NodeDown x\n`))
	answer()
	g.Expect(<-ended).To(MatchError(errReported))
	g.Expect(out).To(gbytes.Say(`\A- +a +Unread .*down`))
}

func TestANameIsNotBlamedIfNoSeedAnswers(t *testing.T) {
	down := func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "down", http.StatusBadGateway) }
	kubeconfig := kubeconfigFor(t, map[string]http.HandlerFunc{"a": down, "b": down})
	NewWithT(t).Expect(runStatus(t, io.Discard, kubeconfig, "web", "--context", "*")).To(MatchError(errReported))
}

func TestASeedThatDelaysTheResultIsNamed(t *testing.T) {
	g, notes, release, ended := NewWithT(t), gbytes.NewBuffer(), make(chan struct{}), make(chan error, 1)
	kubeconfig := kubeconfigFor(t, map[string]http.HandlerFunc{"quick": seedWith("quick"), "slow": func(w http.ResponseWriter, r *http.Request) {
		<-release
		seedWith("slow")(w, r)
	}})
	answer := sync.OnceFunc(func() { close(release) })
	defer answer()
	command := NewCommand()
	command.SetArgs([]string{"status", "--kubeconfig", kubeconfig, "--context", "*", "--by-cause", "--request-timeout", "2m"})
	command.SetOut(io.Discard)
	command.SetErr(notes)
	go func() { ended <- command.ExecuteContext(t.Context()) }()
	g.Eventually(notes, "1m").Should(gbytes.Say(`\Anote: Still waiting for slow\. --request-timeout`))
	answer()
	g.Expect(<-ended).To(Succeed())
}

func TestTheOutputDoesNotDependOnWhichSeedAnswersFirst(t *testing.T) {
	g, out, servers := NewWithT(t), &bytes.Buffer{}, map[string]http.HandlerFunc{}
	for i := range 8 {
		// A shoot is in two seeds while its control plane moves.
		servers[fmt.Sprint("down", i)], servers[fmt.Sprint("up", i)] = http.NotFound, serve("care.extensions.gardener.cloud/v1alpha1", "ShootHealth", 1, func(int) string {
			return fmt.Sprintf(`{"metadata":{"name":"shoot","namespace":"shoot--demo--web","uid":"%d"}}`, i)
		})
	}
	g.Expect(runStatus(t, out, kubeconfigFor(t, servers), "--context", "*", "-o", "json")).To(MatchError(errReported))
	var list struct{ Items, Unreachable, Unchecked []struct{ Seed string } }
	g.Expect(json.Unmarshal(out.Bytes(), &list)).To(Succeed())
	g.Expect(strings.Join(regexp.MustCompile(`(up|down)\d`).FindAllString(fmt.Sprint(list), -1), " ")).To(Equal(
		// The items, the unreachable seeds, and the unchecked ones: a mock has no heartbeat.
		"up0 up1 up2 up3 up4 up5 up6 up7 down0 down1 down2 down3 down4 down5 down6 down7 up0 up1 up2 up3 up4 up5 up6 up7"))
}

// gardenWith serves Shoots of about 12 KiB, which is a real one's size with its managed fields. Every hundredth is ill.
func gardenWith(count int) http.HandlerFunc {
	bulk := strings.Repeat(`{"name":"worker","machine":{"type":"m5.large","image":{"name":"gardenlinux"}},"zones":["a","b"],"maximum":3},`, 100)
	return serve("core.gardener.cloud/v1beta1", "Shoot", count, func(i int) string {
		var conditions []string
		for _, condition := range []string{"EveryNodeReady", "SystemComponentsHealthy", "ObservabilityComponentsHealthy", "ControlPlaneHealthy", "APIServerAvailable"} {
			status, message := "True", "All is well."
			if i%100 == 0 && condition == "ControlPlaneHealthy" {
				status, message = "False", "Extension extension (ns/shoot-care) reports failing health check: DeploymentUnhealthy: [NodeDown] A node is down. | More."
			}
			conditions = append(conditions, fmt.Sprintf(`{"type":%q,"status":%q,"reason":"Reported","message":%q,"lastTransitionTime":"2026-03-02T03:12:00Z"}`, condition, status, message))
		}
		return fmt.Sprintf(`{"metadata":{"namespace":"garden-p","name":"s%d"},"spec":{"seedName":"seed-%d","provider":{"workers":[%s{}]}},"status":{"conditions":[%s]}}`,
			i, i/1000, bulk, strings.Join(conditions, ","))
	})
}

func TestAGardenIsReadInPagesAndGroupedBySeed(t *testing.T) {
	g, out := NewWithT(t), &bytes.Buffer{}
	kubeconfig := kubeconfigFor(t, map[string]http.HandlerFunc{"garden": gardenWith(1101)})
	g.Expect(runStatus(t, out, kubeconfig)).To(Succeed())
	g.Expect(strings.Count(out.String(), "\n")).To(Equal(1 + 1101))
	g.Expect(out.String()).To(MatchRegexp(`\ASHOOT +SEED +HEALTH +FOR +RISKS +CAUSE\np/s0 +seed-0 +Unhealthy +\S+ +- +NodeDown: A node is down.\n`))
	out.Reset()
	g.Expect(runStatus(t, out, kubeconfig, "--by-cause")).To(Succeed())
	g.Expect(out.String()).To(MatchRegexp(`\n10 .* NodeDown in seed seed-0\n2 .* NodeDown in seed seed-1\n\z`))
}

// The time and the memory include the mock's, which runs in the same process.
func BenchmarkStatusOfTenThousandShoots(b *testing.B) {
	kubeconfig := kubeconfigFor(b, map[string]http.HandlerFunc{"garden": gardenWith(10_000)})
	for _, output := range []string{"--unhealthy=false", "--by-cause", "--output=json"} {
		b.Run(strings.TrimPrefix(output, "--"), func(b *testing.B) {
			for b.Loop() {
				NewWithT(b).Expect(runStatus(b, io.Discard, kubeconfig, output)).To(Succeed())
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			// Sys never shrinks, so it is the most that the process has ever taken from the system.
			b.ReportMetric(float64(memory.Sys>>20), "peak-MiB")
		})
	}
}
