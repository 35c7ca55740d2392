package customcheck_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

func TestCompileNamesTheFieldAndTheCause(t *testing.T) {
	for want, spec := range map[string]v1alpha1.Check{
		`failed: .*line 1, column 9: Syntax error`:    {Failed: "self.a <"},
		`current: .*must give a bool, but gives int`:  {Current: "1"},
		`message: .*must give a string`:               {Message: "true"},
		`aggregate: .*undeclared reference to 'self'`: {Aggregate: "self.a"},
		`inProgress: .*reference to 'items'`:          {InProgress: "items.size() > 0"},
		`failed: .*reference to 'authorizer'`:         {Failed: "authorizer.path('/').check('get').allowed()"},
		`minCount: .*at most 10000`:                   {MinCount: new(int32(10_001))},
		`failed: .*the limit is 4096`:                 {Failed: "true" + strings.Repeat(" ", 4096)},
		`failed: .*recursion`:                         {Failed: strings.Repeat("[", 200) + strings.Repeat("]", 200) + ".size() > 0"},
		`failed: .*keys of a map`:                     {Failed: "[1]" + strings.Repeat(".map(a, {a: a})", 25) + ".size() > 0"},
		`failed: .*limit of 64 lists`:                 {Failed: "[1]" + strings.Repeat(".map(a, [[[[[[[[[a]]]]]]]]])", 50) + ".size() > 0"},
		`current: .*limit of 64 lists`:                {Current: "optional.of(1)" + strings.Repeat(".optMap(a, optional.of(optional.of(optional.of(a))))", 4) + ".hasValue()"},
		`failed: .*750 operations`:                    {Failed: "[" + strings.Repeat("[]+[],", 600) + "].size() > 0"},
		`message: .*limit of 64 lists`:                {Message: "string([1]" + strings.Repeat(".map(a, type(type(type(a))))", 30) + ".size())"},
		`failed: .*must be a literal`:                 {Failed: "self.a.matches(self.b)"},
		`failed: .*missing closing \)`:                {Failed: "self.a.matches('(')"},
		`failed: .*5000 instructions`:                 {Failed: "self.a.matches('" + strings.Repeat("a{999}", 6) + "')"},
	} {
		check, errs := tryCompile(spec, v1alpha1.OriginOwner)
		g := NewWithT(t)
		g.Expect(judge(t.Context(), check, queues(t, 1, ""), now)).To(ConsistOf(And(
			HaveField("Reason", "CheckError"), HaveField("Message", MatchRegexp(`does not compile: checks\[0\]\.`+want)))))
		g.Expect(errs).To(ConsistOf(MatchError(MatchRegexp(`^checks\[0\]\.` + want))))
	}
}

// Each of these would take minutes or gigabytes. The test asserts that cost stopped it, not the clock.
func TestARunawayExpressionIsStopped(t *testing.T) {
	object := queue(t, "q", "text: "+strings.Repeat("a", 1<<20))
	objects := []unstructured.Unstructured{object, object}
	tree := "[1]" + strings.Repeat(".map(a, [a, a, a, a])", 14)
	for name, expression := range map[string]string{
		"nested loops":      "[lists.range(30)].all(l, l.all(a, l.all(b, l.all(c, l.all(d, l.all(e, true))))))",
		"doubled text":      "[self.status.text]" + strings.Repeat(".map(a, dyn(a) + dyn(a))", 20) + ".size() > 0",
		"many copies":       "lists.range(9999).map(i, self.status.text + self.status.text).size() > 0",
		"doubled list":      "[[1]]" + strings.Repeat(".map(a, a + a + a + a)", 20) + "[0].reverse().size() > 0",
		"replace":           "self.status.text.replace('a', self.status.text) == ''",
		"absorbed error":    "self.status.text.replace('a', self.status.text) == '' || true",
		"join":              "self.status.text.substring(0, 9999).split('').join(self.status.text) == ''",
		"search in text":    "self.status.text.indexOf(self.status.text.substring(500000) + 'b') > 0",
		"equal trees":       tree + " == " + tree,
		"optional trees":    "optional.of(" + tree + ") != optional.of(" + tree + ")",
		"tree in a list":    tree + " in [" + tree + "]",
		"flattened tree":    tree + ".flatten(30).size() > 0",
		"printed tree":      "'%s'.format([" + tree + "]) == ''",
		"distinct":          "lists.range(300000).distinct().size() > 0",
		"sets":              "sets.contains(lists.range(300000), lists.range(300000))",
		"pattern":           "self.status.text.matches('(a|b){1,900}c')",
		"rescanned pattern": "self.status.text.findAll('a*b|a').size() > 0",
		"exponent":          "quantity('1e-999999999').isInteger()",
		"precision":         "dyn('%.999999f').format([1.0]) == ''",
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			findings := judge(t.Context(), compile(t, v1alpha1.Check{Failed: expression}), objects, now)
			g.Expect(brief(findings)).To(ConsistOf("Unknown CheckError"))
			g.Expect(findings[0].Message).To(ContainSubstring(`expression "failed": it passed the cost limit of 1000000`))
			g.Expect(findings[0].Message).To(HavePrefix(`Check "queues" was stopped`), "the error is a Limit")
		})
	}
}

func TestCostAddsUpOverObjects(t *testing.T) {
	g := NewWithT(t)
	check := compile(t, v1alpha1.Check{Failed: "self.status.text + '.' == ''"})
	objects := queues(t, 120, "text: "+strings.Repeat("a", 1<<20))
	g.Expect(judge(t.Context(), check, objects[:3], now)).To(BeEmpty())
	g.Expect(judge(t.Context(), check, objects, now)).To(ConsistOf(HaveField("Message", ContainSubstring("the check passed the cost limit"))))
}

func TestGuardedFunctionsKeepTheirMeaning(t *testing.T) {
	objects := []unstructured.Unstructured{queue(t, "q", "text: a-b-a, numbers: [3, 1, 3], words: [u, v], sizes: {a: 2Gi}")}
	for _, expression := range []string{
		"self.status.numbers == [3, 1, 3] && self.status.numbers != [3, 1] && self.status.numbers[0] == 3.0",
		"'u' in self.status.words && !('w' in self.status.words) && 'a' in self.status.sizes && self.kind in ['Queue']",
		"self.status.numbers.sum() == 7 && self.status.numbers.min() == 1 && self.status.numbers.max() == 3",
		"self.status.numbers.sort().isSorted() && self.status.numbers.sortBy(n, -n)[2] == 1",
		"self.status.numbers.distinct() == [3, 1] && [[1], [2]].flatten() == [1, 2]",
		"self.status.text.indexOf('b') == 2 && self.status.text.lastIndexOf('a') == 4 && self.status.words.indexOf('v') == 1",
		"sets.contains(self.status.words, ['u']) && !sets.intersects(self.status.words, ['w']) && sets.equivalent([1], [1, 1])",
		"self.status.words.join(', ') == 'u, v' && self.status.words.join() == 'uv'",
		"self.status.text.replace('a', 'cc') == 'cc-b-cc' && '%s %.2f'.format([self.kind, 1.0]) == 'Queue 1.00'",
		"quantity(self.status.sizes.a).isGreaterThan(quantity('1e3')) && !isQuantity(self.status.text)",
		"self.status.text.matches('^a-') && !matches(self.kind, 'x') && self.status.text.find('b.') == 'b-' && self.status.text.findAll('a').size() == 2",
		"{'a': 1, string(self.kind): 2}['Queue'] == 2 && self.?status.?nothing.orValue('') == ''",
	} {
		NewWithT(t).Expect(judge(t.Context(), compile(t, v1alpha1.Check{Current: expression}), objects, now)).To(BeEmpty(), expression)
	}
}
