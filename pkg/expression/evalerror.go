package expression

import (
	"errors"
	"fmt"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// withoutData rewords an error of an evaluation, using only text from the expression. CEL's own errors quote values, as in
// `invalid RFC 3339 timestamp "hunter2"`, and a finding is shown to everyone who can read the Shoot.
func withoutData(err error, source *cel.Ast) error {
	var culprit ast.Expr
	located, isLocated := errors.AsType[*types.Err](err)
	for _, e := range ast.MatchDescendants(ast.NavigateAST(source.NativeRep()), ast.AllMatcher()) {
		// The most common error names only a field, which is harmless if the expression names it too.
		if key := keyOf(e); key != "" && err.Error() == "no such key: "+key {
			return errors.New("no such key: " + key)
		}
		if isLocated && e.ID() == located.NodeID() {
			culprit = e
		}
	}
	const why = "a value is missing, or has the wrong type or form"
	if culprit == nil {
		return errors.New(why)
	}
	at := source.NativeRep().SourceInfo().GetStartLocation(culprit.ID())
	if culprit.Kind() == ast.CallKind {
		function := culprit.AsCall().FunctionName()
		if _, isOperator := operators.FindReverse(function); !isOperator {
			return fmt.Errorf("line %d, column %d: in %s(), %s", at.Line(), at.Column()+1, function, why)
		}
	}
	return fmt.Errorf("line %d, column %d: %s", at.Line(), at.Column()+1, why)
}

// keyOf returns the field that e selects or, if e is a string literal, its value, which may be a key as in labels['app'].
func keyOf(e ast.Expr) string {
	switch e.Kind() {
	case ast.SelectKind:
		return e.AsSelect().FieldName()
	case ast.LiteralKind:
		return textOf(e.AsLiteral())
	}
	return ""
}
