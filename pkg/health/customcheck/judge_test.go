package customcheck_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/expression"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/customcheck"
)

var now = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func tryCompile(spec v1alpha1.Check, origin v1alpha1.Origin) (*customcheck.Check, field.ErrorList) {
	spec.Name = "queues"
	spec.Resources = v1alpha1.CheckResources{APIVersion: "example.com/v1", Kind: "Queue"}
	compiled, errs := expression.Compile(spec, origin, field.NewPath("checks").Index(0))
	return customcheck.All(compiled)[0], errs
}

func compile(t testing.TB, spec v1alpha1.Check) *customcheck.Check {
	t.Helper()
	check, errs := tryCompile(spec, v1alpha1.OriginOwner)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	return check
}

// judge returns the findings that a reader of objects would report.
func judge(ctx context.Context, check *customcheck.Check, objects []unstructured.Unstructured, at time.Time) []v1alpha1.Finding {
	findings, err := check.Judge(ctx, objects, at)
	if err != nil {
		return check.Unreadable(err)
	}
	return findings
}

func decode(t testing.TB, document string) unstructured.Unstructured {
	t.Helper()
	var object unstructured.Unstructured
	data, err := yaml.YAMLToJSON([]byte(document))
	if err := errors.Join(err, utiljson.Unmarshal(data, &object.Object)); err != nil {
		t.Fatal(err)
	}
	return object
}

func queue(t testing.TB, name, status string) unstructured.Unstructured {
	t.Helper()
	return decode(t, fmt.Sprintf("{apiVersion: example.com/v1, kind: Queue, metadata: {namespace: web, name: %q}, status: {%s}}", name, status))
}

func queues(t testing.TB, n int, status string) []unstructured.Unstructured {
	t.Helper()
	model := queue(t, "model", status)
	objects := make([]unstructured.Unstructured, n)
	for i := range objects {
		objects[i] = *model.DeepCopy()
		objects[i].SetName(fmt.Sprintf("q%05d", i))
	}
	return objects
}

func brief(findings []v1alpha1.Finding) []string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", f.Status, f.Reason, f.Name)))
	}
	return lines
}

func TestJudge(t *testing.T) {
	type objects = []unstructured.Unstructured
	shallow, deep, odd := queue(t, "shallow", "depth: 1"), queue(t, "deep", "depth: 900"), queue(t, "odd", "")
	for name, c := range map[string]struct {
		check    v1alpha1.Check
		objects  objects
		want     []string
		mentions string
	}{
		"an object that matches no expression is healthy": {
			check: v1alpha1.Check{Failed: "self.status.depth > 100"}, objects: objects{shallow},
		},
		"a failing object is named, with its message": {
			check:   v1alpha1.Check{Failed: "self.status.depth > 100", Message: "string(self.status.depth) + ' wait'"},
			objects: objects{shallow, deep}, want: []string{"False CheckFailed deep"},
			mentions: `Check "queues" failed for Queue "web/deep": 900 wait`,
		},
		"inProgress is tried before failed": {
			check: v1alpha1.Check{InProgress: "true", Failed: "true"}, objects: objects{deep}, want: []string{"Progressing CheckInProgress deep"},
		},
		"failed is tried before current": {
			check: v1alpha1.Check{Failed: "true", Current: "true"}, objects: objects{deep}, want: []string{"False CheckFailed deep"},
		},
		"an object that is not current is in progress": {
			check: v1alpha1.Check{Current: "self.status.depth < 100"}, objects: objects{shallow, deep}, want: []string{"Progressing CheckInProgress deep"},
		},
		"an error is no pass, and hides no other object": {
			check: v1alpha1.Check{Failed: "self.status.depth > 100"}, objects: objects{odd, deep},
			want: []string{"False CheckFailed deep", "Unknown CheckError odd"}, mentions: `expression "failed": no such key: depth`,
		},
		"a result of the wrong type is no pass": {
			check: v1alpha1.Check{Failed: "self.status.depth"}, objects: objects{deep},
			want: []string{"Unknown CheckError deep"}, mentions: "must give a bool, but gave int",
		},
		"a broken message keeps the verdict": {
			check: v1alpha1.Check{Failed: "true", Message: "self.status.typo"}, objects: objects{deep},
			want: []string{"False CheckFailed deep"}, mentions: "no such key: typo",
		},
		"a message is one line without control characters": {
			check: v1alpha1.Check{Failed: "true", Message: `'a\r\n\x1b[2Jb'`}, objects: objects{deep},
			want: []string{"False CheckFailed deep"}, mentions: ": a [2Jb",
		},
		"now is the time that is handed in": {
			check: v1alpha1.Check{Current: "now == timestamp('2026-03-02T12:00:00Z')"}, objects: objects{deep},
		},
		"matching nothing fails": {
			want: []string{"False TooFewResources"}, mentions: "found 0 Queue objects and needs at least 1",
		},
		"matching nothing can be allowed": {check: v1alpha1.Check{MinCount: new(int32(0))}},
		"too few comes last": {
			check: v1alpha1.Check{MinCount: new(int32(2)), Failed: "true"}, objects: objects{deep},
			want: []string{"False CheckFailed deep", "False TooFewResources"},
		},
		"a true aggregate passes": {
			check: v1alpha1.Check{Aggregate: "items.map(q, q.status.depth).sum() == 901"}, objects: objects{deep, shallow},
		},
		"a false aggregate fails": {
			check: v1alpha1.Check{Aggregate: "items.size() >= 2"}, objects: objects{deep},
			want: []string{"False CheckFailed"}, mentions: "items.size() >= 2 is false for 1 Queue",
		},
		"a broken aggregate is no pass": {
			check: v1alpha1.Check{Aggregate: "items[3].kind == ''"}, objects: objects{deep}, want: []string{"Unknown CheckError"},
		},
		"the default rules decide without expressions": {
			objects: objects{
				queue(t, "a", "conditions: [{type: Ready, status: 'True'}]"),
				queue(t, "b", "conditions: [{type: Ready, status: 'False'}]"),
				queue(t, "c", "conditions: [{type: Stalled, status: 'True', message: no broker}]"),
				queue(t, "d", "conditions: 7"),
			},
			want: []string{"False CheckFailed c", "Progressing CheckInProgress b", "Unknown CheckError d"}, mentions: "no broker",
		},
		"a Pod that kstatus cannot digest is an error": {
			objects: objects{decode(t, "{apiVersion: v1, kind: Pod, metadata: {name: p}, status: {phase: Running, containerStatuses: [7]}}")},
			want:    []string{"Unknown CheckError p"},
		},
		"too many objects are refused": {
			objects: queues(t, expression.MaxObjects+1, ""), want: []string{"Unknown CheckError"}, mentions: "more than 10000 objects",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			findings := judge(t.Context(), compile(t, c.check), c.objects, now)
			g.Expect(brief(findings)).To(Equal(c.want))
			if c.mentions != "" {
				g.Expect(findings).To(ContainElement(HaveField("Message", ContainSubstring(c.mentions))))
			}
		})
	}
}

func TestOnlyTheOwnersChecksBlameTheOwner(t *testing.T) {
	g := NewWithT(t)
	objects := queues(t, 1, "")
	g.Expect(judge(t.Context(), compile(t, v1alpha1.Check{Failed: "true"}), objects, now)).To(ConsistOf(v1alpha1.Finding{
		Condition: v1alpha1.CustomChecksHealthy, Status: "False", Reason: "CheckFailed", Kind: "Queue", Namespace: "web", Name: "q00000",
		Check: "queues", Origin: v1alpha1.OriginOwner, Message: `Check "queues" failed for Queue "web/q00000": expression "failed" is true`,
		Codes: []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorConfigurationProblem},
	}))

	ofSeed, errs := tryCompile(v1alpha1.Check{Cluster: v1alpha1.CheckClusterSeed, Failed: "true"}, v1alpha1.OriginOperator)
	g.Expect(errs).To(BeEmpty())
	g.Expect(judge(t.Context(), ofSeed, objects, now)).To(ConsistOf(And(HaveField("Codes", BeEmpty()), HaveField("Namespace", ""))))
}

func TestWhatCouldNotBeReadIsNoPass(t *testing.T) {
	g := NewWithT(t)
	check := compile(t, v1alpha1.Check{})
	g.Expect(brief(check.NotInstalled())).To(ConsistOf("False TooFewResources"))
	g.Expect(brief(compile(t, v1alpha1.Check{MinCount: new(int32(0))}).NotInstalled())).To(ConsistOf("Unknown CheckError"))
	outage := check.Unreadable(errors.New("connection refused"))
	g.Expect(brief(outage)).To(ConsistOf("Unknown CheckError"))
	g.Expect(outage[0].Codes).To(BeEmpty(), "an outage is not the owner's fault")

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	g.Expect(brief(judge(ended, check, queues(t, 3, ""), now))).To(ConsistOf("Unknown CheckError"))
}

func TestFindingsPastTheLimitAreCounted(t *testing.T) {
	g := NewWithT(t)
	findings := judge(t.Context(), compile(t, v1alpha1.Check{Failed: "true"}), queues(t, 250, ""), now)
	g.Expect(findings).To(HaveLen(201))
	g.Expect(findings[200].Message).To(Equal(`Check "queues" failed for 50 more`))
}

func TestTheOrderOfObjectsDoesNotMatter(t *testing.T) {
	check := compile(t, v1alpha1.Check{Failed: "self.status.depth > 5", Current: "self.status.depth < 3", Aggregate: "items[0].metadata.name == 'odd'"})
	objects := []unstructured.Unstructured{queue(t, "odd", "")}
	for depth := range 9 {
		objects = append(objects, queue(t, fmt.Sprint("q", depth), fmt.Sprint("depth: ", depth)))
	}
	want := judge(t.Context(), check, objects, now)
	NewWithT(t).Expect(want).To(HaveLen(7))
	rapid.Check(t, func(t *rapid.T) {
		NewWithT(t).Expect(judge(t.Context(), check, rapid.Permutation(objects).Draw(t, "objects"), now)).To(Equal(want))
	})
}

func TestTheKeyFollowsSpecAndOrigin(t *testing.T) {
	g := NewWithT(t)
	spec := v1alpha1.Check{Failed: "true"}
	operators, _ := tryCompile(spec, v1alpha1.OriginOperator)
	key := compile(t, spec).Key()
	g.Expect(compile(t, spec).Key()).To(Equal(key))
	g.Expect(compile(t, v1alpha1.Check{Failed: "false"}).Key()).NotTo(Equal(key))
	g.Expect(operators.Key()).NotTo(Equal(key))
}

func BenchmarkJudge(b *testing.B) {
	objects := queues(b, expression.MaxObjects, "conditions: [{type: Synced, status: 'True'}, {type: Ready, status: 'True'}]")
	for name, spec := range map[string]v1alpha1.Check{
		"default":   {},
		"failed":    {Failed: "self.status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')"},
		"aggregate": {Failed: "false", Aggregate: "items.filter(q, q.status.conditions.exists(c, c.type == 'Ready')).size() > 1"},
	} {
		check := compile(b, spec)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if findings := judge(b.Context(), check, objects, now); len(findings) > 0 {
					b.Fatal(findings)
				}
			}
		})
	}
}
