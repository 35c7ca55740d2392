package expression

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types/ref"
)

const (
	// maxPatternSize bounds an expression's regular expressions together, in instructions of their compiled form.
	maxPatternSize = 5000
	// CEL cannot be interrupted while it checks types. That time grows with the square of an expression's operations,
	// and faster still with the depth of its types. Each container can add a level, even across a chain such as
	// x.map(a, [[a]]).map(a, [[a]]).
	maxOperations = 750
	maxContainers = 64
)

var containerFunctions = []string{"of", "ofNonZeroValue", "type", "cel.@mapInsert"}

// refuseCostlyCompilation refuses a parsed expression whose compilation would take too much time or memory.
func refuseCostlyCompilation(parsed *cel.Ast) error {
	root := ast.NavigateAST(parsed.NativeRep())
	if len(ast.MatchDescendants(root, isOperation)) > maxOperations {
		return fmt.Errorf("it has more than the limit of %d operations", maxOperations)
	}
	if len(ast.MatchDescendants(root, isContainer)) > maxContainers {
		return fmt.Errorf("it builds more than the limit of %d lists and maps", maxContainers)
	}
	patterns := 0
	for _, e := range ast.MatchDescendants(root, ast.AllMatcher()) {
		// A map whose keys are maps doubles the size of its type with each level.
		if e.Kind() == ast.MapKind && slices.ContainsFunc(e.AsMap().Entries(), hasComputedKey) {
			return errors.New("the keys of a map must be literals, or be wrapped in string()")
		}
		if e.Kind() != ast.CallKind || !slices.Contains(patternFunctions, e.AsCall().FunctionName()) {
			continue
		}
		args := e.AsCall().Args()
		if !e.AsCall().IsMemberFunction() && len(args) > 0 {
			args = args[1:]
		}
		if len(args) == 0 || args[0].Kind() != ast.LiteralKind {
			return fmt.Errorf("the pattern of %s must be a literal", e.AsCall().FunctionName())
		}
		size, err := patternSize(args[0].AsLiteral())
		if err != nil {
			return err
		}
		if patterns += size; patterns > maxPatternSize {
			return fmt.Errorf("its regular expressions compile to more than the limit of %d instructions", maxPatternSize)
		}
	}
	return nil
}

func isOperation(e ast.NavigableExpr) bool {
	return e.Kind() == ast.CallKind || e.Kind() == ast.ListKind || e.Kind() == ast.MapKind
}

// isContainer reports whether the type of e holds the type of one of its operands.
func isContainer(e ast.NavigableExpr) bool {
	if e.Kind() == ast.CallKind {
		return slices.Contains(containerFunctions, strings.TrimPrefix(e.AsCall().FunctionName(), "optional."))
	}
	return isOperation(e) && len(e.Children()) > 0
}

func hasComputedKey(entry ast.EntryExpr) bool {
	key := entry.AsMapEntry().Key()
	return key.Kind() != ast.LiteralKind && (key.Kind() != ast.CallKind || key.AsCall().FunctionName() != "string")
}

func patternSize(pattern ref.Val) (int, error) {
	parsed, err := syntax.Parse(textOf(pattern), syntax.Perl)
	if err != nil {
		return 0, err
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return 0, err
	}
	return len(program.Inst), nil
}
