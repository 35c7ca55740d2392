package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/utils/dump"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

// A canary is a text that names the field that it was put in, such as canary_Health_Status_Causes_Root.
var canary = regexp.MustCompile(`(?i)canary\w*`)

var aWhileAgo = time.Now().Add(-time.Minute).UTC().Truncate(time.Second)

// withCanaries returns a T with a canary in every text, also in fields that are added later. Each list and map has one entry.
func withCanaries[T any](name string) *T {
	value := new(T)
	fill(reflect.ValueOf(value).Elem(), "canary_"+name)
	return value
}

func fill(v reflect.Value, name string) {
	switch {
	case !v.CanSet(), v.Type() == reflect.TypeFor[metav1.FieldsV1]():
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(aWhileAgo))
	case v.Kind() == reflect.String:
		v.SetString(name)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), name)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), name)
	case v.Kind() == reflect.Map:
		key, entry := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key, name)
		fill(entry, name)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, entry)
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			fill(value, name+lo.Ternary(field.Anonymous, "", "_"+field.Name))
		}
	}
}

// ownersFields are all that an owner may read: what their Shoot and their report have.
var ownersFields = regexp.MustCompile(`(?i)^canary_(` + strings.Join([]string{
	`(Health|Description)_Status_(Conditions_\w+|FailedOperation(Failed)?)`,
	`(Health|Description)_Status_Remediation_(Phase|Reason|Message|(Nodes|Outage|Storms|Requests)_\w+|StaleShutdownTaints)`,
	`(Repair|Description_Repairs)_(Name|Spec_\w+|Status_\w+)`,
	`(Health|Description)_Status_Risks_(Reason|Constraint|Summary|Codes|Cause_(Reason|Summary))`,
	`(Health|Description)_Status_UncheckedRisks_Reason`,
	`\w+_Incidents?_(Condition|Causes_(Reason|Summary))`,
	`(History_Status|\w+_(Entries|Outages))_Repairs_(Node|By|Steps|Phase)`,
	`\w+_(Entries|Outages)_(Namespace|Conditions|Spans_Condition)`,
	`Description_Name`, `Timeline_Namespace`, `Availability_(\w+_)?(Namespace|Condition|Verdict|MeasuredFrom)`,
	`OwnersChange_(Name|From|To|Fields)`,
}, "|") + `)$`)

func leaksIn(printed string) []string {
	return slices.DeleteFunc(lo.Uniq(canary.FindAllString(printed, -1)), ownersFields.MatchString)
}

func TestAnAnswerForAnOwnerHasNoFieldOfTheOperators(t *testing.T) {
	g := NewWithT(t)
	description := withCanaries[query.Description]("Description")
	description.Status.Findings[0].Origin = v1alpha1.OriginOperator
	g.Expect(leaksIn(dump.ForHash(description))).To(ContainElement("canary_Description_Status_Causes_Root"))
	g.Expect(leaksIn(dump.ForHash(description.ForOwner()))).To(BeEmpty())

	// In a garden, an operator's credentials add the mutes to what the Shoot and the report have.
	description.InGarden = true
	g.Expect(dump.ForHash(description.ForOwner())).NotTo(MatchRegexp(`canary_Description_(Seed|Pause|Status_(\w*Mutes|Pauses|Shoot))`))

	timeline := withCanaries[query.Timeline]("Timeline")
	timeline.Changes[0].Namespace, timeline.Waves[0].Namespaces[0] = timeline.Entries[0].Namespace, timeline.Entries[0].Namespace
	g.Expect(timeline.ForOwner()).To(WithTransform(dump.ForHash, WithTransform(leaksIn, BeEmpty())))

	month := withCanaries[query.Availability]("Availability")
	g.Expect(month.ForOwner()).To(WithTransform(dump.ForHash, WithTransform(leaksIn, BeEmpty())))
}

// canarySeed is a mock of a seed with one failing shoot in each namespace. Real API servers would refuse the canaries.
func canarySeed(namespaces ...string) http.HandlerFunc {
	objects := map[string][]metav1.Object{}
	for _, namespace := range namespaces {
		health := withCanaries[v1alpha1.ShootHealth]("Health")
		health.Annotations[string(config.PauseKey)] = "canary_PauseReason [by canary_Pauser]"
		health.Status.Conditions[0] = gardencorev1beta1.Condition{
			Type: gardencorev1beta1.ShootControlPlaneHealthy, Status: "False", Message: "[NodeDown] A node of the seed is down.",
		}
		health.Status.Findings[0].Origin = v1alpha1.OriginOperator

		past, own := withCanaries[v1alpha1.ShootHistory]("History"), withCanaries[v1alpha1.Change]("OwnersChange")
		own.Kind, own.OwnersOwn = v1alpha1.ChangeKubernetes, true
		pause := withCanaries[v1alpha1.Change]("OwnersPause")
		pause.Kind, pause.OwnersOwn = v1alpha1.ChangePause, true
		past.Status.Changes = append(past.Status.Changes, *own, *pause)
		past.Status.Conditions[0] = v1alpha1.ConditionHistory{Type: gardencorev1beta1.ShootAPIServerAvailable}

		repair := withCanaries[v1alpha1.NodeRemediation]("Repair")
		health.TypeMeta, past.TypeMeta, repair.TypeMeta = metav1.TypeMeta{}, metav1.TypeMeta{}, metav1.TypeMeta{}
		health.Name, past.Name = "shoot", "shoot"
		for kind, object := range map[string]metav1.Object{"ShootHealth": health, "ShootHistory": past, "NodeRemediation": repair} {
			object.SetNamespace(namespace)
			object.SetDeletionTimestamp(nil)
			objects[kind] = append(objects[kind], object)
		}
	}
	kinds := map[string]string{"shoothealths": "ShootHealth", "shoothistories": "ShootHistory", "noderemediations": "NodeRemediation"}
	version := v1alpha1.SchemeGroupVersion.String()
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		address, isGet := strings.CutSuffix(r.URL.Path, "/shoot")
		kind := kinds[path.Base(address)]
		items := lo.Filter(objects[kind], func(o metav1.Object, _ int) bool {
			return !strings.Contains(address, "/namespaces/") || strings.Contains(address, "/"+o.GetNamespace()+"/")
		})
		switch {
		case address == "/apis/"+version:
			_ = json.NewEncoder(w).Encode(metav1.APIResourceList{APIResources: lo.MapToSlice(kinds, func(plural, kind string) metav1.APIResource {
				return metav1.APIResource{Name: plural, Kind: kind, Namespaced: true}
			})})
		case kind == "" || isGet && len(items) == 0:
			http.NotFound(w, r)
		case isGet:
			fmt.Fprintf(w, `{"apiVersion":%q,"kind":%q,%s`, version, kind, lo.Must(json.Marshal(items[0]))[1:])
		default:
			fmt.Fprintf(w, `{"apiVersion":%q,"kind":"%sList","metadata":{},"items":%s}`, version, kind, lo.Must(json.Marshal(items)))
		}
	}
}

// onCanarySeeds returns a way to run the command line against two seeds, of which one cannot be read.
func onCanarySeeds(t *testing.T) func(args string) (stdout, stderr string, code int) {
	seeds := clientcmdapi.NewConfig()
	for name, handler := range map[string]http.HandlerFunc{
		"canary_Seed": canarySeed("shoot--demo--web", "shoot--demo--db", "shoot--tenant--shop"),
		"canary_Down": func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "canary_Error", http.StatusForbidden) },
	} {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		seeds.Clusters[name], seeds.Contexts[name] = &clientcmdapi.Cluster{Server: server.URL}, &clientcmdapi.Context{Cluster: name}
	}
	seeds.CurrentContext = "canary_Seed"
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	NewWithT(t).Expect(clientcmd.WriteToFile(*seeds, kubeconfig)).To(Succeed())
	return func(args string) (string, string, int) {
		var stdout, stderr bytes.Buffer
		command := exec.CommandContext(t.Context(), binary, strings.Fields(args)...)
		command.Env, command.Stdout, command.Stderr = []string{"KUBECONFIG=" + kubeconfig}, &stdout, &stderr
		_ = command.Run() // The exit code tells.
		return stdout.String(), stderr.String(), command.ProcessState.ExitCode()
	}
}

func TestNoFormatShowsAnOwnerWhatIsTheOperators(t *testing.T) {
	t.Parallel()
	run := onCanarySeeds(t)
	for _, c := range []struct{ command, formats, shows string }{
		{"describe demo/web", "wide json yaml html", "Nothing in the cluster or its Shoot needs to change"},
		{"history demo/web", "wide json yaml markdown html", "canary_OwnersChange_To"},
		{"history demo/ --context canary_*", "wide json yaml markdown html", "incomplete"},
		{"availability demo/web", "wide json yaml csv html", "demo(/|--)web"},
		{"availability demo/ --context canary_* --slo 99.9", "wide json yaml csv html", "incomplete|unread"},
	} {
		for _, format := range append(strings.Fields(c.formats), "") {
			args := c.command + " --output=" + format
			t.Run(args, func(t *testing.T) {
				g := NewWithT(t)
				stdout, stderr, code := run(args + " --for-owner")
				g.Expect(leaksIn(stdout)).To(BeEmpty())
				g.Expect(stdout).NotTo(MatchRegexp(`127\.0\.0\.1|tenant|kubectl -n|Lease`))
				g.Expect(strings.Join(strings.Fields(stdout), " ")).To(MatchRegexp(c.shows), stderr)

				operators, operatorsNotes, operatorsCode := run(args)
				g.Expect(stderr).To(Equal(operatorsNotes))
				g.Expect(code).To(Equal(operatorsCode))
				if !strings.HasPrefix(args, "availability demo/web") {
					g.Expect(leaksIn(operators)).NotTo(BeEmpty())
				}
			})
		}
	}
}

func TestSeveralProjectsAreNotShownToOneOwner(t *testing.T) {
	t.Parallel()
	g, run := NewWithT(t), onCanarySeeds(t)
	for _, args := range []string{"history", "history demo/web tenant/ -o markdown", "availability -o csv", "availability -o html"} {
		stdout, stderr, code := run(args + " --for-owner")
		g.Expect(stdout).To(BeEmpty())
		g.Expect(stderr).To(ContainSubstring("this has shoots of demo, tenant; name a shoot, or one project"))
		g.Expect(code).To(Equal(2))
	}
}
