package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/gate"
)

// rolloutSeed is a mock of a seed whose first shoots got a Gardener version an hour ago. The first of those have failed.
type rolloutSeed struct {
	project                 string
	shoots, changed, failed int
	// silent is how long ago the operator stopped.
	silent time.Duration
	// days is how many days of sums each condition has.
	days int
	// old is true if an earlier release has written the histories.
	old bool
}

func ago(d time.Duration) string {
	return time.Now().Add(-d).UTC().Format("2006-01-02T15:04:05.000000Z")
}

func (s rolloutSeed) history(i int) string {
	version, changes, incidents, state := "v1.155.2", "", "", "Good"
	if i < s.changed {
		version = "v1.156.0"
		changes = fmt.Sprintf(`{"at":%q,"kind":"Gardener","from":"v1.155.2","to":"v1.156.0"},
			{"at":%[1]q,"kind":"Image","name":"vpn","from":"example.com/vpn:1","to":"example.com/vpn:2\u001b[2J"}`, ago(time.Hour))
	}
	if i < s.failed {
		state, incidents = "Down", fmt.Sprintf(`{"condition":"ControlPlaneHealthy","start":%q,
			"causes":[{"reason":"ConfigurationRejected","name":"kube-apiserver"}]}`, ago(55*time.Minute))
	}
	days := strings.TrimSuffix(strings.Repeat(`{"date":"2026-03-01","goodSeconds":86400},`, s.days), ",")
	conditions := lo.Map([]string{"APIServerAvailable", "ControlPlaneHealthy", "ObservabilityComponentsHealthy",
		"SystemComponentsHealthy", "EveryNodeReady"}, func(condition string, _ int) string {
		return fmt.Sprintf(`{"type":%q,"state":%q,"since":%q,"days":[%s]}`, condition, state, ago(48*time.Hour), days)
	})
	baseline := fmt.Sprintf(`{"since":%q,"values":[{"kind":"Gardener","value":%q},{"kind":"Migration","value":%q}]}`,
		ago(48*time.Hour), version, s.project)
	return fmt.Sprintf(`{"apiVersion":"care.extensions.gardener.cloud/v1alpha1","kind":"ShootHistory",
		"metadata":{"name":"shoot","namespace":"shoot--%s--s%d"},"status":{"conditions":[%s],"changes":[%s],"incidents":[%s],
		"baseline":%s}}`,
		s.project, i, strings.Join(conditions, ","), changes, incidents, lo.Ternary(s.old, "null", baseline))
}

func (s rolloutSeed) lease(int) string {
	return fmt.Sprintf(`{"apiVersion":"coordination.k8s.io/v1","kind":"Lease","metadata":{"name":"shoot-care-history","namespace":"x"},
		"spec":{"acquireTime":%q,"renewTime":%q,"leaseDurationSeconds":30}}`, ago(48*time.Hour), ago(s.silent))
}

func (s rolloutSeed) serve() http.HandlerFunc {
	const care = "care.extensions.gardener.cloud/v1alpha1"
	stored := lo.Times(s.shoots, s.history)
	histories, healths := serve(care, "ShootHistory", s.shoots, func(i int) string { return stored[i] }), serve(care, "ShootHealth", 0, nil)
	return func(w http.ResponseWriter, r *http.Request) {
		switch w.Header().Set("Content-Type", "application/json"); r.URL.Path {
		case "/apis/" + care:
			fmt.Fprint(w, `{"resources":[{"name":"shoothistorys","kind":"ShootHistory","namespaced":true},
				{"name":"shoothealths","kind":"ShootHealth","namespaced":true}]}`)
		case "/apis/" + care + "/shoothistorys":
			histories(w, r)
		case "/apis/" + care + "/shoothealths":
			healths(w, r)
		default:
			r.URL.RawQuery = "limit=1"
			serve("coordination.k8s.io/v1", "Lease", 1, s.lease)(w, r)
		}
	}
}

func answers(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "not now", status) }
}

// runGate returns the exit code and both outputs.
func runGate(t testing.TB, servers map[string]http.HandlerFunc, args ...string) (code int, stdout, stderr string) {
	if servers != nil {
		args = append(args, "--kubeconfig", kubeconfigFor(t, servers), "--context", "*")
	}
	var out, notes strings.Builder
	command := NewCommand()
	command.SetArgs(append([]string{"gate"}, args...))
	command.SetOut(&out)
	command.SetErr(&notes)
	cmd, err := command.ExecuteContextC(t.Context())
	code = exitCode(cmd, err)
	return code, out.String(), notes.String()
}

var (
	harmless = rolloutSeed{project: "eu", shoots: 30, changed: 20}
	harmful  = rolloutSeed{project: "us", shoots: 30, changed: 9, failed: 7}
	early    = rolloutSeed{project: "ap", shoots: 30, changed: 2}
	outdated = rolloutSeed{project: "sa", shoots: 2, old: true}
)

func TestTheGateSaysHowToStop(t *testing.T) {
	g, seeds := NewWithT(t), map[string]http.HandlerFunc{"us": harmful.serve(), "us-again": harmful.serve(), "ap": early.serve()}
	code, stdout, stderr := runGate(t, seeds, "--since", "2h")
	g.Expect(code).To(Equal(1))
	g.Expect(stderr).To(BeEmpty())
	g.Expect(stdout).To(HavePrefix(
		`Stop  Gardener v1.156.0: 7 of 11 shoots failed since, and 0 of 49 without it. Most: ConfigurationRejected kube-apiserver.
├─ Failed: us/s0 in us, us/s1 in us, us/s2 in us (and 4 more)
└─ Came with: Image vpn:2 [2J

The rollout should stop.
`))
	g.Expect(stdout).To(ContainSubstring("$ kubectl annotate seed --all --overwrite shoot.gardener.cloud/emergency-stop-reconciliations=true\n"))

	_, stdout, _ = runGate(t, seeds, "--since", "2h", "-o", "json")
	var answer query.Gate
	g.Expect(json.Unmarshal([]byte(stdout), &answer)).To(Succeed())
	g.Expect(answer.Verdict).To(Equal(gate.Stop))
	g.Expect(answer.Changes).To(ConsistOf(HaveField("With", gate.Tally{Shoots: 11, Failed: 7})))
}

func TestTheGatesExitCodes(t *testing.T) {
	stale := early
	stale.silent = 10 * time.Minute
	for name, c := range map[string]struct {
		first  rolloutSeed
		second http.HandlerFunc
		args   []string
		code   int
		says   string
	}{
		"harmless":                  {harmless, early.serve(), nil, 0, "The rollout may go on. Passed: Gardener v1.156.0."},
		"too few":                   {early, early.serve(), nil, 3, "2 shoots, of the 20"},
		"enough, if asked":          {early, early.serve(), []string{"--min-shoots", "2"}, 0, "2 shoots."},
		"too short":                 {harmless, early.serve(), []string{"--soak", "2h"}, 3, "for 120m: 0 shoots"},
		"no change":                 {harmless, early.serve(), []string{"--since", "10m"}, 3, "No new version"},
		"another change":            {harmless, early.serve(), []string{"--change", "v1.157"}, 3, "No such new version"},
		"a seed is away":            {harmless, answers(http.StatusBadGateway), nil, 2, "error: seed b: "},
		"a stop stays a stop":       {harmful, answers(http.StatusBadGateway), nil, 1, "error: seed b: "},
		"a stale operator":          {harmless, stale.serve(), nil, 2, "seed b: the operator has recorded nothing since"},
		"no waiting for rights":     {harmless, answers(http.StatusForbidden), []string{"--wait"}, 2, "no permission"},
		"waiting ends":              {early, early.serve(), []string{"--wait", "--timeout", "1s"}, 3, "Gave up after 1s"},
		"also for a seed":           {harmless, answers(http.StatusBadGateway), []string{"--wait", "--timeout", "1s"}, 2, "Gave up after 1s"},
		"no waiting for an upgrade": {harmless, outdated.serve(), []string{"--wait"}, 2, "upgrade the operator"},
		"no --since":                {harmless, nil, []string{"--since", ""}, 2, "say when the rollout began"},
		"a later --since":           {harmless, nil, []string{"--since", "in 5m"}, 2, "--since must not be after"},
		"an empty --change":         {harmless, nil, []string{"--change", ""}, 2, "--change must not be empty"},
		"no shoots":                 {harmless, nil, []string{"--min-shoots", "0"}, 2, "at least 1"},
		"no soak":                   {harmless, nil, []string{"--soak", "0s"}, 2, "--soak must be positive"},
		"no number":                 {harmless, nil, []string{"--tolerate", "NaN"}, 2, "from 0 to 50"},
		"a timeout alone":           {harmless, nil, []string{"--timeout", "1h"}, 2, "needs --wait"},
	} {
		t.Run(name, func(t *testing.T) {
			seeds := map[string]http.HandlerFunc{"a": c.first.serve(), "b": c.second}
			code, stdout, stderr := runGate(t, seeds, append([]string{"--since", "2h"}, c.args...)...)
			g := NewWithT(t)
			g.Expect(stdout + stderr).To(ContainSubstring(c.says))
			g.Expect(code).To(Equal(c.code))
		})
	}
}

func TestTheGateWaitsOutASeedThatIsAway(t *testing.T) {
	t.Parallel()
	var asked atomic.Bool
	g, back := NewWithT(t), early.serve()
	code, stdout, stderr := runGate(t, map[string]http.HandlerFunc{"a": harmless.serve(), "b": func(w http.ResponseWriter, r *http.Request) {
		lo.Ternary(asked.Swap(true), back, answers(http.StatusServiceUnavailable))(w, r)
	}}, "--since", "2h", "--wait")
	g.Expect(stderr).To(MatchRegexp(`\Anote: \S+ UTC seed b: .*\nnote: \S+ UTC The rollout cannot pass .*\n\z`))
	g.Expect(stdout).To(HavePrefix("Go  Gardener v1.156.0: 0 of 22 shoots"))
	g.Expect(code).To(BeZero())
}

func TestTheGateWaitsAndStopsAChangeThatIsBadInOneSeedOnly(t *testing.T) {
	t.Parallel()
	var looks atomic.Int32
	g, before, after := NewWithT(t), rolloutSeed{project: "us", shoots: 30}.serve(), harmful.serve()
	code, stdout, stderr := runGate(t, map[string]http.HandlerFunc{
		"ap": early.serve(), "eu": harmless.serve(), "us": func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/shoothealths") {
				looks.Add(1)
			}
			lo.Ternary(looks.Load() > 1, after, before)(w, r)
		},
	}, "--since", "2h", "--min-shoots", "30", "--wait")
	g.Expect(stderr).To(ContainSubstring("0 of 22 shoots failed since"))
	g.Expect(stdout).To(HavePrefix("Stop  Gardener v1.156.0: 7 of 31 shoots failed since, and 0 of 59 without it."))
	g.Expect(stdout).To(ContainSubstring("Failed: us/s0 in us"))
	g.Expect(code).To(Equal(1))
}

func TestTheGateDoesNotWaitForACredentialPlugin(t *testing.T) {
	g, server, dir := NewWithT(t), httptest.NewTLSServer(harmless.serve()), t.TempDir()
	defer server.Close()
	kubeconfig := filepath.Join(dir, "kubeconfig")
	g.Expect(os.WriteFile(kubeconfig, fmt.Appendf(nil, `{"current-context":"a","contexts":[{"name":"a","context":{"cluster":"a","user":"a"}}],
		"clusters":[{"name":"a","cluster":{"server":%q}}],"users":[{"name":"a","user":{"exec":
		{"apiVersion":"client.authentication.k8s.io/v1","command":%q,"interactiveMode":"Never"}}}]}`,
		server.URL, filepath.Join(dir, "missing")), 0o600)).To(Succeed())
	code, _, stderr := runGate(t, nil, "--kubeconfig", kubeconfig, "--since", "2h", "--wait", "--timeout", "1m")
	g.Expect(stderr).To(MatchRegexp(`\Aerror: .*getting credentials.*\n\z`))
	g.Expect(code).To(Equal(2))
}

func TestTheGateReadsSavedObjects(t *testing.T) {
	g := NewWithT(t)
	save := func(objects ...string) string {
		path := filepath.Join(t.TempDir(), "saved.json")
		g.Expect(os.WriteFile(path, []byte(`{"apiVersion":"v1","kind":"List","items":[`+strings.Join(objects, ",")+"]}"), 0o600)).To(Succeed())
		return path
	}
	good, bad, lease := save(lo.Times(30, harmless.history)...), save(lo.Times(30, harmful.history)...), save(harmless.lease(0))
	expect := func(code int, says string, args ...string) {
		got, stdout, stderr := runGate(t, nil, append(args, "--since", "2h")...)
		g.Expect(stdout + stderr).WithOffset(1).To(ContainSubstring(says))
		g.Expect(got).WithOffset(1).To(Equal(code))
	}
	expect(0, "No ShootHealth was saved", "--seed", good, "--seed", lease)
	expect(2, "it is not known whether the operator runs", "--seed", good)
	expect(1, "7 of 9", "--seed", bad)
	expect(3, "0 of 9", "--seed", bad, "--seed", lease, "--now", "58m ago")
	expect(2, "--seed reads one seed", "--seed", good, "--seed", lease, "--seed", save(outdated.history(0)))
	expect(2, "these histories come from ap, eu;", "--seed", save(harmless.history(0), early.history(0)), "--seed", lease)
	expect(3, "no record of changes: sa/s0.", "--seed", save(harmless.history(0), outdated.history(0)), "--seed", lease)
	expect(2, "--wait needs live seeds", "--seed", bad, "--wait")
}

// BenchmarkGate reads seeds whose histories have 90 days. The mock servers take their share of the time.
func BenchmarkGate(b *testing.B) {
	for _, size := range []struct{ seeds, shoots int }{{1, 12}, {40, 250}} {
		b.Run(fmt.Sprint(size.seeds, "x", size.shoots), func(b *testing.B) {
			seeds := map[string]http.HandlerFunc{}
			for i := range size.seeds {
				seeds[fmt.Sprint(i)] = rolloutSeed{project: fmt.Sprint(i), shoots: size.shoots, changed: size.shoots / 2, failed: 5, days: 90}.serve()
			}
			for b.Loop() {
				if _, stdout, stderr := runGate(b, seeds, "--since", "2h"); stderr != "" || stdout == "" {
					b.Fatal(cmp.Or(stderr, "no output"))
				}
			}
		})
	}
}
