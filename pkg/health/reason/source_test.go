package reason

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// The API's reasons are strings, so the compiler cannot tie them to the catalogue. These tests read the source instead.

// producers are the packages that give reasons.
var producers = []string{"..", "../checker", "../cause", "../customcheck", "../logs", "../remediation", "../risk", "../../summary"}

// notCatalogued are the texts that reach a field named Reason, and are not the name of a fault or a hold.
var notCatalogued = []string{
	// Why a step was skipped or cancelled, what an outage was, and Events.
	`"StartedLater"`, `"MayHaveActed"`, "v1alpha1.OutageExtensionAbsent", `"RepairRequestInvalid"`, `"RepairRequestLapsed"`,
	// A summary shows a node's state, a failed operation, an empty status or unchecked risks in the place of a cause.
	`"Node"`, `"Failed"`, `"no verdict yet"`, `"RisksNotChecked"`,
}

func TestEveryReasonThatTheCodeGivesHasARow(t *testing.T) {
	for _, directory := range producers {
		for _, text := range parse(t, directory).textsThatBecomeReasons() {
			if !slices.Contains(notCatalogued, text) {
				t.Errorf("%s gives the reason %s: declare it in catalogue.go, and use that variable", directory, text)
			}
		}
	}
}

func TestEveryRowIsUsed(t *testing.T) {
	var used []string
	for _, directory := range producers {
		inspect(parse(t, directory).files, func(selector *ast.SelectorExpr) { used = append(used, types.ExprString(selector)) })
	}
	for _, row := range rows {
		// The checker copies gardenlet's reasons by their column, not by name.
		if row.CopiedFrom == "" && !slices.Contains(used, "reason."+row.Name) {
			t.Errorf("no rule uses reason.%s", row.Name)
		}
	}
}

// uncatalogued gives reasons that are not in the catalogue, in each way that the search must notice.
const uncatalogued = `package rules

const constant = "InConstant"

func failure(message, why string) Finding { return Finding{Reason: why, Message: message} }

func rules(f Finding, kind string) {
	_ = Finding{Reason: "InLiteral", Kind: "NoReason"}
	f.Reason, f.Message = "Assigned", "No reason."
	variable := "InVariable"
	closure := func(name string) { f.Reason = name }
	closure("PassedToClosure")
	failure("No reason.", "Passed")
	failure("No reason.", constant)
	failure("No reason.", variable)
	failure("No reason.", kind+"Suffix")
	failure("No reason.", v1alpha1.CauseCrashLoop)
	failure("No reason.", reason.CrashLoop)
}
`

func TestATextIsFoundHoweverItBecomesAReason(t *testing.T) {
	g, directory := NewWithT(t), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(directory, "rules.go"), []byte(uncatalogued), 0o600)).To(Succeed())
	g.Expect(parse(t, directory).textsThatBecomeReasons()).To(ConsistOf(
		`"InLiteral"`, `"Assigned"`, `"InConstant"`, `"InVariable"`, `"Passed"`, `"PassedToClosure"`, `"Suffix"`, "v1alpha1.CauseCrashLoop"))
}

// source is a package without its tests.
type source struct {
	files []ast.Node
	// followed keeps the search from going in circles.
	followed map[ast.Expr]bool
	texts    []string
}

func parse(t *testing.T, directory string) *source {
	g, s := NewWithT(t), &source{followed: map[ast.Expr]bool{}}
	paths, err := filepath.Glob(directory + "/*.go")
	g.Expect(paths, err).NotTo(BeEmpty())
	for _, path := range paths {
		if !strings.HasSuffix(path, "_test.go") {
			file, err := parser.ParseFile(fileSet, path, nil, parser.SkipObjectResolution)
			g.Expect(err).NotTo(HaveOccurred())
			s.files = append(s.files, file)
		}
	}
	return s
}

// fileSet gives each file its own range of positions.
var fileSet = token.NewFileSet()

func inspect[N ast.Node](roots []ast.Node, visit func(N)) {
	for _, root := range roots {
		for node := range ast.Preorder(root) {
			if node, is := node.(N); is {
				visit(node)
			}
		}
	}
}

// lastName returns c for a.b.c, and for c.
func lastName(e ast.Expr) string {
	name := types.ExprString(e)
	return name[strings.LastIndex(name, ".")+1:]
}

// assignments visits each name or field that is given a value.
func assignments(roots []ast.Node, visit func(target, value ast.Expr)) {
	inspect(roots, func(a *ast.AssignStmt) {
		for i := range a.Rhs {
			visit(a.Lhs[i], a.Rhs[i])
		}
	})
	inspect(roots, func(v *ast.ValueSpec) {
		for i := range v.Values {
			visit(v.Names[i], v.Values[i])
		}
	})
}

// textsThatBecomeReasons returns the string literals, and the other packages' constants, that reach a field named Reason.
func (s *source) textsThatBecomeReasons() []string {
	toField := func(field, value ast.Expr) {
		if strings.EqualFold(lastName(field), "reason") {
			s.follow(value)
		}
	}
	assignments(s.files, toField)
	inspect(s.files, func(pair *ast.KeyValueExpr) { toField(pair.Key, pair.Value) })
	inspect(s.files, func(call *ast.CallExpr) {
		if lastName(call.Fun) == "UpdatedConditionWithClock" {
			s.follow(call.Args[3])
		}
	})
	return s.texts
}

func (s *source) follow(e ast.Expr) {
	if s.followed[e] {
		return
	}
	s.followed[e] = true
	switch e := e.(type) {
	case *ast.BasicLit:
		if e.Kind == token.STRING && e.Value != `""` {
			s.texts = append(s.texts, e.Value)
		}
	case *ast.SelectorExpr:
		if from := types.ExprString(e.X); strings.Contains(from, "v1") && from == lastName(e.X) {
			s.texts = append(s.texts, types.ExprString(e))
		}
	case *ast.BinaryExpr:
		s.follow(e.X)
		s.follow(e.Y)
	case *ast.CallExpr:
		if slices.Contains([]string{"string", "Or", "Line", "Sprintf"}, lastName(e.Fun)) {
			for _, argument := range e.Args {
				s.follow(argument)
			}
		}
	case *ast.Ident:
		s.followName(e)
	}
}

// followName follows what is assigned to the name in its function or at the top of a file, and what callers pass for it.
func (s *source) followName(name *ast.Ident) {
	var scope []ast.Node
	inspect(s.files, func(file *ast.File) {
		for _, declaration := range file.Decls {
			function, isFunction := declaration.(*ast.FuncDecl)
			if !isFunction || encloses(function, name) {
				scope = append(scope, declaration)
			}
			if isFunction && encloses(function, name) {
				s.followArguments(function.Name.Name, function.Type, name.Name)
			}
		}
	})
	assignments(scope, func(target, value ast.Expr) {
		if closure, is := value.(*ast.FuncLit); is && encloses(closure, name) {
			s.followArguments(lastName(target), closure.Type, name.Name)
		} else if types.ExprString(target) == name.Name {
			s.follow(value)
		}
	})
}

func (s *source) followArguments(function string, signature *ast.FuncType, parameter string) {
	var names []string
	for _, field := range signature.Params.List {
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
	}
	i := slices.Index(names, parameter)
	inspect(s.files, func(call *ast.CallExpr) {
		if i >= 0 && i < len(call.Args) && lastName(call.Fun) == function {
			s.follow(call.Args[i])
		}
	})
}

func encloses(outer, inner ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}
